"""The stored source beside the text that came of it."""

import io
import re
from itertools import groupby
from mimetypes import guess_extension
from typing import Any
from urllib.parse import unquote, urlsplit

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from werkzeug import Response as BaseResponse

from portal_extract.audit.history import Evidence
from portal_extract.audit.log import LogEntry, LogFilter
from portal_extract.errors import PortalExtractError, UsageError
from portal_extract.readers import formats
from portal_extract.readers.html.evidence.marked_page import annotate
from portal_extract.readers.office.web_archive import as_page
from portal_extract.web import pictures, portions
from portal_extract.web.context import SNAPSHOT, config, in_worker, number_argument, site, store, text_argument
from portal_extract.web.guard import STORED_PAGE_POLICY
from portal_extract.web.panes import PAGE_TYPES, stored_panes
from portal_extract.web.source_page import marked_page
from portal_extract.web.source_parts import padded, source_parts
from portal_extract.web.trial import RuleTrial

blueprint = Blueprint("evidence", __name__)
_SAFE_SUFFIX = re.compile(r"\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|tiff?|txt|csv|css)\Z", re.I)
_PASSED_ON = ("element", "row", "drop", "section", "near", "q")


def _evidence(snapshot: int) -> Evidence:
    return store().evidence(snapshot, number_argument("extraction"))


@blueprint.get("/evidence")
def latest() -> BaseResponse:
    """The last stored bytes of the current text, or of the text after `run`."""
    record = store().latest_evidence(text_argument("url"), number_argument("run"))
    selection: dict[str, Any] = {name: request.args[name] for name in _PASSED_ON if name in request.args}
    return redirect(url_for(".page", snapshot=record.snapshot, extraction=record.extraction, **selection))


@blueprint.get(f"/evidence/{SNAPSHOT}")
def page(snapshot: int) -> str:
    evidence, extraction = _evidence(snapshot), number_argument("extraction")
    url, text_sha256 = evidence.url, evidence.extracted and evidence.extracted.text_sha256
    try:
        history = store().history(url)
    except UsageError:  # such as a stylesheet, logged under the address that redirected to it
        history = []
    entries = list(store().log(LogFilter(url=url), removed=False))
    fetches = [entry for entry in entries if entry.snapshot == snapshot and entry.event == "fetch"]
    uses = [entry for entry in entries if (entry.snapshot, entry.extraction) == (snapshot, extraction)]
    versions = [version for version in history if version.text_sha256 == text_sha256 and version.change != "removed"]
    linked_run = number_argument("run")
    linked = next((entry for entry in fetches if entry.run == linked_run), None)
    alike = _same_text_around(linked or uses[-1], entries) if linked or uses else []
    # A proof of the last run that saw these bytes holds them, also where an earlier run published their text.
    last_use = max((entry.run for entry in alike if entry.snapshot == snapshot), default=0)
    proved = next((version for version in reversed(versions) if version.run <= last_use), next(iter(versions), None))
    return render_template(
        "evidence.html",
        evidence=evidence,
        panes=stored_panes(snapshot, extraction, evidence),
        current=history[-1] if history and history[-1].change != "removed" else None,
        versions=versions,
        fetches=fetches,
        linked=linked,
        first_alike=alike[0] if alike and alike[0].snapshot != snapshot else None,
        last_alike=alike[-1] if alike and alike[-1].snapshot != snapshot else None,
        proved=proved,
        proved_run=max(last_use, proved.run) if proved else None,
    )


def _same_text_around(middle: LogEntry, entries: list[LogEntry]) -> list[LogEntry]:
    """The fetches that gave this entry's text, with no other text between them."""
    with_text = (entry for entry in entries if entry.snapshot and entry.text_sha256)
    stretches = (list(stretch) for _, stretch in groupby(with_text, lambda entry: entry.text_sha256))
    return next((stretch for stretch in stretches if middle in stretch), [])


@blueprint.get(f"/evidence/{SNAPSHOT}/source")
def source(snapshot: int) -> Response:
    """The content of the frame."""
    try:
        marked = _marked_source(snapshot)
    except PortalExtractError as error:
        marked = _file_page(message=f"The source cannot be shown: {error}")
    return Response(marked, headers={"Content-Security-Policy": STORED_PAGE_POLICY})


