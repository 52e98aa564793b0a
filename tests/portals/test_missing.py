import pytest
from selectolax.lexbor import LexborHTMLParser

from portal_extract.crawl.filters.soft_404 import PROBE, Soft404Detector

SITE = "https://portal.example"
HOME = '<h1>Portal</h1><p>Welcome.</p><a href="/a">Leave</a> <a href="/b">Loans</a>'


def page(main, title="Portal"):
    return LexborHTMLParser(f"<title>{title}</title><nav><a href=/>Home</a></nav><main>{main}</main>")


def taught(answer, status=200):
    pages = Soft404Detector()
    pages.starts |= {f"{SITE}/rules/"}
    pages.learn(f"{SITE}/rules/{PROBE}", status, answer)
    return pages


def is_kept(pages, path, tree):
    """As a crawl shows it a page: it learns from a start or home page."""
    if (is_like_probe := pages.compare_home(SITE + path, tree)) is not None:
        pages.learn_from_home(SITE + path, is_like_probe)
    return not pages.is_missing(SITE + path, tree)


@pytest.mark.parametrize(
    "heading",
    [
        "Page not found",
        "404 Not Found",
        "Oops! That page can’t be found.",
        "Erreur 404 : page introuvable",
        "Cette page n'existe pas",
        "عذراً، الصفحة غير موجودة",
        "لم يتم العثور على الصفحة المطلوبة",
        "صفحه مورد نظر یافت نشد",
        "خطای ۴۰۴ - صفحه پیدا نشد",
    ],
)
def test_a_plain_notice_is_missing_even_where_the_probe_got_a_real_404(heading):
    assert taught(None, 404).is_missing(f"{SITE}/view?id=9", page(f"<h1>{heading}</h1><p>Try the menu.</p>"))


@pytest.mark.parametrize(
    ("path", "main"),
    [
        ("/it/errors", "<h1>Error 404</h1><p>Report a broken link within two days.</p>"),
        ("/it/errors", "<h1>Page not found</h1><p>" + "Editors must mend broken links. " * 20),
        ("/help/page-not-found", "<h1>Page not found</h1><p>Tell the web team.</p>"),
        ("/lost", "<h1>Lost property not found within a month</h1><p>It is paid for.</p>"),
        ("/rooms/404", "<h1>404</h1><p>This room seats twelve.</p>"),
        ("/leave", "<h1 hidden>Page not found</h1><h1>Leave</h1><p>Thirty days.</p>"),
        ("/leave", '<h1 style="display: none">Page not found</h1><h1>Leave</h1><p>Thirty days.</p>'),
        ("/leave", "<h1 class=off>Page not found</h1><h1>Leave</h1><p>Thirty days.</p>"),
    ],
)
def test_a_real_page_that_speaks_of_missing_pages_is_kept(path, main):
    assert not taught(page("<h1>Page not found</h1>")).is_missing(SITE + path, page(main))


@pytest.mark.parametrize(
    "notice",
    [
        "<h1>Hmm</h1><p>We could not find {path} (request {number}).</p>",
        "<h1>Oops</h1><p>Nothing lives at this address. Try the menu above.</p>",
    ],
)
def test_a_page_like_the_probes_answer_is_missing(notice):
    pages = taught(page(notice.format(path="/rules/portal-extract-no-such-page", number=1)))
    assert is_kept(pages, "/rules/", page(HOME))
    assert pages.is_missing(f"{SITE}/rules/old-leave", page(notice.format(path="/rules/old-leave", number=2)))
    assert not pages.is_missing(f"{SITE}/rules/leave", page("<h1>Leave</h1><p>Thirty days.</p>"))


def test_where_the_home_page_answers_for_all_it_is_kept_and_its_copies_go():
    pages = taught(page(HOME))
    assert is_kept(pages, "/rules/", page(HOME))
    assert pages.is_missing(f"{SITE}/rules/withdrawn", page(HOME))


def test_a_home_page_that_is_not_the_start_page_is_kept():
    pages = taught(page(HOME))
    assert is_kept(pages, "/rules/", page("<h1>Rules</h1>"))
    assert is_kept(pages, "/welcome.aspx", page(HOME))


@pytest.mark.parametrize(
    "shell",
    [
        "<div id=app></div><script src=app.js></script>",
        "<p>Loading…</p><p class=off>Not found</p><script src=app.js></script>",
        "<h1>Back soon</h1><p>We are updating the portal.</p>",
    ],
)
def test_one_shell_or_notice_for_every_address_is_not_a_missing_page(shell):
    pages = taught(page(shell))
    assert all(is_kept(pages, path, page(shell)) for path in ("/rules/", "/rules/leave"))


@pytest.mark.parametrize("role", ["main", "Main", "main region"])
def test_a_notice_is_sought_in_the_main_however_its_role_is_spelled(role):
    menu = f"<div>{'Leave, loans and travel. ' * 30}</div>"
    tree = LexborHTMLParser(f'{menu}<div role="{role}"><h1>Page not found</h1></div>')
    assert taught(None, 404).is_missing(f"{SITE}/view?id=9", tree)
