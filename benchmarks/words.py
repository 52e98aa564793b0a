"""The one comparison of words behind every published accuracy."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

# The benchmark has its own folding, so that a change to the product's search cannot move a figure.
_SAME = str.maketrans("يىك٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "ییک01234567890123456789", "ـ")
_MARKS = re.compile("[\u0300-\u036f\u064b-\u065f\u0670]")


def words(text: str) -> list[str]:
    """Blind to case, punctuation, vowel marks, kashidas, the kinds of yeh and kaf, and the script of digits."""
    plain = _MARKS.sub("", unicodedata.normalize("NFKC", text).casefold()).translate(_SAME)
    return re.findall(r"\d+|[^\W\d_]+", plain)


def nearest_stretch(phrase: Sequence[str], text: Sequence[str]) -> tuple[int, int]:
    """The edit distance in words to the nearest stretch of the text, and where that ends. By Myers's algorithm."""
    places: Counter[str] = Counter()
    for index, word in enumerate(phrase):
        places[word] |= 1 << index
    full, last = (1 << len(phrase)) - 1, 1 << (len(phrase) - 1)
    up, down, distance, best = full, 0, len(phrase), (len(phrase), 0)
    for end, word in enumerate(text, 1):
        equal = places.get(word, 0)
        vertical, horizontal = equal | down, (((equal & up) + up) ^ up) | equal
        rise, fall = down | ~(horizontal | up), up & horizontal
        distance += bool(rise & last) - bool(fall & last)
        up, down = ((fall << 1) | ~(vertical | rise << 1)) & full, (rise << 1) & vertical
        best = min(best, (distance, end))
    return best


def align(phrase: Sequence[str], text: Sequence[str]) -> tuple[int, list[int | None]]:
    """The errors in a phrase, and for each of its words the place of the text's word that stands for it."""
    errors, end = nearest_stretch(phrase, text)
    stretches = [(start, end + more) for start in range(max(end - 2 * len(phrase), 0), end + 1) for more in (1, 0)]
    # Of stretches that are equally near, the one of the phrase's length shows a misread word, not a lost one.
    start, end = min(
        stretches, key=lambda s: (Levenshtein.distance(phrase, text[s[0] : s[1]]), abs(s[1] - s[0] - len(phrase)))
    )
    places: list[int | None] = [None] * len(phrase)
    for step in Levenshtein.opcodes(phrase, text[start:end]):
        if step.tag in ("equal", "replace"):
            places[step.src_start : step.src_end] = range(start + step.dest_start, start + step.dest_end)
    return errors, places
