"""Recognition of a notice that a document, or one article, is no longer in force. Patterns match normalised text.

Laws often repeal other laws, so the word alone proves nothing. A notice must be about the text that carries it.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from portal_extract.model import Content, Element
from portal_extract.reasons import Obsolete
from portal_extract.text.normalize import normalize
from portal_extract.text.openers import may_open, read_bare_number, read_opener_or_citation
from portal_extract.text.sections import SEPARATOR
from portal_extract.text.stems import WORD

_REPEALED = (
    "repealed|revoked|rescinded|abrogated|no longer in (?:force|effect)|abrogee?|plus en vigueur"
    "|(?:ال)?(?:ملغ(?:ي|يه|اه|ا)|لاغي?|منسوخه?)|لغو شده|نسخ شده"
)
_SUPERSEDED = "superseded|replaced|remplacee?|(?:ال)?مستبدله?|جايگزين شده"
_STATE = rf"(?:{_REPEALED}|(?P<superseded>{_SUPERSEDED}))\b"
_TEXT = (
    "(?:text|document|act|law|regulations?|rules?|policy|procedure|decree|order|circular|directive|version|edition"
    "|instrument|texte|loi|reglement|decret|arrete|ordonnance|circulaire|decision"
    "|(?:ال)?(?:نص|قانون|نظام|لايحه|قرار|مرسوم|تشريع|تعميم|وثيقه|سياسه)"
    "|ا?ايين ?نامه|بخش ?نامه|تصويب ?نامه|مصوبه|دستورالعمل|سند|متن)"
)
_BY = "(?:by|on|as|since|from|with|par|le|depuis|a compter|au|بموجب|بال\\w+|ب(?:قانون|قرار|مرسوم|تاريخ)|اعتبارا|به|طبق)"
# What may follow the state: nothing, or by what and since when. An empty field "Repealed by:" says nothing.
_END = rf"(?: (?:است|شد|شده|شده است|گرديد|گرديده است))?(?:\W*$|[.;]|\W+\d|\W+(?:and|et) | {_BY}\W+(?!n/a|none|neant)\w)"
_FIELD = "(?:status|etat|statut|(?:ال)?حاله|وضعيت)(?: \\w+)?"
_WARNING = r"\W*(?:(?:note|notice|warning|attention|important|تنبيه|ملاحظه|توجه)\W+)?"
_NOTICES = [
    re.compile(_WARNING + pattern)
    for pattern in (
        rf"(?:{_FIELD}\W+)?(?:{_TEXT} )?{_STATE}{_END}",
        rf"(?:this|these) (?:\w+ )?{_TEXT} (?:is|are|was|were|ha(?:s|ve) been) (?:now )?{_STATE}",
        rf"(?:cet?|cette|l[ea] presente?) {_TEXT} (?:est|n'est|a ete) (?:desormais )?{_STATE}",
        rf"(?:هذا|هذه|اين) {_TEXT} (?:(?:به موجب|طبق|در تاريخ|از تاريخ) [^,.]{{1,120}} )?{_STATE}{_END}",
        rf"(?:الغيت?|تم الغاء|(?P<superseded>استبدلت?|تم استبدال)) (?:(?:هذا|هذه) {_TEXT}{_END}|بموجب )",
    )
]
_REPLACED_BY = re.compile(rf"\W*(?:{_SUPERSEDED}) (?:by|with|par) ")
_NAMES_A_TEXT = re.compile(rf"\b(?:{_TEXT}|handbook|manual|code|statute|charte?r?|guide)s?\b|\d")
_IN_PART = re.compile(r"\b(?:in part|partly|partially|partiellement|en partie|جزييا?)\b")
# In a name, the state is set apart by brackets or a dash. In Arabic script it may simply come last, if the name is
# that of a text. After a plural it describes that word: "لائحة الرحلات الملغاة" is about cancelled trips.
_NAMES = [
    re.compile(pattern)
    for pattern in (
        rf"[(\[] ?(?:{_TEXT} )?{_STATE}(?: ?[)\]]|{_END})",
        rf" [-|:] (?:{_TEXT} )?{_STATE}(?:\W*$| [-|] )",
        rf"^(?:{_TEXT} )?{_STATE} ?[-|:] ?\w",
        rf"^{_TEXT} (?:.* )?(?![a-z])(?!(?<=ات )ال){_STATE}$",
    )
]
_ARTICLE_NOTICE = re.compile(
    rf"\W*(?:(?:this article (?:is|was|has been)|article|ماده|هذه الماده) )?"
    rf"(?:{_REPEALED}|abrogee?s|supprimee?s?|deleted|omitted|الغيت?|محذوفه?|حذف)(?: هذه الماده)?(?: ?[()\]]|{_END})"
)
_REMARK = re.compile(r"[(\[][^()\[\]]+")
# One of these is in every notice, as it is typed. Most texts have none, and need no closer look.
_LATIN_HINT = re.compile(
    "re(?:peal|vok|scind|placed|mplac)|abrog|no longer in|plus en vig|sup(?:ers|prim)|deleted|omitted"
)
_ARABIC_HINT = re.compile("ل[\u0652ـ]*غ(?!ير)|لاغ|نسوخ|نسخ شد|ستبد|جا[یي]گز|حذ")
_LONGEST_NOTICE = 400  # characters; a longer line is a paragraph of the text
_MOST_ABOVE = 60  # elements above the first article: a title page, with the portal's own fields
_MOST_AT_TOP = 8  # of a document that has no articles


def may_be_notice(text: str) -> bool:
    return len(text) <= _LONGEST_NOTICE and has_hint(text)


def has_hint(text: str) -> bool:
    return bool(_LATIN_HINT.search(text.lower()) or (not text.isascii() and _ARABIC_HINT.search(text)))


def in_name(name: str) -> Obsolete | None:
    """What a title or a link's label says of its document: "Leave rules (repealed)"."""
    if not may_be_notice(name) or (may_open(name) and read_opener_or_citation(name)):
        return None
    text = normalize(name)
    return _kind(text, next(filter(None, (pattern.search(text) for pattern in _NAMES)), None))


