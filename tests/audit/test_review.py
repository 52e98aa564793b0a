import io
import tomllib
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import portal_extract
from portal_extract.audit.patterns import glob_for, split_by_folder
from portal_extract.audit.selectors import suggest_drops, suggest_rule
from portal_extract.cli import main
from portal_extract.config import Config
from portal_extract.model import Source
from tests.support.portal import page
from tests.support.programs import need

TOPICS = ["parking", "uniforms", "badges", "visitors", "keys", "lockers", "printers"]
BANNER = '<div id="top"><p>The staff portal of the Harbour Authority</p><a href="/">Home</a></div>'
RATING = '<div class="rating">Was this page helpful to you?</div>'


def clauses(topic):
    return (
        f"<h1>On {topic}</h1><p>Requests about {topic} go to the office, which answers within ten working days.</p>"
        f"<p><b>Exception:</b> urgent {topic}.</p>"
    )


def legacy(topic, opening='<div class="body">', closing="</div>"):
    return f"<!doctype html><title>{topic}</title>{BANNER}{opening}{clauses(topic)}{closing}<p>All rights reserved</p>"


def groups_of(cli, *arguments):
    return {(g["title"], g["pattern"]): g for g in cli("review", "--format", "jsonl", *arguments).records}


def test_pasting_the_suggested_rules_settles_the_queue(portal, cli):
    for topic in TOPICS:
        portal[f"/rules/{topic}"] = page(f"{clauses(topic)}{RATING}<footer>Printed on page {len(topic)}</footer>")
        portal[f"/legacy/{topic}"] = legacy(f"old {topic}", closing=f"{RATING}</div>")
    portal["/rules/keys"] = page(f'{clauses("keys")}{RATING}<aside class="note">Master keys stay on site.</aside>')
    portal["/rules/badges"] = page(f"{clauses('badges')}{RATING}<div hidden>{'An earlier wording. ' * 20}</div>")
    mains = [
        f"<main id=news><p>A proposal about tolls is being discussed.</p></main><main id=text>{clauses('fuel')}</main>"
    ]
    portal["/rules/two"] = "".join([BANNER, f"<main id=old hidden>{clauses('coal') * 3}</main>", *mains])
    portal["/app"] = "<!doctype html><main></main><script>start()</script>"
    portal["/"] = page("Contents", *portal.pages)
    portal.crawl()

    groups = groups_of(cli)
    assert {key: len(group["cases"]) for key, group in groups.items()} == {
        ("no_main", "/legacy/*"): 7,
        ("multiple_main", "/rules/two"): 1,
        ("empty_main", "/app"): 1,
        ("much_hidden", "/rules/badges"): 1,
        ("unique_aside", "/rules/keys"): 1,
        ("boilerplate", "/*"): 0,
    }
    assert "render = true" in groups.pop(("empty_main", "/app"))["suggestion"]["toml"]
    assert list(groups_of(cli, "/legacy/keys")) == [("no_main", "/legacy/*")]
    assert list(groups_of(cli, "/legacy/k*")) == [("no_main", "/legacy/keys")]
    shown = cli("review")
    assert shown.code == 3
    assert '[[rule]]\n    match = "/legacy/*"\n    main = "div.body"\n    drop = ["div.rating"]' in shown.out
    assert "/legacy/keys" not in portal.documents(), "a suggestion is never applied unasked"

    Path("portal.toml").write_text("\n".join(g["suggestion"]["toml"] for g in groups.values() if g["suggestion"]))
    cli("replay", "--apply")
    texts = {path: document.text for path, document in portal.documents().items()}
    assert all(texts[f"/legacy/{topic}"].endswith(f"Exception: urgent old {topic}.") for topic in TOPICS)
    assert texts["/rules/keys"].endswith("Exception: urgent keys.\nMaster keys stay on site.")
    assert texts["/rules/two"].startswith("On fuel")
    assert "A proposal about tolls" in cli("review", "/rules/two").out, "the other main is its own prose too"
    cli("review", "--dismiss", "/rules/two")
    cli("review", "--dismiss", "/app")
    cli("review", "--dismiss", "/rules/badges")
    assert ((listed := cli("review")).code, listed.out) == (0, "")


