"""The preview of a rule: on one page as it is typed, and on every stored page that it would change."""

from collections import Counter
from typing import get_args

from flask import Blueprint, render_template, url_for

from portal_extract.audit.rule_preview import Effect
from portal_extract.errors import DocumentError, UsageError
from portal_extract.extraction.extract import Extraction, extract_source
from portal_extract.model import Content, Options, Source
from portal_extract.readers import formats
from portal_extract.web.context import (
    SNAPSHOT,
    WORKER_SECONDS,
    config,
    in_worker,
    number_argument,
    site,
    store,
    text_argument,
)
from portal_extract.web.panes import text_panes
from portal_extract.web.trial import RuleTrial

blueprint = Blueprint("rules", __name__)
_BATCH = 100  # pages that one request reads


@blueprint.get(f"/review/rule/{SNAPSHOT}")
def page(snapshot: int) -> str | tuple[str, int]:
    evidence = store().evidence(snapshot, None)
    url, settings = evidence.snapshot.url, config()
    if evidence.snapshot.media_type != formats.HTML:
        raise UsageError("selectors apply to HTML pages, and this is not one")
    source = store().source(snapshot)
    trial = RuleTrial.requested() or RuleTrial.in_force(settings, source)
    trial = trial._replace(main=text_argument("main") or trial.main)
    try:
        tried = in_worker(extract_source, source, formats.HTML, trial.options(settings, source))
    except (UsageError, DocumentError) as error:
        return render_template("rule.html", url=url, trial=trial, panes=None, error=str(error)), 400
    panes = text_panes(snapshot, formats.HTML, tried.content, tried.removed, tried.problem)
    return render_template(
        "rule.html",
        url=url,
        trial=trial,
        panes=panes._replace(frame=url_for("evidence.source", snapshot=snapshot, **trial._asdict())),
        is_pasted=trial.is_in(settings, source),
        is_applied=trial.is_in(settings, source) and trial.is_in(store().config(), source),
        error=None,
    )


def _extract_all(inputs: list[tuple[Source, Options]]) -> list[Extraction]:
    submit, found = site().workers.submit, []
    for future in [
        submit(extract_source, source, formats.HTML, options, seconds=WORKER_SECONDS) for source, options in inputs
    ]:
        try:
            found.append(future.result())
        except DocumentError as error:
            found.append(Extraction(Content([]), problem=error.problem))
    return found


@blueprint.get("/review/effects")
def effects() -> str:
    """One batch of pages. The address carries the totals of the batches before it."""
    if (trial := RuleTrial.requested()) is None:
        raise UsageError("give the rule's match")
    preview = store().preview(store().config(), trial.pasted_into(config()), trial.match)
    start = number_argument("start") or 0
    found = preview.effects(preview.pages[start : start + _BATCH], _extract_all)
    totals = Counter(each.effect for each in found)
    totals.update({effect: number_argument(effect) or 0 for effect in get_args(Effect)})
    return render_template(
        "effects.html",
        trial=trial,
        effects=sorted(found, key=lambda each: get_args(Effect).index(each.effect)),
        totals=totals,
        done=start + len(found),
        pages=len(preview.pages),
    )
