"""What a crawl finds, and what it makes of each kind of answer."""

import gzip
from email.utils import formatdate
from urllib.parse import quote

import pytest
from werkzeug import Response

from tests.support.files import docx, pdf
from tests.support.portal import Answer, page, redirect

PNG = b"\x89PNG\r\n\x1a\n" + bytes(3_000_000)


def texts(portal):
    return {path: document.text for path, document in portal.documents().items()}


def sitemap(tag, inner, *urls):
    entries = "".join(f"<{inner}><loc> {url} </loc><lastmod>2001-01-01</lastmod></{inner}>" for url in urls)
    return f'<?xml version="1.0"?><{tag} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{tag}>'


def test_files_are_known_by_their_bytes(portal):
    portal["/"] = page("Home", "/get?id=1", "/report.html", "/page.pdf", "/logo", "/broken.pdf")
    portal["/get?id=1"] = Answer(pdf("Return tools by Tuesday."), content_type="text/html")
    portal["/report.html"] = Answer(docx("Leave is thirty days."), content_type="text/plain")
    portal["/page.pdf"] = Answer(page("A page after all"), content_type="application/pdf")
    portal["/logo"] = PNG
    portal["/broken.pdf"] = bytes(range(256))
    report = portal.crawl()
    assert texts(portal) == {
        "/": "Home",
        "/get?id=1": "Return tools by Tuesday.",
        "/report.html": "Leave is thirty days.",
        "/page.pdf": "A page after all",
    }
    assert portal.log()["/logo"]["reason"] == "not_a_document"
    assert [(portal.path(case.url), case.reason) for case in report.cases] == [("/broken.pdf", "corrupt")]


def test_a_page_in_review_gives_no_text_and_its_links_are_followed(portal):
    portal["/"] = '<p>No main here</p><a href="/two">two</a>'
    portal["/two"] = '<main id="a">One</main><main id="b">Two</main><a href="/good">good</a>'
    portal["/good"] = page("Good")
    report = portal.crawl()
    assert texts(portal) == {"/good": "Good"}
    log = portal.log()
    assert (log["/"]["status"], log["/"]["reason"], log["/"]["text_sha256"]) == ("needs_review", "no_main", None)
    assert log["/two"]["reason"] == "multiple_main"
    assert "#a" in log["/two"]["message"] and "#b" in log["/two"]["message"]
    assert (report.outcome, report.counts.needs_review) == ("complete", 2)


def test_rules_settle_pages_on_the_next_crawl_although_they_answer_304(portal):
    portal["/"] = '<a href="/rules">rules</a>'
    portal["/rules"] = '<div id="c"><p>By Tuesday.</p><p class="share">Share</p><aside>Except keys.</aside></div>'
    assert portal.crawl().counts.needs_review == 2
    hr = {"name": "hr", "match": "/rules", "main": "#c", "drop": [".share"], "keep": ["aside"], "access_level": "RH"}
    report = portal.crawl(rule=[{"match": "/", "index": False}, hr])
    assert ("/rules", 304) in portal.answered
    document = portal.documents()["/rules"]
    assert (document.text, document.rule, document.access_level) == ("By Tuesday.\nExcept keys.", "hr", "RH")
    assert not report.cases
    assert portal.log()["/"]["reason"] == "not_indexed"


def test_base_is_honoured(portal):
    portal["/"] = page("Home", "leave", head='<base href="/hr/">')
    portal["/hr/leave"] = page("Leave")
    portal.crawl()
    assert set(portal.documents()) == {"/", "/hr/leave"}


