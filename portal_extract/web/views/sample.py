"""The spot check: paragraphs at random, each beside its source."""

import random

from flask import Blueprint, redirect, render_template
from werkzeug import Response

from portal_extract.errors import UsageError
from portal_extract.web.context import here, number_argument, store
from portal_extract.web.wording import WORDED_TYPES

blueprint = Blueprint("sample", __name__)
_USUAL, _MOST = 5, 50


@blueprint.get("/sample")
def page() -> str | Response:
    count, seed = number_argument("count", least=1) or _USUAL, number_argument("seed")
    if count > _MOST:
        raise UsageError(f"this page shows up to {_MOST} paragraphs; `portal-extract sample` gives any number")
    if seed is None:  # with its seed in the address, the same draw comes back
        return redirect(here(seed=random.randrange(1_000_000)))
    samples = store().sample(count, seed)
    return render_template("sample.html", samples=samples, count=count, most=_MOST, seed=seed, worded=WORDED_TYPES)
