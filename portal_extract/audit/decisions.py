"""A person's decision on a case. Each is a run of its own in the log."""

import getpass
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Literal

from portal_extract.audit.arguments import find_url, recorded_config, stored_url
from portal_extract.audit.hints import page_hints
from portal_extract.audit.own_text import OwnText
from portal_extract.audit.replay import examine_again, is_replayable, refuse_unsettled
from portal_extract.errors import UsageError
from portal_extract.publish.extraction_service import ExtractionService
from portal_extract.publish.publisher import settle
from portal_extract.publish.run import OpenRun
from portal_extract.reasons import HELD_VERSIONS, NEED_A_MAIN, Reason, Status
from portal_extract.store import chain
from portal_extract.store.lock import write_lock
from portal_extract.store.queries import Queries
from portal_extract.store.records import Case, Counts, Decision, Entry
from portal_extract.store.writer import Writer
from portal_extract.utils import urls
from portal_extract.utils.clock import stamp

_LABEL_CASES = (Reason.LABEL_KEPT, Reason.LABEL_CONFLICT, Reason.UNCLEAR_QUOTATION)
_HELD = (*HELD_VERSIONS, Reason.REMOVAL_HELD)
ACCEPTABLE = (Reason.LOW_CONFIDENCE, *_HELD, *_LABEL_CASES)


def can_dismiss(store: Queries, case: Case) -> bool:
    """A published document that is held needs an answer: accept the loss, or mend the portal."""
    return not (case.reason in _HELD and store.is_stale(case.url))


def dismiss(store: Queries, given: str, note: str, sha256: str | None, shown: str | None) -> int:
    """Take a URL's case, or else its hints, off the queue. No text is delivered by this, and none is withdrawn."""
    with write_lock(store.folder), Writer(store.folder) as writer:
        url = _url_of(store, given)
        cases = [case for case in store.open_cases() if case.url == url]
        cases = cases or [hint for hint in page_hints(store, store.profiles(), OwnText(store)) if hint.url == url]
        if not cases and (earlier := _dismissals_of(store, url)):
            return max(earlier.values())  # as after a double click
        if not cases:
            raise UsageError(f"{given} has no open case")
        _check_seen(store, cases[:1], sha256, shown)
        if not can_dismiss(store, cases[0]):
            raise UsageError(f"a held removal or version cannot be dismissed. {cases[0].reason.advice}")
        return _decide(writer, "dismiss", cases, note)


def reopen(store: Queries, given: str, note: str) -> int:
    """Undo the dismissal of a URL's case or hints."""
    with write_lock(store.folder), Writer(store.folder) as writer:
        url = _url_of(store, given)
        if cases := list(_dismissals_of(store, url)):
            return _decide(writer, "reopen", cases, note)
        if run := store.last_decision(url, "reopen"):
            return run
        raise UsageError(f"{given} has no dismissed case")


def accept(store: Queries, given: str, note: str, sha256: str | None, shown: str | None) -> int:
    """Let through what a case holds back: a doubtful scan, a held version or removal, or a wider label."""
    with write_lock(store.folder), Writer(store.folder) as writer:
        cases = _acceptable_cases(store, given)
        _check_seen(store, cases, sha256, shown)
        refuse_unsettled(store, "fetch", "replay")
        pages = [store.page(case.url) for case in cases if case.reason == Reason.LOW_CONFIDENCE]
        scans = [page for page in pages if page and is_replayable(store, page)]
        if len(scans) < len(pages) or any(_has_failed_since(store, case) for case in cases):
            raise UsageError(f"the latest fetch of {given} failed; crawl, then look at it again")
        run = OpenRun(writer, recorded_config(store), "review")
        run.accepted = {case.url for case in cases if case.reason in _HELD}
        run.accepted_labels = {case.url for case in cases if case.reason in _LABEL_CASES}
        with writer.transaction(durable=True):
            _log(writer, run.id, "accept", cases, note)
        if scans:
            with closing(ExtractionService(writer, run.config, run.published)) as service:
                examine_again(writer, run.config, service, scans, lambda _, visit: run.record(visit))
        return settle(run).run


