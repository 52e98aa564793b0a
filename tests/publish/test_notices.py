"""What appears beside a page's text is news, unless the whole site has it or it changes by itself."""

import pytest

from portal_extract import Store
from tests.support.portal import Answer

NAMES = ["leave", "loans", "travel", "gifts", "keys", "meals"]


def html(name, *, above="", inside=""):
    links = "".join(f'<a href="/{each}">{each}</a>' for each in NAMES)
    main = f"<h1>{name}</h1><h2>Article 1</h2><p>The rules on {name} bind all staff.</p>{inside}"
    return f"<!doctype html><nav>{links}</nav>{above}<main>{main}</main><footer>Published by the legal office.</footer>"


def serve(portal, **parts):
    portal.pages = {f"/{name}": html(name, **parts) for name in ["", *NAMES]}


def cases(portal, report):
    return {portal.path(case.url): case.message for case in report.urgent_cases if case.reason == "new_notice"}


def test_a_repeal_notice_or_a_swapped_picture_is_a_case_that_asks_once_and_ends_with_it(portal):
    picture = '<p><img src="/up/IMG_{}.jpg" width=800 height=600></p>'
    serve(portal)
    portal["/gifts"] = html("gifts", inside=picture.format(2041))
    portal.crawl()
    portal["/leave"] = html("leave", inside="<aside>This regulation was repealed on 1 January 2027.</aside>")
    portal["/loans"] = html("loans", above="<div role=alert>ملغى</div>")
    portal["/travel"] = html("travel", above="<div hidden>This text is no longer in force.</div>")
    portal["/gifts"] = html("gifts", inside=picture.format(3310))
    portal["/keys"] = html("keys", above="<div role=alert>ملغى</div>")
    found = cases(portal, portal.crawl())
    assert set(found) == {"/leave", "/loans", "/keys", "/gifts"}
    assert ("was repealed" in found["/leave"], "IMG_3310" in found["/gifts"]) == (True, True)
    report = portal.crawl()
    assert (report.needs_a_person, len(report.cases)) == (False, 4)
    portal["/leave"] = html("leave")
    assert len(portal.crawl().cases) == 3


def test_so_is_a_notice_that_is_only_a_link_or_a_label_with_a_date(portal):
    serve(portal)
    portal.crawl()
    portal["/leave"] = html("leave", above='<div><a href="/loans">Repealed by Decision 12</a></div>')
    portal["/loans"] = html("loans", above="<div>Abrogé en 2027</div>")
    portal["/keys"] = html("keys", above='<div><a href="/loans">The rules on loans</a></div><p>12 views</p>')
    assert set(cases(portal, portal.crawl())) == {"/leave", "/loans"}


def test_a_new_figure_in_a_page_s_own_footer_is_news(portal):
    serve(portal)
    for ceiling in (900, 950):
        portal["/loans"] = html("loans", inside=f"<footer>The ceiling is now {ceiling} euros.</footer>")
        report = portal.crawl()
    assert "950" in cases(portal, report)["/loans"]
    with Store(portal.store) as store:
        store.dismiss("/loans")
    portal["/loans"] = portal.pages["/loans"] + "<!-- other bytes -->"
    assert not portal.crawl().cases


def test_what_the_whole_site_shows_or_a_rule_drops_is_none(portal):
    for above in ("", "<p>Our offices close on Friday 3 May.</p>", "<p>Our offices close on Friday 10 May.</p>"):
        serve(portal, above=above)
        portal["/keys"] = html("keys", above=above + above.replace("<p>Our", "<p class=ad>Their"))
        assert not portal.crawl(rule=[{"drop": [".ad"]}]).cases


def test_a_new_frame_under_etags_that_ignore_it_is_none(portal):
    def pages(above):
        served = {f"/{name}": html(name, above=above) for name in ["", *NAMES]}
        served |= {f"/p{n}": html(f"part {'x' * n}", above=above) for n in range(14)}
        served["/"] += "".join(f'<a href="/p{n}">part</a>' for n in range(14))
        return {
            path: lambda request, body=body: 304 if request.if_none_match else Answer(body, headers={"ETag": '"1"'})
            for path, body in served.items()
        }

    portal.etags = False
    for above in ("", "<p>Welcome to our new portal.</p>"):
        portal.pages = pages(above)
        assert not portal.crawl().cases


@pytest.mark.parametrize(("on_all_pages", "alerts"), [(True, [False] * 4), (False, [True, True, False, False])])
def test_a_tip_that_changes_each_night_stops_being_news_and_hides_no_notice(portal, on_all_pages, alerts):
    def night(number, notice=""):
        serve(portal)
        for name in NAMES if on_all_pages else NAMES[:1]:
            tip = f"<p>Our tip for {name} is {'la' * number}.</p>"
            portal[f"/{name}"] = html(name, above=tip + notice * (name == "leave"))
        return portal.crawl()

    night(1)
    assert [night(number).needs_a_person for number in range(2, 6)] == alerts
    assert "repealed" in cases(portal, night(6, "<p>This regulation is now repealed.</p>"))["/leave"]
