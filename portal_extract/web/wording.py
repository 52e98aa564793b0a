"""All the text that an Office or text file holds, seen or not. It is read without the readers, as a check on them."""

import re
from collections.abc import Iterator

from portal_extract.model import Limits, Source
from portal_extract.readers import formats
from portal_extract.readers.office import containers
from portal_extract.readers.office.budget import Budget
from portal_extract.readers.office.markup import Node
from portal_extract.readers.office.package import Package, Part
from portal_extract.text.decoding import decode

Runs = list[str]  # a paragraph or a cell, in the pieces in which the file stores it
Line = list[Runs]  # one paragraph, or the cells of a row

_PLAIN_TYPES = (formats.TEXT, formats.XML, "text/css")
WORDED_TYPES = (*_PLAIN_TYPES, containers.DOCX, containers.XLSX, containers.PPTX)
# In the order in which they are shown.
_PARTS = (
    *("word/document", "word/footnotes", "word/endnotes", "word/header", "word/footer", "word/comments"),
    *("ppt/slides/slide", "ppt/notesslides/notesslide", "xl/worksheets/sheet"),
)
_PART_NAME = re.compile(rf"({'|'.join(_PARTS)})(\d{{0,9}})\.xml")
_WIDEST_GAP = 26  # empty cells
_PIECES = ("{*}t", "{*}delText", "{*}tab", "{*}br")


def lines_of(source: Source, media_type: str, limits: Limits) -> Iterator[tuple[str, Line]]:
    """Each line with the name of the part that holds it."""
    if media_type in _PLAIN_TYPES:
        yield from (("", [[line]]) for line in decode(source.data, source.content_type).splitlines() if line.strip())
        return
    package = Package(source.data, Budget(limits))
    shared = Part(package, "xl/sharedStrings.xml")
    strings = [_runs(item) for item in shared.stream("{*}sst")] if shared.exists else []
    names = filter(None, map(_PART_NAME.fullmatch, package.entries))
    for name in sorted(names, key=lambda name: (_PARTS.index(name[1]), int(name[2] or 0))):
        part = Part(package, name[0])
        lines = _rows(part, strings) if name[0].startswith("xl/") else _paragraphs(part)
        yield from ((part.name, line) for line in lines if any("".join(runs).strip() for runs in line))


def _runs(node: Node) -> Runs:
    return [piece.text or "" for piece in node.iter("{*}t")]


def _paragraphs(part: Part) -> Iterator[Line]:
    for block in part.stream("{*}body") if part.name.startswith("word/document") else [part.xml()]:
        for paragraph in block.iter("{*}p"):
            # A text box has paragraphs of its own, inside this one.
            pieces = (piece for piece in paragraph.iter(*_PIECES) if next(piece.iterancestors("{*}p")) is paragraph)
            yield [[piece.text or " " for piece in pieces if next(piece.iterancestors("{*}pPr"), None) is None]]


def _rows(part: Part, strings: list[Runs]) -> Iterator[Line]:
    for row in part.stream("{*}sheetData"):
        line: Line = []
        for cell in row.iter("{*}c"):
            line += [[]] * min(_column(cell) - len(line), _WIDEST_GAP)  # empty cells are not stored
            line.append(_cell(cell, strings))
        yield line


def _column(cell: Node) -> int:
    """From 0, by its reference, such as "AB7"."""
    number = 0
    for letter in cell.get("r", "").rstrip("0123456789")[:3].upper():
        number = 26 * number + ord(letter) - ord("@")
    return number - 1


def _cell(cell: Node, strings: list[Runs]) -> Runs:
    value = cell.findtext("{*}v") or ""
    if cell.get("t") == "s" and value.isdecimal() and int(value) < len(strings):
        return strings[int(value)]
    return [value] if value else _runs(cell)