def test_a_rule_for_a_mixed_folder_spares_the_pages_that_work(portal, cli):
    for topic in TOPICS:
        portal[f"/{topic}"], portal[f"/old-{topic}"] = page(clauses(topic)), legacy(f"old {topic}")
    portal["/"] = page("Contents", *portal.pages)
    portal.crawl()
    Path("portal.toml").write_text(groups_of(cli)["no_main", "/*"]["suggestion"]["toml"])
    assert "7 new, 0 changed, 0 removed" in cli("replay", "--apply").err
    assert cli("review").code == 0


def test_unlinked_documents_held_removals_and_foreign_sheets(portal, cli):
    portal["/"] = page("Contents", "/a", "/b", "/styled")
    portal["/a"], portal["/b"] = page("First rule"), page("Second rule")
    portal["/styled"] = page("Styled", head='<link rel="stylesheet" href="http://127.0.0.1:9/site.css">')
    portal.crawl()
    portal["/"] = page("Contents", "/a", "/styled")
    portal.crawl(exclude=["/archive/*"])
    lines = {title: tomllib.loads(group["suggestion"]["toml"]) for (title, _), group in groups_of(cli).items()}
    assert lines == {
        "unlinked": {"exclude": ["/archive/*", "/b"]},
        "stylesheet_unavailable": {"stylesheet_origins": ["http://127.0.0.1:9"]},
    }
    portal["/"] = "<!doctype html><main><a href=/a>a</a></main>"
    portal["/a"] = portal["/b"] = 404
    portal.crawl(rule=[{"match": "/", "index": False}])
    assert "removal_held: 2 documents" in cli("review").out  # what index = false takes out is never held
    assert "--accept-removals" in cli("review", "--dismiss", "/a").err


def test_a_dismissal_is_logged_and_lasts_while_the_bytes_do(portal, cli):
    portal["/"], portal["/form"] = page("Contents", "/form"), "<p>A form</p>"
    portal.crawl()
    assert "no longer those" in cli("review", "--dismiss", "/form", "--sha256", "0" * 64).err
    assert "only a doubtful scan" in cli("review", "--accept", "/form").err
    assert cli("review", "--dismiss", "/form", "--note", "not a regulation").code == 0
    assert "dismissed in run 2" in cli("review", "--dismiss", "/form").err
    assert "has no open case" in cli("review", "--dismiss", "/").err
    (entry,) = cli("log", "--format", "jsonl", "--run", 2).records
    assert (entry["event"], entry["reason"], entry["sha256"]) == (
        "dismiss",
        "no_main",
        portal.log(1)["/form"]["sha256"],
    )
    assert entry["message"].endswith(": not a regulation")
    assert portal.crawl().cases == []
    portal["/form"] = "<p>A regulation</p>"
    assert [case.reason for case in portal.crawl().cases] == ["no_main"]
    assert set(portal.documents()) == {"/"}
    assert cli("verify").code == 0


def blurred_scan(text):
    """Its first line stays sharp."""
    image = Image.new("L", (900, 400), 255)
    ImageDraw.Draw(image).multiline_text((60, 60), text, 0, ImageFont.load_default(40), spacing=20)
    data = io.BytesIO()
    image.paste(image.filter(ImageFilter.GaussianBlur(6)).crop((0, 116, 900, 400)), (0, 116))
    image.save(data, "TIFF", dpi=(300, 300))
    return data.getvalue()


