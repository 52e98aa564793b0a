"""From the order in which glyphs stand to the order in which they were typed.

The Unicode bidirectional algorithm (UAX #9) has no inverse: several texts look alike on the page. Running it
again on the visual order garbles dates, percentages and brackets. So this undoes its rules one by one, and
where two texts look alike it takes the one that people write. python-bidi then lays the result out again, and
must arrive at the order on the page.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
MIXED = re.compile(r"[\dA-Za-z]")
_LETTER = re.compile(r"[^\W\d_]")
_OPENING, _CLOSING = "([{«‹", ")]}»›"
_MIRRORED = dict(zip(_OPENING + _CLOSING + "<>≤≥", _CLOSING + _OPENING + "><≥≤", strict=True))
_BRACKET = re.compile(f"[{re.escape(''.join(_MIRRORED))}]")
_PAIRING = re.compile(f"[{re.escape(_OPENING + _CLOSING)}]")
_UNTURNED = str.maketrans(_CLOSING + ">≥", _OPENING + "<≤")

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
_ENDS_IN_SLASH = re.compile(r"://[!-~]*/(?![!-~])")
_ARABIC_RUN = re.compile(r"(?:%?A[^LRE]*)?R(?:[^L]*R)?|A[^LRE]*A")
_STRONG = re.compile("[LR]")
_LEFT_TO_RIGHT = re.compile("[LEAS]")
_BETWEEN_ARABIC = re.compile("[^R]*[LEA][^R]*")
_PLAIN = re.compile(r"[ ,.()]*(?:L+|E+|A+)[ ,.()]*")  # one word or number, which has only one reading
_ATOM = re.compile(r"(?:[LS]|E(?:,?E)*|A(?:,?A)*)+%?")
_MOST_ATOMS = 7  # each doubles the readings to try
_COMPOUND = re.compile(r"\d+(?:[^\w\s()]\d+)+")
_CLAUSE_NUMBER = re.compile(r"R[ +,.]*E{1,2}(?:\+E{1,2})+$")  # a line that starts with one such as 3-1
_ALEF = "\u0627"
_Island = tuple[int, int]  # the start and end of a stretch that reads from left to right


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
    if right_to_left and "L,,,L" in classes:
        for address in _ENDS_IN_SLASH.finditer("".join([unit[:1] or " " for unit in units])):
            classes = f"{classes[: address.end() - 1]}L{classes[address.end() :]}"
    return classes


def direction_counts(units: Iterable[str]) -> tuple[int, int]:
    """About how many letters run right to left, and how many left to right."""
    if isinstance(units, str) and not RIGHT_TO_LEFT.search(units):
        return 0, len(units) - units.count(" ") if _LETTER.search(units) else 0
    classes = "".join([_class(unit) * len(unit) for unit in units])
    return classes.count("R"), classes.count("L")


def to_logical(
    lines: Iterable[Sequence[str]],
    right_to_left: bool,
    *,
    drawn_brackets: bool = False,
    line_by_line: bool = False,
    doubtful: list[str] | None = None,
) -> list[str]:
    """The lines of one paragraph as typed. Each is given from left to right, in units that are never reversed inside.

    Producers name a mirrored bracket either as it was typed or, with `drawn_brackets`, as it looks. The paragraph
    overrules that guess if its brackets pair up only the other way.

    With `line_by_line`, the producer ordered each line without regard to the one above.

    With `doubtful`, each right-to-left line with digits or Latin letters is checked, and the list gains the numbers
    that could have been typed another way.
    """
    ordered: list[list[tuple[str, bool]]] = []
    after_arabic = False
    classed = [(units, _classes(units, right_to_left)) for units in lines]
    if right_to_left and len(classed) > 1:
        classed = _with_wrapped_name(classed)
    for (units, classes), (_, following) in pairwise([*classed, ((), "")]):
        if right_to_left and _LATIN_AT_START.search(following):
            classes = _LATIN_BROKEN_AT_END.sub(r"\1L", classes)
        if not right_to_left:
            order = list(_from_left(classes))
        elif not _LEFT_TO_RIGHT.search(classes):
            order = [(index, True) for index in range(len(units) - 1, -1, -1)]
        else:
            islands = list(_islands(classes, after_arabic))
            if doubtful is not None:
                # Some producers lay each line out by itself, and some bind a clause's number to the Arabic after it.
                is_open = after_arabic or (not ordered and _CLAUSE_NUMBER.search(classes))
                at_start = [after_arabic, not after_arabic] if is_open else [False]
                islands = _checked(units, classes, islands, at_start, doubtful)
            order = list(_reversed_around(islands, len(classes)))
        ordered.append([(units[index], mirrored) for index, mirrored in order])
        if not line_by_line and (letters := _STRONG.search(classes)):
            after_arabic = letters[0] == "R"
    return _with_brackets(ordered, [units for units, _ in classed], drawn_brackets)


def _with_wrapped_name(lines: list[tuple[Sequence[str], str]]) -> list[tuple[Sequence[str], str]]:
    """Word keeps a Latin name's brackets in its run. That shows where one line opens them and the next closes."""
    for index, ((units, classes), (below, following)) in enumerate(pairwise(lines[:])):
        is_name = classes[1:2] == "L" == following[-2:-1] and "R" not in following
        if is_name and units[0] in _OPENING and below[-1] == _MIRRORED.get(units[0]) and below[-1] not in units:
            lines[index : index + 2] = (units, "L" + classes[1:]), (below, "L" * len(following))
    return lines


