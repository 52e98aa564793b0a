"""Keeping an erased document out of the store and the export, at any address, while the portal still serves it."""

import zlib
from collections.abc import Collection, Iterable, Iterator

from portal_extract.model import Content, Problem
from portal_extract.publish.addresses import Addresses
from portal_extract.publish.quoting import RUN, passages_of
from portal_extract.publish.run import OpenRun
from portal_extract.publish.texts import Texts
from portal_extract.publish.visit import Visit
from portal_extract.publish.wording import body_of, lines_of
from portal_extract.reasons import Reason
from portal_extract.store import retention
from portal_extract.store.database import Database
from portal_extract.store.records import Navigation
from portal_extract.utils import urls

_COPY_SHARE = 0.6  # of the words of each text; an amended copy keeps as many in whole sentences


def sentence_hashes(lines: Iterable[str]) -> dict[int, int]:
    """A hash of each sentence, with its number of words. The hashes are too short to give a sentence back."""
    passages = (passage for line in lines for passage in passages_of(line) if len(passage) >= RUN)
    return {zlib.crc32(" ".join(passage).encode()): len(passage) for passage in passages}


def body_hashes(content: Content) -> dict[int, int]:
    return sentence_hashes(body_of(lines_of(content)))


def _is_near_copy(one: dict[int, int], other: dict[int, int]) -> bool:
    shared = sum(one[sentence] for sentence in one.keys() & other.keys())
    return shared > 0 and shared >= _COPY_SHARE * max(sum(one.values()), sum(other.values()))


class ErasedText:
    """What is still known of the documents that are withheld: their addresses and hashes."""

    def __init__(self, store: Database) -> None:
        self.urls = retention.withheld_urls(store)
        self.by_hash = {digest: url for url in self.urls for digest in retention.erased_hashes(store, url)}
        self._texts = retention.erased_sentences(store)
        self._by_sentence = {sentence: url for url, text in self._texts for sentence in text}

    def copied_by(self, content: Content) -> str | None:
        own = body_hashes(content) if self._texts else {}
        return next((url for url, text in self._texts if _is_near_copy(own, text)), None)

    def original_of(self, texts: Texts, extraction: int) -> str | None:
        """The erased document of which a stored text is a copy."""
        if not self.urls:
            return None
        return self.by_hash.get(texts.text_hash(extraction) or "") or self.copied_by(texts.content(extraction))

    def quoted_in(self, line: str) -> str | None:
        hashes = sentence_hashes([line]) if self._texts else {}
        return next(filter(None, map(self._by_sentence.get, hashes)), None)


class Withholding:
    def __init__(self, run: OpenRun) -> None:
        self._run, self._erased = run, ErasedText(run.store)
        self._leads_to = dict(_moves_of(run, Addresses(run), self._erased.urls)) if self._erased.urls else {}

    def apply(self, visit: Visit) -> None:
        """Take from an extracted visit all but its links, which other documents may be found through."""
        if not self._erased.urls:
            return
        original = visit.url if visit.url in self._erased.urls else self._leads_to.get(visit.url)
        if original and visit.target and _is_new_address(self._run, visit.target):
            self._leads_to[visit.target] = original
        if visit.snapshot is None:
            return
        if original := original or self._copied_by(visit):
            visit.problem = Problem(Reason.ERASED, "") if original == visit.url else _copy_of(original)
            visit.navigation = visit.navigation and links_alone(visit.navigation)
        elif not (visit.role == "sitemap" and visit.navigation and self._erased.urls & {*visit.navigation.links}):
            return  # else it is a feed, whose entry for the erased document may hold its text
        visit.snapshot = visit.data = visit.packed = visit.etag = visit.modified = visit.fingerprint = None

    def _copied_by(self, visit: Visit) -> str | None:
        assert visit.snapshot
        packed, by_hash = visit.packed, self._erased.by_hash
        text_sha256 = packed.record.text_sha256 if packed else None
        original = by_hash.get(visit.snapshot.sha256) or by_hash.get(text_sha256 or "")
        if original or not (packed and packed.content):  # a text that is stored already is judged on publishing
            return original
        return self._erased.copied_by(self._run.store.content(packed))


def erased_elsewhere(run: OpenRun, addresses: Addresses) -> dict[str, Problem]:
    """The stored documents that are an erased one at another address. They stay stored, and are not exported."""
    erased = ErasedText(run.store)
    found = dict(_moves_of(run, addresses, erased.urls))
    for url in run.pages if erased.urls else ():
        if (text := run.standing_text(url)) and (original := erased.original_of(run.texts, text)):
            found[url] = original
    return {url: _copy_of(original) for url, original in found.items() if url != original}


def _moves_of(run: OpenRun, addresses: Addresses, erased: Collection[str]) -> Iterator[tuple[str, str]]:
    for url in sorted(erased):
        if (end := addresses.end(url).url) != url and _is_new_address(run, end):
            yield end, url


def _is_new_address(run: OpenRun, target: str) -> bool:
    """Portals also send a deleted page to their home page, or to another document."""
    is_home = target == f"{urls.origin(target)}/" or target in run.starts
    page = run.pages.get(target)
    is_listing = page is not None and page.reason == Reason.NOT_INDEXED
    return not (is_home or is_listing or run.store.publications_of(target))


def _copy_of(original: str) -> Problem:
    return Problem(Reason.ERASED, f"it is a copy of {urls.readable(original)}")


def links_alone(navigation: Navigation) -> Navigation:
    """With the later pages of its text, which would else be fetched as documents of their own."""
    kept = ("links", "hidden", "frames", "actions", "sitemaps", "marks", "parts")
    return Navigation(**{name: getattr(navigation, name) for name in kept})
