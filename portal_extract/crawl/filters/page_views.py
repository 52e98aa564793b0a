"""Links that only their page shows to be no documents: other views of that page, and the details of a stream."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from portal_extract.crawl.filters.action_links import described, subject_of, view_named_by
from portal_extract.readers.formats import named_like_a_file
from portal_extract.readers.html.dom.links import Links
from portal_extract.readers.html.links.discovery import page_name
from portal_extract.readers.html.links.page_content import links_in_edits
from portal_extract.readers.html.links.pagers import page_number
from portal_extract.text.fingerprint import fold, wording, words

OLD_REVISION = described("old revision")
OTHER_FORMAT = "another format of a page"
_SOURCE_FORMATS = frozenset(["txt", "md", "json", "csv", "atom"])
_SCRIPT = re.compile(r"(?:/|\.(?:php|cgi|pl|aspx?|jsp|cfm))$|/wiki$")
_HASH = re.compile(r"(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,64}")
_WHOLE_NAME = re.compile(r"(.*)\n.*(?<![\w-])\1(?![\w-])")  # a pattern for each page would be slow to compile
_ADDITIONS = ("?", "&", "/", "@")
_VERSION = fold("version|revision|rev|نسخة|النسخة|إصدار|الإصدار|ویرایش")
_OLDER = fold("previous|older|old|earlier|archived|ancienne|précédente|antérieure|سابقة|السابقة|السابق|قديمة|قبلی")
_VERSION_LABEL = re.compile(
    rf"[vr]\d+(?: \d+)*|(?:{_OLDER}) (?:{_VERSION})|(?:{_VERSION}) (?:{_OLDER}|\d+(?: \d+)*|(?:of|du|as of) \d.*)"
)
_CURRENT_LABEL = re.compile(fold("current|latest|newest|actuelle|en vigueur|dernière|الحالي|أحدث|فعلی|کنونی|جاری"))
_TIME = re.compile(r"\d:\d\d|\bago\b|\bil y a\b")


def views_of_page(url: str, related: dict[str, str]) -> dict[str, str]:
    """Why some links that repeat this page's name are not followed, given their labels."""
    found, path = _exports(url, related), url.partition("?")[0].rstrip("/")
    for link, label in related.items():
        is_child = link.partition("?")[0].rstrip("/").rpartition("/")[0] == path  # /about/history is a page
        if (kind := view_named_by(label)) and not is_child and not named_like_a_file(link) and _names(link, url):
            found[link] = kind
    return found


def versions_of_page(tree: LexborHTMLParser, url: str, related: dict[str, str]) -> dict[str, str]:
    """The links that add to this page's address, and are labelled "Version 2" or stand in its own list of edits."""
    stem = url.rstrip("/")
    longer = [link for link in related if link.removeprefix(stem)[:1] in _ADDITIONS and not named_like_a_file(link)]
    found = [link for link in longer if _VERSION_LABEL.fullmatch(" ".join(words(related[link])))]
    if tree.body and (bare := [link for link in longer if not wording(related[link])]):
        in_edits = Links(tree, url).web(links_in_edits(tree.body))
        found += (link for link in bare if link in in_edits)
    return dict.fromkeys(found, OLD_REVISION)


def leads_to_current(label: str) -> bool:
    return bool(_CURRENT_LABEL.search(fold(label)))


def _names(link: str, page: str) -> bool:
    """Whether a link has the page's whole name: /raw/tax does, and /tax-source is another page."""
    name, address = unquote(page_name(page)), unquote(link).replace("/_", "/")
    return link.partition("?")[0] == page.partition("?")[0] or bool(_WHOLE_NAME.match(f"{name}\n{address}"))


def _exports(url: str, related: dict[str, str]) -> dict[str, str]:
    """A menu such as "Also available in: PDF, TXT". Without a source format it may as well offer the full text."""
    address = url.partition("?")[0].rstrip("/")
    offered = {
        link: label.lower() for link, label in related.items() if link.partition("?")[0] == f"{address}.{label.lower()}"
    }
    return dict.fromkeys(offered, OTHER_FORMAT) if _SOURCE_FORMATS.intersection(offered.values()) else {}


def stream_details(url: str, labelled: Iterable[tuple[str, str]], *, is_history: bool) -> dict[str, str]:
    """The links of an activity stream that lead to one edit or to another view of the stream, and not to a page."""
    titled, found = set(), {}
    for link, label in labelled:
        if why := _detail(url, link, label, is_history=is_history):
            found[link] = why
        else:
            titled.add(link)
    return {link: why for link, why in found.items() if link not in titled and link != url}


def _detail(url: str, link: str, label: str, *, is_history: bool) -> str | None:
    is_edit = _TIME.search(label) or any(map(_HASH.fullmatch, words(label))) or view_named_by(label)
    if is_history:
        # A legislative history links to numbered decrees, which share no name with it.
        address = link.split("/", 3)[-1]
        is_revision = is_edit or not wording(label) or _HASH.search(address) or subject_of(url) & subject_of(link)
        return OLD_REVISION if is_revision and any(map(str.isdigit, address)) else None
    if named_like_a_file(link):
        return None
    # Where one script serves every page, as index.php does, the same path may well be another page.
    path = url.partition("?")[0]
    if link.partition("?")[0] == path and not _SCRIPT.search(path):
        return None if page_number(link) else "another view of an activity stream"
    return OLD_REVISION if is_edit else None
