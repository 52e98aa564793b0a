"""The first page: the state of the store, what needs a person, and the runs."""

from flask import Blueprint, render_template

from portal_extract.audit.log import LogFilter
from portal_extract.web.context import number_argument, store

blueprint = Blueprint("overview", __name__)
_RUNS = 10
_AMENDMENTS = 6


@blueprint.get("/")
def page() -> str:
    shown = number_argument("runs", least=1) or _RUNS
    status = store().status(runs=shown + 1)
    wanted = LogFilter(change=("changed", "removed"))
    amendments = list(store().log(wanted, limit=_AMENDMENTS, newest_first=True, removed=False))
    return render_template("overview.html", status=status, shown=shown, amendments=amendments)
