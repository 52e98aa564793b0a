"""Paragraphs as the author meant them, whatever the layout made of them."""

import re
from itertools import accumulate, pairwise

from msgspec.structs import replace

from portal_extract.model import Element, TextStyle
from portal_extract.text.markers import is_marker, starts_item
from portal_extract.text.openers import may_open, opens_division
from portal_extract.text.sentences import ends_sentence

_NUMBERED_LINE = re.compile(r"\n(?:\d{1,2}[.)-]|[IVX]{1,4}[.)-]|أولا|ثانيا)")
# Text is wrapped at 60 to 130 characters. A wrapped line falls short of the width by a few words at most.
_WRAP_WIDTHS = range(60, 131)
_FULL_LINE = 0.7
_WIDTH_PERCENTILE = 98  # of the lengths of the lines, so that one long address does not count
_WRAPPED_SHARE = 0.2  # of the lines of a hard-wrapped document, at least this many stop in mid-sentence
_FRONT_ELEMENTS = 3  # their lines are looked at one by one, for the title
SHORT_LINE = 200  # characters: no longer line is taken for a heading
_STYLE_SAMPLE = 100  # elements
_MOST = 2 / 3  # of the text: if so much is bold or coloured, that marks nothing
_NO_STYLE = TextStyle()


def restore_paragraphs(elements: list[Element]) -> list[Element]:
    """Join each point to its marker, and each hard-wrapped line to the next."""
    restored: list[Element] = []
    marker = ""
    for element in elements:
        if marker and _is_text_of(restored[-1], element):
            joined = _joined([restored[-1], element], " ")
            restored[-1] = replace(joined, type="ListItem", level=joined.level or 1, marker=marker, style=element.style)
        else:
            restored.append(element)
        last = restored[-1]
        marker = last.text if is_marker(last.text) and last.type in ("NarrativeText", "ListItem") else ""
    return _unwrap(restored)


def _is_text_of(marker: Element, element: Element) -> bool:
    """On a page, the text stands beside its marker. A number that stands above it may be that of the page."""
    is_below = marker.box and element.box and (element.box[1] >= marker.box[3] or element.page != marker.page)
    return element.type == "NarrativeText" and not is_below and not opens_division(element.text)


def _joined(parts: list[Element], separator: str) -> Element:
    starts = accumulate((len(part.text) + len(separator) for part in parts), initial=0)
    return replace(
        parts[0],
        text=separator.join([part.text for part in parts]),
        boxes=tuple(
            replace(box, start=box.start + at) for part, at in zip(parts, starts, strict=False) for box in part.boxes
        ),
        doubtful=tuple(word for part in parts for word in part.doubtful),
    )


