"""The extraction log, newest first."""

from collections.abc import Iterator
from typing import get_args

from flask import Blueprint, Response, render_template
from msgspec.structs import replace

from portal_extract.audit.log import LogFilter, csv_lines
from portal_extract.audit.store import Store
from portal_extract.errors import UsageError
from portal_extract.reasons import Reason, Status
from portal_extract.store.records import Change
from portal_extract.web.context import number_argument, site, store, text_argument

blueprint = Blueprint("log", __name__)
_PAGE = 100
_CHOICES = {"status": list(Status), "reason": sorted(Reason), "change": get_args(Change)}


def _filter() -> LogFilter:
    def chosen(name: str) -> tuple[str, ...]:
        return tuple(text_argument(name).split())

    return LogFilter(
        url=text_argument("url") or None,
        run=number_argument("run", least=1),
        status=chosen("status"),
        reason=chosen("reason"),
        change=chosen("change"),
        since=text_argument("since") or None,
        until=text_argument("until") or None,
    )


@blueprint.get("/log")
def page() -> str | tuple[str, int]:
    try:
        wanted = replace(_filter(), before=number_argument("before"))
        entries = list(store().log(wanted, limit=_PAGE + 1, newest_first=True, removed=False))
    except UsageError as error:
        return render_template("log.html", choices=_CHOICES, entries=[], older=None, error=str(error)), 400
    older = entries[_PAGE - 1].seq if len(entries) > _PAGE else None
    return render_template("log.html", choices=_CHOICES, entries=entries[:_PAGE], older=older, error=None)


@blueprint.get("/log.csv")
def spreadsheet() -> Response:
    wanted, folder = _filter(), site().folder
    list(store().log(wanted, limit=0))  # a wrong filter is refused before the download starts

    def lines() -> Iterator[str]:
        with Store(folder) as own:  # the request's is closed by the time this runs
            yield from csv_lines(own.log(wanted))

    return Response(lines(), mimetype="text/csv", headers={"Content-Disposition": "attachment; filename=log.csv"})
