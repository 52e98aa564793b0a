"""A good version yields only to a credible one, and a real amendment at once."""

import pytest

from portal_extract import Store, UsageError
from portal_extract.extraction.extract import extract_source
from portal_extract.model import Options, Source
from portal_extract.publish.credibility import TextChange, first_doubt
from portal_extract.readers.formats import HTML
from portal_extract.store.views import LogFilter
from tests.support.portal import page

URL = "http://127.0.0.1/leave"
ARTICLES = [
    f"<h2>Article {n}</h2><p>Staff of grade {n} get {20 + n} days of paid leave in a year.</p>" for n in range(9)
]
LONG, SHORT = "<h1>Leave</h1>" + "".join(ARTICLES), "<h1>Leave</h1><p>Staff get thirty days of leave.</p>"


def content(main):
    return extract_source(Source(URL, page(main).encode(), "text/html; charset=utf-8"), HTML, Options()).content


def verdict(old, new):
    doubt = TextChange(content(old), content(new)).doubt()
    return doubt and doubt.reason


NOTICES = [
    "This service is temporarily unavailable. Please try again later.",
    "You are not authorized to access this page.",
    "This content is password protected. To view it please enter your password below:",
    "Loading, please wait…",
    "Une erreur inattendue est survenue.",
    "Service en cours de migration",
    "Vous devez vous connecter pour consulter ce contenu.",
    "عذراً، الخدمة غير متاحة حالياً.",
    "هذا المحتوى محمي بكلمة مرور.",
    "متأسفانه خطایی رخ داده است.",
    "شما اجازهٔ دسترسی به این صفحه را ندارید.",
]


@pytest.mark.parametrize("notice", NOTICES)
def test_a_notice_is_known_in_place_of_a_text_of_a_part_or_of_nothing(notice):
    in_place_of_a_part = LONG.replace("".join(ARTICLES[3:5]), f"<p>{notice}</p>")
    for old, new in ((LONG, f"<h1>Leave</h1><p>{notice}</p>"), (SHORT, f"<p>{notice}</p>"), (LONG, in_place_of_a_part)):
        assert verdict(old, new) == "error_page"
    assert first_doubt(content(f"<p>{notice}</p>"))


@pytest.mark.parametrize(
    "new",
    [
        "<h1>Leave</h1><p>Palvelu ei ole juuri nyt käytettävissä.</p>",
        "<h1>Leave</h1><div id=app></div>",
        "<h1>Leave</h1><p>" + "Our teams are moving the intranet to its new home this weekend. " * 6 + "</p>",
        "<h1>Leave</h1>" + "".join(f"<h2>Article {n}</h2>" for n in range(9)),
        "<h1>Leave</h1><p>Repealed by decision 12 of 2027.</p>",
        "<h1>Canteen</h1>" + "<p>On Mondays we serve couscous with seven vegetables, then mint tea.</p>" * 9,
    ],
)
def test_a_loss_of_most_of_the_text_needs_no_known_wording(new):
    assert verdict(LONG, new) == "content_lost"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (LONG, LONG.replace("25 days", "5 days")),
        (LONG, LONG.replace("".join(ARTICLES[2:5]), "<h2>Articles 2 to 4</h2><p>(Repealed)</p>")),
        (
            LONG,
            "<h1>Leave</h1>" + "<p>Every employee may take annual holidays once the trial period has ended.</p>" * 8,
        ),
        (
            LONG,
            LONG + "<p>If the leave system is temporarily unavailable, staff hand a paper form to their manager.</p>",
        ),
        (LONG, LONG + "<p>في حال حدث خطأ في احتساب الرصيد يحق للموظف الاعتراض خلال ثلاثين يوما من تاريخ علمه.</p>"),
        (LONG, LONG + "<p>If the system is temporarily unavailable, try again later.</p>"),
        (LONG, LONG + "<h2>Article 9</h2><p>The portal is closed for maintenance on Fridays.</p>"),
        (
            f"{LONG}<p>Please try again later, after 5 minutes.</p>",
            f"{LONG}<p>Please try again later, after 9 minutes.</p>",
        ),
        (LONG, LONG + "<ul><li>Service unavailable</li><li>Access denied</li></ul>"),
        (SHORT, "<h1>Leave</h1><p>Annual holidays last twenty-one working days.</p>"),
        ("<p>Smoking is allowed on the roof.</p>", "<p>Smoking is forbidden.</p>"),
        ("<p>Badges are worn at all times.</p>", "<p>Lost badges cost ten dinars, except for maintenance crews.</p>"),
        ("<p>Maintenance of lifts is monthly.</p>", "<p>Each lift gets maintenance every week.</p>"),
        ("<p>A password has eight letters.</p>", "<p>Choose a password of twelve characters or more.</p>"),
    ],
)
def test_a_real_amendment_passes(old, new):
    assert verdict(old, new) is None
    assert first_doubt(content(new)) is None


@pytest.mark.parametrize("notice", ["Nous revenons très vite !", "系统维护中", "undefined"])
def test_a_short_rule_does_not_yield_to_a_few_words_on_another_subject(notice):
    assert verdict(SHORT, f"<h1>Leave</h1><p>{notice}</p>") == "content_lost"


