"""Recognition of a line that opens an article, a chapter or a numbered heading, from its words alone."""

import re
import unicodedata
from enum import IntEnum
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.text.locales import ARABIC_LETTERS, TATWEEL, ZWNJ
from portal_extract.text.normalize import normalize
from portal_extract.text.ordinals import IN_FIGURES, IN_WORDS, Number, is_next, value_of


class DivisionKind(IntEnum):
    """Outermost first, in the usual order. A document's own numbering can show another."""

    ANNEX = 1
    BOOK = 2
    PART = 3
    TITLE = 4
    CHAPTER = 5
    SECTION = 6  # above chapters in some documents, and inside articles in others
    BRANCH = 7
    SUBSECTION = 8
    ARTICLE = 9
    PARAGRAPH = 10  # "§": an article in some documents, and a part of one in others
    CLAUSE = 11  # an article in a contract, and a part of one in a regulation
    PROVISO = 12  # qualifies the article before it
    PREAMBLE = 13  # holds no articles
    # Numbers with no keyword.
    ROMAN = 14
    ORDINAL = 15  # "أولاً:", "First:"
    LETTER = 16
    DECIMAL = 17


# The articles of a document are the first of these kinds that it has.
ARTICLE_KINDS = (DivisionKind.ARTICLE, DivisionKind.PARAGRAPH, DivisionKind.CLAUSE, DivisionKind.SECTION)


class Opener(Struct, frozen=True, gc=False):
    kind: DivisionKind
    number: Number  # empty for "Preamble"
    label: str  # its words up to the end of the number
    rest: str  # how its name or its first sentence begins
    runs_on: bool  # the line goes on into the first sentence, so it is no heading
    certain: bool  # false where a sentence that cites the article could begin in the same way
    inserted: str = ""  # the "bis" of an article that was added later, normalised
    cites: bool = False  # it reads as a citation, and only a gap in the numbering can make it an opener
    through: Number = ()  # the last number of a range, as in "Articles 19 to 24"

    def follows(self, earlier: "Opener", most_skipped: int = 0) -> bool:
        reached = earlier.through or earlier.number
        if self.number == reached:
            return bool(self.inserted) and self.inserted != earlier.inserted
        return is_next(reached, self.number, most_skipped)

    @property
    def may_be_article(self) -> bool:
        """Acts call their articles sections, and contracts clauses. In Tunisia and Morocco an article is a فصل."""
        if self.kind is DivisionKind.CHAPTER:
            return self.label[0] in "اف"
        return bool(self.number) and self.kind in ARTICLE_KINDS

    @property
    def plain_number(self) -> str:
        """In plain digits, however it is written: "109", "5 bis", "13A", "4.2", or "4-2" where it has a dash."""
        if len(self.number) == 1 and not self.inserted:
            return str(self.number[0])
        joint = "-" if _DASHED_NUMBER.search(self.label) else "."
        digits, inserted = joint.join(map(str, self.number)), " ".join(_WORD_OR_NUMBER.findall(self.inserted))
        if len(inserted) == 1:
            return digits + inserted.upper()
        return f"{digits} {_ARABIC_BIS.sub('bis', inserted)}".rstrip()


