"""The cells of a table, as every reader hands them over."""

import re
from collections.abc import Sequence

from msgspec import Struct

from portal_extract.model import Element

# A number, amount, percentage, date or time, with a short unit on either side. "1. Notice" is none.
_FIGURE = re.compile(
    r"[\W_]*(?:[^\W\d]{1,3}\W{1,2})?\d[\d\W]*"
    r"(?:(?<!\d[.)-] )[^\W\d]{1,4}[\d\W]*|(?<![.)-])(?<![.)-] )[^\W\d]{5,8}\.?)?|[-–—]"
)
_LONGEST_STACKED_LINE = 60  # characters: a longer line wraps, so the lines no longer stand side by side


class Cell(Struct, gc=False):
    text: str
    colspan: int = 1
    rowspan: int = 1
    blocks: Sequence[Element] = ()  # what it holds; a reader may leave out a single line of text
    bold: bool = False  # all of its text
    shade: object = None  # its background, in any form that can be compared; None if it has none


def all_bold(blocks: Sequence[Element]) -> bool:
    return bool(blocks) and all(block.style and block.style.bold for block in blocks)


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def unstacked(cells: Sequence[Cell]) -> list[list[Cell]]:
    """A row whose cells stack as many lines each is read across, line by line: it is several rows."""
    stacks = {place: lines for place, cell in enumerate(cells) if cell.blocks and (lines := _lines(cell.blocks))}
    if len(stacks) < 2 or not _are_rows(list(stacks.values()), cells):
        return []
    height = len(next(iter(stacks.values())))
    rows = [[Cell(lines[line], cells[place].colspan) for place, lines in stacks.items()] for line in range(height)]
    for place, cell in enumerate(cells):
        if place not in stacks:
            rows[0].insert(place, Cell(cell.text, cell.colspan, height))
    return rows


def _are_rows(stacks: list[list[str]], cells: Sequence[Cell]) -> bool:
    """Two cells of prose can have as many lines by chance. A column of figures, or a full grid, shows rows."""
    height = len(stacks[0])
    if any(len(lines) != height or max(map(len, lines)) > _LONGEST_STACKED_LINE for lines in stacks):
        return False
    has_figures = any(3 * sum(map(is_figure, lines)) > 2 * height for lines in stacks)
    is_full_grid = len(stacks) == sum(bool(cell.text.strip()) for cell in cells) and height > 3 and len(stacks) > 2
    return (has_figures or is_full_grid) and all(cell.rowspan <= 1 for cell in cells)


def _lines(blocks: Sequence[Element]) -> list[str]:
    """A cell's paragraphs and the lines that the author broke, if there are several."""
    if any(block.type in ("Gap", "Table") for block in blocks):
        return []
    lines = [line.strip() for block in blocks if block.type != "Footnote" for line in block.text.split("\n")]
    lines = list(filter(None, lines))
    return lines if len(lines) > 1 else []
