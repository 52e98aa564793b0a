"""The entry point for every Office type: convert the file if need be, then run the reader for its kind."""

from functools import partial

from portal_extract.errors import DocumentError
from portal_extract.model import Options, Reading, Source
from portal_extract.readers import containers, formats
from portal_extract.readers.office.ooxml.budget import Budget
from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.own_pictures import OriginalFile
from portal_extract.readers.office.ooxml.package import Package, Part
from portal_extract.readers.office.transcript import Transcript
from portal_extract.reasons import Reason

_NATIVE = (containers.DOCX, containers.XLSX, containers.PPTX, containers.WORD_XML)
# Default titles that programs and templates write. They say nothing about the document.
_STOCK_TITLES = frozenset(
    {"powerpoint presentation", "présentation powerpoint", "عرض تقديمي في powerpoint", "word document", "untitled"}
    | {"slide 1", "diapositive 1", "الشريحة 1"}
)


def read_office(
    source: Source,
    media_type: str,
    options: Options,
    budget: Budget | None = None,
    transcript: Transcript | None = None,
) -> Reading:
    """A file inside another file is given the outer file's `budget`. The evidence view passes a `transcript`."""
    if media_type in containers.WEB_DOCUMENTS:
        from portal_extract.readers.html import read_html
        from portal_extract.readers.office.web_archive import as_page

        return read_html(*as_page(source, media_type, options))
    budget = budget or Budget(options.limits)
    data, transcript = source.data, transcript or Transcript(enabled=False)
    original = None if media_type in _NATIVE else OriginalFile(data, options.limits)
    findings = Findings(options, budget, transcript, original, partial(_read_merged, options=options, budget=budget))
    if media_type == containers.WORD_XML:
        from portal_extract.readers.office.legacy.word_xml import as_docx

        data, media_type = as_docx(data, budget), containers.DOCX
    elif original:
        from portal_extract.readers.office.legacy.convert import convert

        data, media_type = convert(data, media_type, findings)
    package = Package(data, budget)
    _read_main(package.main_part(), media_type, findings)
    findings.mark_unknown_signs()
    core = Part(package).related_xml("core-properties")
    title = core.findtext("{*}title", "").strip()
    return Reading(
        findings.elements,
        findings.removed,
        title=findings.title or (title if title and title.lower() not in _STOCK_TITLES else None),
        language=core.findtext("{*}language"),
        updated=core.findtext("{*}modified"),
        created=core.findtext("{*}created"),
        problem=findings.problem,
        gaps=findings.gaps,
        unread_share=findings.unread_share(),
    )


def _read_main(main: Part, media_type: str, findings: Findings) -> None:
    """Each reader is imported on demand, since start-up time counts."""
    if media_type == containers.DOCX:
        from portal_extract.readers.office.word import read_document as read
    elif media_type == containers.XLSX:
        from portal_extract.readers.office.excel import read_workbook as read
    else:
        from portal_extract.readers.office.slides import read_presentation as read
    read(main, findings)


def _read_merged(part: Part, options: Options, budget: Budget) -> Reading | None:
    """A document that Word merges in as it opens the file. None if its type is unknown."""
    source = Source(f"file:///{part.name}", part.data())
    media_type = formats.media_type(source.data, url=source.url)
    if media_type == formats.TEXT:
        from portal_extract.readers.office.plain import read_plain

        return read_plain(source, options)
    if media_type in (formats.PDF, containers.MAIL, *formats.IMAGES) or not formats.is_document(media_type):
        return None
    with budget.inside():
        try:
            return read_office(source, media_type.replace(formats.HTML, containers.WORD_HTML), options, budget)
        except DocumentError as error:
            if error.problem.reason != Reason.EMPTY_MAIN:
                raise
    return Reading()
