"""The printable page of a bundle. It is made from the proved files alone, so `verify` makes it again to check it.

For the same reason it calls nothing that a later release may word in another way, and what version 2 adds is left out
of a bundle of version 1.
"""

import json
import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any
from urllib.parse import unquote

from portal_extract.audit.bundle import format as bundle
from portal_extract.audit.bundle.format import Proof
from portal_extract.text.direction import direction as direction_of

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Evidence</title><style>
body{font:11pt/1.5 system-ui,sans-serif;max-width:52em;margin:2em auto;padding:0 1em}
table{border-collapse:collapse;width:100%;margin:.6em 0}tr{break-inside:avoid}
th,td{border:1px solid #999;padding:.2em .5em;text-align:start;vertical-align:top;overflow-wrap:anywhere}
th{white-space:nowrap}code{font-size:9pt}h2{break-after:avoid}
.text{border-inline-start:3px solid #999;padding:0 1em}.text p{white-space:pre-wrap}
</style>
"""
_ALWAYS_LTR = ("CodeSnippet", "Gap")
# They could make a name or a number read backwards, or hide a part of it.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _text(value: object) -> str:
    return escape(_CONTROLS.sub(lambda control: f"[U+{ord(control[0]):04X}]", "" if value is None else str(value)))


def _facts(pairs: Iterable[tuple[str, object]]) -> str:
    rows = (f"<tr><th>{name}<td><bdi>{_text(value)}</bdi>" for name, value in pairs if value not in (None, ""))
    return "<table>\n" + "\n".join(rows) + "\n</table>"


def _table(header: Iterable[str], rows: Iterable[Iterable[object]], direction: str = "ltr") -> str:
    cells = ("<tr>" + "".join(f"<td><bdi>{_text(cell)}</bdi>" for cell in row) for row in rows)
    titles = "".join(f"<th>{title}" for title in header)
    return "\n".join([f'<table dir="{direction}">{titles and "<tr>"}{titles}', *cells, "</table>"])


def _elements(proof: Proof, elements: list[dict[str, Any]], language: str | None, direction: str) -> Iterator[str]:
    page, paragraph_direction = None, "auto"
    for element in elements:
        if proof.bundle > 1:
            direction = "ltr" if element["type"] in _ALWAYS_LTR else direction_of(element["text"], language)
            paragraph_direction = direction
        if element.get("page") not in (None, page):
            page = element["page"]
            yield f'<p dir="ltr"><small>Page {_text(page)}</small></p>'
        if element.get("rows"):
            yield _table((), element["rows"], direction)
        else:
            tag = "h3" if element["type"] == "Title" else "p"
            yield f'<{tag} dir="{paragraph_direction}">{_text(element["text"])}</{tag}>'
        if element.get("doubtful"):
            numbers = _text("; ".join(element["doubtful"]))
            yield f'<p dir="ltr"><small>Numbers in doubt: <bdi>{numbers}</bdi></small></p>'


def _warnings(proof: Proof, version: dict[str, Any], elements: list[dict[str, Any]]) -> Iterator[str]:
    """What a reader must know before relying on the text."""
    if any(element.get("confidence") is not None for element in elements):
        yield "This text was recognised from pictures, in whole or in part, and may have errors. Check the original."
    if gaps := sum(element["type"] == "Gap" for element in elements):
        yield f"This text is incomplete. Places that could not be read: {gaps}. Each is marked [unread]."
    if doubtful := sum(len(element.get("doubtful", ())) for element in elements):
        yield f"Numbers or words in doubt: {doubtful}. Each is listed under its paragraph."
    if version["stale"]:
        yield "This text is stale: a later fetch gave no good text, so the portal may now say something else."
    if version.get("obsolete"):
        yield f"This text, or a part of it, was marked as {version['obsolete']}: it may no longer be in force."
    if proof.latest:
        fetch = json.loads(proof.records[proof.latest].record)
        yield (
            f"Run {fetch['run']} fetched other bytes, which gave the same text. They are in {bundle.LATEST}"
            f"{proof.original}, and the dropped text below is theirs."
        )


def _dropped_text(files: dict[str, bytes], folder: str, language: str | None) -> Iterator[str]:
    if folder + bundle.REMOVED in files:
        yield "<h2>Dropped, and no part of the text</h2>"
        for removal in json.loads(files[folder + bundle.REMOVED]):
            page = f", page {removal['page']}" if removal.get("page") else ""
            yield f'<p dir="{direction_of(removal["text"], language)}">{_text(removal["text"])}</p>'
            yield f"<p><small>{_text(removal['kind'])}{_text(page)}: <bdi>{_text(removal['why'])}</bdi></small></p>"


def _about_dropped_text(files: dict[str, bytes], folder: str) -> str:
    if not bundle.extraction_in(files, folder)["removed"]:
        return "Nothing was dropped from it."
    if folder + bundle.REMOVED not in files:
        return "Some text was dropped from it. The list of that text is left out; the original still has it all."
    return f"What was dropped from it, such as hidden or struck-out text, is in {folder}{bundle.REMOVED}."


def printable_page(proof: Proof, files: dict[str, bytes]) -> bytes:
    version, *entries = (json.loads(proved.record) for proved in proof.records)
    snapshot, extraction = bundle.snapshot_in(files), bundle.extraction_in(files)
    content = json.loads(files[bundle.CONTENT])
    shown = [e for e in content["elements"] if not proof.sections or e.get("section") in proof.sections]
    direction, heads = "rtl" if content.get("language") in ("ar", "fa") else "ltr", bundle.heads_of(proof)
    readable = unquote(version["url"])
    facts = [
        ("Address", version["url"]),
        ("Address, decoded", readable if readable != version["url"] else None),
        ("Fetched", version["fetched_at"]),
        ("Published", f"{version['published_at']}, by run {version['run']}"),
        ("Stale", "yes: a later fetch gave no good text" if version["stale"] else None),
        ("Access label", version["access_level"]),
        ("Rule", version["rule"]),
        ("Selector", extraction["selector"]),
        ("Options", extraction["options"] if extraction["options"] != "{}" else None),
        ("Extractor", extraction["extractor"]),
    ]
    hashes = [(proof.original, snapshot["sha256"]), (bundle.TEXT, extraction["text_sha256"])]
    for url, digest in sorted(snapshot["sheets"].items()):
        kind = "picture" if snapshot["sheet_names"][url].startswith("pictures/") else "stylesheet"
        hashes.append((f"the {kind} {url}", digest))
    folder, language = bundle.LATEST if proof.latest else "", content.get("language")
    if proof.latest:
        hashes.append((folder + proof.original, bundle.snapshot_in(files, folder)["sha256"]))
    warnings = _warnings(proof, version, content["elements"]) if proof.bundle > 1 else ()
    columns = ("seq", "run", "event", "fetched_at", "http_status", "status", "reason", "change")
    titles = ("Entry", "Run", "Event", "Time", "HTTP", "Status", "Reason", "Change")
    parts = [
        f"<h1>Evidence: <bdi>{_text(extraction['title'] or readable)}</bdi></h1>",
        *(f"<p><strong>{_text(warning)}</strong></p>" for warning in warnings),
        _facts(facts),
        "<h2>The cited section</h2>" if proof.sections else "<h2>The text</h2>",
        *(f"<p><bdi>{_text(section)}</bdi></p>" for section in proof.sections),
        f'<div class="text" dir="{direction}">',
        *_elements(proof, shown, language, direction),
        "</div>",
        f"<p>The whole text is in {bundle.TEXT}. {_about_dropped_text(files, folder)}</p>",
        *(_dropped_text(files, folder, language) if proof.bundle > 1 else ()),
        "<h2>Log entries</h2>",
        _table(titles, ([entry[column] for column in columns] for entry in entries)),
        "<h2>SHA-256 hashes</h2>",
        _table(("Of", "Hash"), hashes),
        "<h2>How to check this</h2>",
        _facts([("Head when it was sealed", heads[proof.records[0].seal]), ("Latest head", heads[-1])]),
        "<p>Get a head from somewhere that you trust, such as the notice of a crawl. The two above came with this "
        "file, so they prove nothing by themselves. Then run:</p>",
        "<p><code>portal-extract verify FILE.zip --head HEAD</code></p>",
    ]
    return (_HEAD + "\n".join(parts) + "\n").encode()
