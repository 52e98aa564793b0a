"""Reading a fetched page for the crawl: where it leads, and the later pages that belong to it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from urllib.parse import urljoin

from msgspec.structs import replace
from scrapy.http import Response

from portal_extract.config import rule_for
from portal_extract.crawl.auth.middleware import LoginMiddleware
from portal_extract.crawl.engine import postbacks
from portal_extract.crawl.engine.client import Fetcher, parsed_page, release_tree, tree_of
from portal_extract.crawl.engine.members import Members
from portal_extract.crawl.engine.navigation import add_part, navigation_of
from portal_extract.crawl.engine.pagination import later_parts, main_text
from portal_extract.crawl.engine.responses import header, is_page
from portal_extract.crawl.filters.soft_404 import PROBE, Soft404Detector
from portal_extract.crawl.pages.examination import Examination, examine
from portal_extract.crawl.pages.facts import Answer, facts_of
from portal_extract.crawl.platforms.base import Connector, Discovered
from portal_extract.crawl.render import RENDERING, Rendering
from portal_extract.errors import DocumentError
from portal_extract.extraction.cache_key import extraction_key, extractor_version
from portal_extract.extraction.extract import sha256
from portal_extract.extraction.workers import WorkerPool
from portal_extract.model import Sheet, Source
from portal_extract.presets import load_preset
from portal_extract.publish.run import OpenRun
from portal_extract.publish.visit import Visit
from portal_extract.readers import formats
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.dom.tree import is_inside
from portal_extract.readers.html.links.discovery import outline
from portal_extract.readers.html.links.postbacks import WebForm, web_form
from portal_extract.readers.html.parts import join_parts
from portal_extract.reasons import Reason
from portal_extract.store.records import Navigation, Page
from portal_extract.utils import urls


class PageReader:
    def __init__(self, fetcher: Fetcher, run: OpenRun, connector: Connector, members: Members, workers: WorkerPool):
        self._fetcher, self._config, self._scope, self._run = fetcher, fetcher.config, fetcher.scope, run
        self._connector, self._members, self._workers = connector, members, workers
        self._login = LoginMiddleware.of(fetcher.crawler)
        self._detector = Soft404Detector(load_preset(self._config.preset).main)
        self.most_grid_pages = postbacks.MOST_PAGES

    def navigation(self, key: str, page: Response) -> Navigation:
        """Of a stored page, or of a later page of a list."""
        answer, extra = self._answer(page)
        return navigation_of(page, key, facts_of(parsed_page(page), key, answer, self._config), extra, self._scope)

    def _answer(self, page: Response) -> tuple[Answer, Discovered]:
        extra = self._connector.read_page(tree_of(page), page.url) if self._connector.reads_pages else Discovered()
        return Answer(page.url, header(page, "Refresh"), extra.is_listing, self._login.marker_for(page.url)), extra

    async def read(self, visit: Visit, response: Response, sheets: dict[str, Sheet]) -> str | None:
        """Set the visit's navigation or its problem. If the page only sends its reader on, say where.

        If the page needs no stylesheets but `sheets`, the worker that finds its links extracts it too.
        """
        await self._fetcher.once(("missing", urls.origin(visit.url)), lambda: self._learn_missing_page(visit.url))
        if self._scope.is_start_target(visit.url):
            self._detector.starts |= {visit.url}
        try:
            answer, extra = self._answer(response)
            result = await self._examine(visit, response, answer, sheets)
            visit.http_status = None  # if it is refused, it is logged as when a middleware refuses it
            await self._login.review_examined(response, result.login)
            visit.http_status = response.status
            if (target := result.facts.found.refresh) and self._scope.address(target).key != visit.url:
                return target
            if result.is_home_like_probe is not None:
                self._detector.learn_from_home(visit.url, result.is_home_like_probe)
            visit.problem = result.problem
            if not visit.problem:
                navigation = navigation_of(response, visit.url, result.facts, extra, self._scope)
                await self._read_with_later_pages(visit, response, result, navigation)
            return None
        except DocumentError:  # no page is stored unjudged: it may be a login page, or an audience's copy
            visit.snapshot = visit.data = None
            raise
        finally:
            release_tree(response)

    async def _learn_missing_page(self, beside: str) -> None:
        """Ask for a page that cannot exist."""
        with suppress(DocumentError):
            response = await self._fetcher.get(urljoin(beside, PROBE))
            self._detector.learn(response.url, response.status, tree_of(response) if is_page(response) else None)

    async def _examine(self, visit: Visit, page: Response, answer: Answer, sheets: dict[str, Sheet]) -> Examination:
        snapshot = visit.snapshot
        assert snapshot
        release_tree(page)  # a middleware may have parsed it, and it may now wait long for a worker
        source = Source(visit.url, page.body, snapshot.content_type, sheets)

        async def in_worker(*, extracts: bool) -> Examination:
            task = (source, answer, self._config, self._detector, extracts)
            return await asyncio.wrap_future(self._workers.submit(examine, *task, seconds=self._config.limits.seconds))

        if visit.reads_as or self._run.store.has_blob(snapshot.sha256):  # the store most likely has its extraction
            return await in_worker(extracts=False)
        try:
            result = await in_worker(extracts=True)
        except DocumentError as error:  # a page that cannot be extracted may still give its links
            if error.reason == Reason.TIMEOUT:  # it is not waited for a second time
                visit.early = error.problem
            return await in_worker(extracts=False)
        if early := result.extraction:
            key = extraction_key(replace(snapshot, sheets=early.sheets), early.options)
            record = replace(early.packed.record, key=key, extractor=extractor_version(formats.HTML))
            visit.early = replace(early.packed, record=record)
        return result

    async def _read_with_later_pages(
        self, visit: Visit, first: Response, result: Examination, navigation: Navigation
    ) -> None:
        self._scope.actions.update(navigation.actions)  # before any part is asked for
        snapshot, found, later = visit.snapshot, result.facts.found, []
        assert snapshot
        visit.snapshot = visit.data = None  # if a part fails, the first page alone is no version
        if rendering := first.meta.get(RENDERING):
            later += self._from_browser(visit.url, first, rendering, navigation)
        if result.has_form_controls and (form := web_form(tree_of(first), first.url)):
            later += await self._from_form(visit, first, form, navigation)
        if found.related and not navigation.unindexed and not later:
            for part in await later_parts(self._fetcher, first, found):
                key = self._scope.address(part.url).key
                add_part(navigation, self.navigation(key, part))
                navigation.parts.append(key)
                later.append((key, part.body))
        visit.navigation, visit.data = navigation, join_parts(first.body, later)
        visit.snapshot = snapshot
        if later:
            visit.snapshot, visit.reads_as = replace(snapshot, sha256=sha256(visit.data)), None
        else:
            navigation.marks = result.marks

    def _from_browser(
        self, key: str, first: Response, rendering: Rendering, navigation: Navigation
    ) -> list[tuple[str, bytes]]:
        """A script may take rows out of a long table, so the links that the server sent count too."""
        shell = rendering.shell
        sent = outline(parsed_page(shell), header(shell, "Refresh")).links
        sent = [link for link in sent if "%7B%7B" not in link]  # not a template's {{url}}
        release_tree(shell)
        known = navigation.passed_over
        navigation.links = list(
            dict.fromkeys(navigation.links + [k for k in self._scope.register(sent) if k not in known])
        )
        later = self._add_pages(key, first, [first.replace(body=body) for body in rendering.later_pages], navigation)
        if rendering.has_paged:
            _note_pager(navigation, is_cut=rendering.is_cut)
        return later

    async def _from_form(
        self, visit: Visit, first: Response, form: WebForm, navigation: Navigation
    ) -> list[tuple[str, bytes]]:
        # A list beside the main may stand on every page of the portal, and is not worth turning from each.
        main = tree_of(first).css_first(rule_for(self._config, visit.url).options.main or MAINS)
        beside = [grid for grid, controls in form.pagers.items() if main and not is_inside(controls[0].node, main)]
        for grid in beside:
            del form.pagers[grid]
        grids = await postbacks.walk_grids(self._fetcher, first, visit.url, form, self.most_grid_pages)
        later = self._add_pages(visit.url, first, grids.pages, navigation)
        before = self._run.store.navigation(self._run.pages.get(visit.url) or Page(visit.url))
        # A list that has never been read to its end gives what it can, with a case.
        error = grids.error if before.posts and "pager" not in before.controls else None
        if grids.is_cut or (grids.error and not error):
            _note_pager(navigation, is_cut=True)
        navigation.controls += ["side pager"] if beside else []
        for name, button in grids.named_buttons():
            key = self._members.add_button(visit.url, name, partial(self._press, button))
            self._scope.name_button(button.link, key)
            navigation.links.append(key)
        navigation.posts = True
        if error:
            # The last answer's links stand in for the pages that were not read. Its files fail with it, and stay.
            add_part(navigation, before)
            navigation.hidden, visit.navigation = before.hidden, navigation
            raise error
        return later

    async def _press(self, button: postbacks.Button) -> Response:
        async with self._fetcher.turn:
            return await self._fetcher.get(button.request(), follow=False)

    def _add_pages(
        self, key: str, first: Response, pages: Sequence[Response], navigation: Navigation
    ) -> list[tuple[str, bytes]]:
        """Add the links of a list's later pages, and give those that belong to the text. A side list's do not."""
        main = rule_for(self._config, key).options.main
        parts, texts = [], {main_text(first, main)} if pages else set()
        for number, page in enumerate(pages, 2):
            add_part(navigation, self.navigation(key, page))
            if (text := main_text(page, main)) not in texts:
                parts.append((postbacks.page_name(key, number), page.body))
            texts.add(text)
            release_tree(page)
        return parts


def _note_pager(navigation: Navigation, *, is_cut: bool) -> None:
    navigation.controls = [kind for kind in navigation.controls if kind != "pager"] + ["pager"] * is_cut
