"""A near copy of a page, at its address plus a number, is one of its revisions and no second regulation."""

import re
from collections.abc import Callable

from portal_extract.model import Content
from portal_extract.publish.quoting import Wording
from portal_extract.publish.run import OpenRun
from portal_extract.readers import formats
from portal_extract.text.fingerprint import words
from portal_extract.utils.urls import readable

_NUMBERED = re.compile(r"([^?#]+)[/@]\d{1,3}/?")  # four digits are a year, and last year's fees are a document
_SHARED = 0.7  # of each text's wording. One amended word in a short rule takes a fifth.


def numbered_copies(run: OpenRun, text_of: Callable[[str], int | None]) -> dict[str, str]:
    """Each copy with the page that it copies. `text_of` gives the extraction that a URL would export."""
    found = {}
    for url, page in run.pages.items():
        if page.media_type != formats.HTML or not (numbered := _NUMBERED.fullmatch(url)) or not (copy := text_of(url)):
            continue
        for base in (numbered[1], f"{numbered[1]}/"):
            current = text_of(base) if base in run.pages else None
            if current and _is_revision(run.texts.content(copy), run.texts.content(current)):
                found[url] = base
    return found


def cases_of_copies(copies: dict[str, str]) -> dict[str, str]:
    """Only the likeness says that they are old, so a person is told."""
    advice = "is left out as a revision of that page; if it is a document of its own, set index = true"
    return {f"{readable(base).rstrip('/')}/*": f"{readable(url)} {advice}" for url, base in sorted(copies.items())}


def _is_revision(copy: Content, current: Content) -> bool:
    """A folder may show its latest circular, and its circulars may share most of their words, but not their title."""
    title = words(current.title or "")
    if not title or words(copy.title or "")[: len(title)] != title:
        return False
    ours, theirs = (
        Wording(each.text for each in content.elements if each.type != "Title") for content in (copy, current)
    )
    # An equal text is another spelling of the address, which needs nobody.
    return ours.passages != theirs.passages and min(ours.share_in(theirs), theirs.share_in(ours)) >= _SHARED
