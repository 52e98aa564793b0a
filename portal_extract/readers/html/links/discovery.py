"""What the spider needs of a page: where it leads, and which stylesheets it uses."""

import re
from contextlib import suppress
from urllib.parse import unquote

from msgspec import Struct
from selectolax.lexbor import LexborNode

from portal_extract.errors import DocumentError
from portal_extract.readers.html.dom.landmarks import MAINS, ParsedPage
from portal_extract.readers.html.dom.links import Links
from portal_extract.readers.html.dom.tree import ancestors, is_inside
from portal_extract.readers.html.links.pagers import page_number
from portal_extract.readers.html.links.postbacks import WebForm, web_form
from portal_extract.readers.html.links.refresh import parse_refresh
from portal_extract.readers.html.links.scripted import SCRIPTED, ControlKind, control_kind, scripted_targets
from portal_extract.readers.html.links.targets import FRAME_TAGS, LINKING, target_of, web_urls
from portal_extract.readers.html.links.viewers import from_fragment
from portal_extract.readers.html.style.sheet_list import needed, owners
from portal_extract.utils.urls import route_of

_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_SHADOW_TEMPLATE = "template[shadowrootmode]"
_EXTENSION = re.compile(r"\.(?:s?html?|aspx?|php|jsp)$", re.I)


class PageLinks(Struct, omit_defaults=True):
    links: list[str] = []  # absolute http(s) URLs without fragments, each once, in order
    sheets: list[str] = []
    canonical: str | None = None
    refresh: str | None = None  # where a meta refresh leads, if the page is only there to send the reader on
    noindex: bool = False
    frames: list[str] = []  # the links that are shown in place: frames, embeds and objects
    feeds: list[str] = []  # RSS and Atom, as the head names them
    related: dict[str, str] = {}  # the labels of the links whose address repeats the page's own name
    controls: list[ControlKind] = []  # the kinds of its controls that may lead to documents, and have no address
    routes: list[str] = []  # its links that end in a route, such as #/rules/1, with the route
    form: WebForm | None = None


def outline(page: ParsedPage, refresh_header: str = "") -> PageLinks:
    tree, url, links, shadows = page.tree, page.url, page.links, _shadow_roots(page)

    def matching(selectors: tuple[str, ...]) -> list[LexborNode]:
        return page.css(*selectors) + [node for root in shadows for node in root.css(",".join(selectors))]

    nodes = matching(LINKING)
    hrefs = list(map(target_of, nodes))
    found = PageLinks(
        sheets=_sheets(page),
        frames=web_urls(links, [href for node, href in zip(nodes, hrefs, strict=True) if node.tag in FRAME_TAGS]),
        related=_related(nodes, hrefs, links, url),
        routes=_routes(hrefs, links),
        form=web_form(tree, url),
    )
    known = found.form.posted | found.form.calendar if found.form else ()
    found.controls = sorted(found.form.unread) if found.form else []
    for node in [node for node in matching(SCRIPTED) if node.mem_id not in known]:
        if targets := scripted_targets(node):
            hrefs += targets
        elif (kind := control_kind(node)) and kind not in found.controls:
            found.controls.append(kind)
    for node in page.tagged("link"):
        relations = node.attrs.sget("rel").lower().split()
        if "canonical" in relations:
            found.canonical = found.canonical or next(iter(links.web([target_of(node)])), None)
        elif "alternate" in relations and node.attrs.sget("type").lower() in _FEED_TYPES:
            found.feeds += links.web([target_of(node)])
    refreshes = [parse_refresh(refresh_header, Links(tree, url, []), url)]  # no base element bears on a header
    for meta in page.tagged("meta"):
        content = meta.attrs.sget("content")
        if meta.attrs.sget("name").lower() in ("robots", "portal-extract"):
            found.noindex |= not {"noindex", "none"}.isdisjoint(re.split(r"[\s,]+", content.lower()))
        elif meta.attrs.sget("http-equiv").lower() == "refresh" and not _is_for_scriptless(meta):
            refreshes.append(parse_refresh(content, links, url))
    for refresh in filter(None, refreshes):
        if refresh.replaces(tree):
            found.refresh = found.refresh or refresh.url
        else:
            hrefs.append(refresh.url)
    found.links = web_urls(links, hrefs)
    return found


