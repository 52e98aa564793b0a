"""When a document was last updated, by its own word."""

import re
from datetime import datetime, timedelta

from portal_extract.model import Content, Reading

# "Last updated: ..." at the start of a line or after a separator. "Amended by" names another law, with that one's date.
_UPDATE_LINE = re.compile(
    r"(?:^|[|·•,;.(،–—-]\s*)(?:"
    r"(?i:(?:this (?:page|document|policy) was |page |date )?(?:last |latest )?"
    r"(?:updated?|modified|revised|revision|amended|edited)"
    r"|(?:date de (?:la )?)?(?:derni[eè]re? )?(?:mise? [àa] jour|modifi(?:cation|[ée]e?)|r[ée]vis(?:ion|[ée]e?))"
    r"|version consolid[ée]e)"
    r"|(?:تاريخ |تاریخ )?(?:[آا]خر(?:[یي]ن)? )?(?:(?:ال)?تحديث|(?:ال)?تعديل"
    r"|ب(?:ه[ \u200c]?)?روز[ \u200c]?رسان[یي]|ویرایش|بازنگری)"
    r"|تم التحديث"
    r")(?i: (?:on|le|au|en date du|date|at|في|بتاريخ|در|للصفحة))?[\s:：–-]*(?:\w{3,10},? )?(?=\d|[A-Z]\w{2,8}\.? \d)"
)
_PUBLISHED = re.compile(r"(?i:publi(?:shed|[ée]e?\b|cation)|posted|created|cr[ée]{2}e?\b)|نشر|انتشار|إنشاء")
_DIGITS = re.compile(r"\d{4}")
_EDGE_ELEMENTS = 12  # such a line stands at the top or the foot of a document
_LONGEST_LINE = 200
# A file that was saved within this time of its making was never edited: an export, or a template that a program filled.
_SAME_MOMENT = timedelta(minutes=1)
_TEMPLATE_DATES = ("2013-12-23T23:15", "2013-01-27T09:15")  # the templates of python-docx and python-pptx


def set_update(content: Content, reading: Reading) -> None:
    """A rule's selector comes first, then a line that the document shows, then its metadata."""
    selected, declared = (reading.updated, None) if reading.updated_from == "selector" else (None, reading.updated)
    shown = _shown_lines(content, reading)
    if not (selected or shown or declared):
        return
    from portal_extract.text.dates import parse_date

    language = content.language
    is_publication = selected and _PUBLISHED.search(selected) and not _UPDATE_LINE.search(selected)
    if selected and not is_publication and (date := parse_date(selected, language)):
        content.updated_at, content.updated_from = date, "selector"
        return
    stated = parse_date(declared, language) if declared else None
    days = {day for line in shown if (day := parse_date(line, language))}
    if len(days) == 1:  # several are those of the entries of a list
        day = days.pop()
        has_time_of_day = stated is not None and stated.startswith(day)
        content.updated_at, content.updated_from = (stated, "metadata") if has_time_of_day else (day, "text")
    elif stated and not _is_making(stated, parse_date(reading.created or "", language)):
        content.updated_at, content.updated_from = stated, "metadata"


def _shown_lines(content: Content, reading: Reading) -> list[str]:
    """The parts of lines that say "updated on". A footer counts too, although its text is not delivered."""
    elements = content.elements
    edges = elements if len(elements) <= 2 * _EDGE_ELEMENTS else elements[:_EDGE_ELEMENTS] + elements[-_EDGE_ELEMENTS:]
    texts = [element.text for element in edges if element.type != "Footnote"]
    texts += [
        removal.text
        for removal in reading.removed[:_EDGE_ELEMENTS]
        if removal.kind == "furniture" and "footer" in removal.why
    ]
    return [
        line[cue.start() :]
        for text in texts
        if len(text) <= 4 * _LONGEST_LINE and _DIGITS.search(text)
        for line in text.split("\n")
        if len(line) <= _LONGEST_LINE and (cue := _UPDATE_LINE.search(line))
    ]


def _is_making(updated: str, made: str | None) -> bool:
    if updated.startswith(_TEMPLATE_DATES):
        return True
    if made is None:
        return False
    moments = [datetime.fromisoformat(moment) for moment in (updated, made)]
    if not all(moment.tzinfo for moment in moments):
        moments = [moment.replace(tzinfo=None) for moment in moments]
    return moments[0] - moments[1] <= _SAME_MOMENT
