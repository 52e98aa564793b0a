"""The suggested rule, from pages alone."""

import pytest

from portal_extract.audit.selectors import suggest_rule
from portal_extract.config import Config
from portal_extract.model import Source

TOPICS = ["parking", "uniforms", "badges", "visitors", "keys", "lockers", "printers"]
BANNER = '<div id="top"><p>The staff portal of the Harbour Authority</p><a href="/">Home</a></div>'
FORMULA = "The board, having heard the staff council, decides as follows."


def text(topic):
    return f"<p>Requests about {topic} go to the office, which answers within ten working days.</p>"


def suggested(pages):
    return suggest_rule([Source(f"http://portal.test/{n}", html.encode()) for n, html in enumerate(pages)], Config())


def site(inside, outside=""):
    """`inside` is added to each page's content, with its topic in place of {}."""
    pages = (
        f"<title>On {t}</title>{BANNER}{outside.format(t)}<div id=text><h1>On {t}</h1>{text(t)}{inside.format(t)}</div>"
        for t in TOPICS
    )
    return suggested(pages)


@pytest.mark.parametrize(
    ("opening", "closing", "expected"),
    [
        ('<div id="wrap"><div id="content">', "</div></div>", "#content"),
        ('<article id="post-{number}" class="post">', "</article>", "article.post"),
        ('<div class="row"><a href=/a>Menu</a></div><div id="page"><div class="row">', "</div></div>", "#page"),
        ('<div id="ctl00:body">', "</div>", "#ctl00\\:body"),
        ("<table><td><a href=/a>Menu</a><td>", "</table>", "html > body > table > tbody > tr > td:nth-of-type(2)"),
    ],
)
@pytest.mark.parametrize("count", [1, 3])
def test_the_content_is_found_with_or_without_siblings(opening, closing, expected, count):
    pages = [
        f"{BANNER}{opening.format(number=100 + n)}<h1>On {topic}</h1>{text(topic)}{closing}<p>All rights reserved</p>"
        for n, topic in enumerate(TOPICS[:count])
    ]
    assert suggested(pages).rule.main == expected


def test_content_too_deep_for_a_path_still_gets_a_rule():
    assert suggested(["<div>" * 390 + text("keys")]).sample.startswith("Requests about keys")


def test_a_short_last_article_is_not_cut_off():
    long = "<div class=a><p>Article 1. " + "Tools are returned by Tuesday. " * 60 + "</div>"
    html = f"{BANNER}<div id=text>{long}<div class=b>Article 2. It applies now.</div></div>"
    assert suggested([html]).rule.main == "#text"


def test_a_line_of_its_own_above_the_content_widens_the_main():
    best = site("", "<div class=lead>It replaces every earlier circular on {}.</div>")
    assert best.rule == ("body", ("#top",), None)
    assert best.sample.startswith("It replaces every earlier circular")


def test_a_number_or_a_date_of_its_own_beside_the_content_widens_the_main():
    pages = (
        f"{BANNER}<div id=text><h1>On {t}</h1>{text(t)}</div><div><a href=/>Print</a><p>Decree {n}</div>"
        for n, t in enumerate(TOPICS, 11)
    )
    assert suggested(pages).sample.endswith("Decree 11")


def test_the_enacting_formula_is_inside_the_main_although_every_page_has_it():
    pages = (
        f"{BANNER}<div id=act><h1>On {t}</h1><div class=enact>{FORMULA}</div><div id=body>{text(t) * 30}</div></div>"
        for t in TOPICS
    )
    assert suggested(pages).rule == ("#act", (), None)


@pytest.mark.parametrize("title", ["<h1>On {}</h1>", "<div class=heading>On {}</div>"])
def test_a_title_outside_the_main_is_named(title):
    pages = (
        f"<title>On {t}</title>{title.format(t)}<div><a href=/>Home</a></div><div id=text>{text(t)}</div>"
        for t in TOPICS
    )
    assert suggested(pages).sample.startswith("On parking\nRequests")


@pytest.mark.parametrize(
    "block",
    [
        "<ul class=x><li><a href=/x><b>Next</b> {0}</a></ul>",
        "<div class=x><p>Was this page helpful to you?</p><div><button>Yes</button></div></div>",
        "<div class=x><h3>Our services</h3><a href=/a>Book a room</a> <a href=/b>Call us</a></div>",
    ],
)
def test_what_repeats_and_holds_links_is_dropped(block):
    assert [drop.partition(".")[2] for drop in site(f"<div class=end>{block}<p>Filed under {{0}}</div>").rule.drop] == [
        "x"
    ]


