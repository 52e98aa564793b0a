"""The extraction log: its filters, and its form for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import get_args

from msgspec.structs import replace

from portal_extract.audit.arguments import find_url, moment, origins
from portal_extract.errors import UsageError
from portal_extract.model import Removal
from portal_extract.reasons import Reason, Status
from portal_extract.store.queries import Queries
from portal_extract.store.records import Change
from portal_extract.store.views import LogEntry, LogFilter
from portal_extract.text.cleaning import printable
from portal_extract.utils import urls

__all__ = ["LogEntry", "LogFilter", "checked", "csv_lines"]

_COLUMNS = [name for name in LogEntry.__struct_fields__ if name not in ("snapshot", "extraction", "removed")]
_PLAIN = re.compile(r"[0-9A-Za-z][0-9A-Za-z_:/.%+-]{0,2000}")  # most cells: hashes, times, codes and URLs
_STARTS_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# Where the list separator is another than the file's, Excel ignores the quotes and starts a cell at each of these.
_FORMULA_WITHIN = re.compile(r"""([,;\t\r\n])(?=[ "]{0,64}[=+\-@])""")
_CELL_UNITS = 32_767  # of UTF-16; Excel spills a longer cell into the rows below
_CUT_NOTE = " … [too long for a spreadsheet cell; --format jsonl has all of it]"


def checked(store: Queries, wanted: LogFilter) -> LogFilter:
    """The filter in the store's own spelling. A name that could never match is refused."""
    for key, valid in (("status", list(Status)), ("reason", list(Reason)), ("change", get_args(Change))):
        for name in set(getattr(wanted, key)).difference(valid):
            close = get_close_matches(name, valid, n=1)
            hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(valid)}"
            raise UsageError(f"there is no {key} {name!r}; {hint}")
    return replace(
        wanted,
        url=_url_filter(store, wanted.url) if wanted.url else None,
        since=moment(wanted.since, end_of_day=False) if wanted.since else None,
        until=moment(wanted.until, end_of_day=True) if wanted.until else None,
    )


def _url_filter(store: Queries, given: str) -> str:
    """A logged URL or a glob stays as it is. Anything else is the beginning or a part of a URL."""
    text = given.strip().encode(errors="backslashreplace").decode()
    if known := find_url(store, text):
        return known
    # A glob that has no scheme is matched against the path alone.
    for origin in origins(store):
        scheme, _, host = origin.partition("://")
        if text.lower().startswith(host):
            text = f"{scheme}://{text}"
    if text.lower().startswith(("http://", "https://")):
        return text if "*" in text else f"{text}*"
    return text if "*" in text and text.startswith(("/", "*")) else f"*{text}*"


def csv_lines(entries: Iterable[LogEntry], delimiter: str = ",") -> Iterator[str]:
    """CSV for Excel, to be written as UTF-8: it has a byte order mark, and no cell is read as a formula."""
    line = io.StringIO()
    writer = csv.writer(line, delimiter=delimiter)
    yield "\ufeff" + delimiter.join([*_COLUMNS, "removed"]) + "\r\n"
    for entry in entries:
        values = [urls.readable(entry.url) if column == "url" else getattr(entry, column) for column in _COLUMNS]
        writer.writerow([*map(_cell, values), _cell("\n".join(map(_describe, entry.removed)))])
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _describe(removal: Removal) -> str:
    page = f"page {removal.page}, " if removal.page else ""
    return f"[{removal.kind}] {page}{removal.where} ({removal.why}): {removal.text}"


def _cell(value: object) -> object:
    if not isinstance(value, str) or _PLAIN.fullmatch(value):
        return value
    text = _FORMULA_WITHIN.sub(r"\1'", printable(value))
    text = "'" + text if _STARTS_FORMULA.match(text) else text
    if len(text) > _CELL_UNITS // 2 and len(units := text.encode("utf-16-le")) > 2 * _CELL_UNITS:
        return units[: 2 * (_CELL_UNITS - len(_CUT_NOTE))].decode("utf-16-le", "ignore") + _CUT_NOTE
    return text
