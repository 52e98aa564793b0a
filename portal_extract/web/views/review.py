"""The review queue, one case with its evidence, and a person's decisions."""

import secrets

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from portal_extract.audit.decisions import ACCEPTABLE, digest_of
from portal_extract.audit.diff import SectionDiff, section_diffs
from portal_extract.audit.history import Evidence
from portal_extract.audit.log import LogFilter
from portal_extract.audit.review import Group
from portal_extract.errors import RunError, UsageError
from portal_extract.readers import formats
from portal_extract.reasons import HELD_VERSIONS, Reason
from portal_extract.store.records import Case
from portal_extract.utils import urls
from portal_extract.web.context import config, number_argument, site, store, text_argument
from portal_extract.web.panes import stored_panes
from portal_extract.web.trial import RuleTrial

blueprint = Blueprint("review", __name__)
_FEW, _MANY = 5, 100  # cases listed for a group: among others, and on its own


@blueprint.context_processor
def _shared_values() -> dict[str, object]:
    key = text_argument("refused")
    return {"digest_of": digest_of, "refusal": key and site().refusals.get(key, str)}


@blueprint.get("/review")
def queue() -> str:
    """Suggestions can take seconds, so the page's script asks for them afterwards."""
    reasons, pattern, suggest = text_argument("reason").split(), text_argument("pattern"), "suggest" in request.args
    groups, decided = store().review(config(), suggest=suggest), number_argument("decided")
    shown = [group for group in groups if (not reasons or group.title in reasons) and pattern in ("", group.pattern)]
    listed, open_cases = (sum(len(group.cases) for group in each if not group.hint) for each in (shown, groups))
    dismissed = store().dismissed()
    known = [*(case for group in groups for case in group.cases), *dismissed]
    entries = store().log(LogFilter(run=decided), removed=False) if decided else ()
    return render_template(
        "queue.html",
        groups=shown,
        listed=listed,
        others=open_cases - listed,
        suggested=suggest,
        offset=number_argument("offset") or 0,
        size=_MANY if pattern else _FEW,
        decisions=[entry for entry in entries if entry.event in ("accept", "dismiss", "reopen")],
        dismissed=[] if pattern else [case for case in dismissed if not reasons or case.reason in reasons],
        can_accept_together=lambda group: _can_accept_together(group, known),
    )


def _can_accept_together(group: Group, cases: list[Case]) -> bool:
    """Only where its pattern names these cases and no other. A doubtful scan must be read, so it goes alone."""
    if len(group.cases) < 2 or group.reason not in ACCEPTABLE or group.reason == Reason.LOW_CONFIDENCE:
        return False
    matching = {case.url for case in cases if case.reason in ACCEPTABLE and urls.matches((group.pattern,), case.url)}
    return matching == {case.url for case in group.cases}


@blueprint.get("/review/case")
def page() -> str | Response:
    url = text_argument("url")
    groups = store().review(config(), url)
    url = url if any(case.url == url for group in groups for case in group.cases) else store().show(url).url
    found = [(group, case) for group in groups for case in group.cases if case.url == url]
    if not found:  # it has been settled since
        return redirect(url_for("documents.history", url=url))
    group, case = next((pair for pair in found if pair[1].reason == text_argument("reason")), found[0])
    evidence = panes = suggested = None
    if case.snapshot:
        evidence = store().evidence(case.snapshot, case.extraction)
        panes = stored_panes(case.snapshot, case.extraction, evidence)
        if group.suggestion and evidence.snapshot.media_type == formats.HTML:
            page = store().source(case.snapshot)
            suggested = RuleTrial.in_force(config(), page).suggested(group.suggestion, page)
    has_text = bool(evidence and evidence.content.elements)
    return render_template(
        "case.html",
        group=group,
        case=case,
        evidence=evidence,
        panes=panes,
        suggested=suggested,
        held_changes=_held_changes(case, evidence),
        can_accept=case.reason in ACCEPTABLE and (has_text or case.reason != Reason.LOW_CONFIDENCE),
        is_stale="*" not in url and any(version.stale for version in store().history(url)[-1:]),
        may_pass=case.reason in HELD_VERSIONS and case.reason != Reason.CONTENT_LOST,
        can_dismiss=store().can_dismiss(case),
    )


def _held_changes(case: Case, evidence: Evidence | None) -> list[SectionDiff]:
    """How a held version differs from the text that is delivered in its place."""
    if case.reason not in HELD_VERSIONS or not evidence or not (version := store().show(case.url).version):
        return []
    delivered = store().evidence(version.snapshot, version.extraction).content
    return section_diffs(delivered, evidence.content, evidence.snapshot.url, evidence.snapshot.media_type)


@blueprint.post("/review/decision")
def decide() -> Response:
    form = request.form
    decision, url, note = form["decision"], form["url"], form.get("note", "")
    try:
        with site().deciding:
            if decision == "reopen":
                run = store().reopen(url, note)
            else:
                take = {"dismiss": store().dismiss, "accept": store().accept}.get(decision) or abort(400)
                run = take(url, note, form.get("sha256"), shown=form.get("shown"))
    except (UsageError, RunError) as error:
        key, message = secrets.token_hex(8), f"nothing was decided: {error}"
        site().refusals.get(key, lambda: message)
        has_page = any(case.url == url for case in store().cases())
        return redirect(url_for(".page", url=url, refused=key) if has_page else url_for(".queue", refused=key), 303)
    return redirect(url_for(".queue", decided=run), 303)
