"""What a run did."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import asdict

from portal_extract.model import Problem
from portal_extract.reasons import Reason
from portal_extract.store.records import KIND_NAMES, Case, Cause, Change, Counts, Outcome

# The export is right and safe with these cases open, so only the run that opens one asks for a person.
ADVISORY = (
    Reason.HAS_GAPS,
    Reason.NEW_NOTICE,
    Reason.OBSOLETE,
    Reason.OUTDATED_COPY,
    Reason.LOST_PROSE,
    Reason.LABEL_KEPT,
    Reason.COPIES_DIFFER,
    Reason.OWN_PERMISSIONS,
)
DELIVERED = "delivered"
NOT_TRIED = "not tried"  # starts the message of a URL that a trial crawl did not fetch


def outcome_of(problem: Problem | None) -> str:
    """DELIVERED, or why not: a reason, with the kind of page if it was read for its links alone."""
    if problem is None:
        return DELIVERED
    if problem.reason == Reason.EXCLUDED and problem.message.startswith(NOT_TRIED):
        return problem.message
    is_kind = problem.reason == Reason.NOT_INDEXED and problem.message in KIND_NAMES.values()
    return f"{problem.reason} ({problem.message})" if is_kind else problem.reason.value


class Amendment(Struct, frozen=True):
    """A document that entered the export, changed or left it."""

    url: str
    change: Change
    cause: Cause | None
    title: str | None
    access_level: str
    moved_to: str | None = None  # of a removal: the URL under which the document lives on


class LabelChange(Struct, frozen=True):
    url: str
    before: str
    after: str


class RunReport(Struct):
    run: int
    outcome: Outcome
    counts: Counts
    head: str  # of the hash chain
    message: str | None = None  # why the run is not complete
    amendments: list[Amendment] = []
    news: list[Amendment] = []  # those to notify, of this run or an earlier one; see publish/likely_noise.py
    cases: list[Case] = []  # all that are open; `since_run` tells the new ones
    skipped: dict[Reason, int] = {}
    idle_labels: list[str] = []  # the patterns of rules that set a label and give it to no URL
    relabelled: list[LabelChange] = []
    with_teasers: list[str] = []  # the pages from which quotations of restricted documents were dropped
    restricted: dict[str, str] = {}  # the label of each case that has a restricted one
    with_new_volatile_lines: list[str] = []  # the pages whose text changed only by leaving these out
    waiting: set[str] = set()  # the URLs whose case asks for nobody, since the next crawl may settle it
    failed_again: set[str] = set()  # the URLs whose case waited in the last crawl
    outcomes: dict[str, str] = {}  # of every address that was found: see `outcome_of`

    @property
    def coverage(self) -> dict[str, int]:
        """How many addresses were delivered, and how many were left out by each cause, the commonest first."""
        return dict(Counter(self.outcomes.values()).most_common())

    @property
    def urgent_cases(self) -> list[Case]:
        """The open cases, without the advisory ones that an earlier run has reported, and those that wait."""
        cases = (case for case in self.cases if case.url not in self.waiting)
        return [case for case in cases if case.reason not in ADVISORY or case.since_run == self.run]

    @property
    def needs_a_person(self) -> bool:
        return bool(self.urgent_cases) or self.outcome != "complete"

    def summary(self) -> dict[str, object]:
        """The line of `crawl --json`."""
        return {
            "run": self.run,
            "outcome": self.outcome,
            **asdict(self.counts),
            "coverage": self.coverage,
            "head": self.head,
        }


def no_run_summary() -> dict[str, object]:
    """The line of `crawl --json` when no run could begin."""
    return RunReport(0, "aborted", Counts(), "").summary() | {"run": None, "head": None}