@pytest.mark.parametrize(
    "block",
    [
        "<div class=sidebar><a href=/>Note</a><p>Night staff may use {} without a permit.</p></div>",
        f"<div class=footer>{FORMULA}</div>",
        f"<div class=end><p>{FORMULA}</p><p><a href=/law>Having regard to the law</a> on harbours,</p></div>",
        "<p class=visa>Vu <a href=/law>la loi du 12 mars sur les ports maritimes</a>,</p>",
        "<div class=url>→ <a href=/{0}>{0}.example</a></div>",
        "<ul class=files><li><a href=/{0}.pdf><b>Download</b> the form for {0}</a></ul>",
        "<div class=date><a href=/2026/05>2 May 2026</a></div>",
        "<div class=credit>© The {} club</div>",
        "<div class=gap-3><a href=/a>Book a room</a> <a href=/b>Call us</a></div>",
    ],
)
def test_own_text_and_repeated_sentences_are_never_dropped(block):
    assert site(block).rule == ("#text", (), None)


HEAD = "<table><td>Harbour Authority, open 8 to 16</table><nav><a href=/>Home</a></nav>"
FOOT = "<div class=foot><p>North Quay 4, by the market</p><p>Fax 555 0100</p></div>"
ENTRIES = "".join(f"<p><a href=/{topic}>All about {topic}</a>" for topic in TOPICS)


@pytest.mark.parametrize(
    ("path", "hub", "is_shown_to_be_the_sites"),
    [
        ("", "<h1>Welcome</h1><p>This is where the staff find their rules.</p>", True),
        ("list", ENTRIES, True),
        ("other", "<h1>On fuel</h1><p>Fuel is sold at the south pier.</p>", False),
        ("", "<h1>On fuel</h1><p>Article 1. Fuel is sold at the south pier.</p>", False),
    ],
)
def test_a_block_with_no_link_goes_only_if_a_home_page_or_a_listing_has_it_too(path, hub, is_shown_to_be_the_sites):
    pages = {
        t: f"{HEAD}<h1>On {t}</h1>{text(t) * n}<div class=by>The Director</div>{FOOT}"
        f"<table><td>© {2020 + n} The Authority keeps all rights.</table>"
        for n, t in enumerate(TOPICS, 1)
    }
    pages[path] = HEAD + hub + FOOT
    sources = [Source(f"http://portal.test/{name}", html.encode()) for name, html in pages.items()]
    lines = suggest_rule(sources, Config()).sample.split("\n")
    own = ["On parking", text("parking")[3:-4], "The Director"]
    frame = ["Harbour Authority, open 8 to 16", "North Quay 4, by the market", "Fax 555 0100"]
    assert lines == (own if is_shown_to_be_the_sites else [frame[0], *own, *frame[1:]])


@pytest.mark.parametrize(
    ("document", "on_home"),
    [
        ("<div class=a>{formula}</div><div id=text>{}</div>", ""),
        ("<div class=a>{formula}</div>{}", "<div class=a>{formula}</div>"),
        (
            "<div class=a><p>{formula}</p><a href=/l>Law</a></div><div>{}</div><p>Ask us on {topic}.",
            "",
        ),
        ("<div id=text>{}<div>Done at the harbour</div></div><div class=a>{signer}</div>", ""),
        (
            "<div id=text>{}<p>Done here</p><div class=a><p>{signer}</p><a href=/g>Gazette</a></div></div>",
            "",
        ),
        ("<div id=text><ul class=a><li>{date}<li><a href=/news>Filed under news</a></ul>{}</div>", ""),
    ],
)
def test_no_rule_leaves_out_a_formula_a_signature_or_a_date_that_documents_share(document, on_home):
    parts = {"formula": FORMULA, "signer": "The Director", "date": "29 June 2020"}
    pages = {t: document.format(f"<h1>On {t}</h1>{text(t)}", topic=t, **parts) for t in TOPICS}
    pages[""] = (
        on_home.format(**parts) + "<div id=text><h1>Welcome</h1><p>This is where the staff find their rules.</div>"
    )
    sources = [Source(f"http://portal.test/{name}", (HEAD + html + FOOT).encode()) for name, html in pages.items()]
    found = suggest_rule(sources, Config())
    assert [each for each in parts.values() if each in pages["keys"] and each not in found.sample] == []


def test_a_signature_after_the_element_of_the_text_widens_the_main_if_the_home_page_lacks_it():
    pages = {t: f"{HEAD}<div id=text><h1>On {t}</h1>{text(t)}</div><div>The Director</div>{FOOT}" for t in TOPICS}
    pages[""] = f"{HEAD}<div id=text><h1>Welcome</h1><p>This is where the staff find their rules.</p></div>{FOOT}"
    sources = [Source(f"http://portal.test/{name}", html.encode()) for name, html in pages.items()]
    assert suggest_rule(sources, Config()).sample.split("\n") == ["On parking", text("parking")[3:-4], "The Director"]


