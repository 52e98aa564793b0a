"""The list of documents, and each one's history and changes."""

from flask import Blueprint, render_template

from portal_extract.audit.log import LogFilter
from portal_extract.web.context import number_argument, store, text_argument

blueprint = Blueprint("documents", __name__)
_PAGE = 100
_ENTRIES = 20


@blueprint.get("/documents")
def listing() -> str:
    label, offset = text_argument("access"), number_argument("offset") or 0
    documents = store().documents([label] if label else [], text_argument("matching"), offset, _PAGE + 1)
    return render_template("documents.html", documents=documents, offset=offset, size=_PAGE, status=store().status(0))


@blueprint.get("/document")
def history() -> str:
    shown = store().show(text_argument("url"), at=text_argument("at") or None)
    return render_template(
        "history.html",
        shown=shown,
        versions=store().history(shown.url),
        case=next((case for case in store().cases() if case.url == shown.url), None),
        entries=list(store().log(LogFilter(url=shown.url), limit=_ENTRIES, newest_first=True, removed=False)),
    )


@blueprint.get("/diff")
def changes() -> str:
    old, new, offset = number_argument("old"), number_argument("new"), number_argument("offset") or 0
    diff = store().diff(text_argument("url"), old, new)
    versions = store().history(diff.url)
    # The log has a change as soon as it is fetched, even if the run is then aborted or the change is held.
    unpublished = new if old is None and all(version.run != new for version in versions) else None
    return render_template(
        "diff.html", diff=diff, versions=versions, unpublished=unpublished, offset=offset, size=_PAGE
    )
