"""The spot check: paragraphs at random, each beside its source."""

import random

from flask import Blueprint, redirect, render_template
from werkzeug import Response

from portal_extract.audit.sample import Sample
from portal_extract.audit.words import DiffSpan, compare
from portal_extract.errors import UsageError
from portal_extract.text.cleaning import clean
from portal_extract.web.context import here, number_argument, store

blueprint = Blueprint("sample", __name__)
_USUAL, _MOST = 5, 50


@blueprint.get("/sample")
def page() -> str | Response:
    count, seed = number_argument("count", least=1) or _USUAL, number_argument("seed")
    if count > _MOST:
        raise UsageError(f"this page shows up to {_MOST} paragraphs; `portal-extract sample` gives any number")
    latest, run = store().status(runs=0).run, number_argument("run")
    if seed is None or run is None:  # with both in the address, the same draw comes back after later crawls too
        return redirect(
            here(seed=random.randrange(1_000_000) if seed is None else seed, run=latest if run is None else run)
        )
    samples = store().sample(count, seed, run=run)
    return render_template(
        "sample.html", samples=samples, count=count, most=_MOST, seed=seed, run=run, latest=latest, compare=_compared
    )


def _compared(sample: Sample) -> list[DiffSpan]:
    """The source's words, in which those that the text lacks are `removed` spans."""
    excerpt = clean(sample.excerpt or "")  # no reader sees a direction mark, so its loss is no difference
    compared = excerpt.removesuffix(" …")  # a long excerpt is cut
    spans = compare(compared, sample.text)[0]
    shown = [span if span.text.strip() else DiffSpan("same", span.text) for span in spans if span.kind != "added"]
    return [*shown, DiffSpan("same", excerpt[len(compared) :])]
