"""Rows joined with their evidence, as auditors read them."""

from typing import Literal

from msgspec import Struct

from portal_extract.model import Removal
from portal_extract.reasons import Obsolete, Reason, Status
from portal_extract.store.records import Cause, Change, Event


class LogFilter(Struct, frozen=True, kw_only=True):
    """Every condition that is set must hold."""

    url: str | None = None  # a URL, a path, or a glob as in portal.toml
    run: int | None = None
    status: tuple[str, ...] = ()
    reason: tuple[str, ...] = ()
    change: tuple[str, ...] = ()
    since: str | None = None  # a date or a time; both ends count
    until: str | None = None
    after: int | None = None  # sequence numbers, for paging; neither end counts
    before: int | None = None


class LogEntry(Struct):
    seq: int
    run: int
    event: Event
    url: str
    fetched_at: str
    http_status: int | None
    sha256: str | None
    text_sha256: str | None
    rule: str | None
    selector: str | None
    extractor: str | None
    status: Status
    reason: Reason | None
    message: str | None
    change: Change | None
    cause: Cause | None
    hash: str
    snapshot: int | None
    extraction: int | None
    removed: list[Removal] = []


class Version(Struct, frozen=True, gc=False):
    """A document's state in the export from `run` on."""

    id: int
    run: int
    published_at: str
    url: str
    change: Literal["new", "changed", "removed"] | None  # None when only a label or flag moved
    cause: Cause | None
    fetched_at: str
    sha256: str
    text_sha256: str
    title: str | None
    rule: str | None
    access_level: str
    stale: bool
    linked: bool
    snapshot: int
    extraction: int
    stale_since: str | None
    stale_reason: Reason | None
    moved_from: str | None
    obsolete: Obsolete | None  # of all its text, or of some sections of a copy
    complete: bool
    erased: bool
    audiences: tuple[str, ...]  # all of its labels


class Profile(Struct, frozen=True, gc=False):
    """What review needs of a published HTML page, without opening its text."""

    url: str
    run: int
    snapshot: int
    extraction: int
    options: str
    hidden_percent: int
