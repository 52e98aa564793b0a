"""Finds the borders of tables among a page's lines, completes them by the text, and rubs them out of the ink.

A side is the part of a line between two neighbouring lines that cross it: one border of one cell.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from portal_extract.readers.ocr.blobs import Pixels, opened, strokes_of
from portal_extract.readers.ocr.result import Stroke
from portal_extract.readers.ocr.rules import rub_out
from portal_extract.readers.ocr.tracks import STEP, Flags, Track, View, inked

# Lengths are in letter heights.
_SHORTEST_TRACK = 1.8
_TOUCH = 0.2  # a border comes this near to one that crosses it. An underline stops at the padding of its cell.
_LONG_PIECE = 3
_SAME_LINE = 0.65  # the two lines of a double border are closer, and no row is so low
_CORNER = 0.3  # at each end of a side, where the line that crosses it lies
_WANDER = 0.25  # how far a fragment of a line may lie off its track
_CLEARANCE = 0.35  # text that comes this near on both sides runs across
_SHORT_SIDE = 4  # wear may take a whole side of this length, but leaves some of a longer one
_LONE_RULE = 20  # a line that meets no other must be so long, or it is left to be judged by its own shape
_THICKEST = 0.5
_LETTER = 0.7, 1.5  # the upright stroke of one
_SIDES_FOR_CROSSING = 2  # a line with only short pieces must show on more sides than this for each that text crosses
_CROSSINGS_FOR_SOLID = 4  # one solid side outweighs fewer sides than this that text crosses
_FEWEST_LINES = 4
_MOST_WORN_AWAY = 2  # sides, one above the other
# Shares.
_SHOWN = 0.25  # of a side, from which it counts as drawn
_STUB = 0.12  # of a side: the same for a piece that starts at its corner
_WHOLE = 0.95  # of a side that is not broken
_WORN = 0.1  # of the sides of a table that are broken, from which missing ones may be worn away
_MOSTLY_LETTERS = 0.65  # of the ink along a line
_SPARSE = 0.4  # of the height of a table
_PALE = 0.3  # of the ink that the other lines of a table have
_UNDERLINED = 0.4  # of a line that has text just above it


class _Line(NamedTuple):
    """One line of a table, with what lies along it. It has no track where a table has no outer border."""

    at: float
    tracks: list[Track]
    seen: Flags  # its pieces
    long: Flags  # those that are longer than any letter
    traces: Flags  # anything thin and straight, which may also be a stroke of a letter
    dark: Flags  # any ink
    before: Flags  # ink just above it, or to its left
    after: Flags

    def place(self, along: float) -> float:
        """Where it lies at one pixel of its length. A page is never quite flat."""
        if len(self.tracks) != 1:
            return self.at
        return float(self.tracks[0].rows[min(int(along / STEP), len(self.seen) - 1)])


class _Sides(NamedTuple):
    """Each array has a row for each line of one direction, and a column for each band that the others part."""

    shown: Flags
    broken: Flags
    solid: Flags  # unbroken, and not to be taken for the text near it
    crossed: Flags  # by text


class _Side:
    """What lies along a line between two pixels, without the corners."""

    def __init__(self, view: View, line: _Line, start: float, end: float) -> None:
        corner, stub = _CORNER * view.letter, view.columns(_CORNER) + 1
        first = min(int((start + corner) / STEP) + 1, len(line.seen) - 1)
        inner = slice(first, max(int((end - corner) / STEP), first + 1))
        self._seen, self._long, self._traces, self._dark, before, after = (flags[inner] for flags in line[2:])
        self._is_floor, self._beside = view.horizontal, before | after
        self._lettered = np.count_nonzero(self._dark & ~self._traces)  # columns of ink that is not thin and straight
        self._has_text_across = self._lettered > 1 or np.count_nonzero(before & after) > 1
        outer = slice(max(first - stub, 0), inner.stop + stub)
        self._is_inked, self._is_traced = line.dark[outer].mean() >= _WHOLE, line.seen[outer].mean() >= _WHOLE
        self._has_stub = (self._traces[:stub].all() or self._traces[-stub:].all()) and self._traces.mean() > _STUB
        self.is_shown = self._is_inked or (self._floor_shows() if self._is_floor else self._wall_shows())

    def _floor_shows(self) -> bool:
        is_seen = self._seen.mean() >= _SHOWN
        if self._lettered > 1:  # letters touch it, unless it is their own baseline, which stops short of the corners
            return bool(self._has_stub and is_seen and self._seen.sum() > self._lettered)
        return bool(self._has_stub or is_seen)

    def _wall_shows(self) -> bool:
        """Within a word, a tall letter looks like a short piece. A fold in the paper is long, but paler than ink."""
        drawn = self._long & self._dark if self._lettered > _STUB * len(self._dark) else self._long
        return bool(drawn.mean() >= _SHOWN or (self._has_stub and not self._has_text_across))

    def is_broken(self) -> bool:
        return bool(self.is_shown and (self._traces | self._dark).mean() < _WHOLE)

    def is_solid(self) -> bool:
        """A pale floor counts, but no pale wall: the streaks of a scanner run down."""
        is_straight = self._is_floor and self._seen.mean() >= _WHOLE
        if np.count_nonzero(self._beside) > 1:
            return bool(is_straight and self._is_traced)  # an underline stops short of the corners
        return bool(is_straight or self._is_inked)

    def is_crossed(self) -> bool:
        may_be_letter = not self._is_floor and not self.is_shown  # the first of a word
        return bool(self._has_text_across or (may_be_letter and np.count_nonzero(self._dark & self._beside) > 1))


class _Direction:
    def __init__(self, view: View, strokes: Pixels) -> None:
        self.view, self.letter = view, view.letter
        self.ink = inked(strokes, view.horizontal)
        self.tracks = list(filter(self._may_be_rule, view.tracks))
        if not view.horizontal:
            self.tracks = [track for track in self.tracks if not self._is_stack_of_letters(track, strokes)]

    def _is_stack_of_letters(self, track: Track, strokes: Pixels) -> bool:
        """In low rows, ones or alefs above each other nearly touch. Only single pixels show the gaps between them."""
        rows = np.arange(track.start, track.end)
        columns = (track.rows[rows // STEP] + np.arange(-1, 2)[:, None]).clip(0, strokes.shape[1] - 1)
        lengths = np.diff(np.reshape(_runs(strokes[rows, columns].any(0)), (-1, 2)))
        letters = lengths[(lengths > _LETTER[0] * self.letter) & (lengths < _LETTER[1] * self.letter)]
        return len(letters) > 2 and letters.sum() > _MOSTLY_LETTERS * max(lengths.sum(), track.seen.sum() * STEP / 2)

    def _may_be_rule(self, track: Track) -> bool:
        """The baseline of Arabic print has straight pieces too, but more of it is letters."""
        if track.seen.sum() < self.view.columns(_SHORTEST_TRACK):
            return False
        margin = self.view.columns(1)
        span = slice(max(track.start // STEP - margin, 0), track.end // STEP + margin)
        lettered = track.along(self.ink, -1, 1) & ~track.seen
        return bool(track.seen.sum() > lettered[span].sum())

    def line(self, at: float, tracks: list[Track]) -> _Line:
        flags = np.zeros((6, self.ink.shape[1]), bool)
        if tracks:
            thickness = max(_thickness(track, self.ink) for track in tracks)
            own = max(thickness // 2 + 2, round(_WANDER * self.letter))
            reach = own + round(_CLEARANCE * self.letter)
            longest = max(tracks, key=lambda track: int(track.seen.sum()))
            flags[4:] = longest.along(self.ink, -reach, -own), longest.along(self.ink, own, reach)
        for track in tracks:
            long = opened(track.seen[None].view(np.uint8), 1, self.view.columns(_LONG_PIECE))[0] > 0
            flags[:4] |= track.seen, long, track.along(self.view.ridges, -1, 1), track.along(self.ink, -1, 1)
        return _Line(at, tracks, *flags)

    def lines(self, tracks: list[Track], crossing: list[Track]) -> list[_Line]:
        groups: list[list[Track]] = []
        for track in sorted(tracks, key=lambda track: track.at):
            if groups and track.at - groups[-1][-1].at < _SAME_LINE * self.letter:
                groups[-1].append(track)
            else:
                groups.append([track])
        lines = [self.line(float(np.average([t.at for t in g], weights=[t.seen.sum() for t in g])), g) for g in groups]
        start, end = min(track.start for track in crossing), max(track.end for track in crossing)
        first = [self.line(start, [])] if lines[0].at - start > _SHORTEST_TRACK * self.letter else []
        last = [self.line(end, [])] if end - lines[-1].at > _SHORTEST_TRACK * self.letter else []
        return first + lines + last

    def sides(self, lines: list[_Line], crossing: list[_Line]) -> _Sides:
        bands = list(pairwise(crossing))
        sides = [[_Side(self.view, line, a.place(line.at), b.place(line.at)) for a, b in bands] for line in lines]
        flags = [[(side.is_shown, side.is_broken(), side.is_solid(), side.is_crossed()) for side in s] for s in sides]
        return _Sides(*np.moveaxis(np.array(flags, bool), 2, 0))


def _thickness(track: Track, ink: Pixels) -> int:
    """In pixels: the rows around its middle that have ink along most of it."""
    reach = round(_THICKEST * track.view.letter / 2) + 1
    columns = np.flatnonzero(track.seen)
    rows = (track.rows[columns] + np.arange(-reach, reach + 1)[:, None]).clip(0, len(ink) - 1)
    return int(np.median(ink[rows, columns].sum(0)))


def _reaches(tracks: list[Track], crossing: list[Track], letter: float) -> Flags:
    """For each track and each of the other direction: whether it runs as far as that one."""
    middles, slack = np.array([other.rows for other in crossing]), _TOUCH * letter + STEP / 2
    places = middles[:, [min(int(track.at / STEP), middles.shape[1] - 1) for track in tracks]].T
    starts, ends = np.array([(track.start - slack, track.end + slack) for track in tracks]).T
    return np.asarray((places > starts[:, None]) & (places < ends[:, None]))


def _networks(across: list[Track], down: list[Track], letter: float) -> Iterator[tuple[list[Track], list[Track]]]:
    """The groups of tracks that meet each other."""
    if not (across and down):
        return
    meet = _reaches(across, down, letter) & _reaches(down, across, letter).T
    while meet.any():
        rows, columns = np.arange(len(across)) == meet.any(1).argmax(), np.zeros(len(down), bool)
        while ((reached := meet[rows].any(0)) != columns).any():
            columns, rows = reached, meet[:, reached].any(1)
        meet[rows] = False
        yield [across[at] for at in np.flatnonzero(rows)], [down[at] for at in np.flatnonzero(columns)]


def _runs(flags: Flags) -> list[tuple[int, int]]:
    """Where each run of true flags starts and ends."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


