"""Which URLs are other names of a document: redirects, aliases, other spellings and renewed tokens."""

from collections.abc import Mapping

from portal_extract.publish import volatile
from portal_extract.publish.link_graph import follow
from portal_extract.publish.run import OpenRun
from portal_extract.publish.spellings import other_spellings
from portal_extract.reasons import Reason
from portal_extract.store.records import Page

TEMPORARY_REDIRECTS = (302, 303, 307)
_REFUSALS = (Reason.ACTION_LINK, Reason.EXCLUDED, Reason.ROBOTS, Reason.OTHER_ORIGIN)


class Addresses:
    def __init__(self, run: OpenRun) -> None:
        self._pages = run.pages
        redirects = {url: page.target for url, page in run.pages.items() if page.target}
        aliases = _aliases(run, redirects)
        # These are forgotten once nothing links to them, since a portal may make new ones every night.
        self.passing_names = {url: page.renews for url, page in run.pages.items() if page.renews}
        self.passing_names |= other_spellings(run, redirects | aliases | self.passing_names)
        self.moves = redirects | aliases | self.passing_names  # each URL that leads on, with the next one
        self.homes = {follow(self.moves, url) for url in run.starts}  # where the start URLs end

    def end(self, url: str) -> Page:
        """The page that a URL leads to, which may be its own."""
        end = follow(self.moves, url)
        return self._pages.get(end) or Page(end)

    def has_left(self, url: str) -> bool:
        """Whether a URL is no document any more. One that fails, or that leads to a failure, may still be one."""
        if self.is_loop(url) or self.is_diverted(url):
            return False
        end = self.end(url)
        return end.is_gone or (end.url != url and not end.reason)

    def is_loop(self, url: str) -> bool:
        return follow(self.moves, url) in self.moves

    def is_diverted(self, url: str) -> bool:
        """Whether a temporary redirect leads to an address that is not fetched, which says nothing of the document."""
        end = self.end(url)
        # No state is kept for most refused addresses.
        return end.url != url and (end.url not in self._pages or end.reason in _REFUSALS) and self.is_temporary(url)

    def is_temporary(self, url: str) -> bool:
        """Whether any redirect on the way from a URL is a temporary one."""
        passed = set()
        while url in self.moves and url not in passed:
            if self._pages[url].http_status in TEMPORARY_REDIRECTS:
                return True
            passed.add(url)
            url = self.moves[url]
        return False


def _aliases(run: OpenRun, redirects: Mapping[str, str]) -> dict[str, str]:
    """Pages whose canonical link names a document with the same text."""
    aliases: dict[str, str] = {}
    for url, page in sorted(run.pages.items(), reverse=True):
        if not (page.canonical and page.has_text):
            continue
        target = follow(redirects, page.canonical)
        theirs = run.pages.get(target)
        if theirs is None or theirs.is_gone or follow(aliases, target) == url:
            continue
        # While the canonical page fails, its published text stands for it.
        version = theirs if theirs.has_text else run.published.get(target)
        if version and (run.texts.is_same(version, page) or _differs_only_by_itself(run, theirs, page)):
            aliases[url] = target
    return aliases


def _differs_only_by_itself(run: OpenRun, known: Page, copy: Page) -> bool:
    """Whether a copy differs only in the lines that a page has learned, as it does until it has learned them too."""
    if not (known.watched and known.watched.extraction and copy.extraction):
        return False
    text, lines = run.texts.content(known.watched.extraction), known.watched.lines
    theirs = volatile.plain_lines(run.texts.content(copy.extraction))
    watch = volatile.Watch(volatile.as_fetched(text, lines), lines, theirs, ages=False)
    return bool(watch.left_out) and watch.is_all_that_differs(volatile.plain_lines(text))