def test_each_spelling_of_an_arabic_or_persian_url_is_one_document(portal):
    arabic, persian = "/لوائح/الإجازات", "/آیین‌نامه"
    portal["/"] = page("Home", arabic, quote(arabic), quote(arabic).lower(), f"{arabic}#م1", "/old")
    portal[arabic] = page("الإجازة ثلاثون يوماً")
    portal[persian] = page("مرخصی سی روز است")

    class RawLocation(Response):
        def get_wsgi_headers(self, environ):
            return self.headers

    portal["/old"] = lambda request: RawLocation(status=301, headers={"Location": persian.encode().decode("latin-1")})
    portal.crawl()
    assert set(portal.documents()) == {"/", arabic, persian}
    assert portal.paths.count(arabic) == 1


def test_a_long_arabic_url_is_fetched_and_one_past_the_limit_is_refused(portal):
    long = "/" + "لائحة" * 150
    portal["/"] = page("Home", long, "/" + "x" * 6000)
    portal[long] = page("Long")
    report = portal.crawl(limits={"url_length": 5000})
    assert long in portal.documents()
    assert report.skipped["url_too_long"] == 1


def test_sitemaps_lead_to_pages_that_nothing_links_to(portal):
    origin = portal.origin
    portal["/"] = page("Home")
    portal["/robots.txt"] = f"Sitemap: {origin}/index.xml"
    portal["/index.xml"] = sitemap("sitemapindex", "sitemap", f"{origin}/one.xml.gz", f"{origin}/two.txt")
    portal["/one.xml.gz"] = gzip.compress(sitemap("urlset", "url", f"{origin}/a").encode())
    portal["/two.txt"] = Answer(f"{origin}/b\r\n", content_type="text/plain")
    portal["/a"], portal["/b"] = page("A"), page("B")
    portal.crawl()
    portal["/a"] = page("A, amended although the sitemap's date stands")
    report = portal.crawl()
    assert {path: document.linked for path, document in portal.documents().items()} == {
        "/": True,
        "/a": True,
        "/b": True,
    }
    assert (report.counts.changed, report.counts.unchanged) == (1, 2)


def test_the_usual_place_of_a_sitemap_is_tried(portal):
    portal["/"], portal["/a"] = page("Home"), page("A")
    portal["/sitemap.xml"] = sitemap("urlset", "url", f"{portal.origin}/a")
    portal.crawl()
    assert set(portal.documents()) == {"/", "/a"}


def test_redirects_and_refreshes_give_one_document(portal):
    portal["/"] = page("Home", "/a", "/b", "/c")
    portal["/a"], portal["/b"] = redirect("/b", 302), redirect("/end", 308)
    portal["/c"] = '<meta http-equiv="refresh" content="0; url=/end">'
    portal["/end"] = page("End")
    report = portal.crawl()
    assert set(portal.documents()) == {"/", "/end"}
    assert portal.paths.count("/end") == 1
    assert not report.cases


def test_a_redirect_that_sets_a_cookie_and_comes_back_is_followed(portal):
    portal["/"] = lambda request: page("Home") if request.cookies else redirect("/cookie", 302)
    portal["/cookie"] = Answer(status=302, headers={"Location": "/", "Set-Cookie": "seen=1"})
    for _ in range(2):
        assert not portal.crawl().cases
        assert texts(portal) == {"/": "Home"}


def test_redirects_without_end_fail_and_the_run_goes_on(portal):
    portal["/"] = page("Home", "/ping", "/n/0")
    portal["/ping"], portal["/pong"] = redirect("/pong"), redirect("/ping")
    portal["*"] = lambda request: redirect(f"{request.path}0") if request.path.startswith("/n/") else 404
    report = portal.crawl()
    assert {case.reason for case in report.cases} == {"redirect_loop"}
    assert len(portal.paths) < 50


def test_dead_links_are_logged_and_need_nobody(portal):
    portal["/"] = page("Home", "/gone", "/secret", "mailto:hr@example.org", "http://[bad", "javascript:go()")
    portal["/secret"] = 403
    report = portal.crawl()
    assert not report.needs_a_person
    assert report.skipped == {"not_found": 1, "forbidden": 1}
    assert (portal.log()["/gone"]["status"], portal.log()["/gone"]["http_status"]) == ("skipped", 404)


