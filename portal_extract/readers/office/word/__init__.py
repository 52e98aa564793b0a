"""Word documents, with tracked changes accepted."""

from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.markup import W, all_text
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.word.layout import Layout
from portal_extract.readers.office.word.notes import Notes
from portal_extract.readers.office.word.numbering import Numbering
from portal_extract.readers.office.word.runs import ParagraphContext, WordDocument
from portal_extract.readers.office.word.story import Story
from portal_extract.readers.office.word.styles import WordStyles
from portal_extract.text.normalize import normalize
from portal_extract.text.structure.paragraphs import SHORT_LINE
from portal_extract.text.structure.title_words import names_instrument

_NOT_AS_TYPED = [
    W + tag for tag in ("vanish", "del", "moveFrom", "strike", "dstrike", "fldChar", "fldSimple", "txbxContent")
]


def read_document(main: Part, findings: Findings) -> None:
    styles = WordStyles(main.related_xml("styles"))
    layout = Layout(main, findings)
    notes = {kind: Notes(kind, main, layout) for kind in ("footnote", "endnote")}
    numbering = Numbering(main.related_xml("numbering"), styles, findings.number_styles)
    document = WordDocument(findings, styles, numbering, layout, notes)
    Story(document, main).read(layout.blocks(), ParagraphContext(), findings.elements)
    layout.settle_pages()
    findings.page = None
    for kind in notes.values():
        kind.drop_unread(findings)
    findings.furniture_parts(main, "running header", "header")
    findings.furniture_parts(main, "running footer", "footer")
    findings.furniture_parts(main, "comment", "comments")
    findings.title = _title_in_header(main)


def _title_in_header(main: Part) -> str | None:
    """The one text of its headers, if that names a law, a policy or the like, and all of it is shown as it is typed."""
    headers = [part.xml() for part in main.related("header") if part.exists]
    texts = set(filter(None, map(all_text, headers)))
    marks = (mark for header in headers for mark in header.iter(*_NOT_AS_TYPED))
    if len(texts) != 1 or any(mark.get(W + "val") not in ("0", "false") for mark in marks):
        return None
    return next((text for text in texts if len(text) <= SHORT_LINE and names_instrument(normalize(text))), None)