def _unwrap(elements: list[Element]) -> list[Element]:
    """In text that was pasted with its line ends, each line is a paragraph. The PDF reader joins lines by itself."""
    lengths = sorted([len(e.text) for e in elements if e.type == "NarrativeText" and e.authored])
    width = lengths[len(lengths) * _WIDTH_PERCENTILE // 100] if lengths else 0
    if width not in _WRAP_WIDTHS:
        return elements
    groups = [[elements[0]]]
    for above, below in pairwise(elements):
        if above.type == below.type == "NarrativeText" and _wraps(above, below, width):
            groups[-1].append(below)
        else:
            groups.append([below])
    # Lines that never reach a full stop are a list or an address.
    sentences = sum(len(group) - 1 for group in groups if ends_sentence(group[-1].text))
    if sentences < max(2, _WRAPPED_SHARE * len(lengths)):
        return elements
    return [_joined(group, " ") if len(group) > 1 else group[0] for group in groups]


def _wraps(above: Element, below: Element, width: int) -> bool:
    if len(above.text) < _FULL_LINE * width or ends_sentence(above.text) or "\n" in above.text:
        return False
    same_style = not (above.style and below.style) or above.style == below.style
    return same_style and not starts_item(below.text) and not opens_division(below.text)


class Lines:
    """The elements, with a paragraph cut into its lines where one of them may be a heading.

    `paragraphs` joins those lines again, except where a section began.
    """

    def __init__(self, elements: list[Element]) -> None:
        self.elements: list[Element] = []
        self.continuing: set[int] = set()  # the lines that only a line break parts from the one before
        self.contents: set[int] = set()  # the lines of its tables of contents, once `choose_numbered` has found them
        self._uncut: dict[int, tuple[Element, int]] = {}  # the paragraph that starts at a line, and where it ends
        for place, element in enumerate(elements):
            if "\n" in element.text and _may_hold_heading(element, is_front=place < _FRONT_ELEMENTS):
                self._cut(element)
            else:
                self.elements.append(element)
        sizes = [0 if element.type == "Footnote" else len(element.text) for element in self.elements]
        self._offsets = list(accumulate(sizes, initial=0))
        self.body_style = self._body_style()

    def _cut(self, paragraph: Element) -> None:
        start = len(self.elements)
        first, *others = [line for line in paragraph.text.split("\n") if line.strip()]
        self.elements.append(replace(paragraph, text=first))
        self.elements += [replace(paragraph, text=line, type="NarrativeText", level=0, marker="") for line in others]
        if paragraph.boxes:
            _share_boxes(paragraph, self.elements[start:])
        self.continuing.update(range(start + 1, len(self.elements)))
        self._uncut[start] = paragraph, len(self.elements)

    def _body_style(self) -> TextStyle:
        """The style of most of the text, from a sample."""
        weights: dict[TextStyle, int] = {}
        for element in self.elements[:: len(self.elements) // _STYLE_SAMPLE + 1]:
            if element.type in ("NarrativeText", "ListItem"):
                style = element.style or _NO_STYLE
                weights[style] = weights.get(style, 0) + len(element.text)
        sizes: dict[float, int] = {}
        for style, weight in weights.items():
            sizes[style.size] = sizes.get(style.size, 0) + (weight if style.size else 0)
        bold = sum(weight for style, weight in weights.items() if style.bold)
        coloured = sum(weight for style, weight in weights.items() if style.coloured)
        most = _MOST * sum(weights.values())
        return TextStyle(bold > most, max(sizes, key=sizes.__getitem__, default=0), coloured=coloured > most)

    def characters(self, start: int, end: int) -> int:
        """How much text these lines hold, without their footnotes."""
        return self._offsets[end] - self._offsets[start]

    def before(self, index: int) -> int | None:
        """The line before, passing over footnotes."""
        index -= 1
        while index >= 0 and self.elements[index].type == "Footnote":
            index -= 1
        return index if index >= 0 else None

    def after(self, index: int) -> int | None:
        index += 1
        while index < len(self.elements) and self.elements[index].type == "Footnote":
            index += 1
        return index if index < len(self.elements) else None

    def paragraphs(self) -> list[Element]:
        paragraphs: list[Element] = []
        done = 0
        for start, (uncut, end) in self._uncut.items():
            paragraphs += self.elements[done:start]
            breaks = [start, *(index for index in range(start + 1, end) if index not in self.continuing), end]
            parts = [_joined(self.elements[first:last], "\n") for first, last in pairwise(breaks)]
            if len(parts) == 1:
                parts[0].text, parts[0].boxes = uncut.text, uncut.boxes
            for part in parts:
                part.boxes = tuple({(box.page, box.box): box for box in reversed(part.boxes)}.values())[::-1]
                part.doubtful = tuple(word for word in uncut.doubtful if word in part.text)
            paragraphs += parts
            done = end
        return paragraphs + self.elements[done:]


def _may_hold_heading(paragraph: Element, *, is_front: bool) -> bool:
    if paragraph.type == "Title":  # the PDF reader may join a chapter's name to the article number below it
        return not paragraph.authored and opens_division(paragraph.text.rpartition("\n")[2])
    if paragraph.type not in ("NarrativeText", "ListItem"):
        return False
    if is_front or any(map(may_open, paragraph.text.split("\n"))):
        return True
    return paragraph.type == "NarrativeText" and bool(_NUMBERED_LINE.search("\n" + paragraph.text))


def _share_boxes(paragraph: Element, lines: list[Element]) -> None:
    """Give each line the boxes of the pieces that it overlaps, so that it is cited on its own page."""
    pieces, end, first = paragraph.boxes, 0, 0
    for line in lines:
        start = paragraph.text.index(line.text, end)
        end = start + len(line.text)
        while first + 1 < len(pieces) and pieces[first + 1].start <= start:
            first += 1
        last = first + 1
        while last < len(pieces) and pieces[last].start < end:
            last += 1
        line.boxes = tuple(replace(piece, start=max(piece.start - start, 0)) for piece in pieces[first:last])
        line.page, line.box = line.boxes[0].page, line.boxes[0].box
