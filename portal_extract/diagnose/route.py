"""The doctor's checks of the connection, the login and the start pages. They stop at the first failure."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from urllib.parse import urlsplit

from msgspec.structs import replace

from portal_extract.config import Config, rule_for
from portal_extract.crawl.auth.login_client import visit
from portal_extract.crawl.auth.middleware import LoginMiddleware
from portal_extract.crawl.auth.proxy import proxy_for
from portal_extract.crawl.engine.client import Fetcher, request_for
from portal_extract.crawl.engine.fetch_urls import fetch_input
from portal_extract.crawl.engine.runner import probe
from portal_extract.crawl.engine.start_urls import cause_of
from portal_extract.crawl.engine.stylesheets import Stylesheets
from portal_extract.crawl.filters.platforms import detect_preset
from portal_extract.crawl.middlewares.robotstxt import RobotsTxtMiddleware
from portal_extract.diagnose.checks import Check
from portal_extract.diagnose.schemes import scheme_of
from portal_extract.errors import ConfigError, DocumentError, PortalExtractError
from portal_extract.extraction.inputs import Input, extract_input
from portal_extract.readers import formats
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.reasons import Reason
from portal_extract.utils import urls

_TIMEOUT = 30  # seconds: someone is waiting for the answer


def check_route(config: Config, report: Callable[[Check], None]) -> None:
    async def walk(fetcher: Fetcher) -> None:
        async with aclosing(_steps(fetcher)) as checks:
            async for check in checks:
                report(check)
                if check.status == "failed":
                    return

    probe(replace(config, fetch=replace(config.fetch, retries=0, timeout=min(config.fetch.timeout, _TIMEOUT))), walk)


async def _steps(fetcher: Fetcher) -> AsyncGenerator[Check, None]:
    config = fetcher.config
    for url in {urls.origin(url): url for url in reversed(config.start_urls)}.values():
        yield await _name_lookup(config, url)
        async for check in _connection(fetcher, url):
            yield check
    yield await _sign_in(fetcher)
    sheets = Stylesheets(fetcher)
    for url in config.start_urls:
        yield await _robots(fetcher, url)
        async for check in _start_page(fetcher, sheets, url):
            yield check
    if any(rule.render for rule in config.rule) and not any(rule_for(config, u).render for u in config.start_urls):
        yield await _rendering(fetcher, config.start_urls[0])


async def _name_lookup(config: Config, url: str) -> Check:
    try:
        proxy = proxy_for(url, config.fetch).url
    except ConfigError as error:
        return Check("proxy", "failed", str(error))
    host = urlsplit(proxy or url).hostname
    name = f"the proxy {host}" if proxy else host
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
    except (OSError, UnicodeError) as error:
        return Check("name lookup", "failed", f"{name} is unknown ({error}); check its spelling, and the VPN")
    return Check("name lookup", "ok", f"{name} is {found[0][4][0]}")


async def _connection(fetcher: Fetcher, url: str) -> AsyncIterator[Check]:
    try:
        end = (await visit(fetcher, url)).end
    except PortalExtractError as error:
        is_tls = isinstance(error, ConfigError) or getattr(error, "reason", None) == Reason.TLS_ERROR
        yield Check("TLS" if is_tls else "connection", "failed", str(error))
        return
    origin = urls.origin(end.url)
    yield Check("connection", "ok", f"{origin} answers")
    if origin.startswith("https:"):
        yield Check("TLS", "ok", "the certificate is trusted")
    elif fetcher.config.auth:
        yield Check("TLS", "warning", f"{origin} has none, so the sign-in crosses the network unencrypted")


async def _sign_in(fetcher: Fetcher) -> Check:
    auth = fetcher.config.auth
    check_urls = [auth.check_url] if auth and auth.check_url else fetcher.config.start_urls
    try:
        logged_out = [await visit(fetcher, url) for url in check_urls]
        await LoginMiddleware.of(fetcher.crawler).sign_in()
    except PortalExtractError as error:
        return Check("sign-in", "failed", str(error))
    scheme = next(filter(None, map(scheme_of, logged_out)), None)
    if auth is None and scheme:
        advice = f'add [auth] with kind = "{scheme.kind}", which `portal-extract init URL` drafts'
        return Check("sign-in", "failed", f"{scheme.evidence}: {advice}")
    if auth is None:
        return Check("sign-in", "ok", "none is asked for")
    if scheme or auth.kind == "form" or auth.logged_in or any(each.end.status >= 400 for each in logged_out):
        return Check("sign-in", "ok", f"the portal lets us in with {auth.kind}")
    advice = "set check_url under [auth] to a page that only the signed-in can read"
    return Check("sign-in", "warning", f"the start page is open to all, so the secret may be wrong: {advice}")


async def _robots(fetcher: Fetcher, url: str) -> Check:
    if not fetcher.config.fetch.obey_robots:
        return Check("robots", "ok", "not consulted, since obey_robots = false")
    if problem := await RobotsTxtMiddleware.of(fetcher.crawler).refusal(url):
        return Check("robots", "failed", f"{urls.shown(url)}: {cause_of(fetcher.config, url, problem)}")
    return Check("robots", "ok", f"{urls.shown(url)} is allowed")


async def _start_page(fetcher: Fetcher, sheets: Stylesheets, url: str) -> AsyncIterator[Check]:
    config = fetcher.config
    try:
        page = await fetch_input(fetcher, sheets, url)
    except PortalExtractError as error:
        cause = cause_of(config, url, error.problem) if isinstance(error, DocumentError) else error
        yield Check("start page", "failed", f"{urls.shown(url)}: {cause}")
        return
    yield _reading(page, config)
    if page.media_type == formats.HTML:
        platform = detect_preset(parse(page.source.data, page.source.content_type, config.limits))
        if platform and platform != config.preset:
            yield Check("preset", "warning", f'the portal looks like {platform}: set preset = "{platform}"')


def _reading(page: Input, config: Config) -> Check:
    """A start page with no text of its own still leads to the documents, so that is no failure."""
    if page.media_type != formats.HTML or rule_for(config, page.source.url).index is False:
        return Check("start page", "ok", f"{urls.shown(page.name)} can be fetched")
    document, _ = extract_input(page, config)
    if document.reason:
        advice = f"{document.reason}: {document.message}. {document.reason.advice}"
        return Check("start page", "warning", f"{urls.shown(page.name)} gives no text, for {advice}")
    return Check("start page", "ok", f"{urls.shown(page.name)} gives {len(document.text.split()):,} words")


async def _rendering(fetcher: Fetcher, url: str) -> Check:
    try:
        await fetcher.get(request_for(url, "document", render=True))
    except PortalExtractError as error:
        is_broken = getattr(error, "reason", None) == Reason.RENDER_FAILED
        return Check("rendering", "failed" if is_broken else "warning", str(error))
    return Check("rendering", "ok", "the browser renders the start page")