class _Table(NamedTuple):
    across: list[_Line]
    down: list[_Line]
    floors: _Sides  # of the lines across
    walls: _Sides


def _tables(across: _Direction, down: _Direction, level: list[Track], upright: list[Track]) -> Iterator[_Table]:
    """A false line may be all that joins a table to the frame of its page, so without one the groups are found anew."""
    for own_level, own_upright in _networks(level, upright, across.letter):
        rows, columns = across.lines(own_level, own_upright), down.lines(own_upright, own_level)
        if min(len(rows), len(columns)) < 2:
            continue
        table = _judged(across, down, rows, columns)
        kept_rows, kept_columns = _credible(rows, columns, table.floors), _credible(columns, rows, table.walls)
        if len(kept_rows) + len(kept_columns) == len(rows) + len(columns):
            yield from _parts(across, down, table)
        else:
            yield from _tables(across, down, _tracks_of(kept_rows), _tracks_of(kept_columns))


def _tracks_of(lines: list[_Line]) -> list[Track]:
    return [track for line in lines for track in line.tracks]


def _judged(across: _Direction, down: _Direction, rows: list[_Line], columns: list[_Line]) -> _Table:
    return _Table(rows, columns, across.sides(rows, columns), down.sides(columns, rows))


def _parts(across: _Direction, down: _Direction, table: _Table) -> Iterator[_Table]:
    """A band that no line crosses parts two tables, and a line that shows nowhere in a table is not its own."""
    rows, columns = table.across, table.down
    least = min(sum(bool(line.tracks) for line in columns), 2)
    is_row, is_column = table.walls.shown.sum(0) >= least, table.floors.shown.sum(0) > 1
    if not is_row.all():
        parts = [(rows[start : end + 1], columns) for start, end in _runs(is_row)]
    elif not is_column.all():
        parts = [(rows, columns[start : end + 1]) for start, end in _runs(is_column)]
    elif not (table.floors.shown[1:-1].any(1).all() and table.walls.shown[1:-1].any(1).all()):
        parts = [(_shown_or_outer(rows, table.floors), _shown_or_outer(columns, table.walls))]
    else:
        yield table
        return
    for part in parts:
        yield from _parts(across, down, _judged(across, down, *part))