_KEYWORDS = {
    DivisionKind.ANNEX: "Annex Annexe Appendix Schedule Exhibit Attachment الملحق ملحق المرفق مرفق پیوست ضمیمه",
    DivisionKind.BOOK: "Book Livre الكتاب كتاب کتاب",
    DivisionKind.PART: "Part Partie الجزء العنوان",
    DivisionKind.TITLE: "Title Titre الباب باب",
    DivisionKind.CHAPTER: "Chapter Chapitre Chap الفصل فصل",
    DivisionKind.SECTION: "Section Sec Sect القسم بخش قسمت",
    DivisionKind.BRANCH: "Division Subpart الفرع فرع المبحث مبحث",
    DivisionKind.SUBSECTION: "Subsection Sous-section المطلب گفتار",
    DivisionKind.ARTICLE: "Article Art Rule Regulation Règle المادة مادة ماده اصل",
    DivisionKind.PARAGRAPH: "§ Paragraphe الفقرة",
    DivisionKind.CLAUSE: "Clause البند",
    DivisionKind.PROVISO: "تبصره استثناء الاستثناء استثنا Exception Dérogation Proviso",
    DivisionKind.PREAMBLE: "Preamble Préambule Introduction الديباجة ديباجة المقدمة مقدمة تمهيد",
}
_KINDS = {normalize(word): kind for kind, words in _KEYWORDS.items() for word in words.split()}
_KINDS[normalize("القسم الفرعي")] = DivisionKind.SUBSECTION
_LEADING_ORDINALS = (
    "Premier Première Second Seconde Deuxième Troisième Quatrième Cinquième Sixième Septième Huitième Neuvième "
    "Dixième Onzième Douzième First Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth"
)
_ORDINAL_FIRST = re.compile(
    rf"({'|'.join(_LEADING_ORDINALS.replace('è', '[èe]').split())})[ \xa0](partie|livre|titre|chapitre|section"
    r"|schedule|chapter)\b",
    re.I,
)
# One line for several articles, which are mostly repealed: "Articles 19 à 24 (abrogés)".
_ARTICLES = "Articles Arts المواد المادتان مواد"
_VOWELS = "ًٌٍَُِّْ"
# The first two characters of every keyword, as it may be typed.
_BEGINNINGS = frozenset(
    word[0] + second
    for word in " ".join([*_KEYWORDS.values(), _LEADING_ORDINALS, _ARTICLES]).split()
    for second in (word[1:2] + word[1:2].upper() + _VOWELS + TATWEEL + "يE" if len(word) > 1 else " \xa0123456789")
)
# A bracket, a stray joiner, or a letter in one of its presentation forms.
_ODD_STARTS = frozenset("([\u200c\u200d" + "".join(map(chr, (*range(0xFB56, 0xFC00), *range(0xFE80, 0xFEFD)))))
_PRESENTATION_FORMS = re.compile("[\ufb56-\ufbff\ufe80-\ufefc]+")
# Arabic drafting puts the heading itself in brackets. In French and English that is a reference.
_BRACKETED = re.compile(rf"[(\[]\s*([{ARABIC_LETTERS}{TATWEEL}]{{3}}(?:[^()\[\]]|\([^()]*\)){{1,50}}?)\s*[)\]]")
_NOTE_MARK = re.compile(r"(?<=\S)(?:[⁰¹²³⁴-⁹]+|\[\d{1,3}\]|\s?¶$)")
_FIRST_WORD = re.compile(rf"§|المادة|القسم الفرعي|(?i:sous-)?(?:[^\W\d]|[{_VOWELS}]){{3,24}}")
_ODD_SPACES = "\xa0\u202f\u2002-\u200a"
_SPACES = re.compile(
    f"[{_ODD_SPACES}][ {_ODD_SPACES}]*| [ {_ODD_SPACES}]+|{ZWNJ}(?:(?![{ARABIC_LETTERS}])|(?<![{ARABIC_LETTERS}].)) *"
)
_DECORATION = re.compile(rf"[{_VOWELS}]|(?<=[{ARABIC_LETTERS}]){TATWEEL}+(?=[{ARABIC_LETTERS}])")
_MAY_BE_DECORATED = re.compile(rf"[{_VOWELS}{TATWEEL}⁰¹²³⁴-⁹\[¶]")