def _with_brackets(lines: list[list[tuple[str, bool]]], shown: list[Sequence[str]], drawn_brackets: bool) -> list[str]:
    """The text of each line, whose units each say whether they run right to left, so that a bracket is mirrored."""
    as_named = ["".join([unit for unit, _ in line]) for line in lines]
    if not _BRACKET.search("".join(as_named)) or not any(m and u in _MIRRORED for line in lines for u, m in line):
        return as_named
    turned = ["".join([_MIRRORED.get(unit, unit) if mirrored else unit for unit, mirrored in line]) for line in lines]
    guess, other = (turned, as_named) if drawn_brackets else (as_named, turned)
    if not bracket_faults(" ".join(guess)):
        return guess
    # A line with no right-to-left letter may be a paragraph of its own, as a translation under a term is.
    as_shown = [text if direction_counts(text)[0] else "".join(own) for text, own in zip(guess, shown, strict=True)]
    return with_paired_brackets(min(guess, other, as_shown, key=lambda texts: bracket_faults(" ".join(texts))))


def with_paired_brackets(lines: list[str]) -> list[str]:
    """The lines with their brackets turned to face their text, if more of them then pair up."""
    if not _BRACKET.search(text := " ".join(lines)) or not bracket_faults(text):
        return lines
    return min(lines, _paired(lines), key=lambda texts: bracket_faults(" ".join(texts)))


def _paired(lines: list[str]) -> list[str]:
    """Each bracket turned to face its text. Word names brackets one way in some fonts and the other way in others."""
    open_brackets: Counter[str] = Counter()

    def facing(found: re.Match[str]) -> str:
        opening = found[0] if found[0] in _OPENING else _MIRRORED[found[0]]
        before, after = found.string[max(found.start() - 1, 0) : found.start()], found.string[found.end() :][:1]
        if before.isalnum() != after.isalnum() and not (open_brackets[opening] and after.isalnum()):
            opens = after.isalnum()
        else:
            opens = not open_brackets[opening]
        open_brackets[opening] = open_brackets[opening] + 1 if opens else max(open_brackets[opening] - 1, 0)
        return opening if opens else _MIRRORED[opening]

    return [_PAIRING.sub(facing, line) for line in lines]


def _checked(
    units: Sequence[str], classes: str, islands: list[_Island], at_start: list[bool], doubtful: list[str]
) -> list[_Island]:
    """The islands of a line, corrected wherever the standard would not lay them out as the page does.

    `at_start` says whether the start of the line counts as following an Arabic letter, the likelier answer first.
    """
    sample = ["a" if kind == "L" else _sample(unit) for unit, kind in zip(units, classes, strict=True)]
    for stretch in _BETWEEN_ARABIC.finditer(classes):
        start, end = stretch.span()
        if _PLAIN.fullmatch(stretch[0]):
            continue
        contexts = [True] if end < len(classes) else at_start
        own = [(first - start, last - start) for first, last in islands if start <= first < end]
        if len(contexts) == 1 and _lays_out(sample[start:end], own, contexts[0]):
            continue
        readings = [
            found[0] for context in contexts if (found := _readings(sample[start:end], stretch[0], own, context))
        ]
        doubtful += _unsure_numbers(units[start:end], readings, own)
        if readings and readings[0] != own:
            others = [island for island in islands if not start <= island[0] < end]
            islands = sorted(others + [(first + start, last + start) for first, last in readings[0]])
    return islands


def _unsure_numbers(units: Sequence[str], readings: list[list[_Island]], guess: list[_Island]) -> list[str]:
    """Those such as 3-1 or 2024/5 on which the readings differ, or all of them if no reading fits the page."""
    texts = ["".join(units[index] for index, _ in _reversed_around(each, len(units))) for each in readings or [guess]]
    confirmed = _COMPOUND.findall(texts[-1]) if readings else []
    return [number for number in _COMPOUND.findall(texts[0]) if number not in confirmed]


