"""Each preset on a page of invented text, laid out as its platform lays pages out."""

import pytest
from selectolax.lexbor import LexborHTMLParser

import portal_extract
from portal_extract.config import parse_config
from portal_extract.crawl.filters.platforms import detect_preset, platform_of
from portal_extract.presets import load_preset, preset_names
from portal_extract.readers.html.css.rule_selectors import check_selector

RULE = "<p>By Tuesday.</p><p class=closed>By Friday.</p>"
EXCEPTION = "Reserved tools by Monday."
PAGES = {
    "bookstack": f"""<meta name=base-url content=/><link href="/dist/styles.css?v=1"><body>
        <form action="/logout"></form><div id=main-content><main class="content-wrap card">
        <div component=page-display class=page-content><h1>Loans</h1>{RULE}<details>{EXCEPTION}</details></div>
        <div id=pointer>Copy link</div></main><div class=comments-container>No comments</div></div>""",
    "confluence": f"""<meta name=confluence-request-time content=1><meta name=ajs-remote-user content=reader>
        <body id=com-atlassian-confluence><h1 id=title-text><a href=/x>Loans</a></h1>
        <div class=page-metadata>Created by Admin</div><div id=main-content class=wiki-content>
        <div class=toc-macro>Contents</div>{RULE}<div class="expand-content closed">{EXCEPTION}</div></div>
        <div id=comments-section>Write a comment</div>""",
    "dokuwiki": f"""<meta name=generator content=DokuWiki><body><div class="dokuwiki mode_show loggedIn">
        <main id=dokuwiki__content><div class=pageId>hr:loans</div><div class=page><div id=dw__toc>Contents</div>
        <h1>Loans</h1>{RULE}<div class="folded closed">{EXCEPTION}</div><div class=secedit>Edit</div></div></main>""",
    "drupal": f"""<meta name=Generator content="Drupal 11"><body class=user-logged-in><main role=main>
        <h1 class=page-title>Loans</h1><div class=block-local-tasks-block>View Edit</div>
        <article><div class=node__meta>By Admin</div>{RULE}<div class=ckeditor-accordion-container>
        <dl><dd class=closed>{EXCEPTION}</dd></dl></div><div id=comments>Add a comment</div></article></main>""",
    "liferay": f"""<link id=liferayPortalCSS><body class=signed-in><div id=main-content role=main>
        <div class=portlet-boundary><header class=portlet-topper>Web Content Display</header><h1>Loans</h1>{RULE}
        <div class="panel-collapse closed">{EXCEPTION}</div><div class=taglib-ratings>Rate this</div></div></div>""",
    "mediawiki": f"""<meta name=generator content="MediaWiki 1.39"><body><li id=pt-logout>Log out</li>
        <h1 id=firstHeading>Loans</h1><div id=mw-content-text><div id=toc>Contents</div>{RULE}
        <span class=mw-editsection>[edit]</span><div class="mw-collapsible-content closed">{EXCEPTION}</div></div>""",
    "mkdocs": f"""<meta name=generator content="mkdocs-1.6.1"><body><main><article class=md-content__inner>
        <a class=md-content__button>Edit</a><h1>Loans<a class=headerlink>¶</a></h1>{RULE}
        <div class=tabbed-content><div class="tabbed-block closed">{EXCEPTION}</div></div></article></main>""",
    "moodle": f"""<meta name=keywords content="moodle, Loans"><body class=pagelayout-incourse>
        <a href="/login/logout.php?sesskey=a">Log out</a><div class=page-header-headings><h1>Loans</h1></div>
        <div id=region-main><div class=activity-information>Mark as done</div><div role=main>{RULE}
        <div class="course-content-item-content closed">{EXCEPTION}</div></div>
        <div class=activity-navigation>Next</div></div>""",
    "plone": f"""<meta name=generator content="Plone - https://plone.org/"><body class=userrole-authenticated>
        <article id=content><h1>Loans</h1><div id=viewlet-below-content-title>by Admin</div>{RULE}
        <div class="autotoc-section closed">{EXCEPTION}</div><div class=documentActions>Send</div></article>""",
    "sharepoint": f"""<meta name=GENERATOR content="Microsoft SharePoint"><body><form><div id=zz4_ID_Logout></div>
        <h1><span id=DeltaPlaceHolderPageTitleInTitleArea>Loans</span></h1><div id=sideNavBox>Site contents</div>
        <div id=DeltaPlaceHolderMain><span class=ms-accessible>Page Content</span>{RULE}<p>{EXCEPTION}</p>
        <div class=ms-list-addnew>new item</div></div></form>""",
    "sphinx": f"""<script src="_static/documentation_options.js"></script><body><div role=main>
        <h1>Loans<a class=headerlink>¶</a></h1>{RULE}<aside class=sidebar>{EXCEPTION}</aside></div>""",
    "wordpress": f"""<meta name=generator content="WordPress 6.1"><body class=logged-in><main>
        <h1 class=entry-title>Loans</h1><div class=entry-meta><a href=/#comments>2 comments</a></div>{RULE}
        <div class="elementor-tab-content closed">{EXCEPTION}</div><div id=comments>Leave a reply</div></main>""",
}
MISSING = {
    "dokuwiki": '<div class="dokuwiki mode_show notFound"><h1>Dieses Thema existiert noch nicht</h1>',
    "liferay": "<code class=lfr-url-error>/web/hr/gone</code>",
    "mediawiki": "<body class=ns-0><div class=noarticletext>Kein Text</div>",
    "mkdocs": "<h1 id=404-page-not-found>404</h1>",
    "moodle": "<div class=errorbox data-rel=fatalerror>Datensatz fehlt</div>",
    "plone": "<body class=template-error_message-pt>",
    "sharepoint": '<form action="./PageNotFoundError.aspx?requestUrl=/gone"></form>',
    "wordpress": "<body class=error404>",
}
TOOLS = {
    "bookstack": "favourites",
    "confluence": "pages/viewinfo.action?pageId=3",
    "dokuwiki": "doku.php?do=media",
    "drupal": "admin/content",
    "liferay": "group/control_panel",
    "mediawiki": "wiki/Special:Preferences",
    "mkdocs": "print_page/",
    "moodle": "mod/quiz/view.php?id=3",
    "plone": "loans/@@sharing",
    "sharepoint": "_layouts/15/settings.aspx",
    "sphinx": "genindex.html",
    "wordpress": "wp-admin/",
}


