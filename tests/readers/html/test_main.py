import pytest

from portal_extract.readers.html.css.rule_selectors import check_selector, select
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.reasons import Reason
from tests.readers.html.generated import cascade_page
from tests.readers.html.pages import lines, page, read

COLLAPSE = ".collapse:not(.show){display:none} .fade{opacity:0} .shut{max-height:0;overflow:hidden}"


@pytest.mark.parametrize(
    ("body", "selector"),
    [
        ("<main>Tuesday</main>", "main"),
        ('<div role="main">Tuesday</div>', "[role=main]"),
        ('<main><div role="main">Tuesday</div></main>', "main"),
        ('<main hidden>Friday</main><main id="now">Tuesday</main>', "#now"),
        ('<div style="opacity:0"><main>Friday</main></div><main class="now">Tuesday</main>', "main.now"),
        ("<template><main>Friday</main></template><main style='display:contents'>Tuesday</main>", "main"),
    ],
)
def test_the_one_visible_main_is_read(body, selector):
    assert lines(body) == ["Tuesday"]
    assert read(body).selector == selector


@pytest.mark.parametrize(
    ("body", "reason", "told"),
    [
        ('<div id="content">Tuesday</div>', Reason.NO_MAIN, "no <main>"),
        ('<main id="a">x</main><main class="b">y</main>', Reason.MULTIPLE_MAIN, "`#a`, `main.b`"),
        ("<style>body{display:none}</style><main>x</main>", Reason.NO_MAIN, "display: none, from `body`"),
        (" ", Reason.NO_MAIN, "it is empty"),
        ("<main><nav>x</nav></main>", Reason.EMPTY_MAIN, "shows no text"),
        ('<div id="app">Loading</div><script src="a.js"></script>', Reason.NO_MAIN, "render = true"),
        ("<main><noscript>Turn on scripts</noscript></main><script>go()</script>", Reason.EMPTY_MAIN, "render = true"),
    ],
)
def test_any_other_page_goes_to_review(body, reason, told):
    problem = read(body).problem
    assert problem.reason == reason
    assert told in problem.message
    assert ("render" in problem.message) == ("render" in told)


def test_a_rule_names_the_main_and_there_is_no_fallback():
    html = '<main>Friday</main><aside id="text">Tuesday</aside>'
    assert lines(html, main="#text") == ["Tuesday"]
    assert read(html, main="#other").problem.reason == Reason.NO_MAIN


@pytest.mark.parametrize("tag", ["nav", "footer", "aside", "script", "style", "template", "noscript"])
def test_furniture_is_dropped_and_logged(tag):
    extraction = read(page(f"<header>Tuesday</header><{tag}>Friday</{tag}><form>Monday</form>"))
    assert [element.text for element in extraction.content.elements] == ["Tuesday", "Monday"]
    assert [(each.kind, each.why, each.text) for each in extraction.removed] == [
        ("furniture", f"<{tag}> is not content", "Friday")
    ]


@pytest.mark.parametrize(
    ("main", "opens"),
    [
        ("<details><summary>More</summary>Monday</details>", True),
        ("<style>details:not([open]) p{display:none}</style><details><summary>More</summary><p>Monday</details>", True),
        ('More<div hidden="until-found">Monday</div>', True),
        ('<button aria-controls="q p">More</button><div id="p" hidden>Monday</div>', True),
        ('<button data-bs-target="#p">More</button><div id="p" class="collapse fade">Monday</div>', True),
        ('<button data-target=".shut">More</button><div class="shut">Monday</div>', True),
        ('<a data-toggle="tab" href="#p">More</a><div id="p" class="collapse">Monday</div>', True),
        ('<button popovertarget="p">More</button><div id="p" popover>Monday</div>', True),
        ('<i aria-controls="p">More</i><p id="p" hidden><i aria-controls="q"></i><p id="q" hidden>Monday', True),
        ('<a href="#p">More</a><div id="p" class="collapse">Monday</div>', False),
        ('More<button aria-controls="p" hidden></button><div id="p" hidden>Monday</div>', False),
        ('More<div id="p" hidden><button aria-controls="p"></button>Monday</div>', False),
        ('<button aria-controls="p">More</button><div hidden><div id="p">Monday</div></div>', False),
        ('<button aria-controls="p">More</button><div id="p" hidden><p hidden>Monday</div>', False),
        ('<button aria-controls="p">More</button><nav id="p" hidden>Monday</nav>', False),
        ('<button data-target="/a?b[">More</button><div hidden>Monday</div>', False),
    ],
)
def test_what_a_reader_can_open_is_kept(main, opens):
    assert lines(page(main, COLLAPSE)) == ["More", "Monday"][: 1 + opens]


