"""Documents whose link gets a new token. Such a document keeps the address under which it was first published.

A new address renews an old one that differs from it in tokens alone, and that nothing leads to any more. They must also
have the same text, or the same label on the same page, or be the only two of their form. Each account may get a token
of its own, so an audience's address also renews another account's, if they have the same text.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, partial

from portal_extract.model import Problem
from portal_extract.publish.addresses import follow
from portal_extract.publish.run import OpenRun
from portal_extract.publish.visit import Visit
from portal_extract.reasons import Reason, Status
from portal_extract.store import chain
from portal_extract.store.packing import Packed
from portal_extract.store.records import Cause, Page
from portal_extract.utils import urls

_TOKEN = re.compile(
    r"\d{4}-?\d\d-?\d\dT[\d:%A]+Z"  # when a signature was made or ends, as S3 and Azure write it
    r"|(?<![^/=;,(._-])(?:[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[0-9a-fA-F]{12,}|\d{9,})(?![^\W_])"
    # Base64 changes case in the middle of a run of letters more often than any name does.
    r"|(?<=[/=])(?=(?:[\w+%-]*?[a-z\d][A-Z]){3})(?:[\w+-]|%2[BF]|%3D){16,}=*(?=[/&?;]|$)",
    re.ASCII,
)
_LASTING = 14  # crawls; an address that stays so long has no token, and the document moves to it
_Sign = Callable[[Page], Hashable]


def _form(url: str) -> str:
    """The address without what may be tokens."""
    origin = urls.origin(url)
    return origin + _TOKEN.sub(urls.MASK, urls.without_digests(url).removeprefix(origin))


def _has_token(url: str) -> bool:
    return urls.is_masked(url) or _form(url) != url


def record_renewals(run: OpenRun, of_others: Iterable[Page] = ()) -> None:
    """Record what a renewed link gave as a visit of the document's own address. `of_others` are other accounts'."""
    answered = (page for page in run.pages.values() if page.role == "document" and page.run == run.id)
    if fresh := [page for page in answered if page.url not in run.published and _may_renew(page)]:
        _Renewals(run).record(fresh, of_others)


def _may_renew(page: Page) -> bool:
    is_skipped = page.logged is not None and page.logged.status == Status.SKIPPED
    return not page.target and bool(page.renews or not is_skipped) and _has_token(page.url)


class _Renewals:
    def __init__(self, run: OpenRun) -> None:
        self._run, self._redirects = run, run.redirects()
        self._holders: defaultdict[str, list[Page]] = defaultdict(list)  # the pages that lead to each URL
        for _, page in sorted(run.pages.items()):
            for link in run.store.navigation(page).links if page.url not in self._redirects else ():
                self._holders[follow(self._redirects, link)].append(page)
        self._labels: dict[str, dict[str, str]] = {}

    def record(self, fresh: list[Page], of_others: Iterable[Page]) -> None:
        run, linked = self._run, [page for page in fresh if page.url in self._holders]
        for page in linked:
            page.link_label = self._label(page.url)
            # A move on a night of failure, or of an error page, would lose the document.
            page.renewals += bool(page.renews and page.has_text and self._text(page) == self._text(Page(page.renews)))
        new = [page for page in linked if page.renewals < _LASTING]
        renewed = self._same_texts(new, of_others) | self._matches(new)
        for page in linked:
            if page.renews and page.renewals >= _LASTING:
                run.record(Visit(page.renews, problem=Problem(Reason.REDIRECT, f"to {page.url}"), target=page.url))
            page.renews = renewed.get(page.url)
            run.save(page)
        # Of several new links to one document, one that gave a text counts.
        for url, page in {page.renews: page for page in sorted(linked, key=lambda page: page.has_text)}.items():
            if url:
                document = run.pages.setdefault(url, Page(url))
                document.link_label, document.is_renewed = page.link_label or document.link_label, True
                run.record(self._visit(url, page))

    def _same_texts(self, new: list[Page], of_others: Iterable[Page]) -> dict[str, str]:
        theirs = (page for page in of_others if page.url not in self._holders and not page.renews)
        by_text = {(_form(page.url), text): page.url for page in theirs if (text := self._text(page))}
        return {page.url: url for page in new if (url := by_text.get((_form(page.url), self._text(page) or "")))}

    def _matches(self, new: list[Page]) -> dict[str, str]:
        """Each new address that renews a document's, with that one."""
        run = self._run
        own = sorted(filter(_has_token, run.published.keys() & run.pages.keys()))  # an account may not have them all
        old = [run.pages[url] for url in own if url not in self._holders]
        unlinked = {page.url for page in old}
        found = {page.url: page.renews for page in new if page.renews and page.renews in unlinked}
        forms = Counter(map(_form, own))
        match = partial(self._match, old, new, found)
        match(lambda page: self._text(page) and (self._text(page), page.link_label), is_proof=True)
        match(self._text, is_proof=True)
        match(lambda page: page.link_label, is_proof=False)
        match(lambda page: forms[_form(page.url)] == 1, is_proof=False)
        return found

    def _match(self, old: list[Page], new: list[Page], found: dict[str, str], sign: _Sign, *, is_proof: bool) -> None:
        """Add the pairs that have the same sign to `found`."""
        taken = set(found.values())
        signs = {(_form(page.url), sign(page)): page.url for page in old if sign(page) and page.url not in taken}
        waiting = {page.url: (_form(page.url), sign(page)) for page in new if page.url not in found}
        rivals = Counter(waiting.values())
        for url, key in waiting.items():
            # A lasting address may look like a token, so another text counts only where tokens were seen.
            has_tokens = urls.is_masked(url) or found or self._has_renewed_before
            if key in signs and (is_proof or (has_tokens and rivals[key] == 1)):
                found[url] = signs[key]

    @cached_property
    def _has_renewed_before(self) -> bool:
        return any(page.renews for page in self._run.pages.values())

    def _text(self, page: Page) -> str | None:
        version = self._run.published.get(page.url) or (page if page.has_text else None)
        return self._run.texts.text_hash(version.extraction) if version else None

    def _label(self, url: str) -> str | None:
        """A digest of the first page that links to it, and of the link's text, if no other link there has that text."""
        holder = self._holders[url][0]
        if holder.url not in self._labels:
            targets = defaultdict(set)
            for anchor in self._run.texts.anchors(holder.snapshot, holder.extraction):
                targets[anchor.text].add(follow(self._redirects, anchor.target))
            self._labels[holder.url] = {min(each): text for text, each in targets.items() if text and len(each) == 1}
        text = self._labels[holder.url].get(url)
        return text and chain.digest([_form(holder.url), text])[:16]

    def _visit(self, url: str, page: Page) -> Visit:
        store = self._run.store
        visit = Visit(url, fetched_at=page.fetched_at, http_status=page.http_status)
        if page.is_gone and all(each.status == Status.FAILED for each in self._holders[page.url]):
            visit.problem = Problem(Reason.HTTP_ERROR, "its link has expired, and the page that gives a new one failed")
        elif page.reason:
            visit.problem = page.problem
        elif page.snapshot and page.extraction:
            visit.snapshot, visit.packed = store.snapshot(page.snapshot), Packed(store.extraction(page.extraction))
            visit.navigation = store.navigation(page) if page.navigation else None
            visit.rule, visit.fingerprint, visit.cause = page.rule, page.fingerprint, self._cause(url, page)
        return visit

    def _cause(self, url: str, page: Page) -> Cause | None:
        if (before := self._run.published.get(url)) is None:
            return None
        old, new = (self._run.texts.extraction(each.extraction) for each in (before, page))
        if old.identity == new.identity:
            return None
        if not self._run.texts.is_same_bytes(before, page):
            return "portal"
        return "extractor" if old.options == new.options else "rule"
