"""From a first crawl to a config that loses nothing, with `review` alone."""

import json
import tomllib
from pathlib import Path

import pytest

from portal_extract import Store
from portal_extract.cli import main
from portal_extract.config import parse_config
from portal_extract.config.editing import with_lines
from portal_extract.errors import ConfigError
from portal_extract.extraction.extract import extract_source
from portal_extract.readers.formats import HTML
from tests.audit.test_review import BANNER, TOPICS, clauses, groups_of, legacy
from tests.support.portal import css, page

LEAD = "This circular on {} replaces all earlier ones, and binds each member of staff from the first day of the month "
LEAD += "that follows the day on which it is posted."


def crawl_with(portal, config):
    Path("portal.toml").write_text(config)
    return portal.crawl(**tomllib.loads(config))


def test_prose_outside_the_main_opens_a_case_and_the_written_rule_delivers_it(portal, cli):
    for topic in TOPICS:
        portal[f"/{topic}"] = legacy(
            topic, f'<div id=act><p>{LEAD.format(topic)}</p><div class="body">', "</div></div>"
        )
    portal["/"] = f"{BANNER}<div id=act><div class=body>{''.join(f'<a href=/{t}>{t}</a>' for t in TOPICS)}</div></div>"
    config = '# Ours.\n[[rule]]\nmatch = "*"\nmain = "div.body"  # chosen in May\n'
    assert [case.reason for case in crawl_with(portal, config).cases] == ["lost_prose"] * len(TOPICS)
    assert not crawl_with(portal, config).needs_a_person, "it is reported once"
    shown = cli("review").out
    assert "This circular on keys" in shown
    assert "Harbour Authority" not in shown
    assert cli("review", "--write", "lost_prose").code == 0
    assert Path("portal.toml").read_text() == config.replace("div.body", "#act")
    cli("replay", "--apply")
    assert portal.documents()["/keys"].text.startswith("This circular on keys")
    assert cli("review").out == ""


def test_only_visible_prose_that_is_a_pages_own_counts_as_lost(portal, cli):
    for number, topic in enumerate(TOPICS):
        beside = (
            f"<div><a href=/>Home</a> › All that staff must know of {topic}</div>"
            f"<p>Last changed on {number % 2 + 1} May 2026</p>"
            f"<p hidden>{LEAD.format(topic)}</p><p><a href=/>{LEAD.format(topic)}</a></p>"
        )
        portal[f"/{topic}"] = f"{beside}<main><h1>All that staff must know of {topic}</h1>{clauses(topic)}</main>"
    portal["/"] = page("Contents", *portal.pages)
    portal.crawl()
    assert cli("review").out == ""


def test_a_drop_that_takes_own_prose_is_shown_and_taken_back(portal, cli):
    for topic in TOPICS:
        note = f"<div class=sidebar>Night staff may use {topic} without a permit.</div>"
        portal[f"/{topic}"] = page(f"{clauses(topic)}{note}<div class=ad>Try the soup of the day.</div>")
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, '[[rule]]\ndrop = ["div.sidebar", "div.ad"]\n')
    assert '`div.sidebar`: "Night staff may use keys' in cli("review", "--all").out
    cli("review", "--write", "unique_aside")
    assert Path("portal.toml").read_text() == '[[rule]]\ndrop = ["div.ad"]\n'


@pytest.mark.parametrize(
    ("remark", "is_shown"),
    [
        ("Night staff may use {} freely.", True),
        ("Night staff may use {} free…", True),
        ("Requests about {} go to the office, which answers within two…", True),
        ("Requests about {} go to the office, which answ…", False),
        ("Requests about {} go to the office, whichanswers within…", False),
    ],
)
def test_under_a_drop_only_what_its_page_holds_is_an_excerpt(portal, cli, remark, is_shown):
    for topic, other in zip(TOPICS, TOPICS[1:] + TOPICS[:1], strict=True):
        box = f"<div class=box><h3><a href=/{other}>On {other}</a></h3><p>{remark.format(other)}</p></div>"
        portal[f"/{topic}"] = page(clauses(topic) + box)
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, '[[rule]]\ndrop = ["div.box"]\n')
    assert (remark.format("keys") in cli("review", "--all").out) == is_shown