def test_include_and_exclude(portal):
    portal["/"] = page("Home", "/لوائح/a", "/لوائح/archive/b", "/news")
    portal["*"] = lambda request: page(request.path) if "portal-extract" not in request.path else 404
    portal.crawl(include=["/لوائح/*"], exclude=["*/archive/*"])
    assert set(portal.documents()) == {"/", "/لوائح/a"}
    assert not {"/news", "/لوائح/archive/b"} & set(portal.paths)
    assert portal.log()["/news"]["reason"] == "excluded"


def test_tokens_are_sent_but_never_logged(portal):
    tokens = iter(["first-secret", "second-secret"])
    portal["/"] = lambda request: page("Home", "/get")
    portal["/get"] = lambda request: redirect(f"/a.pdf?token={next(tokens)}", 302)
    portal["/a.pdf"] = lambda request: pdf("Signed") if "secret" in request.args["token"] else 403
    portal.crawl()
    assert portal.crawl().counts.unchanged == 2
    assert set(portal.documents()) == {"/", "/a.pdf?token=***"}
    assert b"-secret" not in b"".join(file.read_bytes() for file in portal.store.iterdir())


def test_frames_and_embedded_files_are_followed(portal):
    portal["/"] = page('<p>Home</p><iframe src="/inner"></iframe><embed src="/a.pdf">')
    portal["/inner"], portal["/a.pdf"] = page("Inner"), pdf("Embedded")
    portal.crawl()
    assert set(portal.documents()) == {"/", "/inner", "/a.pdf"}


@pytest.mark.parametrize(("obey", "expected"), [(False, {"/", "/a"}), (True, {"/a"})])
def test_noindex_is_obeyed_only_on_request(portal, obey, expected):
    portal["/"], portal["/a"] = page("Home", "/a", head='<meta name="robots" content="noindex">'), page("A")
    portal.crawl(fetch={"obey_noindex": obey})
    assert set(portal.documents()) == expected


def test_downloads_past_the_limit_are_refused_but_a_large_film_is_merely_skipped(portal):
    big = b"%PDF-1.4\n" + bytes(3_000_000)
    portal["/"] = page("Home", "/big", "/chunked", "/bomb", "/film")
    portal["/big"], portal["/film"] = big, b"OggS\0" + bytes(3_000_000)
    portal["/chunked"] = lambda request: Response(iter([big]))
    portal["/bomb"] = Answer(gzip.compress(big), headers={"Content-Encoding": "gzip"})
    report = portal.crawl(limits={"download_mb": 1})
    assert {portal.path(case.url) for case in report.cases} == {"/big", "/chunked", "/bomb"}
    assert all(case.reason == "limit_exceeded" and "download_mb" in case.message for case in report.cases)
    assert portal.log()["/film"]["reason"] == "not_a_document"


def test_an_answer_that_is_cut_short_is_no_document(portal):
    portal["/"] = page("Home", "/cut")
    portal["/cut"] = lambda request: Response(iter([page("By Tuesday.").encode()]), headers={"Content-Length": "9000"})
    report = portal.crawl(fetch={"timeout": 2})
    assert [(portal.path(case.url), case.reason) for case in report.cases] == [("/cut", "network_error")]


def test_last_modified_dates_a_document_unless_it_is_the_time_of_the_request(portal):
    portal["/"] = Answer(page("Home", "/now"), headers={"Last-Modified": "Tue, 03 Mar 2020 10:00:00 GMT"})
    portal["/now"] = lambda request: Answer(page("Now"), headers={"Last-Modified": formatdate(usegmt=True)})
    portal.crawl()
    dates = {path: (document.updated_at, document.updated_from) for path, document in portal.documents().items()}
    assert dates == {"/": ("2020-03-03T10:00:00Z", "last_modified"), "/now": (None, None)}
