"""Fetching each stylesheet once in a run, and falling back on its last stored copy."""

import codecs
import re
from functools import partial
from urllib.parse import urlsplit

from msgspec.structs import replace
from scrapy.http import Response

from portal_extract.crawl.engine import responses
from portal_extract.crawl.engine.client import Fetcher, request_for
from portal_extract.crawl.engine.revalidation import Revalidator
from portal_extract.errors import DocumentError
from portal_extract.model import MEGABYTE, Problem, Sheet
from portal_extract.publish.run import OpenRun
from portal_extract.publish.visit import Visit
from portal_extract.readers import formats
from portal_extract.readers.html.style.sheet_list import gather
from portal_extract.reasons import Reason
from portal_extract.store.records import Snapshot
from portal_extract.utils import urls

_CSS = "text/css"
# A part of an address that is a hash, a build number or a version.
_VERSION = re.compile(r"[?&](?:v|ver|version|rev|t)=[^&]*|[-._/=?](?:(?=[A-Za-z]*\d)[0-9A-Za-z]{4,}|v\d+)(?=[-._/&]|$)")
_COMMENT = re.compile(rb"/\*.*?(?:\*/|\Z)", re.S)
_CSS_SYNTAX = re.compile(rb"\{|/\*|@(?:import|charset|layer|namespace)\b", re.I)


class Stylesheets:
    def __init__(self, fetcher: Fetcher, run: OpenRun | None = None, *, conditional: bool = False) -> None:
        """With no `run`, nothing is stored or recalled."""
        self._fetcher, self._config, self._run = fetcher, fetcher.config, run
        self._revalidator = Revalidator(fetcher, conditional=conditional)
        self._last: tuple[list[str], dict[str, Sheet]] = [], {}
        self._data: dict[str, bytes] = {}  # by hash: some portals give one sheet a new URL on every page
        earlier = sorted(run.sheets.values(), key=lambda sheet: sheet.run) if run else []
        self._by_unversioned_name = {_unversioned(each.url): each.snapshot for each in earlier if each.snapshot}

    @property
    def at_hand(self) -> dict[str, Sheet]:
        """Those of the last page, which the next one most likely names too."""
        return self._last[1]

    async def of_page(self, named: list[str]) -> dict[str, Sheet]:
        """The sheets that a page names, and all that they import."""
        if named != self._last[0]:  # most pages name the same
            self._last = named, await self._gather(named)
        return self._last[1]

    async def _gather(self, named: list[str]) -> dict[str, Sheet]:
        steps = gather(named, self._config.limits, lambda url: urls.matches(self._config.ignore_stylesheets, url))
        try:
            wanted = next(steps)
            while True:
                started = [self._fetcher.once(("sheet", url), partial(self.get, url)) for url in wanted]
                wanted = steps.send([await each for each in started])
        except StopIteration as finished:
            sheets: dict[str, Sheet] = finished.value
            return sheets

    async def get(self, url: str) -> Sheet:
        visit = Visit(urls.masked(urls.canonical(url)), "stylesheet", read_under=_CSS)
        known = self._run.sheets.get(visit.url) if self._run else None
        stored = self._run.store.snapshot(known.snapshot) if self._run and known and known.snapshot else None
        predecessor = None if known else self._predecessor(visit.url)
        request = request_for(url, "stylesheet", download_maxsize=self._config.limits.stylesheet_mb * MEGABYTE)
        problem: Problem | None = None
        try:
            response = await self._revalidator.get(visit, request, known, _CSS)
        except DocumentError as error:
            problem = error.problem
        else:
            if response is None:
                visit.snapshot = stored
            elif not (problem := _problem(response) or self._damage(response.body, stored or predecessor)):
                visit.snapshot, visit.data = responses.snapshot_of(response, _CSS), response.body
                visit.etag, visit.modified = responses.validators(response)
        if problem and predecessor:  # it becomes the stored copy of this URL, for later runs too
            visit.snapshot = predecessor
            problem = replace(problem, message=f"{problem.message}; the last copy of {predecessor.url} is used")
        elif problem and stored:
            problem = replace(problem, message=f"{problem.message}; its last stored copy is used")
        visit.problem = problem or Problem(Reason.STYLESHEET, "")
        if self._run:
            self._run.record(visit)
        if snapshot := visit.snapshot or stored:
            return self._sheet(snapshot, visit.data)
        return Sheet(url, problem=_advice(url, visit.problem))

    def _predecessor(self, url: str) -> Snapshot | None:
        """The sheet that a new URL renames, as site.3c4d.css renames site.1a2b.css during a deployment."""
        snapshot = self._by_unversioned_name.get(_unversioned(url))
        return self._run.store.snapshot(snapshot) if self._run and snapshot else None

    def _damage(self, body: bytes, last: Snapshot | None) -> Problem | None:
        """A sheet that is now empty, or only the start of its last copy, would show what it hid."""
        whole = (self._sheet(last, None).data or b"").strip() if last else b""
        if not _has_rules(whole):
            return None
        if not _has_rules(body):
            return Problem(Reason.STYLESHEET_UNAVAILABLE, "it is empty")
        if whole != body.strip() and whole.startswith(body.strip()) and not body.rstrip().endswith((b"}", b"*/")):
            return Problem(Reason.STYLESHEET_UNAVAILABLE, "it stops in the middle of a rule")
        return None

    def _sheet(self, snapshot: Snapshot, data: bytes | None) -> Sheet:
        if snapshot.sha256 not in self._data:
            self._data[snapshot.sha256] = self._run.store.blob(snapshot.sha256) if self._run else data or b""
        return Sheet(snapshot.url, self._data[snapshot.sha256], snapshot.content_type, snapshot.sha256)


def _unversioned(url: str) -> str:
    origin = urls.origin(url)
    return origin + _VERSION.sub("", url.removeprefix(origin))


def _problem(response: Response) -> Problem | None:
    if response.status == 204:
        return None
    if problem := responses.status_problem(response):
        return problem
    if formats.media_type(response.body[:16384]) == formats.HTML:
        return Problem(Reason.STYLESHEET_UNAVAILABLE, "it answers with a web page, such as a login or error page")
    if _is_message(response.body):
        return Problem(Reason.STYLESHEET_UNAVAILABLE, "it answers with something that is no CSS, such as an error")
    return None


def _has_rules(body: bytes) -> bool:
    """A failed build often leaves only a comment."""
    return bool(_COMMENT.sub(b"", body.removeprefix(codecs.BOM_UTF8)).strip())


def _is_message(body: bytes) -> bool:
    """Plain words, XML or JSON. Read as CSS they would hide nothing, so all that the sheet hides would leak."""
    text = body.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"").strip()
    return bool(text) and (text.startswith((b"{", b"[{")) or not _CSS_SYNTAX.search(text))


def _advice(url: str, problem: Problem) -> str | None:
    """None for a sheet that has never existed: a browser skips it too."""
    if problem.reason == Reason.NOT_FOUND:
        return None
    ignore = f'ignore_stylesheets = ["{urlsplit(url).path}*"]'
    return f"{problem.message}; if it hides nothing, add {ignore}"
