"""Liferay 7.2 and later: a site's documents, through the headless delivery API."""

import re

from selectolax.lexbor import LexborHTMLParser

from portal_extract.crawl.platforms.base import Connector, Discovered, json_object, records, text_at
from portal_extract.readers.html.dom.links import resolve
from portal_extract.utils.urls import origin

_API = "/o/headless-delivery/v1.0/sites/"
_DOCUMENTS = "/documents?flatten=true&fields=contentUrl,encodingFormat&pageSize=100&page=1"
# Older versions write `name: function () { return '20'; }`, and newer ones `name: () => '20'`.
_GETTER = r"""{}:\s*(?:function\s*\(\)\s*\{{\s*return|\(\)\s*=>)\s*['"]([\w/-]*)['"]"""
_SITE, _CONTEXT = (re.compile(_GETTER.format(name).encode()) for name in ("getScopeGroupId", "getPathContext"))
_TOKEN = re.compile(rb"""(?:Liferay\.authToken\s*=|\bauthToken:)\s*['"](\w+)['"]""")
_MEDIA = ("image/", "video/", "audio/", "font/")


class Liferay(Connector):
    reads_pages = True
    needs_token = True

    def __init__(self) -> None:
        self._tokens: dict[str, str] = {}  # by origin; the API takes a session cookie only with the session's token

    def read_page(self, tree: LexborHTMLParser, url: str) -> Discovered:
        if token := _TOKEN.search(tree.raw_html):
            self._tokens[origin(url)] = token[1].decode()
        site, context = _SITE.search(tree.raw_html), _CONTEXT.search(tree.raw_html)
        if site is None or not site[1].isdigit():
            return Discovered()
        root = origin(url) + (context[1].decode().rstrip("/") if context else "")
        return Discovered(indexes=[f"{root}{_API}{site[1].decode()}{_DOCUMENTS}"])

    def is_index(self, url: str) -> bool:
        return _API in url

    def headers(self, url: str) -> dict[str, str]:
        token = self._tokens.get(origin(url))
        return super().headers(url) | ({"X-CSRF-Token": token} if token else {})

    def read_index(self, url: str, body: bytes) -> Discovered:
        answer, found = json_object(body), Discovered()
        for row in records(answer.get("items")):
            kind = text_at(row, "encodingFormat")
            if (file := text_at(row, "contentUrl")) and (kind == "image/tiff" or not kind.startswith(_MEDIA)):
                found.links.append(resolve(url, file))
        page, last = answer.get("page"), answer.get("lastPage")
        if isinstance(page, int) and isinstance(last, int) and page < last:
            found.next_url = re.sub(r"(?<=&page=)\d+", str(page + 1), url)
        return found