@pytest.mark.parametrize("around", ["<div id=text>{}</div>", "{}"])
@pytest.mark.parametrize(
    "closing",
    [
        "<p class=end>The Director General</p>",
        "<div class=end>The Director General</div>",
        "<div class=end><p>The Director General</p><a href=/gazette>Gazette</a></div>",
        "<p class=end>يعمل بهذا القرار من تاريخ صدوره</p>",
        "<div class=end>In force from 1 January 2026</div>",
        "<div class=end><p>This decision takes effect on publication.</p><a href=/gazette>Gazette</a></div>",
    ],
)
def test_a_signature_or_a_date_of_effect_stays_after_a_bar_of_buttons(around, closing):
    bar = "<div class=tools><a href=/print>Print</a> <a href=/pdf>PDF</a> <a href=/mail>Send</a></div>"
    pages = (BANNER + around.format(f"<h1>On {t}</h1>{text(t)}{bar}{closing}") for t in TOPICS)
    assert set(suggested(pages).rule.drop) - {"#top"} == {"div.tools"}


def test_cards_within_a_text_stay_although_a_second_page_has_them():
    cards = "<div class=card><a href=/a>Open day</a> <a href=/b>Fair</a> <a href=/c>Concert</a></div>"
    pages = (
        f"{BANNER}<div id=text><h1>On {t}</h1>{cards * (n < 2)}{text(t)}<p>The keeper of {t} holds a register.</div>"
        for n, t in enumerate(TOPICS)
    )
    assert suggested(pages).rule.drop == ()


def test_the_menu_of_a_section_is_dropped_inside_a_span():
    def menu(own):
        return "".join(f"<li>{t}" if t == own else f"<li><a href=/{t}>{t}</a>" for t in TOPICS)

    pages = (f"{BANNER}<span id=all><ul class=side>{menu(t)}</ul><h1>On {t}</h1>{text(t)}</span>" for t in TOPICS)
    assert suggested(pages).rule == ("#all", ("ul.side",), None)


def test_a_chapter_keeps_its_contents_and_not_the_titles_of_its_neighbours():
    def chapter(before, topic):
        contents = f"<div class=toc><p>Contents</p><a href=/{topic}#1>Asking for {topic}</a></div>"
        return (
            f"<div id=text><h1>All the rules on {topic}</h1>{contents}<h2>Asking for {topic}</h2>{text(topic)}</div>"
            f"<div><a href=/{before}>Previous</a><p>All the rules on {before}</p></div>"
        )

    whole = "".join(f"<p><a href=/{topic}#1>Asking for {topic}</a></p>" for topic in TOPICS)
    pages = [*map(chapter, TOPICS[-1:] + TOPICS, TOPICS), f"<div id=text><h1>Handbook</h1>{whole}</div>"]
    assert suggested(pages).rule == ("#text", (), None)


def test_a_page_of_contents_does_not_get_its_title_block_as_the_main():
    cover = "<div class=cover><h1>Handbook</h1><p>This edition was approved in May.</p></div>"
    contents = "".join(f"<p><a href=/{n}>Chapter {n}, on one more matter</a></p>" for n in range(9))
    pages = [f"{BANNER}<div class=book>{cover}{contents}</div>", f"{BANNER}<div class=book>{text('keys')}</div>"]
    assert (
        suggested([*pages, BANNER + pages[0].replace("Chapter", "Part").replace("May", "Bath")]).rule.main == "div.book"
    )


@pytest.mark.parametrize(
    ("excerpt", "drop"),
    [(lambda t: text(t).replace(".", "…"), ("div.more",)), (lambda t: f"<p>Night staff use {t} freely…", ())],
)
def test_related_pages_are_dropped_if_their_excerpts_are_theirs(excerpt, drop):
    def post(number, topic):
        other = TOPICS[number - 1]
        teaser = f"<div><p>{number + 1} May</p><h3><a href=/{other}>On {other}</a></h3>{excerpt(other)}</div>"
        own = f"<p>The keeper of {topic} holds a register.</p>{text(topic)}<p>It binds all who use {topic}.</p>"
        return f"{BANNER}<div id=text><h1>On {topic}</h1>{own}<div class=more><h2>Read on</h2>{teaser}</div></div>"

    assert suggested([post(*each) for each in enumerate(TOPICS)]).rule[:2] == ("#text", drop)


def test_a_drop_is_tried_on_every_page():
    def with_status(last):
        statuses = ["Final"] * (len(TOPICS) - 1) + [last]
        return suggested(
            f"{BANNER}<div id=text><h1>On {topic}</h1>{text(topic)}<div class=meta>{status} <a href=/p>Print</a></div>"
            for topic, status in zip(TOPICS, statuses, strict=True)
        )

    assert [with_status(last).rule.drop for last in ("Final", "Draft")] == [("div.meta",), ()]