_INSERTED = (
    r"(?i:bis|ter|quar?ter|(?:quinqu|sext?|sept|oct|no[nv]|[a-z]{0,8}dec|vic)i[eè]s|nouveau|مكرر[اة]?|مکرر)"
    r"(?![^\W\d])(?: (?:bis|ter)\b)?"
    r"(?: ?\( ?\w ?\)| ?/ ?\w\b| ?\d\d?\b(?![./-]\d)| [A-Z]{1,3}(?=$| ?[(.:–—-]))?"
)
_ARABIC_BIS = re.compile("مكرر[اه]?")
_DASHED_NUMBER = re.compile(r"\w-\d")
_WORD_OR_NUMBER = re.compile(r"[^\W\d]+|\d+")
_RANGE = re.compile(
    rf"(?i:{'|'.join(_ARTICLES.split())})\.? (?:من )?\(?(?P<first>\d{{1,4}})(?:er)?\)?(?: ?(?P<inserted>{_INSERTED}))?"
    rf" ?(?i:à|to|through|et|and|[–-]|[إا]لى|حتى|الی|تا|و) ?\(?(?P<last>\d{{1,4}})\)?(?: ?{_INSERTED})?(?!\w)"
)
_SEPARATOR = re.compile(r"(?: *\( ?[^\W\d][^()]{2,60}\))* *(?P<mark>[:.)/|\t‐‑–—―ـ_-])[ :.\t–—ـ-]*")
_CITING = re.compile(
    r"(?:من|[أا]علاه|[أا]دناه|السابق\w*|المذكور\w*|المشار|الفقر[ةه]|فقر[ةه]|[تي]نص|نصت|و|[أا]و|[إا]لى"
    r"|ا[یي]ن|هم[یي]ن|قانون|آ[یيئ][یي]ن|اساسنامه|فوق|مذ[کك]ور|مقرر|را|[کك]ه|تا|بند)\b|[,،;؛(]"
)
_SENTENCE_WORD = re.compile(r"(?:في|لا|به|در|از)\b")  # begins an article's text as often as a citation's
_REFERRING = re.compile(r"(?i:see|voir|cf|انظر|راجع(?! به)|ر\.ک)\b")
AMENDMENT_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹["  # before a section that was inserted: "³[13A. Relief"
# A bullet, an arrow or the like before a heading. Quotation marks, brackets and "§" have a meaning.
ORNAMENT = re.compile(r"[•◦·*#>–—\u2190-\u21ff\u25a0-\u27bf\U0001f300-\U0001faff\ufe0f-]{1,6}(?: +|(?=[^\W\d]))")
_HIJRI_YEAR = re.compile(r"\d ?هـ\W*$")  # its tatweel is part of the abbreviation, and no dash
REPEALED = re.compile(r"(?i:abrog|repeal|supprim|deleted|revoked|ملغ|[أا]لغي|منسوخ|حذف)")
_NAMES_LAW = re.compile(r"(?i:regulation (?:no\b|\d+/\d{2}))")  # a whole regulation, not one of its articles
_CONTENTS_LINE = re.compile(r"(?:[.…·_] ?){3}\s*\d+$|…\s*\d+$|\t\d+$")
_ONLY_REMARKS = re.compile(r"(?:[^()]{0,30}\([^()]*\) ?)+")  # "(amended by Law 3/2014) (amended by ...)"
_HEAD_LENGTH = 240  # an opener's own words are within this many characters
_COMMON_LENGTH = 32  # lines as short as "Article 12" come again in document after document
_LONGEST_LEAD_IN = 4  # words: "Definitions:" is a name, and "The following fees are due:" a sentence
_LONGEST_NAME = 14  # words: more make a sentence

_ADVERBS = "[أا]ولا|(?:ثاني|ثالث|رابع|خامس|سادس|سابع|ثامن|تاسع|عاشر)ا|(?:حادي|ثاني|ثالث|رابع|خامس|سادس|سابع) عشر"
_BARE_NUMBER = re.compile(
    r"(?:(?P<DECIMAL>\d{1,3}(?:[.-]\d{1,2}){0,4})(?P<inserted>[A-Z])?(?: ?[.)–—ـ:-](?!\d)|(?= ))"
    r"|(?P<ROMAN>[IVX]{1,6})(?: ?[.)–—:-])|(?P<LETTER>[A-Z])(?:[.)]| [–—-])(?= )"
    rf"|(?P<ORDINAL>{_ADVERBS}|First|Second|Third|(?:Four|Fif|Six|Seven|Eigh|Nin|Ten)th)(?: ?[:.–—ـ/-]|$))[ .–—ـ-]*"
)
_BARE_KINDS = [(kind, kind.name) for kind in reversed(DivisionKind) if kind >= DivisionKind.ROMAN]


@cache
def _numbering() -> re.Pattern[str]:
    """Compiled on first use: it is large, and most pages hold no article."""
    ends = r"(?![^\Wـ]|['’]|[./-]\d)"
    figures = rf"(?:{IN_FIGURES})(?={_INSERTED}|(?<=\d)[A-Za-z]{ends}|(?<=\d)[{ARABIC_LETTERS}]{{2}}|{ends})"
    return re.compile(
        rf"(?:\u0654|\u200c[یي])?\.? *(?:[:–—ـ-] ?(?=\d{{1,4}}(?:$|\t| ?[:–—ـ-](?!\d))))?"
        rf"(?:(?:رقم|شماره|[Nn][o°º]\.?) ?)?(?P<bracket>[(\[/«] ?)?"
        rf"(?P<number>{figures}|{IN_WORDS}(?:\b|(?<=ة)))(?P<inside> ?{_INSERTED}|(?<=\d)(?:[A-Za-z]\b| [A-Za-z]$))?"
        rf"(?(bracket) ?[)\]/»])(?P<outside>(?(inside)(?!))[ –-]{{0,3}}(?:{_INSERTED}|\((?:bis|م[کك]رر)\)))?"
    )


@lru_cache(maxsize=4096)
def _kind_of(word: str) -> DivisionKind | None:
    return _KINDS.get(normalize(word))


def may_open(text: str) -> bool:
    """A quick test that most lines fail."""
    return text[:2] in _BEGINNINGS or text[:1] in _ODD_STARTS


def read_opener(text: str) -> Opener | None:
    """What the text opens by a keyword, if anything."""
    opener = read_opener_or_citation(text)
    return None if opener is None or opener.cites else opener


def opens_division(text: str) -> bool:
    """Whether its words leave no doubt that it does."""
    return bool(may_open(text) and (opener := read_opener(text)) and opener.certain)


def is_article_heading(text: str) -> bool:
    """Whether a line starts as a numbered rule does: "Article 5", "Rule 1", "Section 2", "§ 3" or "المادة الخامسة"."""
    opener = read_opener(text) if may_open(text) else None
    return opener is not None and opener.may_be_article


def read_opener_or_citation(text: str, marker: str = "") -> Opener | None:
    return _read_short(text, marker) if len(text) <= _COMMON_LENGTH else _read(text, marker)


def _read(text: str, marker: str) -> Opener | None:
    if ordinal := _ORDINAL_FIRST.match(text):  # "Première partie" reads as "partie Première"
        opener = read_opener_or_citation(f"{ordinal[2]} {ordinal[1]}{text[ordinal.end() :]}", marker)
        return opener and replace(opener, label=ordinal[0])
    word = _FIRST_WORD.match(text := _unwrapped(text))
    if not word:
        return None
    if not (kind := _kind_of(word[0])):
        return _read_range(_plain(text)) if len(text) <= _HEAD_LENGTH else None
    head = _plain(text if len(text) <= _HEAD_LENGTH else text[: _HEAD_LENGTH // 2])
    end, number, inserted = len(_DECORATION.sub("", word[0])), Number(), ""
    if numbering := _numbering().match(head, end):
        end, number = numbering.end(), value_of(numbering["number"])
        inserted = normalize(numbering["inside"] or numbering["outside"] or "").strip(" -()")
    separator = _SEPARATOR.match(head, end)
    mark, rest = (separator["mark"], head[separator.end() :].strip()) if separator else ("", head[end:].strip())
    runs_on = len(text) > _HEAD_LENGTH or _is_sentence(rest)
    if not number and not _needs_no_number(kind, rest, mark, runs_on):
        return None
    if _NAMES_LAW.match(head) or _CONTENTS_LINE.search(text[-12:]) or _REFERRING.match(rest):
        return None
    certain = bool(marker) or _is_certain(rest, mark, runs_on)
    return Opener(kind, number, head[:end], rest, runs_on, certain, inserted, not certain and _is_citation(rest, mark))


_read_short = lru_cache(maxsize=4096)(_read)


def _needs_no_number(kind: DivisionKind, rest: str, separator: str, runs_on: bool) -> bool:
    """As in "Preamble", "Annex: Fees" and "Exception: staff pay half."."""
    if rest and not separator:
        return False
    return kind is DivisionKind.PROVISO or (kind in (DivisionKind.PREAMBLE, DivisionKind.ANNEX) and not runs_on)


def _is_citation(rest: str, separator: str) -> bool:
    """In Latin script an article's first sentence starts with a capital, which makes it certain, or after a dash."""
    return bool(_CITING.match(rest)) or (rest[0].isascii() and not separator)


def _read_range(text: str) -> Opener | None:
    """Lists and sentences cite ranges too, so its words are never certain: its style or the numbering decides."""
    found = _RANGE.match(text)
    if not found:
        return None
    separator = _SEPARATOR.match(text, found.end())
    rest = text[separator.end() if separator else found.end() :].strip()
    if rest and not separator and rest[0] not in "([" and not rest[0].isupper() and not REPEALED.match(rest):
        return None
    return Opener(
        DivisionKind.ARTICLE,
        value_of(found["first"]),
        label=found[0],
        rest=rest,
        runs_on=_is_sentence(rest) and not _ONLY_REMARKS.fullmatch(rest),
        certain=False,
        inserted=normalize(found["inserted"] or ""),
        through=value_of(found["last"]),
    )


def read_bare_number(text: str) -> Opener | None:
    """A number with no keyword, as in "2.1 Scope", "II. Payments" or "أولاً: الإجازات". Most start a list item."""
    head = text[:_HEAD_LENGTH].lstrip(f"\u200c\u200d {AMENDMENT_MARKS}")
    found = _BARE_NUMBER.match(head := head if head.isascii() else _plain(head))
    if not found:
        return None
    kind = next(kind for kind, group in _BARE_KINDS if found[group])
    rest = head[found.end() :].strip()
    label = found[0].rstrip(" :–—ـ-")
    runs_on = len(text) > _HEAD_LENGTH or _is_sentence(rest)
    return Opener(kind, value_of(found[kind.name]), label, rest, runs_on, False, found["inserted"] or "")


def heading_label(text: str) -> str:
    """A heading's words as they stand in a path: on one line, without brackets, note marks or a closing colon."""
    text = _unwrapped(text)
    line = " ".join((_NOTE_MARK.sub("", text) if _MAY_BE_DECORATED.search(text) else text).split())
    if (ornament := ORNAMENT.match(line)) and may_open(line[ornament.end() :]):
        line = line[ornament.end() :]
    label = line.strip(f" :.–—ـ-{ZWNJ}")
    return label + TATWEEL if label.endswith("ه") and _HIJRI_YEAR.search(line) else label


def _plain(text: str) -> str:
    if _MAY_BE_DECORATED.search(text):
        text = _NOTE_MARK.sub("", _DECORATION.sub("", text))
    if "  " in text or not text.isprintable():
        text = _SPACES.sub(" ", text).replace("\n", "\t")
    return text


def _unwrapped(text: str) -> str:
    if text[:1] not in _ODD_STARTS:
        return text
    text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text.lstrip("\u200c\u200d "))
    bracketed = _BRACKETED.match(text)
    return bracketed[1] + text[bracketed.end() :] if bracketed and may_open(bracketed[1]) else text


def _is_sentence(rest: str) -> bool:
    words = rest.count(" ") + 1
    if rest.endswith(":"):
        return words > _LONGEST_LEAD_IN
    if words > _LONGEST_NAME:
        return not _ONLY_REMARKS.fullmatch(rest)
    return rest.endswith((",", "،")) or (words > 2 and (rest[-1] in ".!;؛…۔" or ". " in rest))


def _is_certain(rest: str, separator: str, runs_on: bool) -> bool:
    if not rest or (rest[0] == "(" and rest[-1] == ")" and not runs_on):
        return True
    if rest[0].islower():
        return separator == ":" or bool(separator and not runs_on)
    if separator:
        return True
    if rest[0].isupper():
        return not runs_on or not rest[:2].isalpha() or not rest[:2].isupper()  # not "Article 6 ECHR requires"
    return not runs_on and rest[-1] != "." and not _CITING.match(rest) and not _SENTENCE_WORD.match(rest)