def notice_of(content: Content) -> tuple[Obsolete, str] | None:
    """What the title, or a line above the first article, says of the whole document; and that line."""
    if content.title and (kind := in_name(content.title)):
        return kind, content.title
    above = list(takewhile(lambda element: not element.number, content.elements[: _MOST_ABOVE + 1]))
    has_articles = len(above) < min(len(content.elements), _MOST_ABOVE + 1)
    for place, element in enumerate(above if has_articles else above[:_MOST_AT_TOP]):
        # A list at the top is a table of contents or a menu, and a line after a colon is about something else.
        if element.type == "ListItem" or (place and _introduces(above[place - 1].text)):
            continue
        for line in filter(may_be_notice, element.text.split("\n")):
            text = normalize(line)
            kind = _kind(text, next(filter(None, (pattern.match(text) for pattern in _NOTICES)), None))
            follows_text = any(each.type != "Title" for each in above[:place])
            if kind and not (follows_text and _is_about_an_entry(text)):
                return kind, line
    return None


def _is_about_an_entry(notice: str) -> bool:
    """In a glossary or a list of forms, "Replaced by X" is about the entry above it. A text's successor is a text."""
    return _REPLACED_BY.match(notice) is not None and _NAMES_A_TEXT.search(notice) is None


def _introduces(text: str) -> bool:
    """Whether it is an entry of a table of contents, whose state may be on the next line."""
    return may_open(text) and read_opener_or_citation(text) is not None


def _kind(text: str, notice: re.Match[str] | None) -> Obsolete | None:
    if notice is None or _IN_PART.search(text):
        return None
    return "superseded" if notice["superseded"] else "repealed"


def is_repealed_article(section: Sequence[Element]) -> bool:
    """Whether its heading or one above it says so, as in "Article 8 (repealed)", or a notice is all of its text."""
    first = section[0]
    if any(map(_is_repealed_heading, first.section.split(SEPARATOR)[:-1])):
        return True
    body = [element.text for element in section[1:] if element.type != "Footnote" and WORD.search(element.text)]
    is_body_notice = len(body) == 1 and _says_repealed(body[0])
    if not (is_body_notice or may_be_notice(first.text)):
        return False
    opener = read_opener_or_citation(first.text) or read_bare_number(first.text)
    if opener is None or not opener.number:
        return False
    if first.type != "Title":  # its text begins on the line of its number
        return _says_repealed(opener.rest) and not body if opener.rest else is_body_notice
    return is_body_notice or _is_repealed_heading(first.text)


@lru_cache(maxsize=256)  # each section asks about the headings above it
def _is_repealed_heading(text: str) -> bool:
    opener = may_be_notice(text) and (read_opener_or_citation(text) or read_bare_number(text))
    if not opener or not opener.number:
        return False
    # A remark in brackets may follow the name.
    return any(map(_says_repealed, [opener.rest, *_REMARK.findall(text)]))


def _says_repealed(line: str) -> bool:
    text = normalize(line) if may_be_notice(line) else ""
    return not _IN_PART.search(text) and _ARTICLE_NOTICE.match(text) is not None
