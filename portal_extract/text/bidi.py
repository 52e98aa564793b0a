"""From the order in which glyphs stand to the order in which they were typed.

The Unicode bidirectional algorithm (UAX #9) has no inverse: several texts look alike on the page. Running it
again on the visual order garbles dates, percentages and brackets. So this undoes its rules one by one, and
where two texts look alike it takes the one that people write.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LETTER = re.compile(r"[^\W\d_]")
_OPENING, _CLOSING = "([{«‹", ")]}»›"
_MIRRORED = dict(zip(_OPENING + _CLOSING + "<>≤≥", _CLOSING + _OPENING + "><≥≤", strict=True))

# Each unit is classed by one character, so that runs can be found with patterns. L and R are letters; E and A
# European and Arabic digits; S raised ones; % a percent sign; $ another sign that goes with numbers; + a plus or
# minus; a comma any separator inside numbers; ( and ) brackets; a full stop anything else.
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "E", "AN": "A", "ET": "$", "ES": "+", "CS": ",", "WS": " "}
_NUMBER_AFTER_ARABIC = r"S+|[EA](?:,?[EA])*(?:%(?![EA]))?"
_NUMBER = rf"\$*E(?:[+,]?E|[$%]+E)*[$%]*|{_NUMBER_AFTER_ARABIC}"
# A comma with its space on the left follows a number that was read before the Latin text.
_LATIN = r"(?:E+,?)*+L(?:(?:(?! ,E)[^RA])*[LES])?[$%]*"
_ISLAND_AFTER_ARABIC = re.compile(f"{_LATIN}|{_NUMBER_AFTER_ARABIC}")
_ISLAND = re.compile(f"{_LATIN}|{_NUMBER}")
# Where a line breaks within Latin text, the hyphen or comma before the break still runs left to right.
_LATIN_BROKEN_AT_END = re.compile(r"^(L(?:[^RA]*[LE])?)[+,](?=[ R()]|$)")
_LATIN_AT_START = re.compile(r"L[LE+,]*$")
# "20 km" and "ISO 9001" both show the word left of the number, but a unit is typed after its number.
_MEASURE = re.compile(r"(?<![A-Za-z\d] )\b(?:[kcm]?m[²³]?|[km]g|ml|[KMGT]B|[kMG]?Hz|kWh?|km/h|USD|EUR) (?=\d)")
_ARABIC_RUN = re.compile(r"(?:%?A[^LRE]*)?R(?:[^L]*R)?|A[^LRE]*A")


@lru_cache(4096)
def _class(unit: str) -> str:
    if unit in _MIRRORED:
        return "(" if unit in "([{" else ")" if unit in ")]}" else "."
    if unit in ("%", "٪", "‰"):
        return "%"
    if unit and unit in "⁰¹²³⁴⁵⁶⁷⁸⁹":
        return "S"
    classes = [_CLASSES.get(unicodedata.bidirectional(character), ".") for character in unit]
    return next((kind for kind in "RLAE" if kind in classes), classes[0] if classes else ".")


def _classes(units: Sequence[str], right_to_left: bool) -> str:
    classes = "".join(map(_class, units))
    if right_to_left and "L " in classes:
        for measure in _MEASURE.finditer("".join([unit[:1] or " " for unit in units])):
            classes = f"{classes[: measure.end() - 1]}R{classes[measure.end() :]}"
    return classes


def direction_counts(units: Iterable[str]) -> tuple[int, int]:
    """About how many letters run right to left, and how many left to right."""
    if isinstance(units, str) and not RIGHT_TO_LEFT.search(units):
        return 0, len(units) - units.count(" ") if _LETTER.search(units) else 0
    classes = "".join([_class(unit) * len(unit) for unit in units])
    return classes.count("R"), classes.count("L")


def to_logical(lines: Iterable[Sequence[str]], right_to_left: bool, *, drawn_brackets: bool = False) -> list[str]:
    """The lines of one paragraph as typed. Each is given from left to right, in units that are never reversed inside.

    Producers name a mirrored bracket either as it was typed or, with `drawn_brackets`, as it looks. The paragraph
    overrules that guess if its brackets pair up only the other way.
    """
    ordered: list[list[tuple[str, bool]]] = []
    after_arabic = False
    classed = [(units, _classes(units, right_to_left)) for units in lines]
    for (units, classes), (_, following) in pairwise([*classed, ((), "")]):
        if right_to_left and _LATIN_AT_START.search(following):
            classes = _LATIN_BROKEN_AT_END.sub(r"\1L", classes)
        order = _from_right(classes, after_arabic) if right_to_left else _from_left(classes)
        ordered.append([(units[index], mirrored) for index, mirrored in order])
        if letters := re.search("[LR]", classes):
            after_arabic = letters[0] == "R"
    as_named = ["".join([unit for unit, _ in line]) for line in ordered]
    if not any(mirrored and unit in _MIRRORED for line in ordered for unit, mirrored in line):
        return as_named
    turned = ["".join([_MIRRORED.get(unit, unit) if mirrored else unit for unit, mirrored in line]) for line in ordered]
    guess, other = (turned, as_named) if drawn_brackets else (as_named, turned)
    return other if _bracket_faults(" ".join(other)) < _bracket_faults(" ".join(guess)) else guess


def names_drawn_brackets(lines: Iterable[str]) -> bool:
    """Whether, in these visual lines, the brackets around right-to-left text are named as they look."""
    text = "\n".join(line for line in lines if RIGHT_TO_LEFT.search(line))
    return len(re.findall(r"(?<!\S)[(\[«]\w|\w[)\]»](?!\S)", text)) > len(
        re.findall(r"(?<!\S)[)\]»]\w|\w[(\[«](?!\S)", text)
    )


def _from_right(classes: str, after_arabic: bool) -> Iterator[tuple[int, bool]]:
    """Positions in logical order, each with whether it runs right to left."""
    position = len(classes)
    for start, end in reversed(list(_islands(classes, after_arabic))):
        yield from ((index, True) for index in range(position - 1, end - 1, -1))
        yield from ((index, False) for index in range(start, end))
        position = start
    yield from ((index, True) for index in range(position - 1, -1, -1))


def _islands(classes: str, after_arabic: bool) -> Iterator[tuple[int, int]]:
    """The stretches of a right-to-left line that read from left to right."""
    position = 0
    while first := _ISLAND.search(classes, position):
        # Rule W2: digits typed after an Arabic letter, which stands to their right, bind less to signs.
        letter = re.compile("[LR]").search(classes, first.end())
        arabic = letter[0] == "R" if letter else after_arabic
        start, position = ((arabic and _ISLAND_AFTER_ARABIC.search(classes, position)) or first).span()
        if "L" in classes[start:position]:
            position = _close_brackets(classes, start, position)
        yield start, position


def _close_brackets(classes: str, start: int, end: int) -> int:
    """Rule N0: a Latin run takes in the bracket that closes one of its own, and stops at one that it cannot pair."""
    opened: list[int] = []
    for index in range(start, end):
        if classes[index] == "(":
            opened.append(index)
        elif classes[index] == ")" and opened:
            opened.pop()
        elif classes[index] == ")" and "(" in classes[index:] + classes[:start]:
            return start + len(classes[start:index].rstrip(" ,.+("))
    while opened and (closing := re.compile(r"[,.+]*\)").match(classes, end)):
        opened.pop()
        end = closing.end()
    return start + len(classes[start : opened[0]].rstrip(" ,.+")) if opened and ")" in classes[:start] else end


def _from_left(classes: str) -> Iterator[tuple[int, bool]]:
    position = 0
    for run in _ARABIC_RUN.finditer(classes):
        start, end = run.span()
        if "R" not in run[0] and " " not in run[0]:
            continue
        if sum(map(run[0].count, "()")) % 2 and start > position and classes[start - 1] in "()":
            start -= 1  # the partner of a bracket inside the run
        yield from ((index, False) for index in range(position, start))
        yield from ((start + index, mirrored) for index, mirrored in _from_right(classes[start:end], False))
        position = end
    yield from ((index, False) for index in range(position, len(classes)))


def _bracket_faults(text: str) -> int:
    """How many brackets close nothing, stay open, or have their space on the wrong side."""
    faults = len(re.findall(r"(?:^|\s)[)\]}»]\w|\w[(\[{«](?:\s|$)", text))
    for opening, closing in zip(_OPENING, _CLOSING, strict=True):
        depth = 0
        for bracket in re.findall(f"[{re.escape(opening + closing)}]", text):
            faults += bracket == closing and not depth
            depth = depth + 1 if bracket == opening else max(depth - 1, 0)
        faults += depth
    return faults