def test_each_unique_text_is_delivered_or_shown_whatever_its_form_and_place(portal, cli):
    texts = ["Void", "Fee 50", "1475", "It binds from 3 May 2026.", "Nurses pay less…"]
    places = [
        "<div>{}</div><main>{}</main>",
        "<main><div class=box><a href=/>Home</a> {}</div>{}</main>",
        "<main><aside>{}</aside>{}</main>",
        "<main><aside>{} <b class=kept>Note</b></aside>{}</main>",
        "<footer><form><label>{}<input></label></form></footer><main>{}</main>",
        "<div>" + "<p>Open daily" * 600 + "<p>{}</div><main>{}</main>",
    ]
    said = {f"/{p}-{t}": f"{text} {p}" if t else f"{text}{'s' * p}" for p in range(6) for t, text in enumerate(texts)}
    for path, text in said.items():
        portal[path] = places[int(path[1])].format(text, clauses("x" * (int(path[1]) + 1) + "y" * int(path[3])))
    portal["/form"] = page("<h1>Contact</h1><form>" + "<label>Your badge <input></label>" * 3 + "</form>")
    portal["/list"] = page("<p>Porter, east gate</p>" + "".join(f"<p><a href={p}>Rule</a>" for p in said))
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, '[[rule]]\ndrop = ["div.box"]\nkeep = [".kept"]\n')
    cases = (case for group in groups_of(cli, "*").values() for case in group["cases"])
    shown = {case["url"].removeprefix(portal.origin): case["message"] for case in cases}
    assert [path for path, text in said.items() if text not in shown.get(path, "")] == []
    assert "Your badge" in portal.documents()["/form"].text
    assert "Porter, east gate" in shown["/list"]
    assert cli("review", "--dismiss", "/list").code == 0
    assert "Porter" not in cli("review").out


def test_a_listing_with_excerpts_that_no_document_has_is_shown_and_can_be_delivered(portal, cli):
    for topic in TOPICS:
        portal[f"/{topic}"] = page(clauses(topic))
    for path, excerpt in {"/true": "Requests about {} go to the…", "/own": "Night staff may use {} if…"}.items():
        cards = (f"<article><h2><a href=/{t}>On {t}</a></h2><p>{excerpt.format(t)}</p></article>" for t in TOPICS)
        portal[path] = page("".join(cards))
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, "")
    assert list(groups_of(cli)) == [("not_indexed", "/own")]
    cli("review", "--write", "not_indexed")
    assert "1 new, 0 changed, 0 removed" in cli("replay", "--apply").err


def test_labels_share_one_hint_and_what_may_matter_has_its_own(portal, cli):
    minor, major = ["Next", "Recent tweets", "© The keys club, all rights kept"], ["Repealed", "Fee 50", "Unless ill"]
    for topic, text in zip(TOPICS, minor + major, strict=False):
        portal[f"/{topic}"] = page(f"{clauses(topic)}<footer>{text}</footer>")
    portal["/list"] = page("<h1>Tags</h1>" + "".join(f"<p><a href=/{t}>Rule</a>" for t in TOPICS[:6]))
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, "")
    groups = groups_of(cli)
    assert [text for text in (*minor, "Tags") if text not in groups["labels", "/*"]["advice"]] == []
    listed = {case["url"] for group in groups.values() for case in group["cases"]}
    assert listed == {f"{portal.origin}/{topic}" for topic in TOPICS[3:6]}


