"""The hierarchy of a document, inferred from all of it and in the same way for every format.

1. `paragraphs` undoes what the layout did to the text, and gives the lines.
2. `candidates` lists the lines that may be headings, with their numbers and their look.
3. `numbering` keeps the numbered ones that fit their series, with `series`, `listings` and `bare_numbers`.
4. `titles` chooses the document's title among the blocks of its `front_matter`.
5. `captions` judges the unnumbered lines by what stands around them, after `names` has joined those of one heading.
6. `outline` nests the headings, in the order that `series_order` finds.
7. `list_levels` nests the items of lists.
"""

from portal_extract.model import Content, Element
from portal_extract.text.structure.candidates import find_candidates
from portal_extract.text.structure.captions import choose_headings
from portal_extract.text.structure.list_levels import nest_lists
from portal_extract.text.structure.numbering import choose_numbered, free_joined_openers
from portal_extract.text.structure.outline import assign_sections
from portal_extract.text.structure.paragraphs import Lines, restore_paragraphs
from portal_extract.text.structure.titles import choose_title


def infer_structure(elements: list[Element], declared_title: str | None) -> Content:
    """The elements with their sections, and the title. The elements are taken over and changed in place."""
    paragraphs = restore_paragraphs(elements)
    lines = Lines(paragraphs)
    candidates = choose_numbered(find_candidates(lines), lines)
    if free_joined_openers(candidates, lines):
        lines = Lines(paragraphs)
        candidates = choose_numbered(find_candidates(lines), lines)
    title = choose_title(lines, candidates, declared_title)
    headings = choose_headings(candidates, lines, title)
    section_keys = assign_sections(headings, lines)
    nest_lists(elements := lines.paragraphs())
    return Content(elements, title.text if title else None, section_keys=section_keys)
