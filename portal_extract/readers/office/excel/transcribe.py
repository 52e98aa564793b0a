"""A sheet as a grid for the transcript."""

from bisect import bisect_left, bisect_right

from portal_extract.readers.office.excel.grid import SheetGrid
from portal_extract.readers.office.excel.references import column_name
from portal_extract.readers.office.transcript import SourceCell, SourceParagraph, SourcePiece, SourceRow, SourceTable

_WIDEST_WITH_EMPTY_COLUMNS = 40


def sheet_table(grid: SheetGrid, hidden_rows: set[int], hidden_columns: set[int]) -> SourceTable:
    """Empty rows are left out, and so are the empty columns of a wide sheet."""
    pieces = grid.pieces or {}
    columns = sorted({column for _, column in pieces})
    if columns and columns[-1] <= _WIDEST_WITH_EMPTY_COLUMNS:
        columns = list(range(1, columns[-1] + 1))
    positions = {column: position for position, column in enumerate(columns)}
    rows: dict[int, dict[int, SourceCell]] = {}
    for number, column in sorted(pieces):
        paragraph = SourceParagraph(_in_order(pieces[number, column]))
        rows.setdefault(number, {})[positions[column]] = SourceCell(positions[column], [paragraph])
    _merge(grid, rows, columns)
    drawn = [
        SourceRow([cells[position] for position in sorted(cells)], number, number in hidden_rows)
        for number, cells in rows.items()
    ]
    hidden = {positions[column] for column in hidden_columns & positions.keys()}
    return SourceTable("", drawn, grid.is_rtl, list(map(column_name, columns)), hidden)


def _in_order(placed: list[tuple[int, SourcePiece]]) -> list[SourcePiece]:
    """Put each dropped run back at its offset in the cell's kept text."""
    kept = next((piece for _, piece in placed if piece.kind == "kept"), None)
    if kept is None or len(placed) == 1:
        return [piece for _, piece in placed]
    pieces, start = [], 0
    for offset, piece in sorted((item for item in placed if item[1] is not kept), key=lambda item: item[0]):
        pieces += [SourcePiece(kept.text[start:offset], "kept", kept.where), piece]
        start = offset
    return [*pieces, SourcePiece(kept.text[start:], "kept", kept.where)]


def _merge(grid: SheetGrid, rows: dict[int, dict[int, SourceCell]], columns: list[int]) -> None:
    """A merged cell that covers another cell's text is drawn unmerged, so that this text shows."""
    numbers = list(rows)
    for area in grid.merges:
        first, end = bisect_left(columns, area.left), bisect_right(columns, area.right)
        if first not in rows.get(area.top, ()) or columns[first] != area.left:
            continue
        for number in numbers[bisect_left(numbers, area.top) : bisect_right(numbers, area.bottom)]:
            cells = rows[number]
            if not any(position in cells for position in range(first + 1, end)):
                cells.setdefault(first, SourceCell(first, [], continues=True)).span = end - first
