"""The list of documents, and each one's history and changes."""

from collections.abc import Callable

from flask import Blueprint, render_template, request

from portal_extract.audit.log import LogFilter
from portal_extract.errors import UsageError
from portal_extract.store.views import Version
from portal_extract.web.context import number_argument, store, text_argument

blueprint = Blueprint("documents", __name__)
_PAGE = 100
_ENTRIES = 20
_FLAGS: dict[str, Callable[[Version], bool]] = {
    "stale": lambda document: document.stale,
    "unlinked": lambda document: not document.linked,
    "incomplete": lambda document: not document.complete,
    "doubtful": lambda document: store().is_doubtful(document),
    "obsolete": lambda document: bool(document.obsolete),
}
_STATES = ("delivered", *_FLAGS, "removed")


def _listed(state: str, matching: str) -> list[Version]:
    if run := number_argument("run"):
        return store().published_in(run, text_argument("change"), matching)
    current = [] if state == "removed" else list(filter(_FLAGS.get(state), store().documents(matching)))
    return current + (store().documents(matching, removed=True) if state in ("", "removed") else [])


@blueprint.get("/documents")
def listing() -> str:
    label, state, offset = text_argument("access"), text_argument("state"), number_argument("offset") or 0
    if state not in ("", *_STATES):
        raise UsageError(f"there is no state {state!r}; choose from {', '.join(_STATES)}")
    found = [each for each in _listed(state, text_argument("matching")) if label in ("", *each.audiences)]
    return render_template(
        "documents.html",
        documents=found[offset : offset + _PAGE + 1],
        count=len(found),
        removed=sum(each.change == "removed" for each in found),
        offset=offset,
        size=_PAGE,
        states=_STATES,
        labels=sorted(store().labels()),
    )


@blueprint.get("/document")
def history() -> str:
    shown, day, error = store().show(text_argument("url")), None, None
    try:
        day = store().versions_on(shown.url, at) if (at := text_argument("at")) else None
    except UsageError as refusal:
        error = str(refusal)
    elements = enumerate(shown.document.elements if shown.document else (), 1)
    return render_template(
        "history.html",
        to_check=[(number, element) for number, element in elements if element.type == "Gap" or element.doubtful],
        shown=shown,
        day=day,
        error=error,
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
    has_published = any(version.run == new and version.change for version in versions)
    is_asked = "held" in request.args or (old is None and new is not None and not has_published)
    diff, held = (store().held_diff(diff.url, new) if is_asked else None) or (diff, None)
    return render_template(
        "diff.html", diff=diff, versions=versions, held=held, is_asked=is_asked, offset=offset, size=_PAGE
    )
