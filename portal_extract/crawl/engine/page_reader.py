"""Reading a fetched page for the crawl: where it leads, and the later pages that belong to it."""

import asyncio
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from scrapy.http import Response

from portal_extract.config import rule_for
from portal_extract.config.marks import find_marks
from portal_extract.crawl.engine import postbacks
from portal_extract.crawl.engine.client import Fetcher, release_tree, tree_of
from portal_extract.crawl.engine.members import Members
from portal_extract.crawl.engine.missing_pages import MissingPages
from portal_extract.crawl.engine.navigation import add_part, links_of, navigation_of
from portal_extract.crawl.engine.pagination import later_parts, main_text
from portal_extract.crawl.filters.platforms import Platform, platform_of
from portal_extract.crawl.platforms.base import Connector
from portal_extract.crawl.render import RENDERING, Rendering
from portal_extract.extraction.extract import sha256
from portal_extract.model import Problem
from portal_extract.publish.run import OpenRun
from portal_extract.publish.visit import Visit
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.dom.tree import is_inside
from portal_extract.readers.html.links.consent import is_consent_page
from portal_extract.readers.html.links.discovery import PageLinks
from portal_extract.readers.html.links.postbacks import WebForm
from portal_extract.readers.html.parts import join_parts
from portal_extract.reasons import Reason
from portal_extract.store.records import Navigation, Page

_CONSENT_REMEDY = 'accept in a browser, and give its cookies with kind = "cookies" under [auth]'


class PageReader:
    def __init__(
        self, fetcher: Fetcher, run: OpenRun, connector: Connector, members: Members, turn: asyncio.Semaphore
    ) -> None:
        self._fetcher, self._config, self._scope, self._run = fetcher, fetcher.config, fetcher.scope, run
        self._connector, self._members, self._turn = connector, members, turn
        self._missing = MissingPages(fetcher)
        self.most_grid_pages = postbacks.MOST_PAGES

    def close(self) -> None:
        self._missing.close()

    def navigation(self, key: str, page: Response) -> Navigation:
        """Of a stored page, or of a later page of a list."""
        platform = platform_of(tree_of(page), self._config.preset)
        return navigation_of(page, key, links_of(page), self._scope, platform, self._connector)

    async def read(self, visit: Visit, response: Response) -> str | None:
        """Set the visit's navigation or its problem. If the page only sends its reader on, say where."""
        await self._missing.probe(visit.url)
        try:
            tree, found = tree_of(response), links_of(response)
            if found.refresh and self._scope.address(found.refresh).key != visit.url:
                return found.refresh
            platform, rule = platform_of(tree, self._config.preset), rule_for(self._config, visit.url)
            if platform.is_missing(tree) or self._missing.detector.is_missing(visit.url, tree):
                visit.problem = Problem(Reason.SOFT_404, "it is the portal's page for a missing page")
            elif not rule.index and is_consent_page(tree, rule.options.main, len(found.links)):
                visit.problem = Problem(Reason.CONSENT_REQUIRED, f"the page only asks for consent: {_CONSENT_REMEDY}")
            else:
                await self._read_with_later_pages(visit, response, found, platform)
            return None
        finally:
            release_tree(response)

    async def _read_with_later_pages(self, visit: Visit, first: Response, found: PageLinks, platform: Platform) -> None:
        navigation = navigation_of(first, visit.url, found, self._scope, platform, self._connector)
        self._scope.actions.update(navigation.actions)  # before any part is asked for
        snapshot, later = visit.snapshot, []
        assert snapshot
        visit.snapshot = visit.data = None  # if a part fails, the first page alone is no version
        if rendering := first.meta.get(RENDERING):
            later += self._from_browser(visit.url, first, rendering, navigation)
        if found.form and (found.form.pagers or found.form.downloads):
            later += await self._from_form(visit, first, found.form, navigation)
        if found.related and not navigation.unindexed and not later:
            for part in await later_parts(self._fetcher, first, found, self._turn):
                key = self._scope.address(part.url).key
                add_part(navigation, self.navigation(key, part))
                navigation.parts.append(key)
                later.append((key, part.body))
        visit.navigation, visit.data = navigation, join_parts(first.body, later)
        visit.snapshot = snapshot
        if later:
            visit.snapshot, visit.reads_as = replace(snapshot, sha256=sha256(visit.data)), None
        else:  # while its tree is at hand
            source = first.body, snapshot.content_type
            navigation.marks = find_marks(self._config, visit.url, {}, lambda: source, tree_of(first))

    def _from_browser(
        self, key: str, first: Response, rendering: Rendering, navigation: Navigation
    ) -> list[tuple[str, bytes]]:
        """A script may take rows out of a long table, so the links that the server sent count too."""
        sent = [link for link in links_of(rendering.shell).links if "%7B%7B" not in link]  # not a template's {{url}}
        release_tree(rendering.shell)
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
        grids = await postbacks.walk_grids(self._fetcher, first, visit.url, form, self._turn, self.most_grid_pages)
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
        async with self._turn:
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
