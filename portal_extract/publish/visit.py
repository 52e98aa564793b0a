"""The item that goes through the pipelines."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field

from portal_extract.model import Problem
from portal_extract.store.packing import Packed
from portal_extract.store.records import Cause, Navigation, Page, Role, Snapshot, Watched
from portal_extract.utils.clock import stamp


@dataclass(slots=True, repr=False)
class Visit:
    """What was seen of one URL. It has a problem, or a snapshot to extract."""

    url: str
    role: Role = "document"
    fetched_at: str = field(default_factory=stamp)
    http_status: int | None = None
    problem: Problem | None = None
    target: str | None = None
    snapshot: Snapshot | None = None
    data: bytes | None = None  # None when the store has the bytes
    navigation: Navigation | None = None
    fingerprint: str | None = None
    etag: str | None = None
    modified: str | None = None
    read_under: str | None = None
    known: Page | None = None  # as the last run left it
    reads_as: Snapshot | None = None  # the known one, if the bytes differ from it in unseen tokens alone
    # Extracted when its links were found, which counts only if its key still fits; or how that timed out.
    early: Packed | Problem | None = None
    again: "Callable[[], Awaitable[Visit]] | None" = None  # fetches it once more; a replay cannot
    # Set by the extraction pipeline:
    rule: str | None = None
    packed: Packed | None = None
    cause: Cause | None = None
    watched: Watched | None = None

    def note_findings(self, keys: Callable[[Iterable[str]], list[str]], before: Callable[[], Navigation]) -> None:
        """Keep what publishing and the trap filter need of the extraction: its fingerprint, and the hidden links."""
        if self.packed is None:
            return
        record = self.packed.record
        self.fingerprint = record.fingerprint or self.fingerprint
        if self.navigation is not None:
            in_doubt = before().hidden if record.reason else []  # a page in review keeps its hidden links
            self.navigation.hidden = list(dict.fromkeys(keys(record.hidden_links) + in_doubt))

    def __repr__(self) -> str:
        return f"<Visit {self.url}>"