@pytest.mark.parametrize(
    ("main", "options", "kept"),
    [
        ('<aside class="k">Monday<p hidden>Friday</aside>', {"keep": (".k",)}, True),
        ('<aside>Friday<p class="k">Monday</p>Friday</aside>', {"keep": (".k",)}, True),
        ('<div hidden><p>Friday<p class="k" style="font-size:0">Monday</div>', {"keep": (".k",)}, True),
        ('<div class="d"><p class="d k">Monday<p>Friday</div>', {"keep": (".k",), "drop": (".d",)}, True),
        ('<p class="d">Monday</p>', {"drop": ("p:is(.d, .e)",)}, False),
        ('<aside class="k" hidden>Monday</aside>', {"panels": (".k",)}, True),
        ('<div hidden><p class="k">Monday</div>', {"panels": (".k",)}, False),
        ('<div class="d"><p class="k">Monday</div>', {"panels": (".k",), "drop": (".d",)}, False),
    ],
)
def test_rules_and_presets(main, options, kept):
    assert lines(page(f"<p>Tuesday</p>{main}"), **options) == ["Tuesday", "Monday"][: 1 + kept]


def test_each_removal_is_placed_by_a_selector_that_finds_it():
    places = 0
    for seed in range(40):
        html = cascade_page(seed)
        tree = parse(html.encode())
        for removal in read(html).removed:
            [node] = select(tree, removal.where)
            assert removal.text.split()[0] in node.text()
            places += 1
    assert places > 50


@pytest.mark.parametrize(
    "selector", ["", "p >", "a[href", "p::before", ":nonsense", "p{color:red}", "*|.a", "a/**/b", "a -->b,p"]
)
def test_a_bad_selector_is_refused(selector):
    with pytest.raises(ValueError, match=r"\w"):
        check_selector(selector)


@pytest.mark.parametrize(
    "selector",
    [
        r".md\:a",
        r"#\31 0",
        "*|P",
        "p/* , */.b",
        ".a\0, .b",
        "*/**/|/**/p./**/b:/**/not(i)",
        '[title="x, y)"]',
        ":not(:not(:is(:where(:is(.b)))))",
        ":nth-child(1 of .b)",
    ],
)
def test_a_selector_may_have_escapes_comments_and_deep_brackets(selector):
    tree = parse(b'<!DOCTYPE html><i></i><p class="md:a b" id=10 title="x, y)">')
    assert [node.tag for node in select(tree, selector)] == ["p"]


def test_links_that_only_hidden_content_makes():
    main = (
        '<a href="seen.pdf">x</a><aside><a href="aside.pdf">x</a><a hidden href="hidden-aside.pdf">x</a></aside>'
        '<div hidden><a href="old.pdf#p=2">x</a><a href="seen.pdf">x</a><a href="menu.pdf">x</a></div>'
        '<a hidden href="picture.pdf"><img></a><p style="font-size:0"><a href="tiny.pdf">x</a>'
        '<a href="icon.pdf"><img>x</a></p><iframe src="framed.pdf">x</iframe>'
        '<iframe hidden src="unframed.pdf"></iframe>'
        '<details><a href="folded.pdf">x</a></details><object data="shown.pdf"><a href="shown.pdf">x</a></object>'
    )
    links = read(page(main) + '<nav><a href="menu.pdf">x</a></nav>').hidden_links
    names = [link.rpartition("/")[2] for link in links]
    assert names == ["hidden-aside.pdf", "old.pdf", "picture.pdf", "tiny.pdf", "unframed.pdf"]


def test_the_title_outside_the_main_is_kept_without_its_hidden_parts():
    html = '<title>Wiki</title><h1 id="t">Loans<span hidden> (old)</span></h1><main><p>Tuesday</main>'
    content = read(html, title="#t").content
    assert content.title == "Loans"
    assert [(each.type, each.text, each.section) for each in content.elements] == [
        ("Title", "Loans", "Loans"),
        ("NarrativeText", "Tuesday", "Loans"),
    ]
    assert read(html).content.title != "Wiki"
    assert read(html.replace("<p>", "<h1>")).content.title == "Tuesday"


def test_the_language_is_the_one_declared_nearest_to_the_main():
    assert read('<html lang="en"><div lang="fr-CA"><main>2024</main></div>').content.language == "fr"


@pytest.mark.parametrize(
    ("markup", "date", "found"),
    [
        ('<meta property="article:modified_time" content="2024-03-05">', None, "metadata"),
        ('<meta name="DCTERMS.modified" content="2024-03-05">', None, "metadata"),
        ('<script type="application/ld+json">{"dateModified": "2024-03-05"}</script>', None, "metadata"),
        ('<meta name="last-modified" content="2020-01-01"><p id="d">Mis à jour le 5 mars 2024</p>', "#d", "selector"),
        ('<p id="d"><time datetime="2024-03-05">yesterday</time></p>', "#d", "selector"),
        ('<p id="d"><span hidden>1 May 2020</span> 5 March 2024</p>', "#d", "selector"),
        ('<p id="d" hidden>5 March 2024</p>', "#d", None),
        ('<meta property="article:published_time" content="2024-03-05">', None, None),
    ],
)
def test_the_date_of_the_last_update(markup, date, found):
    content = read(f"{markup}<main>Tuesday</main>", date=date).content
    assert (content.updated_at, content.updated_from) == ("2024-03-05" if found else None, found)
