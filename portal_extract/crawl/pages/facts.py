"""Where a page leads and whether it is a document, as plain data that a worker can send back."""

import re
from functools import cache
from urllib.parse import unquote

from msgspec import Struct
from selectolax.lexbor import LexborNode

from portal_extract.config import Config, rule_for
from portal_extract.crawl.filters.action_links import is_document_title
from portal_extract.crawl.filters.link_policy import logout_links
from portal_extract.crawl.filters.page_views import (
    OLD_REVISION,
    leads_to_current,
    stream_details,
    versions_of_page,
    views_of_page,
)
from portal_extract.crawl.filters.platforms import Platform, platform_of
from portal_extract.readers.html.dom.landmarks import ParsedPage
from portal_extract.readers.html.links.discovery import PageLinks, has_empty_table, label_of, labelled_links, outline
from portal_extract.readers.html.links.page_kinds import PageKind, page_kind
from portal_extract.readers.html.links.pictures import content_pictures
from portal_extract.readers.html.links.targets import web_urls
from portal_extract.text.repeal import has_hint, in_name
from portal_extract.utils import urls

_PLAIN_SEGMENT = re.compile(r"[\w%.-]+")  # it needs no escapes in a selector


class Answer(Struct, frozen=True):
    """What the crawl knows of a page beside its bytes."""

    url: str  # as it was asked for
    refresh: str = ""  # the Refresh header
    is_listing: bool = False  # by the word of its platform's connector
    login_marker: str | None = None


class PageFacts(Struct):
    """Links are absolute, but as the page writes them: only the crawl knows under which keys they are stored."""

    found: PageLinks
    platform: Platform
    kind: PageKind | None
    passed_over: dict[str, str]  # links that are not followed from this page, each with why
    versions: dict[str, str]  # the same, for links to its older versions
    pictures: dict[str, bool]  # each with whether it surely stands in the main
    has_empty_table: bool
    logouts: list[str]
    titled_actions: list[str]
    obsolete_links: dict[str, str]  # each with its label


def facts_of(page: ParsedPage, key: str, answer: Answer, config: Config) -> PageFacts:
    tree, url = page.tree, page.url
    rule, platform = rule_for(config, key), platform_of(tree, config.preset)
    found = outline(page, answer.refresh)
    kind: PageKind | None = "listing"
    is_frameset = bool(found.frames) and tree.body is None
    if not (is_frameset or answer.is_listing or platform.is_listing(tree)):
        kind = page_kind(tree, url, rule.options.main, rule.options.drop, found.links)
    is_document = kind in (None, "summaries")
    is_read = is_document if rule.index is None else rule.index
    logouts = logout_links(tree, url) if config.auth else []
    return PageFacts(
        found,
        platform,
        kind,
        passed_over=_passed_over(page, found, None if rule.index else kind),
        versions=versions_of_page(tree, url, found.related) if is_document else {},
        pictures=content_pictures(page, rule.options.main) if is_read else {},
        has_empty_table=not rule.render and has_empty_table(page, rule.options.main),
        logouts=logouts,
        titled_actions=_titled_actions(page, [*_action_paths(found, url, config, platform), *logouts]),
        obsolete_links=_obsolete_links(page),
    )


def _passed_over(page: ParsedPage, found: PageLinks, kind: PageKind | None) -> dict[str, str]:
    if kind == "old revision":  # it may link to files that have since been withdrawn
        current = {link for link, label in labelled_links(page) if leads_to_current(label)}
        return {link: OLD_REVISION for link in found.links if link not in current}
    views = views_of_page(page.url, found.related)
    if kind in ("activity", "history"):
        return views | stream_details(page.url, labelled_links(page), is_history=kind == "history")
    return views


def _action_paths(found: PageLinks, url: str, config: Config, platform: Platform) -> list[str]:
    """The portal's links that are refused for their path."""
    origins = (urls.origin(url), *_origins(config.start_urls))
    return [
        path for link in found.links if link.startswith(origins) and platform.refusal(path := link.partition("?")[0])
    ]


@cache
def _origins(start_urls: tuple[str, ...]) -> set[str]:
    return set(map(urls.origin, start_urls))


def _titled_actions(page: ParsedPage, actions: list[str]) -> list[str]:
    """The links that end as these do, and are labelled like a document: /it/password-reset, "Reset policy"."""
    endings = {link.rstrip("/").rpartition("/")[2] for link in actions}
    spellings = {each for ending in endings for each in (ending, unquote(ending)) if _PLAIN_SEGMENT.fullmatch(each)}
    if not spellings:
        return []
    labelled = labelled_links(page, ",".join(f'a[href*="{each}"]' for each in spellings))
    return [link for link, label in labelled if is_document_title(label)]


def _obsolete_links(page: ParsedPage) -> dict[str, str]:
    """A link to a part of a page says nothing of the whole, and a hidden badge says nothing at all."""
    nodes = page.tree.css('a[href]:not([href*="#"])')
    labels = list(map(label_of, nodes))
    if not has_hint("\n".join(labels)):
        return {}
    return {
        link: " ".join(label.split())
        for node, label in zip(nodes, labels, strict=True)
        if in_name(label) and not _has_hidden_part(node)
        for link in web_urls(page.links, [node.attrs.sget("href")])
    }


def _has_hidden_part(link: LexborNode) -> bool:
    """Its own style is not asked, since that is often `text-decoration: none`."""
    return any(part.mem_id != link.mem_id for part in link.css('[hidden], [style*="none"]'))
