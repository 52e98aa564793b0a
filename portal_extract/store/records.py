"""The rows of the store. Each struct's fields are its table's columns, in order."""

from typing import Literal

from msgspec import Struct, field, json

from portal_extract.model import ElementType, Problem, Sheet
from portal_extract.reasons import Obsolete, Reason, Status

Change = Literal["new", "changed", "unchanged", "removed"]
Cause = Literal["portal", "rule", "extractor"]
Event = Literal["fetch", "settle", "replay", "accept", "dismiss", "reopen", "erase", "lift"]
RunKind = Literal["crawl", "replay", "review"]
Role = Literal["document", "sitemap", "stylesheet"]
Outcome = Literal["complete", "partial", "aborted"]
ORDINARY = ""  # names the account of [auth], or no account. An audience's account is named by its label.


class Counts(Struct):
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    held_removals: int = 0
    needs_review: int = 0
    failed: int = 0
    skipped: int = 0
    relabelled: int = 0


class Run(Struct):
    id: int
    kind: RunKind
    started_at: str
    config: str  # JSON, without the keys that lead to secrets
    finished_at: str | None = None  # None while it runs, or if it was killed and no run has followed
    outcome: Outcome | None = None
    message: str | None = None
    counts: str | None = None  # JSON of Counts
    last_seq: int | None = None
    head: str | None = None  # of the chain, once this run and its publications are sealed into it


class Snapshot(Struct, frozen=True):
    """All that extraction read, by hash."""

    url: str
    sha256: str
    media_type: str
    content_type: str
    last_modified: str | None
    sheets: dict[str, Sheet]  # stylesheets and pictures; the store keeps their data apart

    @property
    def has_pictures(self) -> bool:
        return any(sheet.is_picture for sheet in self.sheets.values())


class Extracted(Struct, frozen=True, gc=False):
    """The outcome of one extraction."""

    key: str  # digest of all that it depended on
    extractor: str
    options: str  # JSON of the options that count for this type of document
    reason: Reason | None = None
    message: str | None = None
    selector: str | None = None
    title: str | None = None
    text_sha256: str | None = None
    identity: str | None = None  # digest of the content, blind to what may vary while the content stands
    fingerprint: str | None = None  # of the text with numbers and dates masked
    content: str | None = None  # blob of model.Content
    removed: str | None = None  # blob of list[model.Removal]
    hidden_links: tuple[str, ...] = ()
    hidden_percent: int = 0  # of the text, kept and hidden together
    asides: str = ""  # fingerprints of the dropped asides and footers, parted by spaces
    # These spare a run the reading of every text. They are NULL in rows of format 1, which have no gaps.
    words: int | None = None
    gaps: int | None = None
    obsolete: Obsolete | None = None  # what a notice in it says

    @property
    def problem(self) -> Problem | None:
        return Problem(self.reason, self.message or "") if self.reason else None


class Entry(Struct, gc=False):
    """A log entry, before it gets its place in the chain."""

    run: int
    event: Event
    url: str
    fetched_at: str
    http_status: int | None
    status: Status
    reason: Reason | None = None
    message: str | None = None  # None where the extraction holds it
    change: Change | None = None
    cause: Cause | None = None
    rule: str | None = None
    snapshot: int | None = None
    extraction: int | None = None


class Publication(Struct, frozen=True, gc=False):
    """A document's state in the export from `run` on."""

    run: int
    url: str
    change: Literal["new", "changed", "removed"] | None  # None when only a label or flag moved
    cause: Cause | None
    snapshot: int
    extraction: int
    fetched_at: str
    rule: str | None
    access_level: str
    stale: bool
    linked: bool
    # These are NULL in rows of format 1.
    changed_at: str | None = None  # when this text was first seen, at this address or at the one it moved from
    stale_since: str | None = None
    stale_reason: Reason | None = None
    moved_from: str | None = None
    referrers: str | None = None  # blob of Referrers
    audiences: str | None = None  # JSON of its labels, if it has more than `access_level`
    obsolete: Obsolete | None = None  # of all its text
    superseded: str | None = None  # the numbers of the sections whose original was amended, parted by spaces

    @property
    def labels(self) -> tuple[str, ...]:
        return labels_in(self.access_level, self.audiences)

    @property
    def text_since(self) -> str:
        return self.changed_at or self.fetched_at


def labels_in(access_level: str, audiences: str | None) -> tuple[str, ...]:
    """The labels that these two columns of a publication hold."""
    return tuple(json.decode(audiences)) if audiences else (access_level,)


def superseded_sections(column: str | None) -> set[int]:
    return set(map(int, (column or "").split()))


class Referrers(Struct, omit_defaults=True):
    """How the portal links to a file. Pages with a narrower label than the file's are left out."""

    linked_from: list[str] = []
    link_text: str | None = None  # only where it is the file's title


class Case(Struct, frozen=True, gc=False):
    """Something that needs a person."""

    url: str
    reason: Reason
    message: str
    since_run: int
    snapshot: int | None
    extraction: int | None


class Decision(Struct, frozen=True):
    """A person's decision on one case, for those exact bytes. `reopen` undoes a dismissal."""

    event: Literal["accept", "dismiss", "reopen"]
    url: str
    sha256: str | None
    reason: Reason


KIND_NAMES = {
    "listing": "a listing",
    "activity": "an activity stream",
    "calendar": "a page of a calendar",
    "history": "a list of revisions",
    "old revision": "an old revision",
    "form": "a form or an account page",
    "password prompt": "a password prompt",
    "file page": "a page about a file",
    "archive": "a ZIP archive",
    "portfolio": "a PDF portfolio",
}
PROMPTS = ("password prompt", "form")  # the kinds that may stand in the place of a document


