"""A hash of a text's wording that is blind to its numbers and dates."""

import hashlib
import re
import unicodedata
from itertools import filterfalse

from portal_extract.text.locales import ARABIC_MARKS, COMMON_MONTHS, TATWEEL, WEEKDAYS

_MARKS = re.compile(f"[\u0300-\u036f{TATWEEL}{ARABIC_MARKS}\u200c-\u200f]")
_WORD = re.compile(r"[^\W_]+")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_SIGNS_TO_SPACES = bytes.maketrans(_ASCII_SIGNS, b" " * len(_ASCII_SIGNS))


def fold(text: str) -> str:
    """Lower case, with no accents, hamzas or joiners, and one form of yeh, kaf and teh marbuta."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return bare.replace("ی", "ي").replace("ى", "ي").replace("ک", "ك").replace("ة", "ه")


def words(text: str) -> list[str]:
    return tokens(text.lower()) if text.isascii() else _WORD.findall(fold(text))


def tokens(text: str) -> list[str]:
    """What stands between spaces and ASCII signs. It is several times quicker than a search for words."""
    return text.encode(errors="surrogatepass").translate(_SIGNS_TO_SPACES).decode(errors="surrogatepass").split()


# Parts of two-word month names, which are not months by themselves.
_NAME_PARTS = frozenset(words("الأول الأولى الثاني الثانية الآخر الآخرة ذو ذي al dhu dhul awwal thani"))
# Persian writes these Hijri months as one word, and `fold` removes the half-space.
_JOINED_MONTHS = "ذیقعده ذیحجه ذیالقعده ذیالحجه ربیعالاول ربیعالثانی جمادیالاول جمادیالثانی"
_MONTH_NAMES = " ".join(name for tables in COMMON_MONTHS.values() for table in tables for name in table)
MONTHS = frozenset(words(f"{_MONTH_NAMES} {_JOINED_MONTHS} fév")) - _NAME_PARTS
_SHORT_WEEKDAYS = "mon tue tues wed thu thur thurs fri sat sun lun mer jeu ven sam dim یک دو سه چهار پنج"
_WEEKDAY_NAMES = " ".join(name for names in WEEKDAYS.values() for name in names)
# Stored fingerprints are compared with new ones, so a word that is added here makes old pages look reworded.
_DATE_WORDS = MONTHS | _NAME_PARTS | frozenset(words(f"{_WEEKDAY_NAMES} {_SHORT_WEEKDAYS}"))


def wording(text: str) -> set[str]:
    """The distinct words, less those that hold a digit or name a month or a weekday."""
    distinct = set(tokens(text))  # folding costs more than splitting, and most words repeat
    plain = " ".join(filter(str.isascii, distinct)).lower().split()
    others = words(" ".join(filterfalse(str.isascii, distinct)))
    return set(filter(str.isalpha, plain + others)) - _DATE_WORDS


def fingerprint(text: str) -> str:
    """Order and repetition do not count, so months of 28 and of 31 empty days are alike."""
    return hashlib.blake2b(" ".join(sorted(wording(text))).encode(), digest_size=8).hexdigest()


def most_copies(pages: int) -> int:
    """On how many of a site's pages a text may stand and still be their own. A few may share an exception."""
    return max(1, min(3, pages // 10))
