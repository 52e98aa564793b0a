"""Which new versions are held, so that the last good text stays until a person has looked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from urllib.parse import unquote, urlsplit

from portal_extract.errors import DocumentError
from portal_extract.extraction.extract import extract_despite_sheets
from portal_extract.model import Content, Options, Problem
from portal_extract.publish import error_pages, lost_stylesheets, truncation
from portal_extract.publish.addresses import Addresses
from portal_extract.publish.credibility import SHORT_PAGE, TextChange, first_doubt, is_short
from portal_extract.publish.run import OpenRun
from portal_extract.publish.wording import TextLine, flat, word_count
from portal_extract.readers import formats
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.reasons import NEED_A_MAIN, RENDER_HINT, REPEALS, Reason
from portal_extract.store.records import Page, Publication, Snapshot
from portal_extract.text.fingerprint import fingerprint
from portal_extract.text.render import plain_text
from portal_extract.utils import urls

_MANY_PAGES = 3  # that show one and the same text
_LONGEST_NOTICE = 2 * SHORT_PAGE  # words, with the site's menus
_SENTENCE = 5  # words; in a shorter text, an address is content and not a part of a notice
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")  # in a name such as AccessDenied.aspx
_HEX_GROUP = re.compile(r"\b[0-9a-f]{4,}\b")  # of a request's id; it may happen to have no digit
_CRAWLS_REMEMBERED = 6
_HASH_DIGITS = 8  # enough to tell a page's few recent texts apart
_FLIPS = 3  # an amendment and its withdrawal make two
_PAGES = (formats.HTML, formats.TEXT)  # what a program's message or a cut answer can be read as
_TURNED_ALIKE = Problem(Reason.SAME_TEXT, "many documents turned into this one text, as they do during maintenance")


class Versions:
    """Judges each new text against the last good one."""

    def __init__(self, run: OpenRun, addresses: Addresses) -> None:
        self._run, self._addresses, self._texts = run, addresses, run.texts
        self.held: dict[str, Problem] = {}
        self.recent_texts: dict[str, tuple[str, ...]] = {}  # the new value of Page.recent_texts
        self._confirmed: set[str] = set()  # the pages whose text a person has confirmed
        self._broken_sheets: set[str] = set()
        self._judge_published()
        self._judge_new()
        self._judge_without_main()

    @property
    def shows_outage(self) -> bool:
        return any(problem.reason == Reason.SAME_TEXT for problem in self.held.values())

    def flapping(self, url: str) -> Problem | None:
        """Also on a night when the page shows the published text, so that its case stays open."""
        texts = [text for text, _ in groupby(self.recent_texts.get(url, ()))]
        if len(texts) > _FLIPS and len(set(texts)) <= len(texts) - 2:
            return Problem(Reason.FLAPPING, f"its text has gone back and forth {len(texts) - 1} times in a few crawls")
        return None

    def _judge_published(self) -> None:
        replaced: defaultdict[str, list[Publication]] = defaultdict(list)  # by the gist of the text that came
        for url, before in self._run.published.items():
            page = self._addresses.end(url)
            if not page.has_text:
                continue
            is_same = self._texts.is_same(before, page)
            if self._run.accepted & {url, page.url} or (self._run.accepts_removals and self._was_held_with(url, page)):
                self._confirmed.add(page.url)
                self.recent_texts[url] = ()
                continue
            if not is_same and page.cause not in ("rule", "extractor"):
                change = self._change(before, page)
                if change.is_replaced:
                    # Pages that only lose lines have no text in common, unless the same lines are left.
                    replaced[_gist(page.url, change.added or self._without_title(page))].append(before)
                if doubt := self._doubt(url, before, page, change):
                    self.held[url] = doubt
                    continue
            if page.url == url:
                self._watch_for_flapping(before, page, is_same=is_same)
        for url in (before.url for group in filter(self._are_many, replaced.values()) for before in group):
            if url not in self.held or self.held[url].reason in REPEALS:
                self.held[url] = _TURNED_ALIKE
                self.recent_texts.pop(url, None)

    def _are_many(self, group: list[Publication]) -> bool:
        """Whether so many different texts do not turn into one by amendment. It holds in any language."""
        different = len({self._texts.text_hash(before.extraction) for before in group})
        return different >= _MANY_PAGES or (different > 1 and len(group) == len(self._run.published))

    def _change(self, before: Publication, page: Page) -> TextChange:
        struck = self._struck_words(page.extraction) - self._struck_words(before.extraction)
        return TextChange(self._texts.content(before.extraction), self._texts.content(page.extraction), max(0, struck))

    def _struck_words(self, extraction: int | None) -> int:
        removals = self._run.store.removals(self._texts.as_read(extraction))
        return sum(word_count(flat(removal.text)) for removal in removals if removal.kind == "struck")

    def _doubt(self, url: str, before: Publication, page: Page, change: TextChange) -> Problem | None:
        if self._was_held_with(url, page):  # the other pages of the outage may be back, but this one is not
            case = self._run.cases_before[url]
            return Problem(case.reason, case.message)
        if page.url != url and page.url in self._run.published:
            return None  # it leads to another document, so it is a removal and has no new version
        old, new = self._texts.snapshot(before.snapshot), self._texts.snapshot(page.snapshot)
        if self._is_cut(old, new):
            return Problem(Reason.CUT_SHORT, "the answer stops in the middle, where the last good version went on")
        if problem := self._lost_stylesheet(before, old, new, change):
            return problem
        is_page = new.media_type in _PAGES
        name = flat(_WORD_START.sub(" ", urlsplit(page.url).path))
        is_sent_to_error = self._addresses.is_temporary(url) and error_pages.signs(name)
        if is_page and is_sent_to_error and self._is_short(page):
            return Problem(Reason.ERROR_PAGE, f"it redirects to a short page at {urls.readable(page.url)}")
        return change.doubt(is_other_type=is_page and new.media_type != old.media_type)

    def _is_cut(self, old: Snapshot, new: Snapshot) -> bool:
        if new.media_type != old.media_type or new.media_type not in _PAGES:
            return False
        is_cut = truncation.is_cut_page if new.media_type == formats.HTML else truncation.is_cut_text
        return is_cut(self._run.store.blob(new.sha256), self._run.store.blob(old.sha256))

    def _lost_stylesheet(self, before: Publication, old: Snapshot, new: Snapshot, change: TextChange) -> Problem | None:
        store = self._run.store
        ignored = self._run.config.ignore_stylesheets
        broken = lost_stylesheets.newly_broken(store, old.sheets, new.sheets)
        if change.added and (broken := [url for url in broken if not urls.matches(ignored, url)]):
            self._broken_sheets.update(broken)
            return _broken_sheet(broken[0])
        if gone := lost_stylesheets.gone(store, old.sheets, new.sheets):
            hidden = store.removals(self._texts.as_read(before.extraction))
            if lost_stylesheets.shows_hidden_text(change.added, change.removed, hidden):
                message = f"it no longer uses {urls.readable(gone[0])}, and now shows text that was hidden"
                return Problem(Reason.STYLESHEET_LOST, message)
        return None

    def _was_held_with(self, url: str, page: Page) -> bool:
        """Whether the last run held this same text. A person's confirmation covers no other."""
        if not ((case := self._run.had_case(url, *REPEALS)) and case.extraction):
            return False
        held, shown = (_gist(page.url, self._texts.lines(each.extraction)) for each in (case, page))
        return held == shown

    def _watch_for_flapping(self, before: Publication, page: Page, *, is_same: bool) -> None:
        if is_same and not page.recent_texts:
            return
        old, new = (str(self._texts.text_hash(each.extraction))[:_HASH_DIGITS] for each in (before, page))
        texts = page.recent_texts
        if page.cause in ("rule", "extractor"):
            texts = ()
        elif self._run.kind == "crawl" and page.run == self._run.id:
            texts = (*(texts or (old,)), old if is_same else new)[-_CRAWLS_REMEMBERED:]
        self.recent_texts[page.url] = texts if len(set(texts)) > 1 else ()
        if not is_same and (problem := self.flapping(page.url)):
            self.held[page.url] = problem

    def _judge_new(self) -> None:
        """A URL with no good version yet is held if it shows a held text, or is plainly an error page or cut."""
        run, by_gist = self._run, {}
        for url, problem in sorted(self.held.items()):
            page = self._addresses.end(url)
            if page.url not in run.published:
                self.held.setdefault(page.url, problem)
            if problem.reason in REPEALS and page.extraction:
                by_gist[_gist(page.url, self._without_title(page))] = problem
        suspects: defaultdict[str, list[str]] = defaultdict(list)  # short pages with a word of error pages, by gist
        for page in list(filter(self._is_new_text, run.pages.values())):
            if doubt := self._first_doubt(page, by_gist):
                self.held[page.url] = doubt
            elif self._is_short(page):
                lines = self._without_title(page)
                if error_pages.signs(flat(" ".join(line.text for line in lines))):
                    suspects[_gist(page.url, lines)].append(page.url)
        for group in suspects.values():
            if len(group) >= _MANY_PAGES or any(self._was_held_with(url, run.pages[url]) for url in group):
                message = "several new pages show this one short text, which reads like an error"
                self.held |= dict.fromkeys(group, Problem(Reason.ERROR_PAGE, message))

    def _is_new_text(self, page: Page) -> bool:
        judged = (self._run.published, self._run.accepted, self.held, self._confirmed, self._addresses.moves)
        return page.has_text and page.media_type in _PAGES and not any(page.url in each for each in judged)

    def _first_doubt(self, page: Page, by_gist: dict[str, Problem]) -> Problem | None:
        extracted, snapshot = self._texts.as_read(page.extraction), self._texts.snapshot(page.snapshot)
        if broken := self._broken_sheets.intersection(snapshot.sheets):
            return _broken_sheet(min(broken))
        if snapshot.media_type == formats.HTML and truncation.is_cut_page(self._run.store.blob(snapshot.sha256)):
            return Problem(Reason.CUT_SHORT, "the page stops in the middle of its text, with its elements left open")
        if by_gist and (problem := by_gist.get(_gist(page.url, self._without_title(page)))):
            return problem
        before = self._gone_by_title.get(extracted.title or "")
        if before and (problem := self._change(before, page).doubt()):
            return problem
        return first_doubt(self._texts.content(page.extraction)) if self._is_short(page) else None

    def _is_short(self, page: Page) -> bool:
        """The stored count spares loading a text that is long however words are counted."""
        words = self._texts.as_read(page.extraction).words or 0
        return words <= 2 * SHORT_PAGE and is_short(self._texts.content(page.extraction))

    def _without_title(self, page: Page) -> list[TextLine]:
        return [line for line in self._texts.lines(page.extraction) if line.element or line.type != "Title"]

    @cached_property
    def _gone_by_title(self) -> dict[str, Publication]:
        """A new page with the title of one that has just gone may be that page, moved. Its text is compared too."""
        run = self._run
        gone = [before for url, before in run.published.items() if self._addresses.end(url).is_gone]
        titles = (
            Counter(self._texts.extraction(each.extraction).title for each in run.published.values()) if gone else {}
        )
        named = ((self._texts.extraction(before.extraction).title, before) for before in gone)
        return {title: before for title, before in named if title and titles[title] == 1}

    def _judge_without_main(self) -> None:
        """A page may have no main because the portal shows a notice, which a rule for it would deliver.

        So it is held like any other doubtful version. Once a person accepts it, it is a page with no main again.
        """
        run, alike = self._run, defaultdict(list)
        for url, page in run.pages.items():
            if page.reason not in NEED_A_MAIN or url in run.accepted:
                continue
            earlier, before = run.had_case(url, *NEED_A_MAIN, *REPEALS), run.published.get(url)
            if earlier and earlier.snapshot == page.snapshot:
                if earlier.reason in REPEALS:
                    self.held[url] = Problem(earlier.reason, earlier.message)
            elif body := self._short_body(page, is_new=before is None):
                change = TextChange(self._texts.content(before.extraction), body) if before else None
                if doubt := first_doubt(body) or (change and change.doubt()):
                    self.held[url] = doubt
                elif before and is_short(body):
                    alike[plain_text(body.elements)].append(url)
        self.held |= {url: _TURNED_ALIKE for group in alike.values() if len(group) >= _MANY_PAGES for url in group}

    def _short_body(self, page: Page, *, is_new: bool) -> Content | None:
        """All that the page shows. A look at its markup spares most pages the reading."""
        if is_new and RENDER_HINT in (page.message or ""):
            return None  # its "Loading…" needs a rule that renders it
        source, limits = self._run.store.source(self._texts.snapshot(page.snapshot)), self._run.config.limits
        with suppress(DocumentError):
            tree = parse(source.data, source.content_type, limits)
            tree.strip_tags(["script", "style"])
            text = tree.text(separator=" ")
            if len(text.split()) <= _LONGEST_NOTICE and (not is_new or error_pages.signs(flat(text))):
                content = extract_despite_sheets(source, Options(main="body", limits=limits)).content
                return content if content.elements else None
        return None


def _broken_sheet(url: str) -> Problem:
    why = "is missing or empty, so the page may show text that should be hidden"
    return Problem(Reason.STYLESHEET_LOST, f"{urls.readable(url)} {why}")


def _gist(url: str, lines: Iterable[TextLine]) -> str:
    """A fingerprint that ignores a clock, a request's id and the page's own address, which a notice may show."""
    path, text = unquote(urlsplit(url).path), _HEX_GROUP.sub("", " ".join(line.text for line in lines))
    rest = [word for word in text.split() if "/" not in word or path not in unquote(word)]
    return fingerprint(" ".join(rest) if len(rest) >= _SENTENCE else text)
