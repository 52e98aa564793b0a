"""What an HTTP answer says, besides its body."""

import re
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import lru_cache
from urllib.parse import quote

from scrapy.http import Response

from portal_extract.crawl.settings import BOT_NAME
from portal_extract.errors import refusal
from portal_extract.extraction.extract import sha256
from portal_extract.model import Problem
from portal_extract.publish.addresses import TEMPORARY_REDIRECTS
from portal_extract.publish.error_pages import is_error_address
from portal_extract.readers import formats
from portal_extract.readers.html.dom.links import resolve
from portal_extract.reasons import Reason
from portal_extract.store.records import Snapshot
from portal_extract.utils.clock import stamp
from portal_extract.utils.urls import masked

REDIRECTS = (301, 302, 303, 307, 308)
_CRAWLER = re.compile(r"\s*([a-z*][\w*-]*)\s*:")
_PROGRAM_IN_QUERY = re.compile(r"=([^&]+\.(?:m?js|css|json))(?:&|$)")
_ASCII = bytes(range(0x20, 0x7F))


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1").strip()


def redirect_target(response: Response) -> str:
    """Where a redirect leads; empty for any other answer, and for a place that is not on the web."""
    location = response.headers.get("Location") if response.status in REDIRECTS else None
    # Servers send Arabic paths as raw bytes, in any encoding. Escaped as they are, they mean the same to that server.
    return resolve(response.url, quote(location, safe=_ASCII)) if location else ""


def error_redirect(response: Response) -> str:
    """Where a temporary redirect leads, if that address is named like an error page; else empty."""
    target = redirect_target(response) if response.status in TEMPORARY_REDIRECTS else ""
    return target if target and is_error_address(target) and not is_error_address(response.url) else ""


def file_name(response: Response) -> str:
    """The name that Content-Disposition gives (RFC 6266); empty if there is none."""
    if not (value := header(response, "Content-Disposition")):
        return ""
    message = Message()
    message["Content-Disposition"] = value if ";" in value else f"attachment; {value}"
    return (message.get_filename() or "").replace("\\", "/").rpartition("/")[2]


def name_for_type(response: Response) -> str:
    """The address whose suffix hints at the type of the answer. A download script gives the name in a header."""
    name = file_name(response) or next(iter(_PROGRAM_IN_QUERY.findall(response.url)), "")
    return f"/{quote(name, errors='replace')}" if "." in name else response.url


def media_type(response: Response) -> str:
    return formats.media_type(response.body, header(response, "Content-Type"), name_for_type(response))


def is_page(response: Response, name: str = "") -> bool:
    """`name` hints at the type in place of the URL."""
    if response.body.startswith(formats.CONTAINER_SIGNATURES):  # naming a container means opening it
        return False
    return formats.media_type(response.body, header(response, "Content-Type"), name or response.url) == formats.HTML


def says_noindex(response: Response) -> bool:
    """X-Robots-Tag: a header may repeat, lists rules, and may begin with the one crawler that it is meant for."""
    for value in response.headers.getlist("X-Robots-Tag"):
        agent = BOT_NAME
        for rule in value.decode("latin-1").lower().split(","):
            if (named := _CRAWLER.match(rule)) and not named[1].startswith(("max-", "unavailable_after")):
                agent, rule = named[1], rule[named.end() :]
            if agent in (BOT_NAME, "*", "robots") and rule.strip() in ("noindex", "none"):
                return True
    return False


def status_problem(response: Response) -> Problem | None:
    """Why this answer holds no document."""
    status = response.status
    if status in (200, 203):
        return None
    if status in (404, 410):
        return Problem(Reason.NOT_FOUND, f"HTTP {status}")
    if status in (401, 403, 451):
        return Problem(Reason.FORBIDDEN, f"HTTP {status}")
    if status in (204, 205):
        return Problem(Reason.NOT_A_DOCUMENT, f"HTTP {status}, with no content")
    if status in REDIRECTS and header(response, "Location"):
        return Problem(Reason.OTHER_ORIGIN, f"HTTP {status}, to no http or https address")
    return Problem(Reason.HTTP_ERROR, f"HTTP {status}")


def is_outage(response: Response) -> bool:
    return response.status >= 500 or response.status in (408, 429)


def checked(response: Response) -> Response:
    """Raises DocumentError if its status says that it holds no document."""
    if problem := status_problem(response):
        raise refusal(problem.reason, problem.message)
    return response


def moment(response: Response, name: str) -> datetime | None:
    return _parsed_date(header(response, name))


@lru_cache(maxsize=64)
def _parsed_date(text: str) -> datetime | None:
    try:
        parsed = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def _modified(response: Response, at_least_seconds_ago: int) -> datetime | None:
    modified, now = moment(response, "Last-Modified"), moment(response, "Date") or datetime.now(UTC)
    return modified if modified and now - modified >= timedelta(seconds=at_least_seconds_ago) else None


def last_modified(response: Response) -> str | None:
    """Last-Modified, unless it is merely the time of the request, or the start of the clock."""
    modified = _modified(response, 5)
    return stamp(modified) if modified and modified.year > 1980 else None


def validators(response: Response) -> tuple[str | None, str | None]:
    """The ETag and Last-Modified to send back.

    Both can miss a second edit within one second (RFC 9110, section 8.8.2.2): nginx and Apache make the ETag from
    the time and size. So neither is kept of a file that was changed in the second in which it was sent.
    """
    is_dated, etag = moment(response, "Last-Modified") is not None, header(response, "ETag")
    if is_dated and not _modified(response, 1):
        return None, None
    return etag if etag and etag.isascii() else None, header(response, "Last-Modified") if is_dated else None


def snapshot_of(response: Response, media_type: str) -> Snapshot:
    content_type, modified = header(response, "Content-Type"), last_modified(response)
    return Snapshot(masked(response.url), sha256(response.body), media_type, content_type, modified, {})
