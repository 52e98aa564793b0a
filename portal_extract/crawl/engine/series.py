"""Cutting endless series and multiplying filters. The filters learn from this run's pages and from stored ones."""

from portal_extract.crawl.engine.scope import Scope
from portal_extract.crawl.filters.listing_variants import VariantFilter
from portal_extract.crawl.filters.not_followed import NotFollowed
from portal_extract.crawl.filters.traps import TrapGuard
from portal_extract.model import Problem
from portal_extract.publish.run import OpenRun
from portal_extract.publish.visit import Visit
from portal_extract.reasons import Reason
from portal_extract.store.records import Navigation, Page
from portal_extract.utils import urls


class SeriesLimiter:
    def __init__(self, scope: Scope, run: OpenRun, not_followed: NotFollowed) -> None:
        self._scope, self._run, self._not_followed = scope, run, not_followed
        self._known = set(run.pages)
        self._traps, self._variants = TrapGuard(), VariantFilter()
        self._is_learning = False  # a refresh that meets no new URL never needs to

    def refusal(self, key: str) -> Problem | None:
        if key in self._known or urls.is_member(key) or urls.matches(self._scope.config.allow, key):
            return None
        if not self._is_learning:
            self._is_learning = True
            for page in self._run.pages.values():
                self.learn(page, self._run.store.navigation(page))
        if self._variants.refuses(key):
            return Problem(Reason.TRAP, "it is one more filter of a listing whose filters bring nothing new")
        if why := self._traps.over_budget(key):
            self._not_followed.note(key, f"{why}; if the pages so far are no documents, add them to exclude")
            return Problem(Reason.TRAP, why)
        why = self._traps.refusal(key)
        if why and self._traps.may_be_document(key):
            self._not_followed.note(key, "the rest of a series that seemed endless")
        return Problem(Reason.TRAP, why) if why else None

    def learn(self, page: Page | Visit, navigation: Navigation) -> None:
        if self._is_learning:
            links = list(filter(self._scope.admits, [page.target] if page.target else navigation.links))
            self._traps.hear(page.url, page.fingerprint, links)
            self._variants.hear(page.url, links, is_listing=navigation.kind is not None)