def test_an_accepted_scan_is_delivered_while_its_bytes_stand(portal, cli):
    need("tesseract", "tesseract-ocr")
    portal["/"], portal["/scan"] = (
        page("Contents", "/scan"),
        blurred_scan("Return the tools by Tuesday" + "\nReserved tools are due by Monday" * 4),
    )
    assert [case.reason for case in portal.crawl(languages=["en"]).cases] == ["low_confidence"]
    explained = cli("show", "/scan", "--explain").out
    assert cli("review", "--accept", "/scan", "--note", "compared with the paper").code == 0
    assert portal.documents()["/scan"].text.split("\n")[0] in explained.partition("NOT delivered")[2]
    assert [entry["event"] for entry in cli("log", "/scan", "--format", "jsonl").records] == [
        "fetch",
        "accept",
        "replay",
    ]
    assert [case.reason for case in portal.crawl(languages=["en"]).cases] == ["has_gaps"]
    portal["/scan"] = portal.pages["/scan"] + b"\0"
    assert [case.reason for case in portal.crawl(languages=["en"]).cases] == ["low_confidence"]
    assert cli("verify").code == 0


def sources(pages):
    return [Source("https://intranet.example/", html.encode()) for html in pages]


def rule_of(pages, siblings=()):
    return suggest_rule(sources(pages), Config(), sources(siblings)).rule


def test_extract_init_and_review_suggest_one_rule(portal, cli):
    comments = '<div id="comments"><p>A colleague writes that this rule is too strict.</p></div>'
    portal["/"] = legacy("parking", '<div id="notice">The canteen is closed.</div><div id="text">', f"{comments}</div>")
    expected = {"main": "#text", "drop": ["#comments"]}
    with pytest.raises(portal_extract.NoMainError, match=r'suggested rule: main = "#text", drop = \["#comments"\]'):
        portal_extract.extract(portal.origin)
    portal.crawl()
    [group] = groups_of(cli).values()
    assert tomllib.loads(group["suggestion"]["toml"])["rule"] == [{"match": "/", **expected}]
    main(["init", portal.origin, "--config", "new.toml"])
    assert tomllib.loads(Path("new.toml").read_text())["rule"] == [{"match": "*", **expected}]


def test_the_rule_for_a_doubt_keeps_what_it_names(portal, cli):
    panels = "".join(f"<h2>Part {n}</h2><div class=text hidden>Staff of grade {n} get a key.</div>" for n in (1, 2))
    portal["/"] = page("Contents", "/aside", "/panels")
    portal["/aside"] = page("<p>By Tuesday.</p><aside>Exception: night staff.</aside>")
    portal["/panels"] = page(f"{panels}<script src=/site.js></script>")
    portal.crawl()
    Path("portal.toml").write_text("\n".join(group["suggestion"]["toml"] for group in groups_of(cli).values()))
    cli("replay", "--apply")
    assert "night staff" in portal.documents()["/aside"].text
    assert "grade 1" in portal.documents()["/panels"].text
    assert "grade 2" in portal.documents()["/panels"].text


def test_sections_that_are_named_like_furniture_are_kept():
    prose = "<p>" + "Each employee is insured from the first day of service. " * 5
    sections = "".join(f"<section id={name}>{prose}</section>" for name in ("scope", "social-security", "related"))
    assert rule_of([f"{BANNER}<div id=text>{sections}</div>"]) == ("#text", (), None)


def test_a_short_last_article_is_not_cut_off():
    long = "<div class=a><p>Article 1. " + "Tools are returned by Tuesday. " * 60 + "</div>"
    assert rule_of([f"{BANNER}<div id=text>{long}<div class=b>Article 2. It applies now.</div></div>"]).main == "#text"


def test_two_templates_get_one_rule_and_an_outside_title_is_named():
    pages = [
        f"{BANNER}<h1>On {topic}</h1><div class={name}><p>Requests about {topic} go to the office.</div>"
        for topic, name in zip(TOPICS, ("old", "old", "new"), strict=False)
    ]
    assert rule_of(pages) == ("div.old, div.new", (), "h1")