def _file_page(**values: object) -> str:
    defaults = {"blocks": [], "tabs": [], "part": 1, "parts": 1, "language": None, "message": None}
    return render_template("source_file.html", padded=padded, **(defaults | values))


def _marked_source(snapshot: int) -> str:
    evidence, stored = _evidence(snapshot), store().source(snapshot)
    media_type, language = evidence.snapshot.media_type, evidence.content.language
    if media_type == formats.HTML and (trial := RuleTrial.requested()):
        return in_worker(annotate, stored, trial.options(config(), stored))
    if media_type == formats.HTML:
        return in_worker(marked_page, stored, evidence.options, evidence)
    if media_type in PAGE_TYPES:
        return in_worker(marked_page, *as_page(stored, media_type, evidence.options), evidence)
    if media_type in (*pictures.DRAWN_TYPES, formats.OTHER):
        abort(404)
    key = (snapshot, number_argument("extraction"))
    found = site().transcripts.get(key, lambda: in_worker(source_parts, stored, evidence))
    element, row, drop = (number_argument(name, least=1) for name in ("element", "row", "drop"))
    if element and "excerpt" in request.args:
        blocks = found.excerpt(element - 1)
        message = None if blocks else "The release that read this file did not store its places. Open the evidence."
        return _file_page(blocks=blocks, language=language, message=message)
    holding = (
        found.part_of_removal(drop - 1)
        if drop
        else found.part_of_element(element - 1, (row or 1) - 1)
        if element
        else 1
    )
    part = min(number_argument("part", least=1) or holding, len(found.parts))
    return _file_page(
        blocks=found.parts[part - 1], tabs=found.tabs, part=part, parts=len(found.parts), language=language
    )


@blueprint.get(f"/evidence/{SNAPSHOT}/clipping")
def clipping(snapshot: int) -> Response:
    """The strip of one page that holds an element."""
    evidence, number = _evidence(snapshot), number_argument("element", least=1) or 1
    media_type, elements = evidence.snapshot.media_type, evidence.content.elements
    if media_type not in pictures.DRAWN_TYPES or number > len(elements):
        abort(404)
    page = number_argument("page", least=1) or elements[number - 1].page or 1
    if not (boxes := [piece.box for piece in portions.pieces_of(elements[number - 1]) if piece.page == page]):
        abort(404)
    data, limits = store().source(snapshot).data, evidence.options.limits
    return Response(in_worker(pictures.clipping, data, media_type, page, limits, boxes), mimetype="image/jpeg")


def _file_name(url: str) -> str:
    return re.sub(r"[^\w.-]+", "-", unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2])[-100:] or "index"


@blueprint.get(f"/evidence/{SNAPSHOT}/original")
def original(snapshot: int) -> Response:
    stored = store().source(snapshot)
    name = _file_name(stored.url)
    if not _SAFE_SUFFIX.search(name):
        # A saved page must open as text: as HTML it would run its scripts and call the portal.
        media_type = store().evidence(snapshot, None).snapshot.media_type
        name += ".txt" if media_type in (*PAGE_TYPES, formats.XML) else guess_extension(media_type) or ".bin"
    return send_file(io.BytesIO(stored.data), "application/octet-stream", as_attachment=True, download_name=name)


@blueprint.get("/evidence.zip")
def bundle() -> Response:
    """The current proof, as `evidence` writes it, if it is of the bytes on screen. Otherwise that of their last run."""
    url, run = text_argument("url"), number_argument("run")
    now, then = store().show(url), store().show(url, run)
    is_same_text = now.document and then.document and now.document.text_sha256 == then.document.text_sha256
    is_current = is_same_text and store().latest_evidence(url).sha256 == text_argument("sha256")
    run = None if is_current else run
    name = f"evidence-{_file_name(url)}" + (f"-run-{run}.zip" if run else ".zip")
    proof = store().bundle(url, run)
    return send_file(io.BytesIO(proof.data), "application/zip", as_attachment=True, download_name=name)
