"""Applying a config's new restrictions to a store before it is exported, without waiting for the next crawl."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from msgspec.structs import replace

from portal_extract.audit.arguments import finished_run, recorded_config
from portal_extract.config import Config
from portal_extract.config.rules import is_open, known_labels
from portal_extract.config.schema import Rule
from portal_extract.errors import UsageError
from portal_extract.reasons import Reason
from portal_extract.store.queries import Queries
from portal_extract.store.writer import Writer
from portal_extract.utils import urls

if TYPE_CHECKING:
    from portal_extract.publish.report import RunReport
    from portal_extract.publish.run import OpenRun


class RestrictedCopy(Queries):
    """A temporary copy with the new restrictions, for when the store itself cannot be written."""

    def __init__(self, store: Queries, config: Config) -> None:
        self._folder = TemporaryDirectory(prefix="portal-extract-")
        folder = Path(self._folder.name)
        store.copy_to(folder)
        with Queries(folder) as copy:
            tightened = _tightened(recorded_config(copy), config)
            self.copied_run = finished_run(copy)
        if tightened:
            with Writer(folder) as writer:
                publish_again(writer, tightened)
        super().__init__(folder)

    def close(self) -> None:
        super().close()
        self._folder.cleanup()


def publish_again(store: Writer, config: Config) -> "RunReport":
    """Decide anew what may be exported, from the answers that finished runs have judged."""
    from portal_extract.publish.publisher import settle
    from portal_extract.publish.run import OpenRun

    run = OpenRun(store, config, "replay")
    with store.transaction():
        _ignore_unpublished_answers(run)
    return settle(run)


def _ignore_unpublished_answers(run: "OpenRun") -> None:
    """What a running or interrupted crawl has fetched is not given out before that crawl has judged it."""
    unsettled = {each.id for each in run.store.runs() if each.outcome == "aborted"}
    for url, page in run.pages.items():
        if page.run not in unsettled:
            continue
        if before := run.published.get(url):
            page.snapshot, page.extraction, page.reason = before.snapshot, before.extraction, before.stale_reason
            page.media_type = run.store.snapshot(before.snapshot).media_type
            page.navigation, page.marks = page.good_navigation or page.navigation, {}
            page.target = page.cause = None
        elif page.has_text:
            page.reason = Reason.NOT_INDEXED
        page.etag = page.modified = None  # so that the next crawl asks for it in full
        run.store.save_page(page)


def has_new_restrictions(store: Queries, config: Config) -> bool:
    return store.last_configured_run() is not None and _tightened(recorded_config(store), config) is not None


def apply_restrictions(store: Queries, config: Config) -> int | None:
    """Publish a run with the new labels, `index = false` and `exclude`, and give its number. None if there are none.

    Raises RunError if the store is read-only, in use, or has the pages of an interrupted crawl.
    """
    from portal_extract.audit.replay import refuse_unsettled
    from portal_extract.store.lock import write_lock

    with write_lock(store.folder):
        if (tightened := _tightened(recorded_config(store), config)) is None:  # another process was quicker
            return None
        refuse_unsettled(store, "fetch", "replay")
        with Writer(store.folder) as writer:
            return publish_again(writer, tightened).run


def _tightened(recorded: Config, config: Config) -> Config | None:
    """The recorded config with the restrictions of `config` added. None if it has them all, or is another portal's."""
    origins = {urls.origin(url) for url in config.start_urls}
    if origins and origins.isdisjoint(map(urls.origin, recorded.start_urls)):
        return None
    # A file that leaves the default label out does not undo the one that was set.
    default = recorded.access_level if config.access_level == Config().access_level else config.access_level
    rules, old_rules = _access_rules(config), _access_rules(recorded)
    # A rule that only opens counts as an exception to those that restrict, and else waits for a crawl.
    restricts = [rule for rule in rules if rule.index is False or rule.access_level not in (None, default)]
    deleted = [rule for rule in old_rules if restricts and rule not in rules]
    exceptions = [rule for rule in deleted if rule.index or is_open(recorded, rule.access_level)]
    is_applied = not exceptions and all(rule in old_rules for rule in restricts)
    exclude = tuple(dict.fromkeys(recorded.exclude + config.exclude))
    if is_applied and set(exclude) == set(recorded.exclude) and default == recorded.access_level:
        return None
    added = [] if is_applied else rules
    # A label that a new rule replaces must leave the config, so that its files are seen to be renamed with it.
    replaced = {(rule.match, rule.when) for rule in added if rule.access_level}
    replaced |= {(rule.match, rule.when) for rule in exceptions}
    kept = [_without_label(rule) if (rule.match, rule.when) in replaced else rule for rule in recorded.rule]
    tightened = replace(recorded, access_level=default, exclude=exclude, rule=(*added, *kept))
    return replace(tightened, wider_labels=config.wider_labels)


def _without_label(rule: Rule) -> Rule:
    return replace(rule, access_level=None, index=False if rule.index is False else None)


def _access_rules(config: Config) -> list[Rule]:
    return [
        Rule(match=rule.match, when=rule.when, access_level=rule.access_level, index=rule.index)
        for rule in config.rule
        if rule.access_level or rule.index is not None
    ]


def check_labels(store: Queries, access: Sequence[str], *, replaces_output: bool = False) -> None:
    """Refuse a mistyped label, whose empty export would empty an index.

    A label that is like no other may be one that is planned. It is refused only if it would empty a file or folder.
    """
    if not (unknown := set(access) - store.labels()) or store.last_configured_run() is None:
        return
    known = store.labels() | known_labels(recorded_config(store))
    by_case = {name.casefold(): name for name in known}
    for label in sorted(unknown - known):
        refusal = f"no document and no rule has the label {label!r}"
        if close := get_close_matches(label.casefold(), by_case, n=1):
            raise UsageError(f"{refusal}; did you mean {by_case[close[0]]!r}?")
        if replaces_output:
            raise UsageError(f"{refusal}; the labels are {', '.join(sorted(known))}")
