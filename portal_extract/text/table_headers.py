"""How many of a table's first rows name its columns."""

import re
from collections.abc import Sequence
from itertools import pairwise

from portal_extract.text.cells import Cell, is_figure
from portal_extract.text.fingerprint import fold, words

DEEPEST_HEADER = 5  # rows
SAMPLE_ROWS = DEEPEST_HEADER + 3  # only so many are looked at, so a reader need not style the others
_LONGEST_NAME = 120  # characters
_MOST_WORDS = 10  # of a name; a longer text is data
_YEAR = re.compile(r"\d{4}(?:[-/–]\d{2,4})?")
# What a row of data has in place of a fee or a limit.
_NO_AMOUNT = frozenset(words("free exempt none nil gratuit exonéré néant مجاني مجانا معفى معفاة رایگان معاف"))
_TICK_BOXES = ("☐", "☑", "☒")

Row = Sequence[Cell]


def count_header_rows(rows: Sequence[Row], declared: int = 0) -> int:
    """`declared` is how many the author marked. Most mark none, or only the first of two."""
    rows = rows[: max(SAMPLE_ROWS, declared + 1)]
    count = declared or _first_header_rows(rows)
    while 0 < count < min(len(rows) - 1, DEEPEST_HEADER) and _is_subheader(rows, count):
        count += 1
    return count


def _first_header_rows(rows: Sequence[Row]) -> int:
    """A caption across the whole table may stand above the names, and then counts with them."""
    if len(rows) > 2 and len(rows[0]) == 1 and len(_filled(rows[1])) > 1:
        return 2 if _names_columns(rows[1:]) else int(_stands_out(rows[0], rows[1:]))
    return int(_names_columns(rows))


def _names_columns(rows: Sequence[Row]) -> bool:
    """Whether the first row does: it looks unlike the rows below, groups columns, or has words over figures."""
    if len(rows) < 2 or not (first := _filled(rows[0])) or any(len(cell.text) > _LONGEST_NAME for cell in first):
        return False
    if _stands_out(rows[0], rows[1:]):
        return True
    if not are_names([cell.text for cell in first]) or _starts_with_label(rows[0]):
        return False
    has_groups = any(cell.rowspan > 1 for cell in first) and any(cell.colspan > 1 for cell in first)
    return has_groups or (not _has_figures(rows[0]) and (_are_over_figures(rows) or _repeats_under_groups(rows, 1)))


def _is_subheader(rows: Sequence[Row], place: int) -> bool:
    """Whether this row, straight under the header, is more of it."""
    above, row = rows[place - 1], rows[place]
    if any(index + cell.rowspan > place for index in range(place) for cell in rows[index]):
        # A header that reaches into this row. A declared one may also be a label beside the whole body.
        return any(cell.colspan > 1 for cell in above) or (len(_filled(row)) != 1 and not _has_figures(row))
    names = [cell.text for cell in _filled(row)]
    if not names or not are_names(names) or max(map(len, names)) > _LONGEST_NAME:
        return False
    return _divides_columns(rows, place, names)


def _divides_columns(rows: Sequence[Row], place: int, names: list[str]) -> bool:
    """Whether a row of names gives the parts or the units of the columns above it."""
    above, row = rows[place - 1], rows[place]
    has_empty_corner, groups = not row[0].text.strip(), _groups_in(above)
    if not has_empty_corner and len(names) == 1:  # it heads a group of rows
        return False
    if _repeats_under_groups(rows, place):
        return True
    if _stands_out(row, rows[place + 1 :]):
        return has_empty_corner or bool(groups) or len(_filled(above)) < len(names)
    # A row of data may have only words too. Its label then stands in a column that is named already.
    if groups:
        return (has_empty_corner or 0 in groups or not above[0].text.strip()) and _are_over_figures(rows[place:])
    units = [below for cell, below in zip(row, rows[place + 1], strict=False) if cell.text.strip()]
    return has_empty_corner and all(_has_figures([below]) for below in units)


def _repeats_under_groups(rows: Sequence[Row], place: int) -> bool:
    """Whether it parts each of several merged names in the same way, as "Day | Night" does, over figures."""
    groups = sum(cell.colspan > 1 for cell in rows[place - 1])
    parts = [cell.text for cell in rows[place][1:]]
    is_repeated = groups > 1 and 1 < len(set(parts)) <= len(parts) / 2 and are_names(parts)
    return is_repeated and place + 1 < len(rows) and _are_over_figures(rows[place:])


def _groups_in(row: Row) -> list[int]:
    """The places of the names that stand over several columns. They may be typed without merging."""
    return [
        place
        for place, cell in enumerate(row)
        if cell.text.strip() and (cell.colspan > 1 or any(not each.text.strip() for each in row[place + 1 : place + 2]))
    ]


def _are_over_figures(rows: Sequence[Row]) -> bool:
    """Whether the row under the first has figures, and most do. In a table of labels and values only a few have."""
    body = [row for row in rows[1:] if len(row) > 1 and _filled(row)]
    return _has_figures(rows[1]) and 2 * sum(map(_has_figures, body)) > len(body)


def _stands_out(row: Row, below: Sequence[Row]) -> bool:
    """Whether all of it is bold or shaded, and the body is not. Stripes shade every second row, and do not count."""
    cells, body = _filled(row), [_filled(each) for each in below[-2:]]
    if not cells:
        return False
    if all(cell.bold for cell in cells) and any(not cell.bold for each in body for cell in each):
        return True
    shades = {cell.shade for cell in (cells[1:] if len(cells) > 2 else cells)}  # the corner may be left white
    return None not in shades and all(any(cell.shade not in shades for cell in each) for each in body)


def _starts_with_label(row: Row) -> bool:
    """As "Owner" does in a table of labels and their values."""
    return len(row) > 1 and row[0].bold and not any(cell.bold for cell in row[1:])


def are_names(texts: Sequence[str]) -> bool:
    """Whether they are only words, or years that count up or down."""
    if any(fold(text.strip()) in _NO_AMOUNT or text.startswith(_TICK_BOXES) for text in texts):
        return False
    if any(text.count(" ") > _MOST_WORDS for text in texts):
        return False
    figures = [text for text in map(str.strip, texts) if is_figure(text)]
    if not all(map(_YEAR.fullmatch, figures)):
        return False
    steps = {int(later[:4]) - int(earlier[:4]) for earlier, later in pairwise(figures)}
    return not figures or steps in ({1}, {-1})


def _has_figures(row: Row) -> bool:
    return any(cell.text.lstrip()[:1].isdigit() or is_figure(cell.text.strip()) for cell in row)


def _filled(row: Row) -> list[Cell]:
    return [cell for cell in row if cell.text.strip()]