def test_hidden_text_and_excerpts_of_an_erased_document_are_not_quoted(portal, cli):
    portal["/site.css"] = css(".old { display: none }")
    for topic in TOPICS:
        portal[f"/{topic}"] = page(clauses(topic))
    cards = (f"<article><h2><a href=/{t}>On {t}</a></h2><p>Requests about {t} go to the…</p></article>" for t in TOPICS)
    portal["/news"] = page("".join(cards))
    links = "".join(f"<p><a href=/{topic}>Rule</a>" for topic in TOPICS[:3])
    portal["/down.css"] = 500
    for name in ("site", "down"):
        gates = f"<p>East gate {name}<p class=old>Old gate {name}</p>"
        portal[f"/{name}"] = f"<link rel=stylesheet href=/{name}.css>" + page(gates + links)
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, "")
    with Store(portal.store) as store:
        store.erase("/keys", "why")
    shown = cli("review", "*").out
    assert "East gate" in shown
    assert "may quote an erased document" in shown
    assert [text for text in ("about keys", "Old gate", "index = true\n") if text in shown] == []


def test_a_wikis_page_about_a_file_is_no_lost_text(portal, cli):
    about = "<div id=mw-content-text><p>Warning: this kind of file may hold harmful code.</p><a href=/>Home</a></div>"
    portal["/File:Seal.png"] = f"<body class='mediawiki ns-6'>{about}"
    portal["/"] = f"<div id=mw-content-text>{clauses('keys')}<a href=/File:Seal.png>Seal</a></div>"
    crawl_with(portal, 'preset = "mediawiki"')
    assert portal.log(1)["/File:Seal.png"]["message"] == "a listing"
    assert cli("review").out == ""


def test_an_index_is_offered_and_a_hub_with_a_section_of_its_own_is_not(portal, cli):
    names = [f"{topic}-{kind}" for topic in TOPICS for kind in ("lent", "lost", "kept", "sold")]
    for name in names:
        portal[f"/{name}"] = page(clauses(name))
    for letter in "abc":
        links = "".join(f"<li><a href=/{name}>{name}</a> {name[-4:]}</li>" for name in names)
        portal[f"/index-{letter}"] = page(f"<h1>Index {letter}</h1><ul>{links}<li>Form {letter}ward</ul>")
    few = "".join(f"<li><a href=/{name}>All the rules on {name}</a> un{name[-4:]}" for name in names[:3])
    portal["/short"] = page(f"<h1>Parking</h1><ul>{few}</ul>")
    portal["/twin"], portal["/Twin"] = page(f"<h1>Cars</h1><ul>{few}</ul>"), page(clauses("twins"))
    said = "The garage stays shut for the whole of the summer holidays."
    teasers = "".join(f"<h3><a href=/{n}>On {n}</a></h3>{clauses(n).split('</h1>')[1]}" for n in names[:3])
    portal["/post"] = page(f"<h1>Garage</h1><p>{said}</p>{teasers}<p>Amal</p><a href=/news>News</a>")
    portal["/news"] = page(f"<p>Here is what the clerk has posted.</p><p>{said}</p>")
    portal["/numbers"] = page(f"<ul>{links}<li>Fire 18</ul>")
    portal["/guide"] = page(f"<p>Read these with care.</p><ul>{links}</ul>")
    cards = "".join(f"<h3><a href=/{n}>On {n}</a></h3><p>All that a newcomer asks of {n}.</p>" for n in names[:4])
    portal["/hub"] = page(f"{cards}<h2>Numbers</h2><p>Dial 18 for the fire brigade</p>")
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, "")
    assert '"Form award"' in cli("review").out
    cli("review", "--write", "listings")
    rules = tomllib.loads(Path("portal.toml").read_text())["rule"]
    assert rules == [{"match": match, "index": False} for match in ("/index-*", "/short")]


def test_a_short_heading_outside_the_main_is_shown(portal, cli):
    for topic in TOPICS:
        portal[f"/{topic}"] = f"<h4>Our {topic}</h4><main><p>The keeper of {topic} holds a register.</p></main>"
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, "")
    assert "Our keys" in cli("review", "--all").out


