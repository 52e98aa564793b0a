"""What `init` fetches: the start page while logged out, then a few pages while logged in."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from portal_extract.audit.patterns import spread
from portal_extract.config import Config, parse_config, rule_for
from portal_extract.crawl.auth import login_detection
from portal_extract.crawl.auth.login_client import visit
from portal_extract.crawl.auth.middleware import LoginMiddleware
from portal_extract.crawl.engine.client import Fetcher, tree_of
from portal_extract.crawl.engine.fetch_urls import fetch_input
from portal_extract.crawl.engine.responses import is_page, redirect_target, status_problem
from portal_extract.crawl.engine.runner import probe
from portal_extract.crawl.engine.scope import Scope
from portal_extract.crawl.engine.stylesheets import Stylesheets
from portal_extract.crawl.filters.link_policy import LOGOUT, logout_links
from portal_extract.crawl.filters.page_views import views_of_page
from portal_extract.crawl.filters.platforms import detect_preset, platform_of
from portal_extract.crawl.filters.soft_404 import Soft404Detector
from portal_extract.crawl.middlewares.robotstxt import RobotsTxtMiddleware
from portal_extract.crawl.middlewares.throttle import ThrottleMiddleware
from portal_extract.diagnose.findings import PortalFindings
from portal_extract.diagnose.schemes import Scheme, scheme_of
from portal_extract.errors import DocumentError, UnreachableError, UsageError
from portal_extract.extraction.extract import extract_despite_sheets
from portal_extract.model import Source
from portal_extract.readers import formats
from portal_extract.readers.html.dom.landmarks import ParsedPage
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.readers.html.links.discovery import outline
from portal_extract.reasons import NEED_A_MAIN, RENDER_HINT, Reason
from portal_extract.utils import urls

PASSWORD_VARIABLE = "PORTAL_PASSWORD"
_LINKS_FOLLOWED = 40  # enough to see what the site repeats, and most of its templates
_LINKS_IF_SLOW = 6
_LONG_DELAY = 2  # seconds between requests


def survey(url: str, username: str | None, fetch: dict[str, str], say: Callable[[str], None]) -> PortalFindings:
    """Signs in only if given a `username`, so that a password in the environment goes nowhere unasked."""
    found = PortalFindings(url, fetch)
    probe(parse_config(found.table()), partial(_fetch_logged_out, found, bool(username)))
    if username and not found.scheme:
        found.scheme = Scheme("form", "a user name was given")
    if found.scheme:
        found.auth = _auth_keys(found.scheme, username)
        if missing := _missing_secret(found.auth, username):
            found.notes.append(f"{missing}; `portal-extract doctor` then checks the pages behind the sign-in")
            return found
    config = parse_config(found.table())
    if pages := probe(config, partial(_fetch_sample, found, say)):
        _suggest_main(found, pages)
    return found


async def _fetch_logged_out(found: PortalFindings, has_account: bool, fetcher: Fetcher) -> None:
    start = fetcher.config.start_urls[0]
    if login_detection.is_login_url(start):
        raise UsageError("that is the login page; give the page that the crawl should start from")
    try:
        logged_out = await visit(fetcher, start)
        found.preset = detect_preset(tree_of(logged_out.end)) if is_page(logged_out.end) else None
    except DocumentError as error:
        advice = " (for init: --ca-file or --client-cert)" if error.reason == Reason.TLS_ERROR else ""
        raise UnreachableError(f"cannot fetch {urls.readable(start)}: {error}{advice}") from None
    origin = urls.origin(start)
    address = fetcher.scope.address(start).url.removeprefix(origin)
    found.start_url = fetcher.scope.upgraded.get(origin, origin) + address
    found.scheme = scheme_of(logged_out)
    if found.scheme:
        return
    if target := redirect_target(logged_out.end):
        advice = "its redirects never end" if fetcher.scope.is_portal(target) else "if that is the portal, give its URL"
        raise UnreachableError(f"{urls.readable(start)} leads to {urls.shown(target)}; {advice}")
    problem = status_problem(logged_out.end)
    if problem and not (has_account and logged_out.end.status in (403, 404)):
        advice = "check the URL, or give --username if the page is for the signed-in"
        raise UnreachableError(f"cannot fetch {urls.readable(start)}: {problem.message}; {advice}")


def _auth_keys(scheme: Scheme, username: str | None) -> dict[str, str]:
    if scheme.kind == "cookies":
        return {"kind": "cookies", "cookies_file": "cookies.txt"}
    if scheme.kind == "bearer":
        return {"kind": "bearer", "token_env": "PORTAL_TOKEN"}
    return {"kind": scheme.kind, "username": username or "reader", "password_env": PASSWORD_VARIABLE}


def _missing_secret(auth: dict[str, str], username: str | None) -> str | None:
    if "cookies_file" in auth:
        return f"sign in with a browser and export its cookies to {auth['cookies_file']}, beside the config"
    secret, variable = ("token", auth["token_env"]) if "token_env" in auth else ("password", PASSWORD_VARIABLE)
    steps = [] if username or secret == "token" else ["set username under [auth]"]
    if not os.environ.get(variable):
        steps.append(f"put the {secret} in the environment variable {variable}")
    elif secret == "token":  # it was not offered for this portal, so it is not sent yet
        steps.append(f"check that {variable} holds this portal's token")
    return ", and ".join(steps) or None


async def _fetch_sample(found: PortalFindings, say: Callable[[str], None], fetcher: Fetcher) -> list[Source]:
    await LoginMiddleware.of(fetcher.crawler).sign_in()
    await RobotsTxtMiddleware.of(fetcher.crawler).refusal(found.start_url)
    if (delay := ThrottleMiddleware.of(fetcher.crawler).delay_of(urls.origin(found.start_url))) > _LONG_DELAY:
        found.is_slow = True
        say(f"robots.txt asks for {delay:g} seconds between requests, so this takes some minutes and has no preview.")
        found.notes.append(
            f"robots.txt allows {3600 / delay:,.0f} requests an hour: have it give portal-extract a shorter "
            "Crawl-delay, or set obey_robots = false"
        )
    sheets = Stylesheets(fetcher)
    try:
        first = await fetch_input(fetcher, sheets, found.start_url)
    except DocumentError as error:
        if error.reason != Reason.ROBOTS:
            raise UnreachableError(f"cannot fetch {urls.readable(found.start_url)}: {error}") from None
        found.notes.append("robots.txt forbids the crawl: have it allow portal-extract, or set obey_robots = false")
        return []
    pages = [first.source] if first.media_type == formats.HTML else []
    asked, level = {found.start_url, first.source.url}, list(pages)
    room = _LINKS_IF_SLOW if found.is_slow else _LINKS_FOLLOWED
    while level and room:  # a start page may lead only to a few listings, and those to the documents
        links = spread([link for link in _links_to_follow(found, level) if link not in asked], room)
        asked, room, level = asked.union(links), room - len(links), []
        for link in links:
            with suppress(DocumentError):
                page = await fetch_input(fetcher, sheets, link)
                level += [page.source] if page.media_type == formats.HTML else []
        pages += level
    found.pages = len(pages)
    for url in {url for page in pages for url, sheet in page.sheets.items() if sheet.problem}:
        await _note_outside_sheet(found, fetcher, url)
    return pages


def _links_to_follow(found: PortalFindings, pages: Sequence[Source]) -> list[str]:
    """Their links to pages, refused as a crawl would. The platform may show only after the login."""
    trees = {page.url: parse(page.data, page.content_type) for page in pages}
    found.preset = next(filter(None, map(detect_preset, trees.values())), found.preset)
    scope, links = Scope(parse_config(found.table())), list[str]()
    for url, tree in trees.items():
        scope.actions |= {scope.address(link).key: LOGOUT for link in logout_links(tree, url)}
        page = outline(ParsedPage(tree, url))
        views = views_of_page(url, page.related)
        links += [scope.address(link).url for link in page.links if scope.is_portal(link) and link not in views]
    return [link for link in dict.fromkeys(links) if scope.admits(link) and not formats.named_like_a_file(link)]


async def _note_outside_sheet(found: PortalFindings, fetcher: Fetcher, url: str) -> None:
    with suppress(DocumentError):
        end = redirect_target((await visit(fetcher, url)).end) if fetcher.scope.is_portal(url) else url
        if end and not fetcher.scope.is_portal(end) and not login_detection.is_login_url(end):
            found.stylesheet_origins.add(urls.origin(end))


def _suggest_main(found: PortalFindings, pages: Sequence[Source]) -> None:
    """If most pages give no text, find the rule that would mend it."""
    config = parse_config(found.table())
    pages = [page for page in pages if _is_document(page, config)]
    # Stylesheets of other origins are not fetched before the user has agreed to them.
    found_problems = (extract_despite_sheets(page, rule_for(config, page.url).options).problem for page in pages)
    problems = [problem for problem in found_problems if problem and problem.reason in NEED_A_MAIN]
    if len(problems) * 2 <= len(pages):
        return
    from portal_extract.audit.selectors import suggest_rule

    is_shell = all(RENDER_HINT in problem.message for problem in problems)
    # A short page with a script is like a shell, but a shell has no links either.
    if is_shell and len(pages) == 1:
        found.render = True
        found.notes.append("run `portal-extract doctor`: it tries the browser, and names any origin that scripts need")
        return
    if (best := suggest_rule(pages, config)) and best.settled > len(pages) - len(problems):
        found.main, found.drop, found.title = best.rule
    found.notes.append(
        f"the pages mark no single main, so confirm that `{found.main}` holds their content"
        if found.main
        else "no content was found on the pages; after a crawl, `portal-extract review` suggests a rule"
    )


def _is_document(page: Source, config: Config) -> bool:
    tree = parse(page.data, page.content_type)
    platform = platform_of(tree, config.preset)
    return not (platform.is_listing(tree) or platform.is_missing(tree) or Soft404Detector().is_missing(page.url, tree))