def test_a_script_that_dies_in_the_middle_of_a_figure_is_known_although_the_footer_closes_the_page():
    error = "<br><b>Fatal error</b>: Allowed memory size of 1024 bytes exhausted in /var/www/a.php on line 3"
    assert verdict(LONG, LONG.partition("8 days")[0] + error) == "error_page"


def test_a_held_text_is_stale_says_why_and_goes_through_once_accepted(portal):
    portal["/"], portal["/leave"] = page("Home", "/leave"), page(LONG)
    portal.crawl()
    portal["/leave"] = page("<h1>Leave</h1><p>Repealed by decision 12 of 2027.</p>")
    since = set()
    for _ in range(2):
        assert portal.crawl().needs_a_person
        document = portal.documents()["/leave"]
        assert (document.stale_reason, "Article 8" in document.text) == ("content_lost", True)
        since.add(document.stale_since)
    assert len(since) == 1
    assert None not in since
    with Store(portal.store) as store:
        with pytest.raises(UsageError, match="cannot be dismissed"):
            store.dismiss("/leave")
        store.accept("/leave", "the board repealed it")
        assert not store.verify().faults
    document = portal.documents()["/leave"]
    assert (document.stale_since, document.text) == (None, "Leave\nRepealed by decision 12 of 2027.")
    assert not portal.crawl().needs_a_person


def test_a_password_prompt_removes_no_document_unasked(portal):
    portal["/"], portal["/leave"] = page("Home", "/leave"), page(LONG)
    portal.crawl()
    form = '<form action="/pass"><p>Protégé.</p><input type="password" name="post_password"><button>OK</button></form>'
    portal["/leave"] = page(f"<h1>Leave</h1>{form}")
    assert portal.crawl().needs_a_person
    assert portal.documents()["/leave"].stale


def test_an_unknown_notice_on_several_pages_is_held_whatever_else_they_keep(portal):
    frame = "".join(f"<p>The legal office answers question {n} on every working day.</p>" for n in range(12))
    names = ("leave", "loans", "travel")
    portal["/"] = page("Home", *(f"/{name}" for name in names))
    for text in (LONG, "<p>Palvelu ei ole juuri nyt käytettävissä.</p>"):
        portal.pages |= {f"/{name}": page(f"<h1>{name}</h1>{text}{frame}") for name in names}
        report = portal.crawl()
    assert [case.reason for case in report.cases] == ["same_text"] * 3


def test_a_flapping_page_is_a_case_until_it_settles(portal):
    outcomes = []
    for days in (30, 20, 30, 20, 30, 20, 20, 20, 20):
        portal["/"] = page(f"Leave is {days} days.")
        report = portal.crawl()
        outcomes.append("case" if report.cases else "changed" if report.counts.changed else "")
    assert outcomes == ["", "changed", "changed", "case", "case", "case", "case", "case", "changed"]


def test_a_dismissal_hides_neither_a_stale_text_nor_a_later_outage_and_can_be_undone(portal):
    portal.pages = {"/": page("Home", "/leave", "/dead"), "/leave": page(LONG), "/dead": 500}
    portal.crawl()
    portal["/leave"] = 500
    assert portal.crawl().counts.failed == 2
    with Store(portal.store) as store:
        assert store.dismiss("/dead") == store.dismiss("/dead")
        store.dismiss("/leave")
        assert (store.cases(), len(store.dismissed())) == ([], 2)
        assert store.reopen("/dead") == store.reopen("/dead")
        assert [portal.path(case.url) for case in store.cases()] == ["/dead"]
        store.dismiss("/dead")
        assert not store.verify().faults
    assert [portal.path(case.url) for case in portal.crawl().cases] == ["/leave"]
    for portal["/dead"], failed in ((404, 1), (500, 2)):
        assert portal.crawl().counts.failed == failed


def test_a_document_with_gaps_is_delivered_and_only_its_first_run_asks_for_a_person(portal):
    portal["/"] = page(
        f'{LONG}<canvas width="900" height="600"></canvas><img src="/fees.png" width="900" height="1200">'
    )
    first, second = portal.crawl(), portal.crawl()
    assert (portal.documents()["/"].complete, [case.reason for case in second.cases]) == (False, ["has_gaps"])
    assert (first.needs_a_person, second.needs_a_person) == (True, False)


def test_a_first_crawl_during_an_outage_publishes_none_of_it(portal):
    names = ("leave", "loans", "travel")
    portal["/"], portal["/help"] = page("Home", "/help", *(f"/{name}" for name in names)), page("Use any browser.")
    portal.pages |= {f"/{name}": page(f"<h1>{name}</h1><p>Our server is having a bad day.</p>") for name in names}
    assert portal.crawl().counts.needs_review == 3
    assert set(portal.documents()) == {"/", "/help"}


def test_the_log_lists_a_held_text_as_a_change_only_once_it_is_accepted(portal):
    for text in (LONG, "<h1>Leave</h1><p>Repealed by decision 12.</p>"):
        portal["/"] = page(text)
        portal.crawl()
    with Store(portal.store) as store:
        assert not list(store.log(LogFilter(change=("changed",))))
        run = store.accept(f"{portal.origin}/", "it is repealed")
        assert [entry.run for entry in store.log(LogFilter(change=("changed",)))] == [run]
