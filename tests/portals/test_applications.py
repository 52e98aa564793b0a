"""Portals that are applications: lists filled from JSON, and routes after a #."""

import json

import pytest

from portal_extract.crawl.render import find_browser
from tests.support.portal import Answer, page
from tests.support.programs import need

TOPICS = ["leave", "travel", "housing", "parking", "meals"]
LIST = """<h1>Rules</h1><table id=t><thead><tr><th>Title</th></tr></thead><tbody></tbody></table>
<p class=paginate><button id=n type=button>Next</button></p>
<script>fetch("/api").then(r => r.json()).then(rows => {
  let at = 0;
  const draw = () => {
    t.tBodies[0].innerHTML = rows.slice(at, at + 2).map(r => `<tr><td><a href="/rule/${r}">${r}</a>`).join("");
    n.disabled = at + 2 >= rows.length;
  };
  n.onclick = () => { at += 2; draw(); };
  draw();
})</script>"""
MORE = """<ul id=u><li><a href=/rule/sent>sent</a><li>a<li>b</ul><button id=m>Load more</button>
<p class=pager><button onclick="fetch('/approve')">اعتماد ثم التالي</button><script>
u.firstChild.remove();
m.onclick = () => { u.insertAdjacentHTML("beforeend", "<li><a href=/rule/more>more</a>"); m.hidden = true; };
</script>"""
APP = """<!doctype html><main></main><a href="#/home">Home</a><a href="#!/rules/1">One</a><a href="#/logout">Out</a>
<script>document.querySelector("main").innerHTML = `<p>${location.hash.includes("1") ? "Rule one" : "Welcome"}.`
</script>"""


@pytest.fixture
def browser():
    pytest.importorskip("playwright", reason="needs the extra render")
    need(find_browser() or "chromium", "chromium-headless-shell")


def serve_lists(portal):
    portal["/"], portal["/list"], portal["/more"] = page("Welcome", "/list", "/more"), page(LIST), page(MORE)
    portal["/api"] = Answer(json.dumps(TOPICS), content_type="application/json")
    for topic in (*TOPICS, "sent", "more"):
        portal[f"/rule/{topic}"] = page(f"The rule on {topic} binds all staff.")


def test_an_empty_table_and_routes_open_cases_that_say_to_render(portal):
    serve_lists(portal)
    portal["/more"] = APP.replace("<main>", "<main>Welcome")
    messages = [case.message for case in portal.crawl().cases if "render = true" in case.message]
    assert sorted("empty table" in message for message in messages) == [False, True]


def test_rendering_steps_through_pagers_and_keeps_the_links_that_were_sent(portal, browser):
    serve_lists(portal)
    assert not portal.crawl(rule=[{"match": path, "render": True} for path in ("/list", "/more")]).cases
    assert {path[6:] for path in portal.documents() if path.startswith("/rule/")} == {*TOPICS, "sent", "more"}
    assert "/approve" not in [request.path for request in portal.requests]


def test_routes_of_a_rendered_page_are_addresses(portal, browser):
    portal["/"] = APP
    rules = [{"match": "/#!/rules/*", "access_level": "hr"}, {"match": "/", "render": True}]
    assert not portal.crawl(rule=rules).cases
    found = {path: (each.text, each.access_level == "hr") for path, each in portal.documents().items()}
    assert found == {"/": ("Welcome.", False), "/#!/rules/1": ("Rule one.", True)}
    assert portal.log()["/#/logout"]["reason"] == "action_link"
