"""Confluence Server and Data Center: the page tree, and the REST API's spaces and pages."""

import re
from urllib.parse import quote, unquote, urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.crawl.platforms.base import Connector, Discovered, json_object, records, text_at
from portal_extract.readers.html.dom.links import Links, resolve
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.utils.urls import origin

_TREE = "/plugins/pagetree/naturalchildren.action"
_TREE_OPTIONS = "decorator=none&excerpt=false&sort=position&reverse=false&disableLinks=false&expandCurrent=false"
_API = "/rest/api/space"
_SPACE = re.compile(r"(?:/display/|/spaces/|/rest/api/space/|[?&]spaceKey=)([\w~%-]+)(?:[/?&]|$)")
_LIMIT = 100  # the server may give fewer; only the absence of a next link ends a collection
_ALL_LEVELS = 999  # as the tree's own "expand all" asks
_CLOSED_BRANCH = "a.plugin_pagetree_childtoggle[data-page-id]:is(.icon-section-closed,.aui-iconfont-chevron-right)"


class Confluence(Connector):
    reads_pages = True

    def read_page(self, tree: LexborHTMLParser, url: str) -> Discovered:
        found = Discovered(indexes=list(filter(None, (_tree_url(each, url) for each in tree.css(".plugin_pagetree")))))
        if (context := _meta(tree, "context-path")) is not None:
            # Only this list names spaces. A page's own space may be archived or personal.
            root = origin(url) + context.rstrip("/")
            found.indexes.append(f"{root}{_API}?type=global&status=current&limit={_LIMIT}")
        return found

    def is_index(self, url: str) -> bool:
        return _API in url or _TREE in url

    def space_of(self, url: str) -> str | None:
        named = _SPACE.search(url)
        return unquote(named[1]).upper() if named else None

    def headers(self, url: str) -> dict[str, str]:
        return {"Accept": "text/html"} if _TREE in url else super().headers(url)

    def read_index(self, url: str, body: bytes) -> Discovered:
        if _TREE in url:
            return _read_tree(url, parse(body, "text/html; charset=utf-8"))
        # The links are relative to the context path. The answer's own "base" may name another host, behind a proxy.
        answer, root = json_object(body), url.partition(_API)[0]
        following = text_at(answer, "_links", "next")
        found = Discovered(next_url=root + following if following else None)
        for row in records(answer.get("results")):
            if key := text_at(row, "key"):
                found.indexes += _space_indexes(root, key)
            elif (page := text_at(row, "_links", "webui")) and row.get("status", "current") == "current":
                found.links.append(root + page)
        return found


def _meta(tree: LexborHTMLParser, name: str) -> str | None:
    node = tree.css_first(f"meta[name=ajs-{name}],meta[name=confluence-{name}]")
    return node.attrs.sget("content") if node is not None else None


def _space_indexes(root: str, key: str) -> list[str]:
    return [f"{root}{_API}/{quote(key, safe='')}/content/{kind}?limit={_LIMIT}" for kind in ("page", "blogpost")]


def _tree_url(widget: LexborNode, url: str) -> str:
    """The request that the tree's script makes, but for all levels at once."""
    fields = {field.attrs.sget("name"): field.attrs.sget("value") for field in widget.css("input[name]")}
    request = fields.get("treeRequestId", "")
    if _TREE not in request:
        return ""
    root_page = fields.get("rootPageId", "") if fields.get("noRoot") != "true" else ""
    return _branch_url(resolve(url, request), root_page, fields.get("spaceKey", ""))


def _branch_url(request: str, page: str, space: str = "") -> str:
    where = {"hasRoot": "true", "pageId": page} if page else {"hasRoot": "false", "spaceKey": space}
    return f"{request.partition('?')[0]}?{_TREE_OPTIONS}&{urlencode(where)}&treeId=0&startDepth={_ALL_LEVELS}"


def _read_tree(url: str, tree: LexborHTMLParser) -> Discovered:
    found = Discovered(links=Links(tree, url).web(link.attrs.sget("href") for link in tree.css("a[href]")))
    for branch in tree.css(_CLOSED_BRANCH):
        if re.fullmatch(r"\d+", page := branch.attrs.sget("data-page-id")):
            found.indexes.append(_branch_url(url, page))
    return found
