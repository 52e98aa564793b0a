"""Fetching the URLs that `extract` is given, with no store and no links followed."""

import asyncio
from collections.abc import Sequence
from contextlib import closing

from msgspec.structs import replace

from portal_extract.config import Config, rule_for, with_start_urls
from portal_extract.crawl.auth.middleware import LoginMiddleware
from portal_extract.crawl.engine import redirects, responses
from portal_extract.crawl.engine.client import Fetcher, parsed_page
from portal_extract.crawl.engine.pictures import Pictures
from portal_extract.crawl.engine.platform_api import PlatformApi
from portal_extract.crawl.engine.runner import probe
from portal_extract.crawl.engine.start_urls import cause_of
from portal_extract.crawl.engine.stylesheets import Stylesheets
from portal_extract.errors import DocumentError
from portal_extract.extraction.inputs import Input
from portal_extract.model import Problem, Sheet, Source
from portal_extract.readers import formats
from portal_extract.readers.html.dom.landmarks import ParsedPage
from portal_extract.readers.html.links.discovery import outline
from portal_extract.readers.html.links.pictures import content_pictures
from portal_extract.readers.pictures import may_show_print
from portal_extract.utils import urls


def fetch_inputs(config: Config, names: Sequence[str]) -> dict[str, Input | Problem]:
    """Each URL with its stylesheets, or why it cannot be had."""

    async def fetch_all(fetcher: Fetcher) -> dict[str, Input | Problem]:
        await LoginMiddleware.of(fetcher.crawler).sign_in()
        sheets = Stylesheets(fetcher)
        pictures = Pictures(fetcher, lambda data: asyncio.to_thread(may_show_print, data, config.limits))

        async def fetch(name: str) -> Input | Problem:
            try:
                item = await fetch_input(fetcher, sheets, name)
                if item.media_type == formats.HTML:
                    page = item.source
                    main = rule_for(config, page.url).options.main
                    named = content_pictures(ParsedPage.of(page, config.limits), main)
                    item.source = replace(page, sheets=page.sheets | await pictures.of_page(list(named), {}))
                return item
            except DocumentError as error:
                return Problem(error.reason, cause_of(config, name, error.problem))

        with closing(pictures):  # or Ctrl-C would wait for one that hangs
            return dict(zip(names, await asyncio.gather(*map(fetch, names)), strict=True))

    return probe(with_start_urls(config, names), fetch_all)


async def fetch_input(fetcher: Fetcher, sheets: Stylesheets, name: str) -> Input:
    async def hop(url: str) -> tuple[Input, str | None]:
        response = await fetcher.document(url)
        media_type = responses.media_type(response)
        is_page = media_type == formats.HTML
        if is_page and not rule_for(fetcher.config, url).render:
            response = await PlatformApi(fetcher).with_content(response)
        found = outline(parsed_page(response), responses.header(response, "Refresh")) if is_page else None
        refresh = found.refresh if found else None
        if refresh:
            fetcher.scope.note_redirect(response.url, refresh)
        named = found.sheets if found and not refresh else []
        source = Source(
            response.url, response.body, responses.header(response, "Content-Type"), await sheets.of_page(named)
        )
        return Input(urls.masked(name), source, media_type, responses.last_modified(response)), refresh or None

    return await redirects.follow(urls.canonical(name), hop)


def fetch_sheet(config: Config, url: str) -> Sheet:
    """A stylesheet that a saved page links to on a named origin."""

    async def fetch(fetcher: Fetcher) -> Sheet:
        if fetcher.scope.is_portal(url):
            await LoginMiddleware.of(fetcher.crawler).sign_in()
        return await Stylesheets(fetcher).get(url)

    return probe(config, fetch)
