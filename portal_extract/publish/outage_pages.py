"""Pages that have no main because the portal shows a notice, as during maintenance. A rule would deliver the notice."""

from collections import Counter
from contextlib import suppress

from portal_extract.errors import DocumentError
from portal_extract.extraction.extract import extract_despite_sheets
from portal_extract.model import Content, Options, Problem
from portal_extract.publish import error_pages
from portal_extract.publish.credibility import SHORT_PAGE, TextChange, first_doubt, is_short
from portal_extract.publish.run import OpenRun
from portal_extract.publish.wording import flat
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.reasons import NEED_A_MAIN, RENDER_HINT, REPEALS, Reason
from portal_extract.store.records import Page
from portal_extract.text.render import plain_text

_LONGEST_NOTICE = 2 * SHORT_PAGE  # words, with the site's menus
_MANY_PAGES = 3  # that show one and the same text


def outage_pages(run: OpenRun) -> dict[str, Problem]:
    """Each is held like any other doubtful version. Once a person accepts it, it is a page with no main again."""
    held, texts = dict[str, Problem](), dict[str, str]()
    for url, page in run.pages.items():
        if page.reason not in NEED_A_MAIN or url in run.accepted:
            continue
        earlier, before = run.cases_before.get(url), run.published.get(url)
        if earlier and earlier.snapshot == page.snapshot and earlier.reason in (*NEED_A_MAIN, *REPEALS):
            if earlier.reason in REPEALS:
                held[url] = Problem(earlier.reason, earlier.message)
        elif not before and RENDER_HINT in (page.message or ""):
            continue  # its "Loading…" needs a rule that renders it
        elif body := _short_body(run, page, is_new=before is None):
            change = TextChange(run.texts.content(before.extraction), body) if before else None
            if doubt := first_doubt(body) or (change and change.doubt()):
                held[url] = doubt
            elif before and is_short(body):
                texts[url] = plain_text(body.elements)
    copies = Counter(texts.values())
    alike = Problem(Reason.SAME_TEXT, "many documents turned into this one text, as they do during maintenance")
    return held | {url: alike for url, text in texts.items() if copies[text] >= _MANY_PAGES}


def _short_body(run: OpenRun, page: Page, *, is_new: bool) -> Content | None:
    """All that the page shows. A look at its markup spares most pages the reading."""
    assert page.snapshot
    source = run.store.source(run.store.snapshot(page.snapshot))
    with suppress(DocumentError):
        tree = parse(source.data, source.content_type, run.config.limits)
        tree.strip_tags(["script", "style"])
        text = tree.text(separator=" ")
        if len(text.split()) <= _LONGEST_NOTICE and (not is_new or error_pages.signs(flat(text))):
            content = extract_despite_sheets(source, Options(main="body", limits=run.config.limits)).content
            return content if content.elements else None
    return None
