"""The item that goes through the pipelines: one for each URL that the crawl asks for."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class PageItem:
    """A page or a file. The spider fills in what the fetch shows, and the extraction pipeline the rest."""

    url: str
    fetched_at: str
    sha256: str | None = None  # of the bytes as they were fetched
    status: str = "ok"  # or needs_review, failed or skipped
    reason: str | None = None  # why the status is not ok; see docs/troubleshooting.md
    rule: str | None = None  # the name of the [[rule]] or preset that applied
    selector: str | None = None  # of the one visible main that was read
    text: str = field(default="", repr=False)  # what a reader sees; empty unless the status is ok
