"""The latest HTML pages of a store, with the rules that a config has for each."""

from collections.abc import Sequence
from functools import cached_property, partial

from portal_extract.audit.history import source_of
from portal_extract.audit.patterns import glob_for
from portal_extract.config import Config, rule_for
from portal_extract.config.marks import Marks, find_marks
from portal_extract.config.rules import matching_rules
from portal_extract.config.schema import Rule
from portal_extract.model import Options, Source
from portal_extract.readers.formats import HTML
from portal_extract.store.queries import Queries
from portal_extract.store.records import Page
from portal_extract.utils import urls


class StoredPages:
    def __init__(self, store: Queries, config: Config) -> None:
        self.store, self.config = store, config
        self.origins = {urls.origin(url) for url in config.start_urls}
        self._marks: dict[str, Marks] = {}

    @cached_property
    def pages(self) -> dict[str, Page]:
        """Those that were read for their text, in order of URL."""
        pages = (page for _, page in sorted(self.store.pages().items()) if page.media_type == HTML)
        return {page.url: page for page in pages if page.snapshot and page.extraction and not page.is_gone}

    def source(self, url: str) -> Source:
        return source_of(self.store, self.pages[url].snapshot or 0)

    def marks(self, url: str) -> Marks:
        """A page has only the marks that its crawl asked for, so a new `when` needs its bytes."""
        if url not in self._marks:
            page = self.pages.get(url)
            self._marks[url] = find_marks(self.config, url, page.marks, partial(self._bytes, url)) if page else {}
        return self._marks[url]

    def _bytes(self, url: str) -> tuple[bytes, str]:
        snapshot = self.store.snapshot(self.pages[url].snapshot or 0)
        return self.store.blob(snapshot.sha256), snapshot.content_type

    def options(self, url: str) -> Options:
        return rule_for(self.config, url, self.marks(url)).options

    def rule_that_sets(self, key: str, url: str) -> Rule | None:
        rules = matching_rules(self.config, url, self.marks(url))
        return next((rule for rule in rules if getattr(rule, key) is not None), None)

    def glob(self, addresses: Sequence[str]) -> str:
        return glob_for(addresses, with_origin=len(self.origins) > 1)
