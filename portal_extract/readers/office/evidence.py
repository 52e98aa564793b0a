"""A stored Office or text file as a transcript whose pieces point to its stored elements and removals."""

from collections import defaultdict, deque

from msgspec.structs import replace

from portal_extract.model import Element, Options, Removal, Source
from portal_extract.readers import formats
from portal_extract.readers.alignment import Cursor, size_of
from portal_extract.readers.office.ooxml.findings import OMISSION
from portal_extract.readers.office.plain import read_plain
from portal_extract.readers.office.reader import read_office
from portal_extract.readers.office.transcript import (
    SourceBlock,
    SourceGroup,
    SourcePicture,
    SourcePiece,
    SourceTable,
    Transcript,
    removed_piece,
)


def transcribe(
    source: Source, media_type: str, options: Options, elements: list[Element], removed: list[Removal]
) -> list[SourceBlock]:
    """Read the file again, with the transcript on. `elements` and `removed` are those that the store holds."""
    transcript = Transcript(enabled=True)
    if media_type == formats.TEXT:
        read_plain(source, options, transcript)
    else:
        read_office(source, media_type, options, transcript=transcript)
    _Linker(elements, removed).link(transcript.blocks, None)
    return transcript.blocks


class _Cursor:
    """Walks through the elements that share one place, as a paragraph that was split at its line breaks does."""

    def __init__(self, elements: list[tuple[int, Element]]) -> None:
        lines = [
            (index, row, line)
            for index, element in elements
            for row, line in enumerate(element.text.split("\n") if element.rows else [element.text])
        ]
        self._places = [(index, row) for index, row, _ in lines]
        self._cursor = Cursor((line for *_, line in lines), lambda text: size_of(text.replace(OMISSION, "")))
        self._unmeasured_line: int | None = None

    def take_unmeasured(self, piece: SourcePiece) -> SourcePiece:
        """A piece of unknown length, which is the text of a picture in a table's cell."""
        if self._unmeasured_line is None:
            self._unmeasured_line = self._cursor.index
        piece.element, piece.row = self._places[self._unmeasured_line]
        return piece

    def end_row(self) -> None:
        if self._unmeasured_line is not None:
            self._cursor.position, self._unmeasured_line = self._cursor.ends[self._unmeasured_line], None

    def take(self, piece: SourcePiece) -> list[SourcePiece]:
        """The piece with its element and row, cut where it runs from one element into the next."""
        parts = [(self._places[line], text) for line, text in self._cursor.take(piece.text) if text or not piece.text]
        if len({element for (element, _), _ in parts}) == 1:  # a table's rows need not follow the order of its source
            parts = [(parts[0][0], piece.text)]
        return [replace(piece, text=text, element=element, row=row) for (element, row), text in parts]


class _Linker:
    """A place that no element names belongs to the element before it: a table's cell, or a line that was joined."""

    def __init__(self, elements: list[Element], removed: list[Removal]) -> None:
        self._elements = elements
        self._removed = removed
        self._at = defaultdict[str | None, list[int]](list)
        self._gaps = defaultdict[str | None, deque[int]](deque)
        self._removals = defaultdict[tuple[str, str, str], deque[int]](deque)
        self._removed_at = defaultdict[str, list[int]](list)
        self._cursors: dict[str, _Cursor] = {}
        for index, element in enumerate(elements):
            (self._gaps if element.type == "Gap" else self._at)[element.where].append(index)
        for index, removal in enumerate(removed):
            self._removals[removal.where, removal.why, removal.text].append(index)
            self._removed_at[removal.where].append(index)

    def link(self, blocks: list[SourceBlock], cursor: _Cursor | None) -> _Cursor | None:
        for block in blocks:
            if isinstance(block, SourceGroup):
                self.link(block.blocks, self._cursor(block.where) or cursor)
            elif isinstance(block, SourceTable):
                cursor = self._cursor(block.where) or cursor
                for row in block.rows:
                    for cell in row.cells:
                        cursor = self.link(cell.blocks, cursor)
                    if cursor:
                        cursor.end_row()
            elif isinstance(block, SourcePicture):
                block.pieces = self._picture_pieces(block.where)
                if cursor and not block.pieces:  # its text went into a table or a note
                    block.pieces = [cursor.take_unmeasured(SourcePiece("", "kept", block.where))]
            else:
                pieces, block.pieces = block.pieces, []
                for piece in pieces:
                    if piece.kind != "kept":
                        block.pieces.append(self._linked(piece))
                    elif cursor := self._cursor(piece.where) or cursor:
                        block.pieces += cursor.take(piece)
                    else:
                        block.pieces.append(piece)
        return cursor

    def _cursor(self, where: str) -> _Cursor | None:
        if where not in self._cursors and where in self._at:
            self._cursors[where] = _Cursor([(index, self._elements[index]) for index in self._at[where]])
        return self._cursors.get(where)

    def _linked(self, piece: SourcePiece) -> SourcePiece:
        if piece.kind == "gap":
            piece.element = _next_of(self._gaps.get(piece.where))
        else:
            piece.removal = _next_of(self._removals.get((piece.where, piece.why, piece.removal_text)))
            piece.removal_text = ""
        return piece

    def _picture_pieces(self, where: str) -> list[SourcePiece]:
        read = [
            (index, self._elements[index]) for index in sorted([*self._at.get(where, ()), *self._gaps.get(where, ())])
        ]
        return [
            SourcePiece(e.text, "gap" if e.type == "Gap" else "kept", where, element=index) for index, e in read
        ] + [replace(removed_piece(self._removed[index]), removal=index) for index in self._removed_at.get(where, ())]


def _next_of(indexes: deque[int] | None) -> int | None:
    """Equal removals at one place take their turns. The last also stands for any further pieces."""
    if not indexes:
        return None
    return indexes.popleft() if len(indexes) > 1 else indexes[0]
