"""Files, folders and bytes as input to extraction, with no store."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from msgspec import Struct

from portal_extract.config import Config, rule_for
from portal_extract.config.marks import find_marks
from portal_extract.errors import over_limit, refusal
from portal_extract.extraction.attachments import extract_with_attachments
from portal_extract.extraction.extract import deliver, sha256
from portal_extract.model import MEGABYTE, Document, Limits, Options, Problem, Removal, Sheet, Source
from portal_extract.readers import formats
from portal_extract.readers.pictures import may_show_print
from portal_extract.reasons import Reason, Status
from portal_extract.utils import urls
from portal_extract.utils.clock import stamp

SheetFetch = Callable[[str], Sheet]


class Input(Struct):
    name: str  # as the user gave it
    source: Source
    media_type: str
    last_modified: str | None = None


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def walk(name: str) -> Iterator[str]:
    """The name itself, or the documents under a folder. Photographs, stylesheets and hidden files are passed over."""
    if is_url(name) or not os.path.isdir(name):
        yield name
        return
    unreadable: list[OSError] = []
    for folder, folders, files in os.walk(name, onerror=unreadable.append):
        folders[:] = sorted(f for f in folders if not f.startswith("."))
        paths = (os.path.join(folder, f) for f in sorted(files) if not f.startswith((".", "~$")))
        yield from filter(_may_be_document, paths)
    yield from (error.filename for error in unreadable)


def _may_be_document(path: str) -> bool:
    url = Path(path).absolute().as_uri()
    if formats.named_like_a_file(url):
        return True
    try:
        with open(path, "rb") as file:
            head = file.read(16384)
            data = head + file.read() if head.startswith(formats.CONTAINER_SIGNATURES) else head
    except OSError:
        return True  # so that it gets its line, with the reason
    if (media_type := formats.media_type(data, url=url)) in formats.PICTURES:
        is_part_of_a_page = Path(path).parent.name.endswith(("_files", "_fichiers"))  # as browsers save them
        return not is_part_of_a_page and may_show_print(Path(path).read_bytes(), Limits())
    return formats.is_document(media_type)


def from_path(name: str, config: Config, fetch_remote: SheetFetch) -> Input:
    path = Path(name)
    try:
        if (size := path.stat().st_size) > config.limits.download_mb * MEGABYTE:
            raise over_limit("download_mb", config.limits.download_mb, f"the file has {size / MEGABYTE:,.0f} MB")
        data = path.read_bytes()
    except OSError as error:
        raise refusal(Reason.UNREADABLE_FILE, f"cannot read it: {error.strerror}") from None

    def fetch(url: str) -> Sheet:
        return fetch_remote(url) if is_url(url) else _local_sheet(url, config.limits.stylesheet_mb)

    return _with_sheets(name, Source(path.absolute().as_uri(), data), config, fetch)


def from_bytes(source: Source, config: Config, stylesheets: Mapping[str, bytes | str]) -> Input:
    given = {urljoin(source.url, href): css for href, css in stylesheets.items()}

    def fetch(url: str) -> Sheet:
        if (css := given.get(url)) is None:
            return Sheet(url, problem="bytes have no folder to read it from; pass it in `stylesheets`")
        data, charset = (css.encode(), "; charset=utf-8") if isinstance(css, str) else (css, "")
        return Sheet(url, data, f"text/css{charset}", sha256(data))

    return _with_sheets(source.url, source, config, fetch)


def _with_sheets(name: str, source: Source, config: Config, fetch: SheetFetch) -> Input:
    media_type = formats.media_type(source.data, source.content_type, source.url)
    if media_type == formats.HTML:
        from portal_extract.readers.html.dom.landmarks import ParsedPage
        from portal_extract.readers.html.links.discovery import outline
        from portal_extract.readers.html.links.pictures import content_pictures

        page = ParsedPage.of(source, config.limits)
        sheets = gather_sheets(outline(page).sheets, config, fetch)
        for url in content_pictures(page, rule_for(config, source.url).options.main):
            # Like a sheet, a picture is read from beside the page, or from what was given with it.
            if not url.startswith("http") or source.url.startswith("http"):
                data = fetch(url).data or b""
                if (kind := formats.media_type(data)) in formats.PICTURES:
                    sheets[urls.masked(url)] = Sheet(url, data, kind, sha256(data))
        source = Source(source.url, source.data, source.content_type, sheets)
    return Input(name, source, media_type)


def gather_sheets(named: list[str], config: Config, fetch: SheetFetch) -> dict[str, Sheet]:
    """Drive the stylesheet resolver with a way to fetch that blocks."""
    from portal_extract.readers.html.style.sheet_list import gather

    steps = gather(named, config.limits, lambda url: urls.matches(config.ignore_stylesheets, url))
    try:
        wanted = next(steps)
        while True:
            wanted = steps.send([fetch(url) for url in wanted])
    except StopIteration as finished:
        sheets: dict[str, Sheet] = finished.value
        return sheets


def _local_sheet(url: str, limit_mb: int) -> Sheet:
    parts = urlsplit(url)
    if parts.netloc:
        return Sheet(
            url, problem=f'it is on another host; save it with the page, or list "*{parts.path}" in ignore_stylesheets'
        )
    name = unquote(parts.path, errors="surrogateescape")
    path = Path(name.lstrip("/") if os.name == "nt" else name)
    try:
        if not path.is_file():
            return Sheet(url)
        with path.open("rb") as file:
            data = file.read(limit_mb * MEGABYTE + 1)  # enough for the reader to see that it is too large
    except OSError as error:
        return Sheet(url, problem=f"cannot read it: {error.strerror}")
    return Sheet(url, data, "text/css", sha256(data))


def refused(name: str, problem: Problem) -> Document:
    """The record of an input that gives no text. Asked for by name, it is never merely skipped."""
    status = Status.FAILED if problem.reason.status == Status.SKIPPED else problem.reason.status
    return Document(name, status, problem.reason, problem.message, fetched_at=stamp())


def extract_input(item: Input, config: Config) -> tuple[Document, list[Removal]]:
    source, is_page = item.source, item.media_type == formats.HTML
    marks = find_marks(config, source.url, {}, lambda: (source.data, source.content_type)) if is_page else None
    rule = rule_for(config, source.url, marks)
    extraction = extract_with_attachments(source, item.media_type, rule.options)
    if extraction.problem:
        document = refused(item.name, _with_advice(extraction.problem, source, rule.options))
    else:
        document = Document(item.name, Status.OK, fetched_at=stamp())
        deliver(document, extraction.content, item.last_modified)
    document.media_type, document.sha256 = item.media_type, sha256(item.source.data)
    document.rule, document.selector = rule.name, extraction.selector
    document.access_level = rule.access_level or config.access_level
    return document, extraction.removed


def _with_advice(problem: Problem, source: Source, options: Options) -> Problem:
    """A crawl leaves this to `review`, which has the other pages too."""
    if problem.reason not in (Reason.NO_MAIN, Reason.MULTIPLE_MAIN) or "render = true" in problem.message:
        return problem
    from portal_extract.readers.html.suggestion.advice import advice

    more = advice(source, options, has_several=problem.reason == Reason.MULTIPLE_MAIN)
    return Problem(problem.reason, problem.message + more)


def unlisted_origin(url: str) -> str:
    """Why a stylesheet was not fetched, with the config line to add."""
    return f'its origin is not listed; add stylesheet_origins = ["{urls.origin(url)}"]'
