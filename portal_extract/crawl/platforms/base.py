"""What a connector does. It only reads bytes and builds addresses: the engine sends the requests."""

import json
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborHTMLParser


@dataclass
class Discovered:
    """What a page, or one page of an API's results, leads to."""

    links: list[str] = field(default_factory=list)
    indexes: list[str] = field(default_factory=list)  # API collections, which are crawled like sitemaps
    next_url: str | None = None  # of the same collection
    is_listing: bool = False
    unread: list[str] = field(default_factory=list)  # what may hide documents: keys of not_followed.CAUSES
    own_permissions: list[str] = field(default_factory=list)  # documents, indexes, and folders with a final slash
    drafts: list[str] = field(default_factory=list)  # documents that readers cannot open in this state


class Connector:
    """The connector of a platform that needs none. Its methods raise ValueError for an answer of another shape."""

    reads_pages = False  # whether it needs their trees, which the crawling process must then parse
    needs_token = False  # whether the API wants a token that only a freshly fetched page gives

    def read_page(self, tree: LexborHTMLParser, url: str) -> Discovered:
        return Discovered()

    def is_index(self, url: str) -> bool:
        return False

    def headers(self, url: str) -> dict[str, str]:
        return {"Accept": "application/json"}

    def read_index(self, url: str, body: bytes) -> Discovered:
        return Discovered()

    def space_of(self, url: str) -> str | None:
        """The space that the address of a page or an index names, on a platform that has spaces."""
        return None

    def older_call(self, url: str) -> str | None:
        """The collection to ask for where the platform's version lacks this one."""
        return None

    def content_url(self, tree: LexborHTMLParser, url: str) -> str | None:
        """If the page is an empty shell that scripts fill: where the API gives its content."""
        return None

    def compose_page(self, shell: LexborHTMLParser, body: bytes) -> bytes | None:
        """The HTML page, in UTF-8, for the answer to `content_url`. None if the answer has no content."""
        return None


def json_object(body: bytes) -> dict[str, Any]:
    try:
        found = json.loads(body)
    except RecursionError:
        raise ValueError("it is nested too deep") from None
    if not isinstance(found, dict):
        raise ValueError("it is no JSON object")
    return found


def records(value: object) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise ValueError("it has no list of results")
    return value


def text_at(value: object, *keys: str) -> str:
    """The string at a path of keys; empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