def _shown_or_outer(lines: list[_Line], sides: _Sides) -> list[_Line]:
    return [line for at, line in enumerate(lines) if at in (0, len(lines) - 1) or sides.shown[at].any()]


def _credible(lines: list[_Line], crossing: list[_Line], sides: _Sides) -> list[_Line]:
    """Letters in a row may look like pieces of a line, and so may a fold or a streak. They run through text."""
    shown, crossed = sides.shown.sum(1), (sides.crossed & ~sides.shown).sum(1)
    inks = [line.dark[line.seen].mean() if line.tracks else 1 for line in lines]

    def is_credible(at: int, line: _Line) -> bool:
        is_down = not line.tracks[0].view.horizontal
        if is_down and crossed[at] > 1 and _is_sparse(line, crossing):
            return False
        if sides.solid[at].sum() > (crossed[at] / _CROSSINGS_FOR_SOLID if is_down else 0):
            return True
        is_streak = crossed[at] > 0 and inks[at] < _PALE * np.median(inks)
        is_drawn = shown[at] > crossed[at] * (1 if line.long.any() else _SIDES_FOR_CROSSING)
        return bool(is_drawn and not is_streak)

    return [line for at, line in enumerate(lines) if not line.tracks or is_credible(at, line)]


def _is_sparse(line: _Line, crossing: list[_Line]) -> bool:
    """Whether a line down has only short pieces, and few. In close rows, any tall letter reaches from rule to rule."""
    length = (crossing[-1].at - crossing[0].at) / STEP
    return not line.long.any() and line.seen.sum() < _SPARSE * length


