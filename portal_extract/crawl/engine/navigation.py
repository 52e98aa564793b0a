"""From a fetched page to its Navigation: the links to follow, those to leave, and whether it is a document."""

import re
from urllib.parse import unquote

from scrapy.http import Response

from portal_extract.config import rule_for
from portal_extract.config.rules import AppliedRule
from portal_extract.crawl.engine import responses
from portal_extract.crawl.engine.client import tree_of
from portal_extract.crawl.engine.scope import Scope
from portal_extract.crawl.filters.action_links import is_document_title
from portal_extract.crawl.filters.link_policy import LOGOUT
from portal_extract.crawl.filters.page_views import (
    OLD_REVISION,
    leads_to_current,
    stream_details,
    versions_of_page,
    views_of_page,
)
from portal_extract.crawl.filters.platforms import Platform
from portal_extract.crawl.filters.versions import is_version
from portal_extract.crawl.platforms.base import Connector
from portal_extract.readers.html.dom.links import Links
from portal_extract.readers.html.links.discovery import PageLinks, has_empty_table, labelled_links, outline
from portal_extract.readers.html.links.old_revisions import has_numbered_address
from portal_extract.readers.html.links.page_kinds import PageKind, page_kind
from portal_extract.readers.html.links.pictures import content_pictures
from portal_extract.readers.html.links.refresh import parse_refresh
from portal_extract.store.records import Navigation
from portal_extract.text.repeal import in_name, may_be_notice

_PLAIN_SEGMENT = re.compile(r"[\w%.-]+")  # it needs no escapes in a selector


def links_of(response: Response) -> PageLinks:
    """The page's outline, with what its Refresh header adds."""
    tree = tree_of(response)
    found = outline(tree, response.url)
    if value := responses.header(response, "Refresh"):
        refresh = parse_refresh(value, Links(tree, response.url, []), response.url)
        if refresh and refresh.replaces(tree):
            found.refresh = refresh.url
        elif refresh:
            found.links.append(refresh.url)
    return found


def navigation_of(
    response: Response, key: str, found: PageLinks, scope: Scope, platform: Platform, connector: Connector
) -> Navigation:
    config, tree, url = scope.config, tree_of(response), response.url
    extra, rule = connector.read_page(tree, url), rule_for(config, key)
    kind: PageKind | None = "listing"
    is_frameset = bool(found.frames) and tree.body is None
    if not (is_frameset or extra.is_listing or platform.is_listing(tree)):
        kind = page_kind(tree, url, rule.options.main, rule.options.drop, found.links)
    may_be_listing = kind == "summaries"
    kind = None if may_be_listing else kind
    passed_over = _passed_over(response, found, None if rule.index else kind)
    controls = [*found.controls, *extra.unread]
    if kind is None and (versions := versions_of_page(tree, url, found.related)):
        passed_over |= versions
        controls += ["versions"] * any(scope.admits(link) and not is_version(link) for link in versions)
    elif kind == "old revision" and rule.index is None and not has_numbered_address(url):
        controls.append("old notice")
    controls += _left_to_scripts(response, found, scope, rule)
    is_read = rule.index or (kind is None and rule.index is None)
    pictures = content_pictures(tree, url, rule.options.main) if is_read else {}
    # The full size of a thumbnail is read in its place, so it is no document of its own.
    in_place = {picture for picture, is_in_main in pictures.items() if is_in_main}
    followed = (link for link in found.links if link not in passed_over and link not in in_place)
    links = scope.register([*followed, *found.routes, *filter(None, extra.links)])
    canonical = found.canonical or (url.partition("#")[0] if "#" in url else None)  # "#/home" may be "/" again
    logouts = scope.register(scope.links.logout_links(tree, url)) if config.auth else []
    # Each page of a blog names a feed of its comments, so only those of a start page count.
    feeds = [feed for feed in found.feeds if scope.is_portal(feed)] if scope.is_start_target(key) else []
    indexes = [index for index in extra.indexes if not scope.is_excluded(index)]
    noindex = config.fetch.obey_noindex and (found.noindex or responses.says_noindex(response))
    return Navigation(
        links=links,
        frames=scope.register(found.frames),
        actions=platform.actions(filter(scope.is_portal, links)) | dict.fromkeys(logouts, LOGOUT),
        passed_over={name: why for link, why in passed_over.items() for name in scope.register([link])},
        controls=controls,
        obsolete_links=_obsolete_links(response, scope),
        titled_actions=_titled_actions(response, links, scope),
        sitemaps=scope.register([*(feed for feed in feeds if _is_readable(feed, scope, platform)), *indexes]),
        sheets=found.sheets,
        canonical=next(iter(scope.register([canonical] if canonical else [])), None),
        unindexed=kind is not None or noindex or scope.is_excluded(key),
        kind=kind,
        may_be_listing=may_be_listing,
        pictures=scope.register_as_written(pictures),
    )


