"""From the network's frames to characters: the likeliest reading, its rivals, and how well any other fits."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from portal_extract.readers.ocr.network import (
    ALPHABET,
    BLANK,
    LETTERS,
    MARKS,
    CharacterKind,
    Floats,
    Frames,
)

_SPACE = ALPHABET.index(" ")
_MARKS = [ALPHABET.index(name) for name in MARKS]
_IS_MARK = np.array([name in MARKS for name in ALPHABET])
_CLEAR_MARK = 0.7  # a vowel mark that is less likely than this is taken for dust
_Path = tuple[float, float, tuple[int, ...]]


class Search(NamedTuple):
    width: int  # readings that are kept at each frame
    least: float  # the odds that a character must have in a frame to be followed
    depth: float  # a reading this much less likely than the best is dropped


QUICK, THOROUGH = Search(12, 1e-3, 3e-4), Search(40, 5e-5, 1e-5)


class Character(NamedTuple):
    text: str
    frame: int
    confidence: float


@dataclass
class ScriptRun:
    """The Arabic letters, the Latin letters or the signs of one word. Its edges are columns of the line."""

    kind: CharacterKind
    characters: list[Character]  # from left to right
    left: float = 0
    right: float = 0

    @property
    def text(self) -> str:
        return "".join(character.text for character in self.characters)

    @property
    def confidence(self) -> float:
        return min(character.confidence for character in self.characters) if self.characters else 0


def _without_marks(odds: Floats) -> Floats:
    plain = odds.copy()
    plain[:, BLANK] += plain[:, _MARKS].sum(1)
    plain[:, _MARKS] = 0
    return plain


def _characters(odds: Floats, first: int = 0) -> list[Character]:
    """The likeliest path. A character's confidence also falls when another nearly appears beside it."""
    best = odds.argmax(1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    peaks = np.maximum.reduceat(odds.max(1), starts)
    shown = (best[starts] != BLANK) & ((peaks > _CLEAR_MARK) | ~_IS_MARK[best[starts]])
    starts, peaks = starts[shown], peaks[shown]
    if not len(starts):
        return []
    labels, frames = best[starts], np.arange(len(odds))
    before = np.maximum(np.searchsorted(starts, frames, "right") - 1, 0)
    after = np.minimum(before + (frames > starts[0]), len(starts) - 1)
    rivals = _without_marks(odds)
    rivals[:, BLANK] = rivals[frames, labels[before]] = rivals[frames, labels[after]] = 0
    nearest = np.where(frames - starts[before] <= starts[after] - frames, before, after)
    peaks[_IS_MARK[labels]] = 1
    np.minimum.at(peaks, nearest, 1 - rivals.max(1))
    found = zip(labels.tolist(), starts.tolist(), peaks.tolist(), strict=True)
    return [Character(ALPHABET[label], first + frame, peak) for label, frame, peak in found]


def _sharing_doubt(characters: list[Character]) -> list[Character]:
    """A space may have taken the place of the letter beside it, so its doubt is that of its neighbours too."""
    spaces = [1.0, *(character.confidence if character.text == " " else 1.0 for character in characters), 1.0]
    return [
        character._replace(confidence=min(character.confidence, before, after))
        for character, before, after in zip(characters, spaces, spaces[2:], strict=False)
    ]


def kind_of(character: Character) -> CharacterKind:
    if character.text in LETTERS or character.text in MARKS:
        return CharacterKind.ARABIC
    return CharacterKind.LATIN if character.text.isalpha() else CharacterKind.SIGN


def _border(kinds: Floats, before: ScriptRun, after: ScriptRun, *, spaced: bool) -> float:
    """The frame between two runs where the one gives way to the other, or to a space."""
    start = before.characters[-1].frame
    end = max(after.characters[0].frame, start + 1)
    between = kinds[start : end + 1]
    if len(between) < 2:
        return start + 0.5
    if spaced:
        odds = between[:, CharacterKind.SPACE] ** 4 + 1e-6
        return start + 0.5 + float(np.arange(len(odds)) @ odds / odds.sum())
    lead = between[:, before.kind] - between[:, after.kind]
    return start + 1 + float(lead[:-1].cumsum().argmax())


def decode(frames: Frames) -> list[list[ScriptRun]]:
    """The likeliest reading, by the network alone: what stands between the spaces of a line, from left to right."""
    spaced = groupby(_sharing_doubt(_characters(frames.characters)), lambda character: character.text == " ")
    return into_runs(frames, [list(word) for is_space, word in spaced if not is_space])


def into_runs(frames: Frames, spelt: list[list[Character]]) -> list[list[ScriptRun]]:
    """Each word as its runs, which share the whole line between them."""
    words = [[ScriptRun(kind, list(run)) for kind, run in groupby(word, kind_of)] for word in spelt]
    placed = [(run, index == 0) for word in words for index, run in enumerate(word)]
    for (before, _), (after, starts_word) in pairwise(placed):
        before.right = after.left = _border(frames.kinds, before, after, spaced=starts_word) * frames.step
    if words:
        words[-1][-1].right = len(frames.kinds) * frames.step
    return words


def space_odds(frames: Frames, before: ScriptRun, after: ScriptRun) -> float:
    """How sure the network is of the space between two runs."""
    return float(frames.characters[before.characters[-1].frame : after.characters[0].frame + 1, _SPACE].max(initial=0))


def _between(frames: Frames, left: float, right: float) -> tuple[int, Floats]:
    first, last = (max(round((edge - frames.start) / frames.step), 0) for edge in (left, right))
    return first, _without_marks(frames.characters[first:last])


class Candidate(NamedTuple):
    odds: float
    columns: tuple[float, ...]  # of the line, one for each character


def _extended(beam: dict[str, _Path], frame: int, choices: list[tuple[int, float]], search: Search) -> dict[str, _Path]:
    grown: dict[str, _Path] = {}
    least = search.depth * max(blank + other for blank, other, _ in beam.values()) * max(odds for _, odds in choices)

    def add(text: str, blank: float, other: float, places: tuple[int, ...]) -> None:
        if known := grown.get(text):
            likelier = known[2] if known[0] + known[1] > blank + other else places
            grown[text] = known[0] + blank, known[1] + other, likelier
        else:
            grown[text] = blank, other, places

    for text, (blank, other, places) in beam.items():
        total, last = blank + other, text[-1:]
        for label, odds in choices:
            if total * odds < least:
                continue
            if label == BLANK or (label == _SPACE and last in ("", " ")):
                add(text, total * odds, 0, places)
            elif (character := ALPHABET[label]) != last:
                add(text + character, 0, total * odds, (*places, frame))
            else:
                add(text, 0, other * odds, places)
                if blank * odds >= least:
                    add(text + character, 0, blank * odds, (*places, frame))
    if len(grown) > search.width:
        return dict(sorted(grown.items(), key=lambda item: -item[1][0] - item[1][1])[: search.width])
    return grown


def candidates(frames: Frames, left: float, right: float, search: Search = QUICK) -> dict[str, Candidate]:
    """The likely readings of some columns, from left to right and without vowel marks (CTC's prefix beam search)."""
    first, odds = _between(frames, left, right)
    options: list[list[tuple[int, float]]] = [[] for _ in odds]
    rows, labels = np.divmod(np.flatnonzero(odds > search.least), len(ALPHABET))
    for row, label, chance in zip(rows.tolist(), labels.tolist(), odds[rows, labels].tolist(), strict=True):
        options[row].append((label, chance))
    # For each text: its odds if the last frame was blank, its odds if not, and the frame of each character.
    beam: dict[str, _Path] = {"": (1.0, 0.0, ())}
    was_blank = True
    for frame, choices in enumerate(options):
        is_blank = len(choices) == 1 and choices[0][0] == BLANK  # as most frames are
        if not is_blank:
            beam = _extended(beam, frame, choices, search)
        elif not was_blank:
            beam = {text: (blank + other, 0.0, places) for text, (blank, other, places) in beam.items()}
        was_blank = is_blank
    found: dict[str, Candidate] = {}
    for text, (blank, other, places) in beam.items():
        bare = text.rstrip(" ")
        columns = tuple(frames.start + (first + frame + 0.5) * frames.step for frame in places[: len(bare)])
        known = found.get(bare, Candidate(0, columns))
        found[bare] = Candidate(known.odds + blank + other, known.columns)
    return found


def likelihood(frames: Frames, left: float, right: float, text: str) -> float:
    """The probability that some columns read as `text`, which must be in the alphabet (CTC's forward sum)."""
    _, odds = _between(frames, left, right)
    states = np.array([BLANK, *(state for name in text for state in (ALPHABET.index(name), BLANK))])
    steps = odds[:, states].astype(float) + 1e-9
    steps[:, [0, -1]] += odds[:, [_SPACE]]  # its edges lie somewhere in the spaces around it
    may_skip = (states[2:] != states[:-2]).astype(float)
    paths = np.zeros(len(states))
    paths[0] = 1
    for step in steps:
        skipping = paths[:-2] * may_skip
        paths[1:] += paths[:-1].copy()
        paths[2:] += skipping
        paths *= step
    return float(paths[-2:].sum())
