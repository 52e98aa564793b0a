"""The functions of the Python API."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from portal_extract.config import Config, load_config, parse_config, with_main
from portal_extract.crawl.engine.sources import load
from portal_extract.errors import refusal
from portal_extract.extraction.batch import document_alone, extract_all
from portal_extract.extraction.inputs import Input, from_bytes
from portal_extract.model import Document, Source
from portal_extract.publish.report import RunReport

ConfigSource = Config | Mapping[str, Any] | str | os.PathLike[str]


def _config(source: ConfigSource) -> Config:
    if isinstance(source, Config):
        return source
    return parse_config(dict(source)) if isinstance(source, Mapping) else load_config(Path(source))


def extract(
    source: str | os.PathLike[str] | bytes,
    *,
    main: str | None = None,
    config: ConfigSource | None = None,
    url: str = "file:///document",
    content_type: str = "",
    stylesheets: Mapping[str, bytes | str] | None = None,
) -> Document:
    """The text of one path, URL or bytes object. Raises a DocumentError, such as NoMainError, if there is none.

    `url`, `content_type` and `stylesheets` (by the address that the page gives each) describe bytes.
    """
    settings = with_main(Config() if config is None else _config(config), main)
    items: Iterator[Input | Document]
    if isinstance(source, bytes | bytearray | memoryview):
        items = iter([from_bytes(Source(url, bytes(source), content_type), settings, stylesheets or {})])
    else:
        items = load([os.fspath(source)], settings)
    (document,) = extract_all(items, settings, document_alone)
    if document.reason:
        raise refusal(document.reason, document.message or document.reason)
    return document


def crawl(
    config: ConfigSource,
    store: str | os.PathLike[str] = "portal-store",
    *,
    full: bool = False,
    accept_removals: bool = False,
    progress: Callable[[str], None] | None = None,
) -> RunReport:
    """Crawl or refresh a portal. `config` is the path of a portal.toml, or its keys as a dict.

    Raises a RunError if the run fails as a whole. Documents that give no text are the report's `cases`.
    """
    from portal_extract.crawl.engine.run import CrawlOptions
    from portal_extract.crawl.engine.runner import run_crawl

    run = run_crawl(_config(config), CrawlOptions(Path(store), full, accept_removals, progress))
    if run.error:
        raise run.error
    assert run.report
    return run.report