def test_what_a_preset_drops_is_no_lost_prose(portal, cli):
    for topic in TOPICS:
        portal[f"/{topic}"] = page(f"{clauses(topic)}<div id=comments>The rule on {topic} is too strict.</div>")
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, 'preset = "wordpress"')
    assert cli("review").out == ""


@pytest.mark.parametrize("shown", ["<time>3 May 2026</time>", "<b>By the Registry</b>"])
def test_a_wordpress_post_keeps_its_byline_and_not_its_count_of_comments(portal, shown):
    byline = f"<div class=entry-meta>{shown} <a href=/#comments>2 comments</a></div>"
    portal["/"] = page(byline + clauses("keys"))
    crawl_with(portal, 'preset = "wordpress"')
    assert portal.documents()["/"].text.split("\n")[0] == shown.split(">")[1].split("<")[0]


def test_each_template_in_one_folder_gets_its_own_rule(portal, cli):
    bar = "<div class=tools><a href=/print>Print</a></div>"
    for topic in TOPICS:
        portal[f"/new-{topic}"] = legacy(f"new {topic}", "<div id=new>", f"{bar}</div>")
    for topic in TOPICS[:3]:
        own = f"<div class=tools>Tools for {topic} are lent by the workshop.</div>"
        portal[f"/old-{topic}"] = legacy(f"old {topic}", "<div id=old>", f"{own}</div>")
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, "")
    cli("review", "--write", "no_main")
    assert tomllib.loads(Path("portal.toml").read_text())["rule"] == [
        {"match": "/*", "when": "#old", "main": "#old", "drop": []},
        {"match": "/*", "when": "#new", "main": "#new", "drop": ["div.tools"]},
    ]
    assert "replay --apply` is missing" in cli("review").out
    assert "10 new, 0 changed, 0 removed" in cli("replay", "--apply").err
    assert portal.documents()["/old-badges"].text.endswith("lent by the workshop.")


@pytest.mark.parametrize("path", ["/keys", "/new"])
def test_a_maintenance_notice_is_held_and_gets_no_rule(portal, cli, path):
    portal["/"], portal["/keys"] = page("Contents", "/keys", "/new"), page(clauses("keys") * 4)
    crawl_with(portal, "")
    portal[path] = "<div id=box><h1>Maintenance</h1><p>The portal is down for maintenance. Try again later.</div>"
    for _ in range(2):
        assert [case.reason for case in portal.crawl().cases] == ["error_page"]
    [group] = groups_of(cli).values()
    assert group["suggestion"] is None
    assert portal.documents()["/keys"].text.startswith("On keys")
    assert cli("review", "--accept", path).code == 0
    assert [case.reason for case in portal.crawl().cases] == ["no_main"]


def test_a_notice_in_any_language_is_held_if_many_documents_turn_into_it(portal):
    for topic in TOPICS:
        portal[f"/{topic}"] = page(f"Return {topic} on Monday.")
    portal["/"] = page("Contents", *portal.pages)
    portal.crawl()
    for topic in TOPICS:
        portal[f"/{topic}"] = "<div>Palvelu palaa käyttöön kello 18, kiitos odottamisesta.</div>"
    assert [case.reason for case in portal.crawl().cases] == ["same_text"] * len(TOPICS)


def test_a_short_exception_that_is_not_delivered_opens_a_case(portal):
    def exception(topic, tag="div"):
        return f"<{tag} class=box>However, night staff may use {topic} freely.</{tag}>"

    portal["/outside"] = f"<main>{clauses('keys')}</main>{exception('keys')}"
    portal["/dropped"] = page(clauses("badges") + exception("badges"))
    portal["/meant"] = page(clauses("tools") + exception("tools", "aside"))
    portal["/"] = page("Contents", *portal.pages)
    report = crawl_with(portal, '[[rule]]\ndrop = ["main .box"]\n')
    assert {case.url.removeprefix(portal.origin): case.reason for case in report.cases} == dict.fromkeys(
        ["/outside", "/dropped"], "lost_prose"
    )


