"""Fetching one URL, and making a Visit of the answer: its bytes, links and stylesheets."""

from collections.abc import Callable, Sequence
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

NO_FILE = Problem(Reason.NOT_A_DOCUMENT, "its button gives a page, and no file")


class Visitor:
    def __init__(self, fetcher: Fetcher, run: OpenRun, workers: WorkerPool, *, conditional: bool) -> None:
        self._fetcher, self._config, self._scope, self._run = fetcher, fetcher.config, fetcher.scope, run
        self._conditional, self._revalidator = conditional, Revalidator(fetcher)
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
        config, known = self._config, self._run.pages.get(address.key)
        rule = rule_for(config, address.key)
        render = visit.role == "document" and rule.render
        account = config.auth and [config.auth.kind, config.auth.username]  # another may be shown another text
        settings = [config.preset, config.languages, config.fetch.obey_noindex, account, render]
        settings += [__version__, extractor_version(formats.HTML), self._scope.is_excluded(address.url)]
        # Other settings need a new download. Other selectors need only a new look at the stored page.
        fetched_under, selectors = (
            chain.digest(each)[:12] for each in (settings, [rule.options.main, rule.options.drop, rule.index])
        )
        visit.read_under = f"{fetched_under} {selectors}"
        conditions = responses.conditions(known, fetched_under) if self._conditional else {}
        async with self._fetcher.turn:
            request = request_for(address.url, visit.role, conditions, render=render, **meta)
            request.meta[EXAMINED] = visit.role == "document" and not (render or self.connector.reads_pages)
            response = await self._revalidator.get(request, follow=visit.role == "sitemap")
        visit.http_status = response.status
        if response.status == 304 and conditions and known and known.reason == Reason.NOT_A_DOCUMENT:
            visit.problem, visit.etag, visit.modified = NO_PRINT, known.etag, known.modified
        elif response.status == 304 and conditions and known:
            self._recall(visit, known)
            if known.read_under != visit.read_under:
                self._judge_again(visit, address.url)
        elif target := responses.redirect_target(response):
            self._redirect(visit, target)
        elif problem := responses.status_problem(response):
            visit.problem = problem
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
        if target := responses.redirect_target(answer):
            self._redirect(visit, target)
        elif problem := responses.status_problem(answer):
            visit.problem = problem
        elif responses.is_page(answer):
            visit.problem = NO_FILE
        else:
            await self._read(visit, answer, render=False)

    def _recall(self, visit: Visit, known: Page) -> None:
        assert known.snapshot
        store = self._run.store
        visit.snapshot, visit.fingerprint = store.snapshot(known.snapshot), known.fingerprint
        visit.etag, visit.modified = known.etag, known.modified
        if visit.snapshot.media_type in (formats.HTML, formats.XML):
            visit.navigation = store.navigation(known)
        if visit.snapshot.media_type == formats.XML:
            visit.role, visit.problem = "sitemap", Problem(Reason.SITEMAP, "")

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

    def _judge_again(self, visit: Visit, url: str) -> None:
        """Whether a page is a listing depends on its rule's main and drop."""
        snapshot, before = visit.snapshot, visit.navigation
        if snapshot is None or before is None or snapshot.media_type != formats.HTML:
            return
        data = self._run.store.source(snapshot).data
        page = Response(url, headers={"Content-Type": snapshot.content_type}, body=data)
        visit.navigation = self._pages.navigation(visit.url, page)
        visit.navigation.unindexed |= before.unindexed and before.kind is None  # by a header, which is not stored

    def _redirect(self, visit: Visit, target: str) -> None:
        if is_login_url(target) and not is_login_url(visit.url):
            visit.problem = Problem(Reason.FORBIDDEN, "it redirects to a login page")
            return
        visit.target = self._scope.register_redirect(visit.url, target)
        visit.problem = Problem(Reason.REDIRECT, f"to {visit.target}")

    async def _read(self, visit: Visit, response: Response, *, render: bool) -> None:
        content_type, name = responses.header(response, "Content-Type"), responses.name_for_type(response)
        media_type = formats.media_type(response.body, content_type, name)
        if visit.role == "sitemap" or not formats.is_document(media_type):
            problem = unreadable_type(name, content_type)
            is_damaged = visit.role == "document" and problem.reason == Reason.CORRUPT
            if visit.role == "document" and not is_damaged and archives.is_archive(response.body):
                self._files.read_archive(visit, response.body)
                return
            if not self._read_sitemap(visit, response):
                visit.problem = problem if is_damaged else Problem(Reason.NOT_A_DOCUMENT, "")
                return
            media_type = formats.XML
        if media_type == formats.HTML and not render:
            response = await self._api.with_content(response)
        is_file = media_type not in (formats.HTML, formats.XML)
        is_unindexed = is_file and self._config.fetch.obey_noindex and responses.says_noindex(response)
        if is_file and not is_unindexed:
            await self._files.look_inside(visit, media_type, response.body)
        if not (is_file and visit.problem):
            visit.snapshot = replace(responses.snapshot_of(response, media_type), url=visit.url)
            visit.data = response.body
        if is_unindexed:
            visit.navigation = Navigation(unindexed=True)
            return
        is_known = media_type == formats.HTML and not render and self._recall_despite_tokens(visit)
        if is_known:  # it says as little of the login as a 304 does
            unchanged = Response(response.url, 304, flags=response.flags, request=response.request)
            await self._login.review_examined(unchanged, "neither")
        elif media_type == formats.HTML and (target := await self._pages.read(visit, response, self._sheets.at_hand)):
            self._redirect(visit, target)
        is_uncertain = render or _must_be_read_again(visit.navigation) or may_be_cut(response, media_type)
        is_uncertain |= self._gives_api_token(visit)
        if not is_uncertain and (visit.problem in (None, NO_PRINT) or visit.role == "sitemap"):
            visit.etag, visit.modified = responses.validators(response)

    def _gives_api_token(self, visit: Visit) -> bool:
        return self.connector.needs_token and self._scope.is_start_target(visit.url)

    def _read_sitemap(self, visit: Visit, response: Response) -> bool:
        if listed := sitemaps.listed_in(response, self._config.limits, expected=visit.role == "sitemap"):
            self._note_index(visit, *listed)
        return listed is not None

    def _note_index(self, visit: Visit, links: list[str], indexes: list[str], unread: Sequence[str] = ()) -> None:
        visit.role, visit.problem = "sitemap", Problem(Reason.SITEMAP, "")
        register = self._scope.register
        visit.navigation = Navigation(links=register(links), sitemaps=register(indexes), controls=list(unread))

    async def _read_collection(self, visit: Visit, url: str) -> None:
        before = self._run.store.navigation(self._run.pages.get(visit.url) or Page(visit.url))
        found = await self._api.read_collection(url, has_listed=bool(before.links or before.sitemaps))
        visit.http_status = 200
        self._note_index(visit, found.links, found.indexes, found.unread)
        assert visit.navigation
        visit.navigation.own_permissions = self._scope.keys(found.own_permissions)
        visit.navigation.drafts = self._scope.keys(found.drafts)


def _must_be_read_again(navigation: Navigation | None) -> bool:
    """The store does not keep a link's token or a form's state, and a first page says nothing of its later parts."""
    if navigation is None:
        return False
    links = navigation.links + navigation.pictures
    is_passing = urls.is_masked(" ".join(links)) or any(urls.is_member(link) for link in links if "#" in link)
    return is_passing or navigation.posts or bool(navigation.parts)
