"""Which numbered lines really open a division: those that fit the numbering of their series."""

from itertools import pairwise

from portal_extract.text.openers import DivisionKind, read_opener
from portal_extract.text.structure.bare_numbers import act_sections, outline_numbers
from portal_extract.text.structure.candidates import Heading
from portal_extract.text.structure.listings import find_listings, lines_with_page_numbers
from portal_extract.text.structure.paragraphs import Lines
from portal_extract.text.structure.series import choose_in_series, opener_of

_LONGEST_NUMBER = 60  # characters, with its keyword


def choose_numbered(candidates: list[Heading], lines: Lines) -> list[Heading]:
    """The candidates, less the numbered lines that are citations, quotations, list items or contents."""
    keyworded = [heading for heading in candidates if heading.has_keyword]
    listed = _listed(keyworded, lines)
    # The names in a table of contents may be bold or numbered too.
    entries = {h.index + 1 for h in listed}.union(lines.contents) - {h.index for h in keyworded}
    candidates = [heading for heading in candidates if heading.level or heading.index not in entries]
    chosen = choose_in_series([heading for heading in keyworded if heading not in listed], lines)
    chosen = _with_bare_numbers(chosen, candidates, lines)
    return [heading for heading in candidates if heading.opener is None or heading in chosen or _unnumber(heading)]


def _listed(keyworded: list[Heading], lines: Lines) -> set[Heading]:
    """Those that only list a division. This also fills `lines.contents`."""
    numbered = [heading for heading in keyworded if opener_of(heading).number]
    lines.contents = set(lines_with_page_numbers(lines))
    listed = find_listings([heading for heading in numbered if heading.index not in lines.contents], lines)
    return listed | {heading for heading in keyworded if heading.index in lines.contents}


def _with_bare_numbers(chosen: set[Heading], candidates: list[Heading], lines: Lines) -> set[Heading]:
    bare = [heading for heading in candidates if heading.opener and not heading.has_keyword]
    if bare and not any(heading.kind is DivisionKind.ARTICLE for heading in chosen):
        chosen |= act_sections(bare, lines)
        bare = [heading for heading in bare if heading not in chosen]
    outline = outline_numbers(bare, candidates, lines)
    if not any(opener_of(heading).number for heading in chosen):
        # "Schedule" marks out a part only among numbered parts, and "Preamble" only among numbered headings.
        chosen = {heading for heading in chosen if heading.kind is DivisionKind.PREAMBLE and outline}
    return chosen | outline


def _unnumber(heading: Heading) -> bool:
    """A line whose number fits no series may still be a heading by its style or its look. Tells whether it is."""
    cites_division = heading.has_keyword and opener_of(heading).number
    if not heading.level and (cites_division or not heading.is_display):
        return False
    heading.number_as(None)
    heading.runs_on = False
    return True


def free_joined_openers(chosen: list[Heading], lines: Lines) -> bool:
    """Break the line before an article number that has run into the end of the paragraph above it.

    Only the one number that the series lacks at that place is looked for. Tells whether any was found.
    """
    articles = [heading for heading in chosen if heading.kind is DivisionKind.ARTICLE and not heading.runs_on]
    found = False
    for earlier, later in pairwise(articles):
        before, after = opener_of(earlier).number, opener_of(later).number
        if len(before) != 1 or after != (before[0] + 2,):
            continue
        keyword = opener_of(earlier).label.split()[0]
        for element in lines.elements[earlier.index + 1 : later.index]:
            start = element.text.rfind(f" {keyword} ", -_LONGEST_NUMBER)
            opener = read_opener(element.text[start + 1 :]) if start > 0 and element.text[-1] != "." else None
            if opener and not opener.rest and opener.number == (before[0] + 1,) and not element.rows:
                element.text, found = f"{element.text[:start]}\n{element.text[start + 1 :]}", True
                break
    return found
