"""Files inside PDFs and e-mails."""

import io
from email.message import EmailMessage

import pypdfium2
import pytest

import portal_extract
from portal_extract.readers import containers, formats
from tests.support.files import docx, pdf
from tests.support.portal import page


def with_attachments(text, files, *, portfolio=False):
    document, saved = pypdfium2.PdfDocument(pdf(text)), io.BytesIO()
    for name, data in files.items():
        document.new_attachment(name).set_data(data)
    document.save(saved)
    # The cross-reference table is now off, which readers mend.
    return saved.getvalue().replace(b"/Catalog", b"/Catalog/Collection<<>>") if portfolio else saved.getvalue()


def mail(text, html=None, charset="utf-8", **files):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "hr@portal.test", "all@portal.test", "تعميم الإجازات"
    message["Date"] = "Tue, 03 Mar 2026 09:00:00 +0300"
    message.set_content(text, charset=charset, cte="base64")
    if html:
        message.add_alternative(html, "html", charset, "quoted-printable")
    for name, data in files.items():
        if isinstance(data, EmailMessage):
            message.add_attachment(data)
        else:
            message.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return message


@pytest.mark.parametrize("charset", ["utf-8", "windows-1256"])
def test_an_e_mail_gives_what_its_reader_sees_once(charset):
    html = "<p>تقبل الطلبات حتى الخميس.</p><p style='display:none'>حتى الجمعة</p>"
    for message in (mail("تقبل الطلبات حتى الخميس.", charset=charset), mail("نسخة نصية", html, charset)):
        document = portal_extract.extract(message.as_bytes())
        assert (document.title, document.text) == ("تعميم الإجازات", "تعميم الإجازات\nتقبل الطلبات حتى الخميس.")
        assert document.updated_at.startswith("2026-03-03")


def test_text_that_follows_an_attachment_is_a_part_of_the_e_mail():
    message = mail("Return tools by Tuesday.", annex_pdf=pdf("Annex"))
    message.add_attachment("Except reserved tools.", disposition="inline")
    assert "Tuesday.\nExcept reserved tools." in portal_extract.extract(message.as_bytes()).text


def test_an_e_mail_from_a_mailbox_file_is_known_and_a_typed_memo_is_not():
    assert (
        formats.media_type(b"From hr@portal.test Tue Mar  3 09:00:00 2026\n" + mail("a").as_bytes()) == containers.MAIL
    )
    draft = mail("a", annex_pdf=pdf("b"))
    del draft["To"]
    assert formats.media_type(draft.as_bytes()) == containers.MAIL
    assert formats.media_type(b"From: Registry\nTo: All staff\nDate: 3 March\n\nText") == formats.TEXT


def test_a_saved_web_page_is_no_e_mail_and_a_cut_e_mail_is_refused():
    saved = b"From: <Saved by Blink>\nSubject: Leave\nMIME-Version: 1.0\nContent-Type: text/html\n\n<p>Text"
    assert formats.media_type(saved) == containers.MHTML
    with pytest.raises(portal_extract.DocumentError, match="ends before"):
        portal_extract.extract(mail("Text", a_pdf=pdf("Annex")).as_bytes()[:-200])


def test_attachments_are_documents_that_follow_their_holder(portal):
    annexes = {"annex.docx": docx("The ceiling is 85 euros."), "Press.joboptions": b"<< /Binding /Left >>"}
    forwarded = mail("See the table.", table_pdf=pdf("Grade two gets ten days."))
    portal["/"] = page("Welcome", "/rule.pdf", "/hr/all.pdf", "/note.eml")
    portal["/rule.pdf"] = with_attachments("The rule itself.", annexes)
    portal["/hr/all.pdf"] = with_attachments("Use another viewer.", {"a.pdf": pdf("The first.")}, portfolio=True)
    portal["/note.eml"] = mail("Please read this.", earlier=forwarded).as_bytes()
    rule = [{"match": "/hr/*", "access_level": "hr"}]
    for _ in "first", "refresh":
        assert not portal.crawl(rule=rule).cases
        assert {
            path: (each.text.split("\n")[-1], each.access_level == "hr") for path, each in portal.documents().items()
        } == {
            "/": ("Welcome", False),
            "/rule.pdf": ("The rule itself.", False),
            "/rule.pdf#annex.docx": ("The ceiling is 85 euros.", False),
            "/hr/all.pdf#a.pdf": ("The first.", True),
            "/note.eml": ("Please read this.", False),
            "/note.eml#message.eml": ("See the table.", False),
            "/note.eml#message.eml/table.pdf": ("Grade two gets ten days.", False),
        }
    portal["/rule.pdf"], portal["/note.eml"] = pdf("The rule itself."), 503
    assert [(portal.path(each.url), each.change) for each in portal.crawl(rule=rule).amendments] == [
        ("/rule.pdf#annex.docx", "removed")
    ]


def test_extract_gives_one_document_with_its_attachments_after_it():
    files = {"a.pdf": pdf("The first."), "b.docx": docx("The second."), "c.pdf": b"no PDF"}
    document = portal_extract.extract(with_attachments("Use another viewer.", files, portfolio=True))
    assert document.text.split("\n") == [
        "a.pdf", "The first.", "b.docx", "The second.", "[unread: an attachment (corrupt), c.pdf]",
    ]  # fmt: skip
    assert (document.complete, document.elements[1].page, document.elements[1].where) == (False, None, "a.pdf, page 1")
    text = portal_extract.extract(mail("Please read this.", a_pdf=pdf("The annex.")).as_bytes()).text
    assert text.endswith("Please read this.\na.pdf\nThe annex.")