def _shadow_roots(page: ParsedPage) -> list[LexborNode]:
    """The content of each template that declares a shadow root."""
    roots, templates = [], page.css(_SHADOW_TEMPLATE)
    for template in templates:
        for content in template.template_fragments()[:1]:
            roots.append(content)
            templates += content.css(_SHADOW_TEMPLATE)
    return roots


def labelled_links(page: ParsedPage, selector: str = "a[href]") -> list[tuple[str, str]]:
    """Each link's URL and its words."""
    pairs = ((web_urls(page.links, [target_of(node)]), node) for node in page.tree.css(selector))
    return [(targets[0], label_of(node)) for targets, node in pairs if targets]


def _routes(hrefs: list[str], links: Links) -> list[str]:
    marked = [href for href in hrefs if "#/" in href or "#!" in href]
    routed = [href for href in marked if any(map(str.isalnum, route_of(href))) and from_fragment(href) == href]
    pages = (links.absolute(href.partition("#")[0] or links.base) for href in routed)
    return list(dict.fromkeys(page + route_of(href) for page, href in zip(pages, routed, strict=True) if page))


def has_empty_table(page: ParsedPage, main: str | None) -> bool:
    """Whether the content holds a table with no cells, which a script of the page may fill."""
    tables = [table for table in page.tagged("table") if table.css_first("td") is None]
    if not tables or not page.tagged("script"):
        return False
    root = page.tree.css_first(main or MAINS)
    waiting = (each for each in tables if each.id or each.css_first("th") is not None)
    return any(
        (root is None or is_inside(table, root)) and not any(map(_is_dialog, ancestors(table))) for table in waiting
    )


def _is_dialog(node: LexborNode) -> bool:
    return node.tag == "dialog" or "modal" in node.attrs.sget("class") or node.attrs.sget("role") == "dialog"


def label_of(link: LexborNode) -> str:
    return link.text(separator=" ").strip() or link.attrs.sget("title") or link.attrs.sget("aria-label")


def _related(nodes: list[LexborNode], hrefs: list[str], links: Links, url: str) -> dict[str, str]:
    name = page_name(url)
    decoded = unquote(name)
    found: dict[str, str] = {}
    for node, href in zip(nodes, hrefs, strict=True):
        # A relative link to /rule/2/ or ?page=2 does not spell the name out.
        is_near = href[:1] == "?" or href.strip("./").isdigit()
        if (is_near or (name and (name in href or decoded in href))) and not href.startswith("#"):
            target = links.absolute(href.partition("#")[0])
            if target != url and target.startswith("http") and target not in found:
                found[target] = label_of(node)
    return found


def page_name(url: str) -> str:
    """What tells a page from its neighbours: the last value of its query, or else the last part of its path."""
    numbered = page_number(url)
    path, _, query = (numbered.first if numbered and "?" in url else url).partition("?")
    last = query.rpartition("&")[2].rpartition("=")[2] or path.rstrip("/").rpartition("/")[2]
    return _EXTENSION.sub("", last) if path.count("/") > 2 and (query or path[-1] != "/" or path.count("/") > 3) else ""


def _sheets(page: ParsedPage) -> list[str]:
    urls: list[str] = []
    with suppress(DocumentError):  # the reader refuses the page for the same cause; its links still count
        for owner in owners(page.tagged("link", "style")):
            urls += needed(owner.href, owner.css, page.links.absolute)
    return list(dict.fromkeys(urls))


def _is_for_scriptless(meta: LexborNode) -> bool:
    """A refresh in noscript leads to a plea to turn scripts on, not to the document."""
    return meta.parent is not None and meta.parent.tag == "noscript"