def test_init_looks_past_a_start_page_with_few_links(portal, tmp_path):
    links = "<div class=box><a href=/>Home</a> <a href=/list>All the rules</a></div>"
    for topic in TOPICS:
        note = f"<div class=box>Night staff may use {topic} without a permit.</div>"
        portal[f"/{topic}"] = f"<div id=text>{links}{clauses(topic)}{note}</div>"
    entries = "".join(f"<p><a href=/{topic}>On {topic}</a>" for topic in TOPICS)
    portal["/list"] = f"<div id=text>{links}<p>The registry keeps these rules up to date.</p>{entries}</div>"
    portal["/"] = f"<div id=text>{links}<p>Welcome to the portal of the harbour.</p></div>"
    assert main(["init", portal.origin, "--preview", "0", "--config", str(tmp_path / "new.toml")]) == 0
    [rule] = tomllib.loads((tmp_path / "new.toml").read_text())["rule"]
    assert (rule["main"], rule.get("drop")) == ("#text", None)


def test_a_line_of_its_own_in_the_footer_is_shown_and_brings_in_no_footer(portal, cli):
    footer = (
        "<div><p>The Harbour Authority has its offices at the north end of the old quay, behind the fish market.</p>"
    )
    for topic in TOPICS:
        portal[f"/{topic}"] = f"<main>{clauses(topic)}</main>{footer}"
    portal["/keys"] = f"<main>{clauses('keys')}</main>{footer}<p>Ring the porter for help.</p>"
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, "")
    [group] = groups_of(cli).values()
    assert "Ring the porter" in group["cases"][0]["message"]
    assert group["suggestion"] is None


@pytest.mark.parametrize("entry", ["<h3>{} of the harbour</h3><a href=/{}>Write</a>", "<label>{} {}<input></label>"])
def test_many_headings_or_questions_make_a_document(portal, entry):
    entries = (entry.format(f"{topic}man {topic}son {topic}ward, {topic} keeper and clerk", topic) for topic in TOPICS)
    portal["/"] = page("".join(entries))
    portal.crawl()
    assert "keysman" in portal.documents()["/"].text


def test_explain_shows_a_guess_and_delivers_none(tmp_path, capsys):
    (path := tmp_path / "keys.html").write_text(legacy("keys"))
    assert main(["extract", "--explain", str(path)]) == 3
    shown = capsys.readouterr()
    assert shown.out == ""
    assert "Requests about keys" in shown.err.partition("NOT delivered")[2]
    assert main(["extract", "--explain", "--format", "jsonl", str(path)]) == 3
    record = json.loads(capsys.readouterr().out)
    assert (record["text"], "ten working days" in record["guess"]["text"]) == ("", True)
    assert "div.body" in record["candidates"]


def test_the_preview_warns_of_lost_prose(portal, tmp_path, capsys):
    for topic in TOPICS:
        portal[f"/{topic}"] = f"<p>{LEAD.format(topic)}</p><main>{clauses(topic)}</main>"
    portal["/"] = page("Contents", *portal.pages)
    assert main(["init", portal.origin, "--config", str(tmp_path / "new.toml")]) == 0
    assert "7 of them would lose text" in capsys.readouterr().err


def test_the_preview_of_a_rule_shows_the_prose_that_it_would_lose(portal):
    for topic in TOPICS:
        portal[f"/{topic}"] = legacy(topic, closing=f"<p class=note>Night staff may use {topic} freely.</p></div>")
    portal["/"] = page("Contents", *portal.pages)
    portal.crawl()
    tried = parse_config({"rule": [{"match": "/keys", "main": "div.body", "drop": [".note"]}]})
    with Store(portal.store) as store:
        preview = store.preview(store.config(), tried)
        [effect] = preview.effects(preview.pages, lambda pages: [extract_source(s, HTML, rule) for s, rule in pages])
    assert (effect.effect, [each.text for each in effect.lost]) == ("delivered", ["Night staff may use keys freely."])