def _url_of(store: Queries, given: str) -> str:
    return given if store.case(given) else stored_url(store, given)  # an [[expect]]'s case is under its pattern


def _acceptable_cases(store: Queries, given: str) -> list[Case]:
    """Also those that were dismissed. A pattern takes the cases of one reason only, so that it accepts no surprise."""
    if "*" in given and not find_url(store, given):
        cases = [case for case in store.cases() if case.reason in ACCEPTABLE and urls.matches((given,), case.url)]
        if len(reasons := sorted({case.reason for case in cases})) != 1:
            found = f"cases of several kinds ({', '.join(reasons)})" if reasons else "no case that can be accepted"
            raise UsageError(f"{given} matches {found}; see `portal-extract review`")
    else:
        case = store.case(stored_url(store, given))
        if not case or case.reason not in ACCEPTABLE:
            state = f"is {case.reason}. {case.reason.advice}" if case else "has no open case"
            raise UsageError(f"only a doubtful scan, a held text or a label can be accepted, and {given} {state}")
        cases = [case]
    for case in cases:
        if case.reason == Reason.LOW_CONFIDENCE and not (case.extraction and store.extraction(case.extraction).content):
            raise UsageError(f"no text was recognised in {urls.readable(case.url)}, so there is none to accept")
    return cases


def _has_failed_since(store: Queries, case: Case) -> bool:
    page = store.page(case.url)
    return case.reason in _HELD and page is not None and page.reason not in (None, *NEED_A_MAIN) and not page.is_gone


def _dismissals_of(store: Queries, url: str) -> dict[Case, int]:
    """The dismissed case or hints of a URL, each with the run that dismissed it."""
    found = {case: run for case, run in store.dismissed_cases().items() if case.url == url}
    published = list(store.publications_of(url).values())[-1:]  # a hint is about the published version
    for decision, run in store.dismissals().items():
        for version in published if decision.url == url and decision.reason.status == Status.SKIPPED else ():
            if store.snapshot(version.snapshot).sha256 == decision.sha256:
                found[Case(url, decision.reason, "", run, version.snapshot, version.extraction)] = run
    return found


def _decide(writer: Writer, event: Literal["dismiss", "reopen"], cases: Sequence[Case], note: str) -> int:
    run = writer.begin_run("review", {})
    with writer.transaction(durable=True):
        _log(writer, run, event, cases, note)
        writer.finish_run(run, "complete", None, Counts())
    return run


def digest_of(cases: Sequence[Case]) -> str:
    """It changes when a case joins or leaves these, or when one of them gets another reason or other bytes."""
    return chain.digest(sorted((case.url, case.reason, case.snapshot) for case in cases))


def _check_seen(store: Queries, cases: Sequence[Case], sha256: str | None, shown: str | None) -> None:
    """`sha256` is of the bytes that a person looked at, and `shown` the `digest_of` the cases that they saw."""
    if shown and shown != digest_of(cases):
        raise UsageError("these cases are no longer those that you looked at; look at them again")
    for case in cases:
        if sha256 and not (case.snapshot and store.snapshot(case.snapshot).sha256 == sha256.strip().lower()):
            raise UsageError(f"the bytes of {case.url} are no longer those that you looked at; look at it again")


def signed(action: str, note: str) -> str:
    """The message of a log entry that records what a person did."""
    who = "an unnamed user"
    with suppress(OSError, KeyError):  # a container's user may have no name
        who = getpass.getuser()
    return f"{action} by {who}: {note.strip()}".removesuffix(": ").encode(errors="replace").decode()


def _log(
    writer: Writer, run: int, event: Literal["accept", "dismiss", "reopen"], cases: Sequence[Case], note: str
) -> None:
    message = signed(f"{event}ed", note)
    for case in cases:
        entry = Entry(run, event, case.url, stamp(), None, case.reason.status, case.reason, message)
        entry.snapshot, entry.extraction = case.snapshot, case.extraction
        sha256 = writer.snapshot(case.snapshot).sha256 if case.snapshot else None
        writer.add_decision(writer.append(entry), Decision(event, case.url, sha256, case.reason))
