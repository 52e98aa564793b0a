"""Which of a page's pictures may be a part of its text, as far as the markup tells. Those are fetched and looked at."""

import re
from itertools import islice
from math import inf
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from portal_extract.readers.formats import PICTURE_SUFFIX
from portal_extract.readers.html.dom.landmarks import ParsedPage
from portal_extract.readers.html.dom.tree import ancestors, integer
from portal_extract.readers.pictures import SMALLEST_PICTURE

# Not "photo" or "thumb": a circular that came through a messenger is photo_2026-03-01.jpg.
DECORATION = (
    r"logo|icon|avatar|banner|banni[eè]re|bandeau|badge|hero|portrait|emoji|spacer|divider|separator|bullet"
    r"|signature|stamp|seal|cachet|tampon|basmala|bismillah|besm|emblem|crest|flag|drapeau"
    r"|شعار|ختم|توقيع|بسم|لوگو|آرم|امضا|مهر"
)
_DECORATION = re.compile(rf"(?<![^\W\d_])(?:{DECORATION})s?(?![^\W\d_])|\.svg$|captcha")
_MOST_PICTURES = 200  # of one page; any further one is judged by its markup alone
_LINK_DEPTH = 4  # elements between a picture and the link around it
_FURNITURE = ("nav", "header", "footer", "aside")


def content_pictures(page: ParsedPage, main: str | None) -> dict[str, bool]:
    """Their URLs, each with whether it surely stands in the page's main."""
    mains = page.tree.css(main) if main else page.mains
    nodes = [node for root in mains for node in root.css("img")] if page.tagged("img") else []
    if not mains:
        nodes = [node for node in page.tagged("img") if all(each.tag not in _FURNITURE for each in ancestors(node))]
    found = filter(None, map(page.links.absolute, filter(None, map(address_to_read, nodes))))
    return dict.fromkeys(list(dict.fromkeys(found))[:_MOST_PICTURES], bool(mains))


def picture_address(node: LexborNode) -> str:
    """Pages that load pictures late keep the address in another attribute."""
    attributes = node.attrs
    return attributes.get("data-src") or attributes.get("data-lazy-src") or attributes.get("src") or ""


def address_to_read(node: LexborNode) -> str:
    """As written: that of the picture, or of its full size if it is a thumbnail. Empty for a plain decoration."""
    around = islice(ancestors(node), _LINK_DEPTH)
    link = next((each.attrs.sget("href") for each in around if each.tag == "a"), "").strip()
    is_thumbnail = PICTURE_SUFFIX.search(link) and ":" not in link.rpartition("/")[2]  # a wiki's File:A.jpg is a page
    is_label = link and not link.startswith(("#", "javascript:")) and not PICTURE_SUFFIX.search(link)
    is_small = stated_size(node, "width") < SMALLEST_PICTURE[0] or stated_size(node, "height") < SMALLEST_PICTURE[1]
    if is_label or (is_small and not is_thumbnail):
        return ""
    address = picture_address(node).strip()
    if _DECORATION.search(f"{node.attrs.sget('class')} {file_name(address)}".lower()):
        return ""
    return link if is_thumbnail else address


def file_name(address: str) -> str:
    return "" if address.startswith("data:") else unquote(address.partition("?")[0].rpartition("/")[2])


def stated_size(node: LexborNode, axis: str) -> float:
    """In pixels; infinite if its attribute does not tell."""
    written = node.attrs.sget(axis)
    return inf if written.endswith("%") or (size := integer(written)) is None else size