@pytest.mark.parametrize(
    ("opening", "closing", "expected"),
    [
        ('<div id="wrap"><div id="content">', "</div></div>", "#content"),
        ('<article id="post-{number}" class="post">', "</article>", "article.post"),
        ('<div class="row"><a href=/a>Menu</a></div><div id="page"><div class="row">', "</div></div>", "#page"),
        ('<div id="ctl00:body">', "</div>", "#ctl00\\:body"),
    ],
)
@pytest.mark.parametrize("count", [1, 3])
def test_the_content_is_found_with_or_without_siblings(opening, closing, expected, count):
    pages = [legacy(topic, opening.format(number=100 + n), closing) for n, topic in enumerate(TOPICS[:count])]
    assert rule_of(pages).main == expected


def test_siblings_tell_a_menu_from_the_content_in_a_layout_table():
    first, *others = (legacy(t, "<table><td><a href=/a>Menu</a><td>", "</table>") for t in TOPICS[:3])
    assert rule_of([first], others).main == "html > body > table > tbody > tr > td:nth-of-type(2)"


def test_repeated_labels_and_numbers_are_no_boilerplate():
    def body(n, topic):
        return (
            f'<h2 class="part">What this rule is about</h2><p class="label">Exception:</p>{clauses(topic)}'
            f'<p class="deadline">Apply within {n} days of the event.</p>{RATING}'
            f'<a id="note1" href="#n1">1</a><div class="url">→ <a href="/{topic}">{topic}.example</a></div>'
            f'<ul class="pager"><li><a href="/x"><b>Next</b> {topic}</a></ul>'
        )

    pages = sources(page(body(n, topic)) for n, topic in enumerate(TOPICS))
    assert set(suggest_drops(pages, Config(), "main")) == {"div.rating", "ul.pager"}


@pytest.mark.parametrize(
    ("cases", "delivered", "patterns"),
    [
        (["a/x/1", "a/x/2", "a/y/1"], ["a/"], ["a/x/*", "a/y/1"]),
        (["a/x/1", "a/y/1"], ["b/"], ["a/*"]),
        (["a/1", "a/2", "b/1"], [], ["a/*", "b/1"]),
        (["a/v?p=/x/1", "a/v?p=/x/2"], ["a/"], ["a/*"]),
    ],
)
def test_groups_follow_origins_and_folders(cases, delivered, patterns):
    cases, delivered, patterns = ([f"https://{name}" for name in names] for names in (cases, delivered, patterns))
    assert [glob_for(group, with_origin=True) for group in split_by_folder(cases, delivered)] == patterns


def rule_for_pages(*bodies):
    return suggest_rule([Source(f"http://portal.test/{n}", body.encode()) for n, body in enumerate(bodies)], Config())


def test_a_block_that_says_it_is_no_content_is_dropped_and_related_documents_are_not():
    text = "<p>Requests go to the office, which answers within ten working days.</p>" * 9
    boxes = (
        "<div class=extra><h3>À lire aussi</h3><p>The canteen serves soup on every day of this week.</p></div>"
        "<div class=annexes><h3>Related documents</h3><p>The form of request is a part of these rules.</p></div>"
    )
    best = rule_for_pages(f"{BANNER}<div id=text><h1>Leave</h1><h2 id=social-security>Social cover</h2>{text}{boxes}")
    assert (best.rule.main, best.rule.drop) == ("#text", ("div.extra",))


def test_articles_with_linked_headings_are_no_teasers():
    articles = "".join(
        f"<div class=art><h2><a href=/a/{n}>Article {n}</a></h2><p>Clause {n} holds for all staff.</p></div>"
        for n in range(1, 5)
    )
    preamble = "<p>The board has heard the staff council and has decided as follows.</p>" * 9
    best = rule_for_pages(f"{BANNER}<div id=text><div class=lead>{preamble}</div><div class=all>{articles}</div></div>")
    assert "Clause 4" in best.sample


def test_a_class_for_spacing_is_never_suggested_as_a_drop():
    bar = "<div class=gap-3><a href=/a>Book a room</a> <a href=/b>Call us</a></div>"
    assert rule_for_pages(*(legacy(topic, closing=f"{bar}</div>") for topic in TOPICS)).rule.drop == ()
