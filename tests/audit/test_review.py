import io
import tomllib
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import portal_extract
from portal_extract.audit.patterns import glob_for, split_by_folder
from portal_extract.cli import main
from tests.support.portal import page
from tests.support.programs import need

TOPICS = ["parking", "uniforms", "badges", "visitors", "keys", "lockers", "printers"]
BANNER = '<div id="top"><p>The staff portal of the Harbour Authority</p><a href="/">Home</a></div>'
RATING = '<div class="rating">Was this page helpful to you? <p><a href=/yes>Yes</a></div>'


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


def test_extract_init_and_review_suggest_one_rule(portal, cli):
    portal["/"] = legacy("parking", '<div id="notice">The canteen is closed.</div><div id="text">')
    expected = {"main": "#text"}
    with pytest.raises(portal_extract.NoMainError, match=r'suggested rule: main = "#text"'):
        portal_extract.extract(portal.origin)
    portal.crawl()
    [group] = groups_of(cli).values()
    assert "suggested" not in group["cases"][0]["message"], "a case has one suggestion"
    assert "A guess by trafilatura, never delivered" in group["suggestion"]["note"]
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


def test_a_rule_for_hidden_text_covers_all_that_is_in_doubt(portal, cli):
    def part(number):
        clause = "<p hidden>Staff of grade {} get a key from the office.</p>"
        return f"<h2>Part {number}</h2>{clause.format(number)}"

    portal["/"] = page("".join(map(part, (1, 2, 3))) + "<script src=/site.js></script>")
    assert [case.reason for case in portal.crawl(rule=[{"keep": ["main > p:nth-of-type(-n+2)"]}]).cases] == [
        "visibility_unknown"
    ], "a rule for two panels leaves the third in doubt"
    portal.crawl()
    Path("portal.toml").write_text("")
    assert cli("review", "--write", "visibility_unknown").code == 0
    cli("replay", "--apply")
    assert portal.documents()["/"].text.count("get a key") == 3