def _left_to_scripts(response: Response, found: PageLinks, scope: Scope, rule: AppliedRule) -> list[str]:
    """The signs that the page leads to documents which only a browser would find."""
    unrendered = [
        route for route in found.routes if scope.is_portal(route) and not rule_for(scope.config, route).render
    ]
    signs = ["routes"] if len(unrendered) > 1 else []  # a lone #!top is no application
    if not rule.render and has_empty_table(tree_of(response), rule.options.main):
        signs.append("empty table")
    return signs


def _passed_over(response: Response, found: PageLinks, kind: PageKind | None) -> dict[str, str]:
    tree, url = tree_of(response), response.url
    if kind == "old revision":  # it may link to files that have since been withdrawn
        current = {link for link, label in labelled_links(tree, url) if leads_to_current(label)}
        return {link: OLD_REVISION for link in found.links if link not in current}
    views = views_of_page(url, found.related)
    if kind in ("activity", "history"):
        return views | stream_details(url, labelled_links(tree, url), is_history=kind == "history")
    return views


def _titled_actions(response: Response, links: list[str], scope: Scope) -> list[str]:
    """The links that are refused for their path, and labelled like a document: /it/password-reset, "Reset policy"."""
    refused = [key for key in links if "?" not in key and not scope.admits(key) and scope.is_portal(key)]
    endings = {key.rstrip("/").rpartition("/")[2] for key in refused if scope.is_action(key)}
    spellings = {each for ending in endings for each in (ending, unquote(ending)) if _PLAIN_SEGMENT.fullmatch(each)}
    if not spellings:
        return []
    labelled = labelled_links(tree_of(response), response.url, ",".join(f'a[href*="{each}"]' for each in spellings))
    return [key for key in scope.keys(link for link, label in labelled if is_document_title(label)) if key in refused]


def _obsolete_links(response: Response, scope: Scope) -> dict[str, str]:
    """A link to a part of a page says nothing of the whole, and a hidden badge says nothing at all."""
    tree = tree_of(response)
    if not any(map(in_name, filter(may_be_notice, [link.text(separator=" ") for link in tree.css("a[href]")]))):
        return {}
    labelled = labelled_links(tree, response.url, 'a[href]:not([href*="#"]):not(:has([hidden], [style*="none"]))')
    return {
        key: " ".join(label.split()) for link, label in labelled if in_name(label) for key in scope.register([link])
    }


def _is_readable(feed: str, scope: Scope, platform: Platform) -> bool:
    return not scope.is_action(feed) and not platform.actions([feed])


def add_part(first: Navigation, part: Navigation) -> None:
    """Make the first page of a paginated text or list stand for a later one too."""
    first.obsolete_links = first.obsolete_links | part.obsolete_links
    for name in ("links", "frames", "sheets", "controls", "titled_actions", "pictures"):
        setattr(first, name, list(dict.fromkeys(getattr(first, name) + getattr(part, name))))
    first.actions = first.actions | part.actions
