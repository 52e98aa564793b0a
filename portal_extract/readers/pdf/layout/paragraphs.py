"""From a paragraph's lines to its element: its text, kind, style and boxes."""

import re
import unicodedata
from itertools import groupby, pairwise

from portal_extract.model import Element, ElementType, PageBox, TextStyle
from portal_extract.readers.pdf.geometry import box_of, union
from portal_extract.readers.pdf.layout.paragraph_breaks import (
    NOTE_MARK,
    Paragraph,
    is_code,
    is_contents_entry,
    marker_of,
)
from portal_extract.readers.pdf.lines.profile import DocumentProfile, Line
from portal_extract.readers.pdf.lines.rows import runs_right_to_left
from portal_extract.readers.pdf.lines.segments import Segment, add_confidence
from portal_extract.text.bidi import MIXED

_PAGE_REFERENCE = re.compile(r"(?:(?: ?[.·…]){4,500} ?| )(\w+)$")
_TOUCHING_MARK = re.compile(r"(?<=[^\W⁰¹²³⁴-⁹])(?<!\bm)(?<!\b[ckm]m)[⁰¹²³⁴-⁹]{1,4}")  # not in m² or cm³
_COLOURED = 0.15  # between the strongest and the weakest of red, green and blue
_UNDERLINE_DEPTH = 0.35  # in ems below the baseline
_UNDERLINE_SLACK = 2  # in ems: it may leave out a number or a colon
_HEADING_LINES = 3
_LONGEST_HEADING = 200  # characters
_RECOGNISED_HEADING = 1.3  # times the body size: the sizes of recognised lines vary by up to a quarter


def to_element(paragraph: Paragraph, profile: DocumentProfile, notes: set[tuple[int, int]]) -> Element:
    """`notes` holds the page and the number of each footnote."""
    lines = paragraph.lines
    first = lines[0]
    segments = [segment for line in lines for segment in line.row]
    kind, level = _kind(paragraph, profile)
    doubtful: list[str] = []
    if kind == "CodeSnippet":
        parts = _code(lines)
    elif len(lines) == 1 and not MIXED.search(first.text):
        parts = [first.text]
    else:
        rtl = _direction(lines) if len(lines) > 1 else first.right_to_left
        parts = profile.with_endings(profile.logical([line.row for line in lines], rtl, doubtful))
    if is_contents_entry(lines[-1]):
        parts[-1] = _PAGE_REFERENCE.sub(r"\t\1", parts[-1])
    if kind == "Footnote" and (mark := NOTE_MARK.match(parts[0])) and parts[0][mark.end() :][:1].isalpha():
        parts[0] = f"{mark[0]} {parts[0][mark.end() :]}"
    if notes:
        parts = [_with_marks_apart(part, line, notes) for part, line in zip(parts, lines, strict=True)]
    boxes = _boxes(lines, parts)
    element = Element(kind, "".join(parts), first.page.number, level=level, box=boxes[0].box, boxes=boxes)
    element.style = _style(lines, segments, profile)
    if kind == "ListItem":
        element.marker = marker_of(first) if element.text.startswith(marker_of(first)) else ""
    element.doubtful = tuple(doubtful)
    add_confidence(element, segments)
    return element


def _with_marks_apart(text: str, line: Line, notes: set[tuple[int, int]]) -> str:
    """A note mark that touched its word would read as a power, and become part of the word once text is normalised."""

    def spaced(mark: re.Match[str]) -> str:
        is_note = (line.page.number, int(unicodedata.normalize("NFKC", mark[0]))) in notes
        return f" {mark[0]}" if is_note else mark[0]

    return _TOUCHING_MARK.sub(spaced, text) if any(segment.raised for segment in line.row) else text


def _boxes(lines: list[Line], parts: list[str]) -> tuple[PageBox, ...]:
    """One for the lines in each column."""
    boxes, start = [], 0
    for _, group in groupby(zip(lines, parts, strict=True), lambda pair: pair[0].column):
        piece = list(group)
        page = piece[0][0].page
        box = union(box_of(segment) for line, _ in piece for segment in line.row)
        boxes.append(PageBox(page.number, page.displayed(box), start))
        start += sum(len(text) for _, text in piece)
    return tuple(boxes)