class Navigation(Struct, omit_defaults=True):
    """Where a page leads. Stored as a blob, it stands in when the page answers 304 or fails."""

    links: list[str] = []
    hidden: list[str] = []  # those of `links` that only hidden content holds
    frames: list[str] = []
    actions: dict[str, str] = {}  # those of `links` that only their page shows to be actions, each with its kind
    sitemaps: list[str] = []
    sheets: list[str] = []
    canonical: str | None = None
    marks: dict[str, bool] = {}  # see config/marks.py
    unindexed: bool = False  # it has a `kind`, or says noindex where that is obeyed
    kind: str | None = None  # a key of KIND_NAMES, if it is no document
    passed_over: dict[str, str] = {}  # links that are not followed from this page, each with why
    controls: list[str] = []  # the kinds of its controls that may lead to documents, and have no address
    titled_actions: list[str] = []  # those of `links` that are refused as actions, but labelled like documents
    obsolete_links: dict[str, str] = {}  # those of `links` whose label calls them repealed or replaced, each with it
    may_be_listing: bool = False  # it is one if the documents that it links to have all its text
    own_permissions: list[str] = []  # of an API's list: see crawl/platforms/base.py
    drafts: list[str] = []
    parts: list[str] = []  # the later pages of its text, which its snapshot includes
    pictures: list[str] = []  # those that may be a part of its text
    posts: bool = False  # its form was posted, for the later pages of a list or for files


class MovingLine(Struct, omit_defaults=True):
    """A line of a page that has changed lately; see publish/volatile.py."""

    number: int  # among the lines of the page's latest text, with nothing left out
    type: ElementType
    text: str
    seen: list[str]  # the wordings that show what moves in it
    first: str = ""  # the earliest wording
    is_learned: bool = False
    still: int = 0  # crawls since it last changed
    rest: str | None = None  # what is delivered of it, unless that is all of it


class Watched(Struct, omit_defaults=True):
    lines: list[MovingLine]
    extraction: int | None = None  # of the text that they are lines of; set when it is recorded
    is_all_that_changed: bool = False  # the text differs from the published one only by what is now left out


class Margins(Struct, omit_defaults=True):
    """What a page shows beside its delivered text; see publish/notices.py. Passages are given by their hashes."""

    extraction: int  # the last one whose passages were compared
    reported: list[str] = []
    latest: list[str] = []  # those that came with the last change
    changes: int = 0  # crawls in a row in which those gave way to others


class Page(Struct, omit_defaults=True, gc=False):
    """The latest state of a URL, published or not. A failed attempt keeps what the last answer gave."""

    url: str
    role: Role = "document"
    run: int = 0
    fetched_at: str = ""
    http_status: int | None = None
    reason: Reason | None = None
    message: str | None = None
    logged: Reason | None = None  # the reason in its latest log entry, which settling may have altered
    target: str | None = None  # of a redirect
    canonical: str | None = None
    snapshot: int | None = None
    media_type: str | None = None
    extraction: int | None = None
    rule: str | None = None
    cause: Cause | None = None
    navigation: str | None = None  # blob of Navigation
    fingerprint: str | None = None
    etag: str | None = None
    modified: str | None = None  # the Last-Modified header, to send back
    read_under: str | None = None  # digest of the settings that `navigation` and the validators hold for
    marks: dict[str, bool] = {}  # as in its Navigation
    good_navigation: str | None = None  # blob: the links of the last good answer, if the latest has others
    # What publishing remembers, since it must outlast the links and answers that showed it:
    labels: tuple[str, ...] = field(default=(), name="inherited")  # the restricted ones; the name is format 1's
    released_from: tuple[str, ...] = ()  # the restricted URLs whose label a person has ruled not to pass to it
    recent_texts: tuple[str, ...] = ()  # the start of its text's hash in the last few crawls, if they differ
    is_hidden: bool = False  # only hidden content last led to it
    watched: Watched | None = None
    awaited: tuple[int, ...] = ()  # the watched lines whose change is not notified yet; see publish/likely_noise.py
    margins: Margins | None = None  # None while they are those of its published version
    failures: int = 0  # crawls in a row; see publish/failures.py
    unlinked: int = 0  # complete crawls in a row in which nothing led to it
    not_modified: int = 0  # crawls since it was last downloaded in full
    age: int = 0  # the crawls that could have seen it change, counted up to a week
    has_stuck_validators: bool = False  # its text has changed under the same ETag or date
    # Of an address with a token; see publish/renewed_links.py:
    renews: str | None = None  # the address under which its document is published
    renewals: int = 0  # the crawls in which it has given that document's published text
    is_renewed: bool = False  # its document now comes from such an address, so it is not asked for
    link_label: str | None = None
    # With an ordinary account; see publish/audiences.py:
    audiences: tuple[str, ...] = ()  # the accounts that may read it
    account: str = ORDINARY  # the one that got this answer
    others: "dict[str, Page]" = {}  # the answers that other accounts got

    @property
    def has_text(self) -> bool:
        return self.reason is None and self.extraction is not None

    @property
    def status(self) -> Status:
        return self.reason.status if self.reason else Status.OK

    @property
    def problem(self) -> Problem | None:
        return Problem(self.reason, self.message or "") if self.reason else None

    @property
    def is_gone(self) -> bool:
        """Whether the portal, or the config, says that it is no document. A failure says nothing."""
        return self.status == Status.SKIPPED