def html(name):
    return f"<!doctype html><style>.closed {{ display: none }}</style>{PAGES[name]}"


@pytest.mark.parametrize("name", preset_names())
def test_a_preset_gives_the_title_the_rule_and_its_folded_exception_and_nothing_else(name):
    document = portal_extract.extract(html(name).encode(), config=parse_config({"preset": name}))
    assert document.text.splitlines() == ["Loans", "By Tuesday.", EXCEPTION]
    assert document.title == "Loans"


@pytest.mark.parametrize("name", preset_names())
def test_a_platform_is_recognised_and_its_page_taken_for_a_document_of_the_signed_in(name):
    tree, preset = LexborHTMLParser(html(name)), load_preset(name)
    assert detect_preset(tree) == detect_preset(tree.head) == name
    assert not platform_of(tree, name).is_missing(tree)
    assert not platform_of(tree, name).is_listing(tree)
    assert preset.logged_in is None or tree.css_first(preset.logged_in)


@pytest.mark.parametrize("name", [name for name in preset_names() if load_preset(name).missing])
def test_a_platforms_missing_page_is_known_in_any_language(name):
    tree = LexborHTMLParser(MISSING[name])
    assert platform_of(tree, name).is_missing(tree)


@pytest.mark.parametrize("name", preset_names())
def test_only_platforms_with_accounts_refuse_links_unasked(name):
    tool = f"https://portal.example/{TOOLS[name]}"
    refused = platform_of(LexborHTMLParser(html(name)), None).actions([tool, "https://portal.example/loans"])
    assert refused == ({} if name in ("sphinx", "mkdocs") else {tool: "a tool link"})


@pytest.mark.parametrize("name", preset_names())
def test_every_selector_is_valid(name):
    preset = load_preset(name)
    single = (preset.detect, preset.main, preset.title, preset.date, preset.logged_in, preset.missing, preset.listing)
    for selector in filter(None, (*single, *preset.drop, *preset.keep)):
        check_selector(selector)