def _filled(table: _Table, strokes: Pixels, letter: float) -> Flags:
    """Which positions of the table hold text, by row and column."""
    ys, xs = ([round(line.at) for line in lines] for lines in (table.across, table.down))
    inset, least = round(_CORNER * letter) + 1, letter / 2
    return np.array(
        [
            [
                np.count_nonzero(strokes[y + inset : below - inset, x + inset : end - inset]) > least
                for x, end in pairwise(xs)
            ]
            for y, below in pairwise(ys)
        ]
    )


def _completed(table: _Table, filled: Flags, letter: float) -> tuple[Flags, Flags]:
    """The sides that part two cells: those that show, and those that the text calls for."""
    shown = table.floors.shown.sum() + table.walls.shown.sum()
    is_worn = table.floors.broken.sum() + table.walls.broken.sum() > _WORN * shown
    floors, walls = table.floors.shown.copy(), table.walls.shown.copy()
    floors[[0, -1]] = walls[[0, -1]] = True
    # Two texts that keep clear of a column's line are two cells, whether it is drawn between them or not.
    is_parted = np.pad((filled[:, :-1] & filled[:, 1:]).T, ((1, 1), (0, 0)))
    walls |= _open_sides(table.walls, len(walls)) & (is_parted | (is_worn & _usual(table.walls)))
    # What shows in a few rows, and parts no two texts there, is a stray mark. In a low row it may be a tall letter.
    is_clear = table.walls.shown & (table.walls.solid | (is_worn & ~table.walls.crossed))
    walls[1:-1] &= (_usual(table.walls) | (is_parted & is_clear).any(1, keepdims=True))[1:-1]
    if is_worn:
        is_parted = np.pad(filled[:-1] & filled[1:], ((1, 1), (0, 0)))
        is_short = np.diff([line.at for line in table.down]) < _SHORT_SIDE * letter
        floors |= _open_sides(table.floors, _MOST_WORN_AWAY) & (is_parted | is_short) & _usual(table.floors)
    return floors, walls


