"""A page's own prose that is not delivered: what it leaves out and the site's other pages do not repeat."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from operator import attrgetter

from portal_extract.model import Problem
from portal_extract.publish.run import OpenRun
from portal_extract.readers import formats
from portal_extract.reasons import Reason
from portal_extract.store.packing import LeftOut, exact_hash, left_out_in
from portal_extract.store.records import Extracted, Page
from portal_extract.text.fingerprint import fingerprint, most_copies

# A smaller loss is a byline or a caption more often than a clause, so it is only a hint of `review`.
_FEWEST_LOST_WORDS = 25


def own_passages(
    pages: Iterable[Page], extraction: Callable[[int], Extracted], *, by_wording: bool = True
) -> dict[str, list[LeftOut]]:
    """By URL, for the pages that lose any. Copies of one page count once.

    `by_wording` takes lines that differ only in their figures and dates for the same.
    """
    with_text = (page for page in pages if page.has_text and page.media_type == formats.HTML)
    read = {page.url: extraction(page.extraction) for page in with_text if page.extraction}
    distinct = {each.text_sha256: each.asides for each in read.values()}
    name = attrgetter("key" if by_wording else "exact")
    passages_in = cache(_text_in)  # most pages leave out the same footer and nothing else
    uses = Counter(key for asides in distinct.values() for key in set(map(name, passages_in(asides))))
    most = most_copies(len(distinct))
    found = {url: [one for one in passages_in(each.asides) if uses[name(one)] <= most] for url, each in read.items()}
    # Beside "Previous" and "Next", a book names its other pages.
    digest = fingerprint if by_wording else exact_hash
    titles = {digest(each.title) for each in read.values() if each.title} if any(found.values()) else set()
    return {url: own for url, lost in found.items() if (own := [each for each in lost if name(each) not in titles])}


def _text_in(asides: str) -> list[LeftOut]:
    return [each for each in left_out_in(asides) if each.kind != "picture"]


def large_losses(run: OpenRun, own: Mapping[str, list[LeftOut]]) -> dict[str, Problem]:
    """The pages that lose an exception, or whose main leaves much of their own prose outside."""
    found = {}
    for url, passages in own.items():
        if run.config.preset and run.pages[url].rule == run.config.preset:
            continue  # a platform's preset knows its main, and leaves out comments and the like on purpose
        if (words := sum(each.words for each in passages if each.kind == "outside")) >= _FEWEST_LOST_WORDS:
            message = f"it is delivered without {words:,} words outside its main, which other pages do not repeat"
            found[url] = Problem(Reason.LOST_PROSE, message)
        elif any(each.is_exception for each in passages):
            found[url] = Problem(Reason.LOST_PROSE, "it is delivered without a passage that opens like an exception")
    return found
