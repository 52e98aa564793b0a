"""SharePoint 2013 and later: list data in pages, the REST API's sites and libraries, and modern pages."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser

from portal_extract.crawl.platforms.base import Connector, Discovered, json_object, records, text_at
from portal_extract.readers.formats import DOWNLOAD_SUFFIXES
from portal_extract.readers.html.dom.links import resolve
from portal_extract.utils.urls import origin

_LIST_DATA = re.compile(r"\b(?:WPQ\d+ListData|g_listData)\s*=\s*(?=\{)")
_LIBRARY_VIEW = re.compile(r"/Forms/(?!DispForm)[^/]+\.aspx$|/AllItems\.aspx$|/viewlsts\.aspx$", re.I)
_DOCUMENT = re.compile(rf"\.(?:{DOWNLOAD_SUFFIXES}|csv|aspx|html?)$", re.I)
_NO_DOCUMENTS = re.compile(r"/SitePages/Templates/|/Forms/[^/]+$", re.I)
_CONTENT = "[id$=DeltaPlaceHolderMain], #MSO_ContentTable, #spPageCanvasContent"

_OWN = "HasUniqueRoleAssignments"  # of a site, a library, a folder or a file that does not inherit its permissions
_LISTS = f"/_api/web/lists?$select=Id,BaseType,BaseTemplate,Hidden,IsCatalog,DraftVersionVisibility,{_OWN}"
# /_api/web/webs refuses an account that cannot read every subsite. Microsoft documents this call for Online only.
_SUBSITES = "/_api/web/getsubwebsfilteredforcurrentuser(nwebtemplatefilter=-1,nconfigurationfilter=-1)"
# With no $filter or $orderby, since those fail in a library past the list view threshold of 5,000 items.
_ITEMS = "/_api/web/lists(guid'{}')/items?$top=1000&$select=FileRef,FileSystemObjectType," + _OWN
_DRAFT_FIELDS = ",OData__ModerationStatus,OData__UIVersionString"  # asked for where readers may not see drafts
_LIBRARY = _FOLDER = 1  # values of BaseType and FileSystemObjectType
_PRESERVATION_HOLD = 1310  # the BaseTemplate of the library that keeps deleted and earlier files
_GUID = re.compile(r"[\da-f-]{36}", re.I)
# The divider, the spacer and the title area show no content of their own.
_EMPTY_WEB_PARTS = ("2161a1c6-db61-4731-b97c", "8654b779-4886-46d4-8ffb", "cbe7b0a9-3504-44dd-a3a3")


class SharePoint(Connector):
    reads_pages = True

    def read_page(self, tree: LexborHTMLParser, url: str) -> Discovered:
        source = tree.raw_html.decode(errors="replace")
        found = Discovered(is_listing=bool(_LIBRARY_VIEW.search(urlsplit(url).path)))
        for match in _LIST_DATA.finditer(source):
            with suppress(ValueError, RecursionError):
                found.links += _list_links(json.JSONDecoder().raw_decode(source, match.end())[0], url)
        if (site := _setting(source, "webServerRelativeUrl")) is not None:
            found.indexes = _site_indexes(url, site)
        for part in tree.css("[data-sp-webpartdata]"):
            properties = part.css_first("[data-sp-htmlproperties]")
            is_empty = properties is None or properties.first_child is None
            if is_empty and not any(guid in part.attrs.sget("data-sp-webpartdata") for guid in _EMPTY_WEB_PARTS):
                found.unread = ["web part"]
        return found

    def is_index(self, url: str) -> bool:
        return "/_api/web/" in url

    def headers(self, url: str) -> dict[str, str]:
        return {"Accept": "application/json;odata=verbose"}  # the one JSON form that every version speaks

    def read_index(self, url: str, body: bytes) -> Discovered:
        answer = json_object(body)
        verbose = answer.get("d")
        rows = records(verbose.get("results") if isinstance(verbose, dict) else answer.get("value"))
        following = (text_at(verbose, "__next"), *(text_at(answer, f"{at}odata.nextLink") for at in ("", "@")))
        found = Discovered(next_url=next(filter(None, following), None))
        for row in rows:
            if text_at(row, "FileRef"):
                _add_item(found, row, url)
            elif site := text_at(row, "ServerRelativeUrl"):
                found.indexes += _site_indexes(url, site)
                found.own_permissions += [f"{_url_of(url, site).rstrip('/')}/"] if row.get(_OWN) else []
            elif _is_open_library(row):
                items = _ITEMS + (_DRAFT_FIELDS if row.get("DraftVersionVisibility") else "")  # 0 is "any reader"
                found.indexes.append(url.partition("/_api/")[0] + items.format(row["Id"]))
                found.own_permissions += found.indexes[-1:] if row.get(_OWN) else []
        return found

    def older_call(self, url: str) -> str | None:
        return url.replace(_SUBSITES, "/_api/web/webs") if _SUBSITES in url else None

    def content_url(self, tree: LexborHTMLParser, url: str) -> str | None:
        if tree.css_first(_CONTENT) is not None:
            return None
        source = tree.raw_html.decode(errors="replace")
        site = _setting(source, "webServerRelativeUrl")
        path = _setting(source, "serverRequestPath") or unquote(urlsplit(url).path)  # a site's address shows its home
        if site is None or not path.lower().endswith(".aspx") or _LIBRARY_VIEW.search(path) or "/_layouts/" in path:
            return None
        name = quote(path.replace("'", "''"), safe="/'")
        fields = "ListItemAllFields?$select=Title,Modified,CanvasContent1"
        return f"{_url_of(url, site).rstrip('/')}/_api/web/GetFileByServerRelativePath(decodedurl='{name}')/{fields}"

    def compose_page(self, shell: LexborHTMLParser, body: bytes) -> bytes | None:
        answer = json_object(body)
        item = answer.get("d", answer)
        if not (canvas := text_at(item, "CanvasContent1")):
            return None
        title, root = escape(text_at(item, "Title")), shell.root
        language = escape(root.attrs.sget("lang")) if root else ""
        site = json.dumps(_setting(shell.raw_html.decode(errors="replace"), "webServerRelativeUrl"))
        return (
            f'<!doctype html><html lang="{language}"><meta charset="utf-8"><title>{title}</title>'
            f'<meta name="dcterms.modified" content="{escape(text_at(item, "Modified"))}">'
            f"<!-- Made by portal-extract from the page's CanvasContent1. webServerRelativeUrl: "
            f"{site.replace('>', '%3E')} -->"
            "<style>[data-sp-componentid] { display: none }</style>"
            f'<main id="spPageCanvasContent"><h1>{title}</h1>{canvas}</main>'
        ).encode(errors="replace")


def _add_item(found: Discovered, item: dict[str, Any], url: str) -> None:
    path = text_at(item, "FileRef")
    address, is_folder = _url_of(url, path), item.get("FileSystemObjectType") == _FOLDER
    if item.get(_OWN):
        found.own_permissions.append(f"{address}/" if is_folder else address)
    if is_folder or not _DOCUMENT.search(path) or _NO_DOCUMENTS.search(path):
        return
    if _is_draft(item):
        found.drafts.append(address)
        found.unread = ["drafts"]
    else:
        found.links.append(address)


def _is_open_library(row: dict[str, Any]) -> bool:
    is_internal = row.get("Hidden") or row.get("IsCatalog") or row.get("BaseTemplate") == _PRESERVATION_HOLD
    return row.get("BaseType") == _LIBRARY and not is_internal and bool(_GUID.fullmatch(text_at(row, "Id")))


def _is_draft(item: dict[str, Any]) -> bool:
    """Whether it is not approved, or is a minor version such as 1.2."""
    minor = text_at(item, "OData__UIVersionString").partition(".")[2]
    return bool(item.get("OData__ModerationStatus")) or minor not in ("", "0")


def _setting(source: str, name: str) -> str | None:
    """A string of _spPageContextInfo. Older versions write its keys without quotes."""
    match = re.search(rf'{name}"?\s*:\s*("(?:\\.|[^"\\])*")', source)
    try:
        return str(json.loads(match[1])) if match else None
    except ValueError:
        return None


def _url_of(page: str, path: str) -> str:
    """SharePoint's paths are plain text, in which # and % are letters."""
    return f"{origin(page)}/{quote(path.lstrip('/'), safe='/!$&()*+,;=:@' + chr(39), errors='replace')}"


def _site_indexes(page: str, site: str) -> list[str]:
    root = _url_of(page, site).rstrip("/")
    return [root + _LISTS, f"{root}{_SUBSITES}?$select=ServerRelativeUrl,{_OWN}"]


def _list_links(data: dict[str, Any], url: str) -> Iterator[str]:
    """The files, folders and items of a list view, and its next page."""
    data = inner if isinstance(inner := data.get("ListData"), dict) else data
    for row in records(data.get("Row")):
        path = text_at(row, "FileRef")
        if str(row.get("FSObjType")) == str(_FOLDER):
            yield resolve(url, f"?RootFolder={quote(path, safe='', errors='replace')}")
        elif item := re.fullmatch(r"(.*?/Lists/[^/]+)/(?:.*/)?(\d+)_\.000", path):
            yield f"{_url_of(url, item[1])}/DispForm.aspx?ID={item[2]}"
        elif _DOCUMENT.search(path):
            yield _url_of(url, path)
        for name, value in row.items():  # hyperlink columns
            if isinstance(value, str) and f"{name}.desc" in row and value.startswith(("/", "http")):
                yield resolve(url, value)
    if following := text_at(data, "NextHref"):
        yield resolve(url, following)
