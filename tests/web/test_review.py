"""The queue, decisions, and the preview of a rule."""

import pytest

from tests.support.portal import page

RULES = " ".join(
    f"Rule {number} says that staff return every tool to the workshop in good time." for number in range(30)
)


def text_of(node):
    return " ".join(node.text.split())


@pytest.fixture
def mixed(portal):
    """Two pages with no main, beside two that are delivered."""
    portal["/"] = page("Contents", "/a/new", "/a/old", "/a/good", "/a/wide")
    portal["/a/new"] = "<!doctype html><div id=text><p>Parking is free.</p></div>"
    portal["/a/old"] = "<!doctype html><div id=text><p>A repealed circular.</p></div>"
    portal["/a/good"] = page("Tools are due by Tuesday.")
    portal["/a/wide"] = page("<div id=text><p>Leave is 30 days.</p></div><p>Except in the first year.</p>")
    portal.crawl()
    return portal


def decide(site, path, decision):
    return site.submit(site.page("review/case", url=path).select_one("form[method=post]"), decision)


def test_a_preview_lists_the_pages_that_it_breaks_changes_and_undismisses(mixed, visit, monkeypatch):
    monkeypatch.setattr("portal_extract.web.views.rules._BATCH", 3)
    site = visit(mixed.store)
    decide(site, "/a/old", "dismiss")
    trial = site.page(site.page("review/case", url="/a/new").select_one("#try")["href"] + "?match=/a/*&main=%23text")
    assert not trial.select("#outcome .ok")
    effects, link = {}, trial.select_one("#effects a[rel=next]")
    while link:
        batch = site.page(link["href"])
        effects |= {mixed.path(item.select_one(".url").text): text_of(item) for item in batch.select("#effects li")}
        link = batch.select_one("#effects a[rel=next]")
    assert effects["/a/good"].startswith("would break")
    assert effects["/a/old"].startswith("was dismissed")
    assert effects["/a/new"].startswith("would be delivered")
    assert "Except in the first year." in effects["/a/wide"]
    assert [count.text for count in batch.select(".summary.failed b")][1:] == ["1"] * 4


def test_a_suggestion_with_when_is_previewed_on_its_own_template_alone(portal, visit):
    for name in ("leave", "pay", "keys"):
        portal[f"/old-{name}"] = (
            f"<a href=/>Home</a><div id=text><p>Ask the office about {name} in good time.</p></div>"
        )
        portal[f"/new-{name}"] = page(f"The new rule on {name} applies from May.")
    portal["/"] = page("Contents", *portal.pages)
    portal.crawl()
    site = visit(portal.store)
    trial = site.page(site.page("review/case", url="/old-pay").select_one("a.primary")["href"])
    assert 'when = "#text"' in trial.select_one("#next-step").text
    effects = site.page(trial.select_one("#effects a[rel=next]")["href"]).select("#effects li")
    assert [text_of(item).startswith("would be delivered") for item in effects] == [True] * 3


def test_once_a_rule_is_pasted_only_a_replay_is_missing(mixed, visit, tmp_path):
    config = tmp_path / "pasted.toml"
    config.write_text('[[rule]]\nmatch = "/a/new"\nmain = "#text"\n[[rule]]\nmatch = "/a/old"\nmain = "#text"')
    site = visit(mixed.store, config)
    case = site.page("review/case", url="/a/new")
    for shown in (site.page("review", suggest=1), case, site.page(case.select_one("#try")["href"])):
        assert "replay --apply" in shown.text and "is missing" in shown.text
        assert not shown.select(".paste")


def test_a_filtered_queue_tells_of_the_other_cases(mixed, visit):
    queue = visit(mixed.store).page("review", reason="corrupt")
    assert "Nothing needs a person" not in queue.text
    assert "2 other cases" in text_of(queue)


def test_a_decision_that_is_sent_twice_is_taken_once_and_a_dismissal_can_be_undone(mixed, visit):
    site = visit(mixed.store)
    form = site.page("review/case", url="/a/old").select_one("form[method=post]")
    first, second = site.submit(form, "dismiss"), site.submit(form, "dismiss")
    assert (first.status_code, second.location) == (303, first.location)
    undo = site.page("review").select_one("#dismissed form")
    queue = site.page(site.submit(undo, "reopen").location)
    assert "/a/old" in queue.select_one("#groups").text and not queue.select("#dismissed")


def test_a_held_version_shows_what_it_would_change_and_can_be_confirmed(portal, visit):
    portal["/"], portal["/loans"] = page("Contents", "/loans"), page(RULES)
    portal.crawl()
    portal["/loans"] = page("This page is being rewritten.")
    portal.crawl()
    site = visit(portal.store)
    case = site.page(site.page("review").select_one(".group .rows a")["href"])
    assert "Rule 29" in text_of(case.select_one("#held"))
    assert not case.select("[value=dismiss]")
    site.submit(case.select_one("form[method=post]"), "accept")
    assert portal.documents()["/loans"].text == "This page is being rewritten."
