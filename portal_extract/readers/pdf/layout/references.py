"""Tells a document's own number, date and version from the rest of its running header."""

import re
from collections.abc import Iterator

from portal_extract.readers.pdf.lines.segments import Segment

_KINDS = (
    "circular|circulaire|memo(?:randum)?|note(?: de service)?|notice|directive|instruction|decision|décision|arrêté"
    "|policy|procedure|procédure|doc(?:ument)?\\.?|(?:ال)?(?:تعميم|منشور|قرار|مذكرة)|بخشنامه|دستورالعمل|ابلاغ[یي]ه"
)
_LABELS = (
    "(?:our |n/)?r[ée]f(?:[ée]rence)?|no|n ?[°º]|number|numéro|code|dated?|version|rev(?:ision)?|révision|effective"
    "|issued|valid|(?:ال)?(?:رقم|تار[يی]خ|إصدار|اصدار|نسخة|مرجع|موافق)|شماره|[کك]د|و[یي]را[یي]ش|بازنگر[یي]"
)
# The label comes first, which leaves out a gazette's "Official Journal No. 50".
_LABEL = re.compile(rf"(?:(?:{_KINDS})\b[ .:]*(?:\d|(?:{_LABELS})(?!\w))|(?:{_LABELS})(?![^\W\d]))", re.I)
_LABEL_WITHIN = re.compile(rf"(?<!\w)(?:(?:{_KINDS}) (?:(?:{_LABELS})\.? ?)?|(?:{_LABELS})\.? ?: ?)\S*\d", re.I)
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Z]{2})[A-Z\d]+(?:[/-][A-Z\d.]+){2,}")
_GAZETTE = re.compile(
    r"journal officiel|bulletin officiel|official (?:gazette|journal)|الجر[يی]دة الرسم|الوقائع"
    r"|الرائد الرسم|روزنامه رسم",
    re.I,
)
_PAGE_COUNT = re.compile(r"\d ?(?:of|sur|من|از) ?\d")
_DIGIT = re.compile(r"\d")
_LONGEST_VALUE = 32  # characters


def references_in(rows: list[list[tuple[Segment, str]]]) -> Iterator[tuple[Segment, str]]:
    """Of the segments of one margin, each with its text: the labels of numbers and dates, and their values."""
    texts = [text for row in rows for _, text in row]
    if not any(map(_is_reference, texts)) or not any(map(_DIGIT.search, texts)) or any(map(_GAZETTE.search, texts)):
        return
    for row in rows:
        for segment, text in row:
            is_value = len(text) <= _LONGEST_VALUE and _DIGIT.search(text) and "://" not in text
            if (is_value or _is_reference(text)) and not _PAGE_COUNT.search(text):
                yield segment, text


def _is_reference(text: str) -> bool:
    labelled = _LABEL.match(text) and (_DIGIT.search(text) or len(text) <= _LONGEST_VALUE / 2 or text[-1] == ":")
    return bool(labelled or _LABEL_WITHIN.search(text) or _CODE.fullmatch(text))
