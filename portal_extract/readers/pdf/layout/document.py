"""The one layout stage, for embedded and recognised text alike: pages in, elements out."""

from collections.abc import Iterator

from msgspec.structs import replace

from portal_extract.model import Gap, Limits, Reading
from portal_extract.readers.pdf.layout.checks import (
    flag_lost_ligatures,
    flag_moved_words,
    flag_stray_cells,
    flag_unknown_words,
)
from portal_extract.readers.pdf.layout.flow import Flow
from portal_extract.readers.pdf.layout.footnotes import Block, after_their_marks, footnote_lines, note_numbers
from portal_extract.readers.pdf.layout.furniture import remove_furniture
from portal_extract.readers.pdf.layout.gaps import PlacedGap, remove_unreadable_lines, unknown_characters, unread_share
from portal_extract.readers.pdf.layout.margin_notes import remove_line_numbers
from portal_extract.readers.pdf.layout.paragraph_breaks import Paragraph, ParagraphBreaker
from portal_extract.readers.pdf.layout.paragraphs import assign_list_levels, to_element
from portal_extract.readers.pdf.lines.fractions import with_fractions
from portal_extract.readers.pdf.lines.numbers import settle_numbers
from portal_extract.readers.pdf.lines.profile import DocumentProfile, Line
from portal_extract.readers.pdf.lines.segments import Segment, find_segments, slanted_segments
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.readers.pdf.page_text import PageText
from portal_extract.readers.pdf.tables.agreement import fit_to_text
from portal_extract.readers.pdf.tables.assembly import JoinedTable
from portal_extract.readers.pdf.tables.grids import find_grids, merge_rules
from portal_extract.readers.pdf.tables.touching_columns import separate_touching_columns

_FEW_HEADINGS = 12  # lines: a cover may hold nothing else


def condense(page: PdfPage) -> PageText:
    """All that needs only one page. The result is small, so that a long document's pages fit in memory."""
    rules = merge_rules(page.rules)
    separate_touching_columns(page.units, rules)
    segments = find_segments(with_fractions(page.units, page.rules), rules)
    for angle, units in page.slanted.items():
        segments += slanted_segments(units, angle)
    grids, segments = find_grids(rules, segments, page)
    bare = replace(page, units=[], slanted={}, rules=[rule for rule in rules if rule.horizontal])
    walls = (rule for rule in rules if not rule.horizontal and 3 * (rule.end - rule.start) > page.height)
    bare.has_column_rule = not grids and sum(page.width < 3 * wall.at < 2 * page.width for wall in walls) == 1
    return PageText(bare, segments, [fit_to_text(grid, bare) for grid in grids])


def lay_out(pages: list[PageText], limits: Limits, producer: str = "") -> Reading:
    profile = DocumentProfile([segment for text in pages for segment in text.all_segments()], producer)
    remove_line_numbers(pages)
    _distrust_heading_tags([segment for text in pages for segment in text.segments])
    remove_furniture(pages, profile.body_size)
    for text in pages:
        remove_unreadable_lines(text)
    if profile.right_to_left:
        settle_numbers([text.all_segments() for text in pages])
    segments = [segment for text in pages for segment in text.all_segments()]
    flag_unknown_words(segments)
    flag_lost_ligatures(segments)
    flow = list(Flow(pages, profile))
    flag_moved_words([item for item in flow if isinstance(item, Line)])
    flag_stray_cells(flow)
    reading = Reading()
    first_lines = []
    blocks = after_their_marks(list(_blocks(flow, profile)))
    notes = note_numbers(blocks)
    for block in blocks:
        if isinstance(block, PlacedGap):
            gap: Gap | None = block.gap()
        else:
            if isinstance(block, Paragraph):
                element = to_element(block, profile, notes)
                first_lines.append((element, block.lines[0]))
            else:
                element = block.to_element(profile, limits)
            element.from_layout = True
            reading.elements.append(element)
            gap = unknown_characters(element)
        if gap:
            reading.gaps.append(gap)
            reading.elements.append(gap.element())
    assign_list_levels(first_lines)
    reading.removed = [found for text in pages for found in text.page.removed]
    reading.unread_share = unread_share(pages) if reading.gaps else 0.0
    return reading


def _distrust_heading_tags(segments: list[Segment]) -> None:
    """Design tools tag each text box as a heading. Where most lines are so tagged, the tag tells nothing."""
    tagged = [segment for segment in segments if segment.tag.role == "Title"]
    if len(tagged) > max(_FEW_HEADINGS, len(segments) / 2):
        for segment in tagged:
            segment.tag = replace(segment.tag, role="", level=0)


def _blocks(flow: list[Line | JoinedTable | PlacedGap], profile: DocumentProfile) -> Iterator[Block]:
    """Footnotes wait until the paragraph or table that they interrupt has ended."""
    lines = [item for item in flow if isinstance(item, Line)]
    breaker = ParagraphBreaker(lines, profile)
    in_notes = footnote_lines(lines, profile)
    current: Block | None = None
    notes: list[Paragraph] = []
    for item in flow:
        if isinstance(item, Line) and (id(item) in in_notes or item.main.angle or item.role == "aside"):
            if notes and notes[-1].lines[-1].page is item.page and breaker.continues(notes[-1], item):
                notes[-1].lines.append(item)
            else:
                notes.append(Paragraph([item], footnote=id(item) in in_notes and not item.main.angle))
        elif not _extends(current, item, breaker):
            yield from [current, *notes] if current else notes
            current, notes = _opened_by(item, current) if isinstance(item, Line) else item, []
    yield from [current, *notes] if current else notes


def _extends(block: Block | None, item: Line | JoinedTable | PlacedGap, breaker: ParagraphBreaker) -> bool:
    """Add the item to the block, if it is more of it."""
    match block, item:
        case Paragraph() as paragraph, Line() as line if breaker.continues(paragraph, line):
            paragraph.lines.append(line)
        case JoinedTable() as table, JoinedTable() as more if table.continues_in(more.parts[0][0], more.column):
            table.add(*more.parts[0], more.column)
        case _:
            return False
    return True


def _opened_by(line: Line, before: Block | None) -> Paragraph:
    same_tag = isinstance(before, Paragraph) and before.lines[-1].main.tag.block == line.main.tag.block
    return Paragraph([line], continued=same_tag)
