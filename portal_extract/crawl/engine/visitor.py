"""Fetching one URL, and making a Visit of the answer: its bytes, links and stylesheets."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from scrapy.http import Response

from portal_extract import __version__
from portal_extract.config.marks import PRIVATE
from portal_extract.config.rules import is_open, rule_for
from portal_extract.crawl.auth.login_detection import is_login_url
from portal_extract.crawl.auth.middleware import EXAMINED, LoginMiddleware, SessionRenewedError
from portal_extract.crawl.auth.redaction import redacted
from portal_extract.crawl.engine import archives, responses, sitemaps
from portal_extract.crawl.engine.client import Fetcher, request_for
from portal_extract.crawl.engine.files import Files
from portal_extract.crawl.engine.frontier import QueuedUrl
from portal_extract.crawl.engine.page_reader import PageReader
from portal_extract.crawl.engine.pictures import Pictures
from portal_extract.crawl.engine.platform_api import PlatformApi
from portal_extract.crawl.engine.revalidation import Revalidator, may_be_cut, renewed_tokens
from portal_extract.crawl.engine.scope import Address
from portal_extract.crawl.engine.stylesheets import Stylesheets
from portal_extract.crawl.platforms.base import Discovered
from portal_extract.errors import DocumentError
from portal_extract.extraction.cache_key import extractor_version
from portal_extract.extraction.extract import sha256, unreadable_type
from portal_extract.extraction.workers import WorkerPool
from portal_extract.model import Problem, Sheet
from portal_extract.publish.run import OpenRun
from portal_extract.publish.visit import Visit
from portal_extract.readers import formats
from portal_extract.readers.pictures import NO_PRINT
from portal_extract.reasons import Reason
from portal_extract.store import chain
from portal_extract.store.records import Navigation, Page
from portal_extract.utils import urls

_SITEMAP = Problem(Reason.SITEMAP, "")
NO_FILE = Problem(Reason.NOT_A_DOCUMENT, "its button gives a page, and no file")


class Visitor:
    def __init__(self, fetcher: Fetcher, run: OpenRun, workers: WorkerPool, *, conditional: bool) -> None:
        self._fetcher, self._config, self._scope, self._run = fetcher, fetcher.config, fetcher.scope, run
        self._conditional, self._revalidator = conditional, Revalidator(fetcher, conditional=conditional)
        self._sheets = Stylesheets(fetcher, run, conditional=conditional)
        self._api = PlatformApi(fetcher)
        self.connector = self._api.connector
        self._files = Files(self._config.limits)
        self._pages = PageReader(fetcher, run, self.connector, self._files.members, workers)
        self._pictures = Pictures(fetcher, self._files.shows_print, run, conditional=conditional)
        self._login, self._reads_pictures = LoginMiddleware.of(fetcher.crawler), True
        self.on_links_found: Callable[[Visit], None] = lambda visit: None  # before a page's sheets and pictures come

    def spare_the_portal(self) -> None:
        """For a trial: no pictures, and only the start of a long list."""
        self._reads_pictures, self._pages.most_grid_pages = False, 1

    def close(self) -> None:
        for each in (self._files, self._fetcher, self._pictures):
            each.close()

    async def visit(self, queued: QueuedUrl, **meta: object) -> Visit:
        """One hop: a redirect comes back with its `target`."""
        visit = Visit(queued.address.key, queued.role, again=partial(self.visit, queued))
        visit.known = self._run.pages.get(visit.url)
        try:
            if urls.is_member(visit.url):
                await self._read_member(visit)
            elif visit.role == "sitemap" and self.connector.is_index(visit.url):
                await self._read_collection(visit, queued.address.url)
            else:
                await self._fill(visit, queued.address, meta)
        except SessionRenewedError as renewed:
            return await self.visit(queued, **renewed.meta)
        except DocumentError as error:
            visit.problem = error.problem
        self._redact(visit)
        return visit

    def _redact(self, visit: Visit) -> None:
        """It comes last, since the page's links may need the secret."""
        snapshot, data = visit.snapshot, visit.data
        if self._config.auth and snapshot and data and snapshot.media_type in (formats.HTML, formats.TEXT, formats.XML):
            visit.data = redacted(data, self._fetcher.session)
            visit.snapshot = snapshot if visit.data == data else replace(snapshot, sha256=sha256(visit.data))

    async def _fill(self, visit: Visit, address: Address, meta: dict[str, object]) -> None:
        config, known, rule = self._config, visit.known, rule_for(self._config, address.key)
        render = visit.role == "document" and rule.render
        account = config.auth and [config.auth.kind, config.auth.username]  # another may be shown another text
        settings = [config.preset, config.languages, config.fetch.obey_noindex, account, render]
        settings += [__version__, extractor_version(formats.HTML), self._scope.is_excluded(address.url)]
        # Other settings need a new download. Other selectors need only a new look at the stored page.
        fetched_under = chain.digest(settings)[:12]
        visit.read_under = f"{fetched_under} {chain.digest([rule.options.main, rule.options.drop, rule.index])[:12]}"
        request = request_for(address.url, visit.role, None, render=render, **meta)
        request.meta[EXAMINED] = visit.role == "document" and not (render or self.connector.reads_pages)
        async with self._fetcher.turn:
            response = await self._revalidator.get(visit, request, known, fetched_under)
        if response is None:
            self._recall(visit, address.url)
        else:
            await self._read(visit, response, render=render)
        if visit.snapshot and visit.navigation and not visit.problem:
            self.on_links_found(visit)
            visit.snapshot = replace(visit.snapshot, sheets=await self._resources(visit.url, visit.navigation, known))

    async def _resources(self, key: str, navigation: Navigation, known: Page | None) -> dict[str, Sheet]:
        """A page's stylesheets, which are stored already, and its pictures, which are stored with it."""
        sheets = {url: replace(s, data=None) for url, s in (await self._sheets.of_page(navigation.sheets)).items()}
        if not (navigation.pictures and self._reads_pictures):
            return sheets
        before = self._run.store.snapshot(known.snapshot).sheets if known and known.snapshot else {}
        # A picture's print becomes the page's text, so it must not come from an area that a rule restricts further.
        own = rule_for(self._config, key, navigation.marks).access_level
        labels = {name: rule_for(self._config, name).access_level for name in navigation.pictures}
        named = [name for name, label in labels.items() if label in (None, own) or is_open(self._config, label)]
        return sheets | await self._pictures.of_page(named, before)

    async def _read_member(self, visit: Visit) -> None:
        answer = await self._files.members.read(visit.url, self._run.pages)
        if isinstance(answer, bytes):
            visit.http_status = 200
            await self._files.read_member(visit, answer, visit.url.partition("#")[2])
            return
        visit.http_status = answer.status
        if responses.is_page(answer) and not responses.status_problem(answer):
            visit.problem = NO_FILE
        else:
            await self._read(visit, answer, render=False)

    def _recall(self, visit: Visit, url: str) -> None:
        known, store = visit.known, self._run.store
        assert known
        if known.snapshot is None or known.reason == Reason.NOT_A_DOCUMENT:
            visit.problem = NO_PRINT
            return
        visit.snapshot = snapshot = store.snapshot(known.snapshot)
        visit.fingerprint = known.fingerprint
        if snapshot.media_type == formats.XML:
            visit.role, visit.problem, visit.navigation = "sitemap", _SITEMAP, store.navigation(known)
        elif snapshot.media_type == formats.HTML:
            visit.navigation = before = store.navigation(known)
            if known.read_under != visit.read_under:  # whether a page is a listing depends on its rule's main and drop
                page = Response(url, headers={"Content-Type": snapshot.content_type}, body=store.source(snapshot).data)
                visit.navigation = self._pages.navigation(visit.url, page)
                # A header may have said so, and headers are not stored.
                visit.navigation.unindexed |= before.unindexed and before.kind is None

    def _recall_despite_tokens(self, visit: Visit) -> bool:
        """A page that differs in unseen tokens alone is not read again. Tell whether its links are known too."""
        known, store = visit.known, self._run.store
        if not (self._conditional and known and known.snapshot and known.has_text and visit.data):
            return False
        old = store.snapshot(known.snapshot)
        if known.read_under != visit.read_under or not store.has_blob(old.sha256):
            return False
        if (gone := renewed_tokens(store.blob(old.sha256), visit.data)) is None:
            return False
        navigation = store.navigation(known)
        # The selector of a rule may name a hidden field, so its mark is looked for again.
        navigation.marks = {mark: holds for mark, holds in navigation.marks.items() if mark == PRIVATE}
        content = store.extraction(known.extraction).content if known.extraction else None
        was_read = repr(navigation).encode() + (store.blob(content) if content else b"")
        if any(token in was_read for token in gone):  # it is part of a link or of the text after all
            return False
        visit.reads_as = old
        if _must_be_read_again(navigation) or self._gives_api_token(visit):
            return False
        visit.navigation, visit.fingerprint = navigation, known.fingerprint
        return True

    def _redirect(self, visit: Visit, target: str) -> None:
        if is_login_url(target) and not is_login_url(visit.url):
            visit.problem = Problem(Reason.FORBIDDEN, "it redirects to a login page")
            return
        visit.target = self._scope.register_redirect(visit.url, target)
        visit.problem = Problem(Reason.REDIRECT, f"to {visit.target}")

    async def _read(self, visit: Visit, response: Response, *, render: bool) -> None:
        if target := responses.redirect_target(response):
            self._redirect(visit, target)
            return
        if problem := responses.status_problem(response):
            visit.problem = problem
            return
        media_type = responses.media_type(response)
        if visit.role == "sitemap" or not formats.is_document(media_type):
            self._read_other(visit, response)
            is_settled = visit.role == "sitemap" and visit.snapshot is not None
        elif media_type == formats.HTML:
            response = response if render else await self._api.with_content(response)
            await self._read_page(visit, response, render=render)
            is_settled = visit.problem is None and not may_be_cut(response, media_type)
        else:
            await self._read_file(visit, response, media_type)
            is_unindexed = visit.navigation and visit.navigation.unindexed  # a 304 would not bring that back
            is_settled = visit.problem in (None, NO_PRINT) and not (is_unindexed or may_be_cut(response, media_type))
        if is_settled and not (render or _must_be_read_again(visit.navigation) or self._gives_api_token(visit)):
            visit.etag, visit.modified = responses.validators(response)

    async def _read_page(self, visit: Visit, response: Response, *, render: bool) -> None:
        _keep(visit, response, formats.HTML)
        if not render and self._recall_despite_tokens(visit):  # it says as little of the login as a 304 does
            unchanged = Response(response.url, 304, flags=response.flags, request=response.request)
            await self._login.review_examined(unchanged, "neither")
        elif target := await self._pages.read(visit, response, self._sheets.at_hand):
            self._redirect(visit, target)

    async def _read_file(self, visit: Visit, response: Response, media_type: str) -> None:
        if self._config.fetch.obey_noindex and responses.says_noindex(response):
            visit.navigation = Navigation(unindexed=True)
        else:
            await self._files.look_inside(visit, media_type, response.body)
        if not visit.problem:
            _keep(visit, response, media_type)

    def _read_other(self, visit: Visit, response: Response) -> None:
        """An archive or a sitemap, or else nothing of use."""
        problem = unreadable_type(responses.name_for_type(response), responses.header(response, "Content-Type"))
        is_damaged = visit.role == "document" and problem.reason == Reason.CORRUPT
        if visit.role == "document" and not is_damaged and archives.is_archive(response.body):
            self._files.read_archive(visit, response.body)
        elif listed := sitemaps.listed_in(response, self._config.limits, expected=visit.role == "sitemap"):
            self._note_index(visit, Discovered(*listed))
            _keep(visit, response, formats.XML)
        else:
            visit.problem = problem if is_damaged else Problem(Reason.NOT_A_DOCUMENT, "")

    def _gives_api_token(self, visit: Visit) -> bool:
        return self.connector.needs_token and self._scope.is_start_target(visit.url)

    def _note_index(self, visit: Visit, found: Discovered) -> None:
        visit.role, visit.problem = "sitemap", _SITEMAP
        visit.navigation = Navigation(
            links=self._scope.register(found.links),
            sitemaps=self._scope.register(found.indexes),
            controls=found.unread,
            own_permissions=self._scope.keys(found.own_permissions),
            drafts=self._scope.keys(found.drafts),
        )

    async def _read_collection(self, visit: Visit, url: str) -> None:
        before = self._run.store.navigation(visit.known or Page(visit.url))
        self._note_index(visit, await self._api.read_collection(url, has_listed=bool(before.links or before.sitemaps)))
        visit.http_status = 200


def _keep(visit: Visit, response: Response, media_type: str) -> None:
    visit.snapshot, visit.data = replace(responses.snapshot_of(response, media_type), url=visit.url), response.body


def _must_be_read_again(navigation: Navigation | None) -> bool:
    """The store does not keep a link's token or a form's state, and a first page says nothing of its later parts."""
    if navigation is None:
        return False
    links = navigation.links + navigation.pictures
    is_passing = urls.is_masked(" ".join(links)) or any(urls.is_member(link) for link in links if "#" in link)
    return is_passing or navigation.posts or bool(navigation.parts)
