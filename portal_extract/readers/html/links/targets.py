"""The elements that lead somewhere, and the URLs that they lead to."""

from collections.abc import Iterable

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.dom.links import Links
from portal_extract.readers.html.links.scripted import SCRIPTING_ATTRIBUTES, scripted_targets
from portal_extract.readers.html.links.viewers import document_behind, from_fragment

# Rails and its like turn a click on such a link into a POST or a DELETE.
_NOT_GET = ",".join(
    f"[data-{name}={verb} i]" for name in ("method", "turbo-method") for verb in ("post", "put", "patch", "delete")
)
LINKING_TAGS = ("a", "area", "frame", "iframe", "embed", "object")
LINKING = (f"a:not({_NOT_GET})", *LINKING_TAGS[1:])
_ATTRIBUTES = {"frame": "src", "iframe": "src", "embed": "src", "object": "data"}
FRAME_TAGS = frozenset(_ATTRIBUTES)


def target_of(node: LexborNode) -> str:
    """The address in an element that LINKING matches, as written. A lazy frame keeps it in data-src."""
    tag = node.tag
    if tag == "a":
        return node.attrs.sget("href")
    return node.attrs.sget("data-src") or node.attrs.sget(_ATTRIBUTES.get(tag or "", "href"))


def all_targets(node: LexborNode) -> list[str]:
    """The addresses of an element that LINKING or SCRIPTED matches."""
    href = target_of(node)
    if node.tag == "a" and "javascript:" not in href.lower() and SCRIPTING_ATTRIBUTES.isdisjoint(node.attributes):
        return [href]
    return [href, *scripted_targets(node)]


def web_urls(links: Links, hrefs: Iterable[str]) -> list[str]:
    """The http(s) URLs that these addresses lead to, each once and in order, with viewers skipped."""
    found = links.web(
        [from_fragment(href) if "/#" in href or "x#/" in href or "l#." in href else href for href in hrefs]
    )
    return list(dict.fromkeys([document_behind(url) if "?" in url or "/:" in url else url for url in found]))