def _open_sides(sides: _Sides, most: int) -> Flags:
    """The missing sides that are not within a merged cell. Text crosses one of those, or more than `most` are gone."""
    found = np.zeros_like(sides.shown)
    for band in range(found.shape[1]):
        for start, end in _runs(~sides.shown[:, band]):
            found[start:end, band] = end - start <= most and not sides.crossed[start:end, band].any()
    return found


def _usual(sides: _Sides) -> Flags:
    """Which lines show along most of the table, as a column."""
    return np.asarray(sides.shown.mean(1, keepdims=True) >= 0.5)


def _lift_track(ink: Pixels, track: Track, direction: _Direction, start: float, end: float) -> None:
    page = ink if track.view.horizontal else ink.T
    if not len(columns := np.arange(max(round(start), 0), min(round(end), page.shape[1]))):
        return
    middle = track.rows[np.minimum(columns // STEP, len(track.rows) - 1)]
    reach = _thickness(track, direction.ink) // 2 + 1
    rows = np.arange(max(middle.min() - 2 * reach, 0), min(middle.max() + 2 * reach + 1, len(page)))
    line = (np.abs(rows[:, None] - middle) <= reach).view(np.uint8)
    rub_out(page[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], line, horizontal=track.view.horizontal)


def _lift(ink: Pixels, direction: _Direction, lines: list[_Line], crossing: list[_Line], sides: Flags) -> list[Stroke]:
    """Beyond its ends, a track may run through text. So only the one that shows most is rubbed out beyond them."""
    rules, corner = [], _CORNER * direction.letter
    for line, parting in zip(lines, sides, strict=True):
        for first, last in _runs(parting):
            start, end = crossing[first].at - corner, crossing[last].at + corner
            rules.append(Stroke(direction.view.horizontal, line.at, crossing[first].at, crossing[last].at))
            shown = [track.seen[max(int(start / STEP), 0) : int(end / STEP)].sum() for track in line.tracks]
            for track, length in zip(line.tracks, shown, strict=True):
                reach = math.inf if length == max(shown) else _SHORTEST_TRACK * direction.letter
                _lift_track(ink, track, direction, max(start, track.start - reach), min(end, track.end + reach))
    return rules


def _is_lone_rule(track: Track, direction: _Direction) -> bool:
    """Whether it is a long line in pieces, which would be read as dashes."""
    span, letter = slice(track.start // STEP, track.end // STEP), direction.letter
    if len(track.pieces) <= 2 or track.end - track.start < _LONE_RULE * letter or track.seen[span].mean() < 2 * _SHOWN:
        return False
    line = direction.line(track.at, [track])
    return bool((line.before | line.after | (line.dark & ~line.traces))[span].mean() < _UNDERLINED / 2)


def _is_table(table: _Table) -> bool:
    """One box may be a label or a large letter. Lines that only meet the edge of the sheet are no rows."""
    across, down = (sum(bool(line.tracks) for line in lines) for lines in (table.across, table.down))
    return across + down >= _FEWEST_LINES and (len(table.down) > 2 or (len(table.across) > 2 and down > 1))


def has_table(views: tuple[View, View]) -> bool:
    """A quick look: whether long lines meet each other, and are more than one box."""
    letter = views[0].letter
    level, upright = ([t for t in view.tracks if t.seen.sum() > view.columns(_SHORT_SIDE)] for view in views)
    return any(min(map(len, pair)) > 1 and max(map(len, pair)) > 2 for pair in _networks(level, upright, letter))


def lift_tables(ink: Pixels, views: tuple[View, View]) -> list[Stroke]:
    """The ruling lines of a page's tables, whole and straight. They are taken out of `ink`."""
    strokes, letter = strokes_of(ink), views[0].letter
    across, down = (_Direction(view, strokes) for view in views)
    rules: list[Stroke] = []
    used: set[int] = set()
    for table in _tables(across, down, across.tracks, down.tracks):
        if _is_table(table):
            floors, walls = _completed(table, _filled(table, strokes, letter), letter)
            rules += _lift(ink, down, table.down, table.across, walls)
            rules += _lift(ink, across, table.across, table.down, floors)
            used |= set(map(id, _tracks_of(table.across)))
    for track in across.tracks:
        if id(track) not in used and _is_lone_rule(track, across):
            _lift_track(ink, track, across, track.start - letter, track.end + letter)
            rules.append(Stroke(True, track.at, track.start, track.end))
    return rules
