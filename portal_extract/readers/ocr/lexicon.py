"""Is this a word, and how common is it? For the recogniser and for the fonts of a PDF.

The table is made by training/ship.py, and holds checksums, not words. lexicon.license gives its credit.
"""

import re
import zlib
from array import array
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.resources import files
from io import BytesIO
from itertools import accumulate
from zipfile import ZipFile

TABLE = files(__package__) / "lexicon.npz"
STEPS_PER_NAT = 10  # a frequency is stored as one byte: its negative natural logarithm, times this
UNKNOWN = -17.0  # the logarithm of the frequency of the rarest words in the table
# Of these languages the table has only the commonest words: enough to tell their text from nonsense.
OTHER_LANGUAGES = ("spa", "deu", "ita", "por", "nld", "tur", "ind", "urd")
_OTHER_SHARE = 0.25  # of the different words of a text, which at least are among those
_FOLDED = str.maketrans("یىکۀ", "ييكه", "ـ\u200c")
_AFFIX = -3.5  # what a known prefix or ending takes from the logarithm of its word's frequency
_AFFIXES = {
    "ara": (re.compile("^(?:[وف]|[بلك](?=...))"), re.compile("(?<=...)(?:ها|هم|هما|ه|ا|ات|ين|ون)$")),
    "fas": (re.compile("^(?:نمي|مي|بي|غير|هم|[بنو])(?=...)"), re.compile("(?<=..)(?:هايي|هاي|ها|اي|ي|ات|ان|اند|تر)$")),
}


def fold(word: str) -> str:
    """Without what differs between typists: case, the dots of a last yeh, the Persian half-space."""
    return word.lower().translate(_FOLDED).replace("œ", "oe")


def checksum(word: str) -> int:
    return zlib.crc32(word.encode())


@cache
def _table(language: str) -> tuple["array[int]", bytes]:
    """Read without NumPy, whose import takes longer than a short PDF. An array follows the one line of its header."""
    with ZipFile(BytesIO(TABLE.read_bytes())) as file:
        steps, rarities = (file.read(f"{language}_{part}.npy").partition(b"\n")[2] for part in ("steps", "rarity"))
    return array("I", accumulate(array("I", steps))), rarities


def _look_up(word: str, language: str) -> float | None:
    checksums, rarities = _table(language)
    at = bisect_left(checksums, wanted := checksum(word))
    return -rarities[at] / STEPS_PER_NAT if at < len(checksums) and checksums[at] == wanted else None


@lru_cache(50_000)
def frequency(word: str, language: str) -> float:
    """The natural logarithm of a word's share of running text. Under UNKNOWN for one that is not in the table."""
    word = fold(word)
    if (found := _look_up(word, language)) is not None:
        return max(found, UNKNOWN)
    stems = {affix.sub("", word) for affix in _AFFIXES.get(language, ())} - {word}
    known = [max(found + _AFFIX, UNKNOWN) for stem in stems if (found := _look_up(stem, language)) is not None]
    return min(max(known), UNKNOWN + 3) if known else UNKNOWN - 1 - 0.4 * min(len(word), 10)


def is_known(word: str) -> bool:
    """In either language of its script."""
    languages = ("fra", "eng") if word[0] < "\u0600" else ("ara", "fas")
    return any(frequency(word, language) >= UNKNOWN for language in languages)


def is_in_another_language(words: list[str]) -> bool:
    """Whether these different words belong to one of OTHER_LANGUAGES."""
    return any(
        sum(frequency(word, language) >= UNKNOWN for word in words) > _OTHER_SHARE * len(words)
        for language in OTHER_LANGUAGES
    )