def _style(lines: list[Line], segments: list[Segment], profile: DocumentProfile) -> TextStyle:
    """What the shared layer tells headings by. Slanted text, such as a stamp, has none of it."""
    first = lines[0]
    if first.main.angle:
        return TextStyle()
    return TextStyle(
        bold=all(segment.bold for segment in segments),
        size=_style_size(first.main, profile),
        centred=_is_centred(first),
        coloured=all(s.colour and max(s.colour) - min(s.colour) > _COLOURED for s in segments),
        underlined=len(lines) <= _HEADING_LINES and all(map(_is_underlined, lines)),
    )


def _is_underlined(line: Line) -> bool:
    """A line under all of its text and no further, unlike a border or a rule across the page."""
    main = line.main
    return any(
        0 <= rule.at - main.baseline < _UNDERLINE_DEPTH * main.size
        and max(abs(rule.start - main.left), abs(rule.end - main.right)) < _UNDERLINE_SLACK * main.size
        for rule in line.page.rules
    )


def _style_size(segment: Segment, profile: DocumentProfile) -> float:
    """The size of recognised text is an estimate, so a small difference from the body's means nothing."""
    estimated = segment.is_recognised and segment.size < _RECOGNISED_HEADING * profile.body_size
    return profile.body_size if estimated else round(segment.size, 1)


def _is_centred(line: Line) -> bool:
    size = line.main.size
    return line.indent > 2 * size and abs(line.indent - line.slack) < 2 * size


def _direction(lines: list[Line]) -> bool:
    """A short last line shows it best, by the side that it keeps to."""
    last = lines[-1]
    if last.slack > last.indent + last.main.size:
        return last.right_to_left
    balance = sum(1 if line.right_to_left else -1 for line in lines)
    return balance > 0 if balance else runs_right_to_left((s for x in lines for s in x.row), lines[0].right_to_left)


def _kind(paragraph: Paragraph, profile: DocumentProfile) -> tuple[ElementType, int]:
    first = paragraph.lines[0]
    tag, marker = first.main.tag, marker_of(first)
    if paragraph.footnote or tag.role == "Footnote":
        return "Footnote", 0
    if first.role == "aside":
        return "NarrativeText", 0
    if first.role == "heading":
        return "Title", 1
    # Authors put whole paragraphs in a heading style for its font, and further paragraphs in a list item.
    is_prose = sum(len(line.text) for line in paragraph.lines) > _LONGEST_HEADING
    is_heading = tag.role == "Title" and not is_prose and not is_contents_entry(paragraph.lines[-1])
    if is_heading or (tag.role == "ListItem" and (marker or not paragraph.continued)):
        return "Title" if is_heading else "ListItem", max(tag.level, 1)
    if marker:
        return "ListItem", 0
    return "CodeSnippet" if is_code(paragraph, profile) else "NarrativeText", 0


def _code(lines: list[Line]) -> list[str]:
    """Spaces and blank lines are restored from the positions."""
    first = lines[0].row[0]
    pitch = (first.right - first.left) / len(first.text) or first.size
    margin = min(line.row[0].left for line in lines)
    texts = []
    for above, line in pairwise([lines[0], *lines]):
        text = ""
        for segment in line.row:
            column = min(round((segment.left - margin) / max(pitch, 1)), 200)
            text = text.ljust(max(column, len(text) + bool(text))) + segment.logical()
        spaced = line.column == above.column and line.main.baseline - above.main.baseline > 1.9 * line.main.size
        texts.append(f"\n{text}" if spaced else text)
    return [f"{text}\n" for text in texts[:-1]] + texts[-1:]


def assign_list_levels(found: list[tuple[Element, Line]]) -> None:
    """Where no tag says so, a list item lies below those further out."""
    indents: list[float] = []
    for element, line in found:
        if element.type == "ListItem" and not element.level:
            indents = [indent for indent in indents if indent < line.indent - line.main.size] + [line.indent]
            element.level = len(indents)
        elif element.type != "ListItem":
            indents = []