def _readings(sample: list[str], classes: str, likely: list[_Island], after_arabic: bool) -> list[list[_Island]]:
    """The ways to read a stretch between Arabic letters that give the order on the page, the likeliest first."""
    if _lays_out(sample, likely, after_arabic):
        return [likely]
    atoms = [found.span() for found in _ATOM.finditer(classes)]
    if len(atoms) > _MOST_ATOMS:
        return []
    found = []
    for joints in product((True, False), repeat=len(atoms) - 1):
        islands = [atoms[0]]
        for joined, atom in zip(joints, atoms[1:], strict=True):
            if joined:
                islands[-1] = islands[-1][0], atom[1]
            else:
                islands.append(atom)
        parts_brackets = any(classes.count("(", *island) != classes.count(")", *island) for island in islands)
        if not parts_brackets and _lays_out(sample, islands, after_arabic):
            found.append(islands)
    return sorted(found, key=lambda islands: len(set(islands) ^ set(likely)))


def _lays_out(sample: list[str], islands: list[_Island], after_arabic: bool) -> bool:
    """Whether the standard shows this reading of a stretch in the order of `sample`."""
    from bidi import get_display

    order = _reversed_around(islands, len(sample))
    typed = "".join([_MIRRORED.get(sample[i], sample[i]) if mirrored else sample[i] for i, mirrored in order])
    context, page = _ALEF * after_arabic, "".join(sample)
    # The brackets may be named either way, and only those that pair up are treated as brackets.
    return any(
        get_display(context + text + _ALEF, base_dir="R").translate(_UNTURNED)
        == _ALEF + page.translate(_UNTURNED) + context
        for text in ([typed, *_paired([typed])] if _BRACKET.search(typed) else [typed])
    )


@lru_cache(4096)
def _sample(unit: str) -> str:
    """One character that is laid out as the unit is. Percent signs and note marks always follow their number."""
    kind = _class(unit)
    return "" if kind in "%S" else next((c for c in unit if _class(c) == kind), " ")


def names_drawn_brackets(lines: Iterable[str]) -> bool:
    """Whether, in these visual lines, the brackets around right-to-left text are named as they look."""
    text = "\n".join(line for line in lines if RIGHT_TO_LEFT.search(line))
    return len(re.findall(r"(?<!\S)[(\[«]\w|\w[)\]»](?!\S)", text)) > len(
        re.findall(r"(?<!\S)[)\]»]\w|\w[(\[«](?!\S)", text)
    )


def _reversed_around(islands: list[_Island], length: int) -> Iterator[tuple[int, bool]]:
    """Positions in logical order, each with whether it runs right to left."""
    position = length
    for start, end in reversed(islands):
        yield from ((index, True) for index in range(position - 1, end - 1, -1))
        yield from ((index, False) for index in range(start, end))
        position = start
    yield from ((index, True) for index in range(position - 1, -1, -1))


def _islands(classes: str, after_arabic: bool) -> Iterator[_Island]:
    """The stretches of a right-to-left line that read from left to right."""
    position = 0
    while first := _ISLAND.search(classes, position):
        # Rule W2: digits typed after an Arabic letter, which stands to their right, bind less to signs.
        letter = _STRONG.search(classes, first.end())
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
        elif classes[index] == ")" and ("(" in classes[index:] + classes[:start] or classes[index - 1] == " "):
            return start + len(classes[start:index].rstrip(" ,.+("))
    while opened and (closing := re.compile(r"[,.+]*\)").match(classes, end)):
        opened.pop()
        end = closing.end()
    # One that has its partner further left, or a space on its right, was drawn mirrored.
    is_mirrored = opened and (")" in classes[:start] or classes[opened[0] + 1] == " ")
    return start + len(classes[start : opened[0]].rstrip(" ,.+")) if is_mirrored else end


def _from_left(classes: str) -> Iterator[tuple[int, bool]]:
    position = 0
    for run in _ARABIC_RUN.finditer(classes):
        start, end = run.span()
        if "R" not in run[0] and " " not in run[0]:
            continue
        if sum(map(run[0].count, "()")) % 2 and start > position and classes[start - 1] in "()":
            start -= 1  # the partner of a bracket inside the run
        yield from ((index, False) for index in range(position, start))
        inner = _reversed_around(list(_islands(classes[start:end], False)), end - start)
        yield from ((start + index, mirrored) for index, mirrored in inner)
        position = end
    yield from ((index, False) for index in range(position, len(classes)))


def bracket_faults(text: str) -> int:
    """How many brackets close nothing, stay open, or have their space on the wrong side."""
    faults = len(re.findall(r"(?:^|\s)[)\]}»]\w|\w[(\[{«](?:[\s:]|[-–] |$)", text))
    for opening, closing in zip(_OPENING, _CLOSING, strict=True):
        depth = 0
        for bracket in re.findall(f"[{re.escape(opening + closing)}]", text):
            faults += bracket == closing and not depth
            depth = depth + 1 if bracket == opening else max(depth - 1, 0)
        faults += depth
    return faults