CONFIG = """start_urls = ["https://portal.test/"]  # the intranet

# Staff only.
[[rule]]
match = "/hr/*"
access_level = "HR"

# Chosen by init.
[[rule]]
match = "*"
main = "#content"

# The deadline.
[[expect]]
match = "/loans"
"""


def test_a_new_rule_goes_above_the_first_that_would_hide_it_and_its_comment():
    table = '[[rule]]\nmatch = "/old/*"\nmain = "#old"\n'
    written = with_lines(CONFIG, table, "above", ["https://portal.test/old/a"])
    assert written == CONFIG.replace("# Chosen by init.", f"{table}\n# Chosen by init.")


def test_a_drop_joins_the_rule_for_the_same_pages_and_a_list_goes_above_the_tables():
    written = with_lines(CONFIG, '[[rule]]\nmatch = "/*"\ndrop = [".bar"]', "below", ["https://portal.test/a"])
    written = with_lines(written, 'exclude = ["/b"]', "top", [])
    config = tomllib.loads(written)
    assert (config["exclude"], config["rule"][1]) == (["/b"], {"match": "*", "main": "#content", "drop": [".bar"]})
    assert "\n# Staff only.\n[[rule]]" in written
    assert "\n# The deadline.\n[[expect]]" in written


def test_rules_in_an_inline_list_are_left_alone():
    with pytest.raises(ConfigError, match="by hand"):
        with_lines('rule = [{main = "#a"}]', '[[rule]]\nmatch = "/x"\nmain = "#b"', "above", ["https://portal.test/x"])


def test_a_short_document_is_no_listing_for_the_links_that_a_rule_drops(portal):
    notice = "The office is closed on each public holiday."
    for topic in TOPICS:
        portal[f"/{topic}"] = page(f"{clauses(topic)}<p>{notice}</p>")
    related = "".join(f"<a href=/{topic}>On {topic}</a> " for topic in TOPICS[:3])
    portal["/closed"] = page(f"{notice}<div class=related>{related}</div>")
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, '[[rule]]\ndrop = ["div.related"]\n')
    assert "/closed" in portal.documents()


def test_listings_are_left_out_if_they_only_quote_and_else_offered_as_one_rule(portal, cli):
    def listing(entry, topics):
        cards = "".join(f"<div><h2><a href=/{t}>On {t}</a></h2><p>{entry.format(t)}</p></div>" for t in topics)
        return f"<body class=archive><main><p hidden>Your session will end in five minutes.</p><h1>Rules</h1>{cards}"

    for topic in TOPICS + [f"old-{topic}" for topic in TOPICS]:
        portal[f"/{topic}"] = page(clauses(topic))
    entry = "Requests about {} go to the office, which answers within ten working days."
    portal["/quotes"] = listing(entry, TOPICS[:3])
    for number in range(3):
        portal[f"/list{number}"] = listing(entry, TOPICS[number : number + 4]) + "<p>Clerk Amal</p>"
    portal["/own"] = listing("All that a newcomer asks about {}.", TOPICS).replace("archive", "hub")
    portal["/steps"] = page(
        "You must read these before you start." + listing("Then see to {}.", TOPICS[3:]).partition("</h1>")[2]
    )
    tags = "".join(f"<p><a href=/{topic}>On {topic}</a></p>" for topic in TOPICS[:3])
    portal["/post"] = page(f"<h1>Open day</h1>{tags}<p>{LEAD.format('the open day')}</p>")
    portal["/"] = page("Contents", *portal.pages)
    crawl_with(portal, "")
    assert {"/quotes", "/list0"} & set(portal.documents()) == {"/list0"}
    cli("review", "--write", "listings")
    assert tomllib.loads(Path("portal.toml").read_text())["rule"] == [
        {"match": "/*", "when": "body.archive", "index": False}
    ]
    assert "0 new, 0 changed, 3 removed" in cli("replay", "--apply").err
