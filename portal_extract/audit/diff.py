"""What changed between two versions of a document, by section."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from typing import Literal, NamedTuple

from msgspec import Struct
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from portal_extract.audit.arguments import finished_run, stored_url
from portal_extract.audit.history import show
from portal_extract.audit.rows import link_to
from portal_extract.audit.words import DiffSpan, compare
from portal_extract.errors import UsageError
from portal_extract.model import Content, Element
from portal_extract.reasons import Reason
from portal_extract.store import retention
from portal_extract.store.queries import Queries
from portal_extract.store.records import Cause, Change
from portal_extract.store.views import LogEntry, LogFilter, Version
from portal_extract.text.render import plain_text
from portal_extract.text.sections import SEPARATOR, split_sections

_ALIKE = 60  # percent, above which a section counts as another one amended
_OPENING = 400  # characters that are compared for that
_CANDIDATES = 50


class SectionDiff(Struct):
    section: str
    old_section: str | None  # where its heading path was another
    change: Literal["added", "removed", "changed", "moved"]
    page: int | None
    link: str
    spans: list[DiffSpan]
    figures: list[tuple[str, str]]  # each changed number or date: before and after


class Diff(Struct):
    url: str
    change: Change
    cause: Cause | None
    old: Version | None
    new: Version | None
    notes: list[str]  # changes of title, label or flag
    sections: list[SectionDiff]


class HeldDiff(NamedTuple):
    diff: Diff  # its `old` is the text that stayed in the export, and it has no `new`
    fetch: LogEntry  # of the text that was not published


class _Section(NamedTuple):
    path: str
    text: str
    body: str  # without its heading
    first: Element


def _sections(content: Content) -> list[_Section]:
    return [
        _Section(part[0].section, plain_text(part), plain_text(part[part[0].type == "Title" :]), part[0])
        for part in split_sections(content.elements)
    ]


def _pair(old: list[_Section], new: list[_Section]) -> dict[int, int]:
    """The old self of each new section. Equal text counts before an equal heading, as articles get renumbered."""
    keys: tuple[Callable[[_Section], Hashable], ...] = (
        lambda section: (section.path, section.text),
        lambda section: section.text,
        lambda section: section.body or object(),
        lambda section: section.path,
        lambda section: section.path.rpartition(SEPARATOR)[2],
    )
    pairs: dict[int, int] = {}
    for key in keys:
        waiting = defaultdict[Hashable, deque[int]](deque)
        for index in sorted(set(range(len(old))).difference(pairs.values())):
            waiting[key(old[index])].append(index)
        for index, section in enumerate(new):
            if index not in pairs and (found := waiting.get(key(section))):
                pairs[index] = found.popleft()
    _pair_alike(old, new, pairs)
    return pairs


def _pair_alike(old: list[_Section], new: list[_Section], pairs: dict[int, int]) -> None:
    free = sorted(set(range(len(old))).difference(pairs.values()))
    for index, section in enumerate(new):
        if index in pairs:
            continue
        openings = [old[candidate].text[:_OPENING] for candidate in free[:_CANDIDATES]]
        if best := process.extractOne(section.text[:_OPENING], openings, scorer=fuzz.ratio, score_cutoff=_ALIKE):
            pairs[index] = free.pop(best[2])


def _moved(pairs: dict[int, int]) -> set[int]:
    """The fewest old sections whose moving explains the new order."""
    order = [pairs[index] for index in sorted(pairs)]
    return {order[edit.src_pos] for edit in Indel.editops(order, sorted(order)) if edit.tag == "delete"}


def section_diffs(before: Content, after: Content, url: str, media_type: str) -> list[SectionDiff]:
    """In the new order. A removed section follows the one that it followed."""
    old, new = _sections(before), _sections(after)
    pairs = _pair(old, new)
    moved, places = _moved(pairs), {old_index: index for index, old_index in pairs.items()}
    found: list[tuple[int, SectionDiff]] = []
    for index, section in enumerate(new):
        was = old[pairs[index]] if index in pairs else None
        if was and was.text == section.text and pairs[index] not in moved:
            continue
        link, words = link_to(url, media_type, section.first), compare(was.text if was else "", section.text)
        diff = SectionDiff(section.path, None, "added", section.first.page, link, *words)
        if was:
            diff.change = "moved" if was.text == section.text else "changed"
            diff.old_section = was.path if was.path != section.path else None
        found.append((index, diff))
    place = -1
    for index, section in enumerate(old):
        place = places.get(index, place)
        if index not in places:
            words = compare(section.text, "")
            found.append((place, SectionDiff(section.path, None, "removed", section.first.page, url, *words)))
    return [diff for _, diff in sorted(found, key=lambda placed: placed[0])]


def _between(store: Queries, url: str, versions: list[Version], old_run: int, new_run: int) -> Diff:
    def state(run: int) -> Version | None:
        version = next((version for version in reversed(versions) if version.run <= run), None)
        return version if version and version.change != "removed" else None

    old, new = state(old_run), state(new_run)
    if any(version and _is_erased(store, version) for version in (old, new)):
        change: Change = "changed" if old and new else "new" if new else "removed"
        return Diff(url, change, None, old, new, ["a version was erased, so the texts cannot be compared"], [])
    before, after = _content(store, old), _content(store, new)
    sections = section_diffs(before, after, url, store.snapshot((new or versions[-1]).snapshot).media_type)
    if not (old and new):
        return Diff(url, "new" if new else "removed" if old else "unchanged", None, old, new, [], sections)
    compared = [(key, getattr(old, key), getattr(new, key)) for key in ("title", "access_level", "stale", "linked")]
    compared.append(("updated_at", before.updated_at, after.updated_at))
    notes = [f"{key} went from {was} to {now}" for key, was, now in compared if was != now]
    low, high = sorted((old.run, new.run))
    causes = [version.cause for version in versions if low < version.run <= high and version.change == "changed"]
    cause = "portal" if "portal" in causes else causes[-1] if causes else None
    if not sections and old.title == new.title and len(causes) != 1:
        return Diff(url, "unchanged", None, old, new, notes, [])
    if not sections and not notes:
        notes.append("only its layout changed: pages, heading levels or kinds of block")
    return Diff(url, "changed", cause, old, new, notes, sections)


def diff_of(store: Queries, given: str, old: int | None, new: int | None) -> Diff:
    """Between the states after two runs. By default `new` is the latest, and `old` the one before its last change."""
    url = stored_url(store, given)
    if not (versions := store.history(url)):
        raise UsageError(f"{given} has no version: it was never delivered; `portal-extract show` says why")
    new_run = finished_run(store, new)
    changes = [version.run for version in versions if version.change and version.run <= new_run]
    return _between(
        store, url, versions, max(changes, default=1) - 1 if old is None else finished_run(store, old), new_run
    )


def held_diff(store: Queries, given: str, run: int | None) -> HeldDiff | None:
    """None if the last text that was read is the delivered one, or either has been erased."""
    published = diff_of(store, given, None, run)
    url, delivered = published.url, published.new
    entries = store.log(LogFilter(url=url, run=run, status=("ok",)), None, newest_first=True, removed=False)
    fetch = next((entry for entry in entries if entry.extraction), None)
    if not (fetch and fetch.snapshot and fetch.extraction) or show(store, url, fetch.run, None).erased_by:
        return None
    if delivered and (delivered.text_sha256 == fetch.text_sha256 or _is_erased(store, delivered)):
        return None
    before, after = _content(store, delivered), store.content(store.extraction(fetch.extraction))
    sections = section_diffs(before, after, url, store.snapshot(fetch.snapshot).media_type)
    return HeldDiff(Diff(url, "changed", None, delivered, None, [], sections), fetch)


def _is_erased(store: Queries, version: Version) -> bool:
    """Its text may still be stored, for a copy at another URL."""
    is_blank = store.extraction(version.extraction).reason == Reason.ERASED
    return is_blank or retention.erased_by(store, version.snapshot) is not None


def _content(store: Queries, version: Version | None) -> Content:
    with store.errors():
        return store.content(store.extraction(version.extraction)) if version else Content([])


def diffs_since(store: Queries, since: int, until: int | None) -> Iterator[Diff]:
    """Every document that differs between the states after two runs."""
    first, last = finished_run(store, since), finished_run(store, until)
    diffs = (_between(store, url, store.versions(url), first, last) for url in store.touched(*sorted((first, last))))
    return (diff for diff in diffs if diff.change != "unchanged" or diff.notes)
