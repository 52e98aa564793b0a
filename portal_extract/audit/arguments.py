"""URLs, runs and times as people type them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from urllib.parse import quote, unquote, unquote_to_bytes

import msgspec

from portal_extract.config import Config
from portal_extract.errors import StoreError, UsageError
from portal_extract.store.queries import Queries
from portal_extract.text.normalize import ascii_digits
from portal_extract.utils import urls
from portal_extract.utils.clock import stamp

_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?) ?([smhdw])")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")
_JALALI_YEARS, _HIJRI_YEARS = range(1370, 1435), range(1435, 1501)  # from 1991 to 2056, and from 2013 to 2077
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


class UnknownUrlError(UsageError):
    """The log has no entry for this URL."""


def moment(text: str, *, end_of_day: bool) -> str:
    """The stamp of an ISO time, or of a Gregorian, Hijri or Jalali date. Without an offset it is UTC, as the log is."""
    text = ascii_digits(text.strip())
    with suppress(ValueError, OverflowError):
        try:
            parsed = datetime.combine(_day(text), time.max if end_of_day else time.min)
        except ValueError:
            parsed = datetime.fromisoformat(text)
        if parsed.year >= 1970:
            return stamp(parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC))
    raise UsageError(f"{text!r} is not a date or time such as 2026-03-03, 1447-09-14 or 2026-03-03T14:30+03:00")


def _day(text: str) -> date:
    """No store is older than 2013, so the year alone tells the three calendars apart."""
    if not (parts := _YEAR_FIRST.fullmatch(text)):
        return date.fromisoformat(text)
    year, month, day = map(int, parts.groups())
    if year in _HIJRI_YEARS:
        from hijridate import Hijri

        return date(*Hijri(year, month, day).to_gregorian().datetuple())
    if year in _JALALI_YEARS:
        import jdatetime

        converted: date = jdatetime.date(year, month, day).togregorian()
        return converted
    return date(year, month, day)


def duration(text: str) -> timedelta:
    if not (match := _DURATION.fullmatch(text.strip().lower())):
        raise UsageError(f"{text!r} is not a length of time such as 90m, 36h or 7d")
    return timedelta(seconds=float(match[1]) * _SECONDS[match[2]])


def finished_run(store: Queries, number: int | None = None) -> int:
    """The given run, which must have ended, or else the latest that has. Run 0 is the empty store."""
    run = store.last_finished_run()
    latest = run.id if run else 0
    if number is not None and not 0 <= number <= latest:
        raise UsageError(f"there is no finished run {number}; the latest is {latest}")
    return latest if number is None else number


def recorded_config(store: Queries) -> Config:
    """The rules that made the current texts."""
    run = store.last_configured_run()
    if run is None:
        raise StoreError(f"{store.path} holds no crawl yet; run `portal-extract crawl`")
    with store.errors():
        return msgspec.json.decode(run.config, type=Config)


def effective_config(store: Queries, config: Config | None) -> Config:
    """Links are judged from the start URLs that were crawled, which may have come from the command line."""
    recorded = recorded_config(store)
    return recorded if config is None else msgspec.structs.replace(config, start_urls=recorded.start_urls)


def find_url(store: Queries, given: str) -> str | None:
    """The stored spelling of a URL or of a path on the portal, if the log knows it."""
    text = given.strip().encode(errors="backslashreplace").decode()
    spellings = [text]
    with suppress(ValueError):
        whole = [origin + text for origin in origins(store)] if text.startswith("/") else [text]
        spellings += [urls.masked(urls.canonical(url)) for url in whole]
    # After a # comes an anchor, which is ignored, or the path of a file in a ZIP archive.
    member = quote(unquote_to_bytes(text.partition("#")[2]), safe="/")
    known = list(dict.fromkeys(filter(store.is_logged, [f"{url}#{member}" for url in spellings[1:] if member])))
    known = known or list(dict.fromkeys(filter(store.is_logged, spellings)))
    if len(known) > 1 and text.startswith("/"):
        raise UsageError(f"{given} is on several origins; give one of {', '.join(known)}")
    return known[0] if known else None


def origins(store: Queries) -> list[str]:
    run = store.last_configured_run()
    starts = msgspec.json.decode(run.config).get("start_urls", []) if run else []
    crawled = [urls.origin(url) for url in starts]
    return crawled + [origin.replace("http:", "https:", 1) for origin in crawled]


def stored_url(store: Queries, given: str) -> str:
    """As `find_url`, but a redirect or alias that never was a document gives the one that it leads to."""
    url = find_url(store, given)
    if url is None:
        raise UnknownUrlError(f"the log has no entry for {given}{_nearest(store, given)}")
    passed = {url}
    while not store.versions(url) and not store.case(url) and (page := store.page(url)):
        target = page.target or (page.canonical if page.logged == "alias" else None)
        if not target or target in passed or not store.is_logged(target):
            break
        passed.add(url := target)
    return url


def _nearest(store: Queries, given: str) -> str:
    from rapidfuzz import fuzz, process

    known = [urls.readable(url) for url in store.page_urls()]
    text = unquote(given.strip())[:500]
    holding = [url for url in known if text in url]
    best = min(holding, key=len) if holding else (process.extractOne(text, known, scorer=fuzz.ratio) or [None])[0]
    return f"; the nearest is {best}" if best else ""
