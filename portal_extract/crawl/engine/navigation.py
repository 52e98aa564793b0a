"""From the facts of a page to its Navigation: the links to follow and to leave, under the keys of the store."""

from scrapy.http import Response

from portal_extract.config import rule_for
from portal_extract.crawl.engine import responses
from portal_extract.crawl.engine.scope import Scope
from portal_extract.crawl.filters.link_policy import LOGOUT
from portal_extract.crawl.filters.versions import is_version
from portal_extract.crawl.pages.facts import PageFacts
from portal_extract.crawl.platforms.base import Discovered
from portal_extract.readers.html.links.old_revisions import has_numbered_address
from portal_extract.store.records import Navigation


def navigation_of(response: Response, key: str, facts: PageFacts, extra: Discovered, scope: Scope) -> Navigation:
    """`extra` is what the platform's connector found in the page."""
    url, found = response.url, facts.found
    may_be_listing = facts.kind == "summaries"
    kind = None if may_be_listing else facts.kind
    passed_over = facts.passed_over | facts.versions
    # The full size of a thumbnail is read in its place, so it is no document of its own.
    in_place = {picture for picture, is_in_main in facts.pictures.items() if is_in_main}
    followed = (link for link in found.links if link not in passed_over and link not in in_place)
    links = scope.register([*followed, *found.routes, *filter(None, extra.links)])
    canonical = found.canonical or (url.partition("#")[0] if "#" in url else None)  # "#/home" may be "/" again
    noindex = scope.config.fetch.obey_noindex and (found.noindex or responses.says_noindex(response))
    actions = facts.platform.actions(filter(scope.is_portal, links)) | dict.fromkeys(
        scope.register(facts.logouts), LOGOUT
    )
    return Navigation(
        links=links,
        frames=scope.register(found.frames),
        actions=actions,
        passed_over=_by_key(passed_over, scope),
        controls=[*found.controls, *extra.unread, *_signs_of_more(url, key, facts, scope)],
        obsolete_links=_by_key(facts.obsolete_links, scope),
        titled_actions=[each for each in scope.keys(facts.titled_actions) if _is_refused(each, links, scope)],
        sitemaps=scope.register(
            [*_feeds(key, facts, scope), *(index for index in extra.indexes if not scope.is_excluded(index))]
        ),
        sheets=found.sheets,
        canonical=next(iter(scope.register([canonical] if canonical else [])), None),
        unindexed=kind is not None or noindex or scope.is_excluded(key),
        kind=kind,
        may_be_listing=may_be_listing,
        pictures=scope.register_as_written(facts.pictures),
    )


def _by_key(by_link: dict[str, str], scope: Scope) -> dict[str, str]:
    return {key: value for link, value in by_link.items() for key in scope.register([link])}


def _feeds(key: str, facts: PageFacts, scope: Scope) -> list[str]:
    """Each page of a blog names a feed of its comments, so only those of a start page count."""
    feeds = filter(scope.is_portal, facts.found.feeds) if scope.is_start_target(key) else ()
    return [feed for feed in feeds if not scope.is_action(feed) and not facts.platform.actions([feed])]


def _is_refused(key: str, links: list[str], scope: Scope) -> bool:
    return key in links and "?" not in key and scope.is_portal(key) and scope.is_action(key) and not scope.admits(key)


def _signs_of_more(url: str, key: str, facts: PageFacts, scope: Scope) -> list[str]:
    """The signs that the page leads to documents which the crawl does not reach."""
    signs = []
    if any(scope.admits(link) and not is_version(link) for link in facts.versions):
        signs.append("versions")
    if facts.kind == "old revision" and rule_for(scope.config, key).index is None and not has_numbered_address(url):
        signs.append("old notice")
    routes = filter(scope.is_portal, facts.found.routes)
    if sum(not rule_for(scope.config, route).render for route in routes) > 1:  # a lone #!top is no application
        signs.append("routes")
    if facts.has_empty_table:
        signs.append("empty table")
    return signs


def add_part(first: Navigation, part: Navigation) -> None:
    """Make the first page of a paginated text or list stand for a later one too."""
    first.obsolete_links = first.obsolete_links | part.obsolete_links
    for name in ("links", "frames", "sheets", "controls", "titled_actions", "pictures"):
        setattr(first, name, list(dict.fromkeys(getattr(first, name) + getattr(part, name))))
    first.actions = first.actions | part.actions
