"""The open cases, grouped by cause and URL pattern."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.audit.arguments import find_url, recorded_config, stored_url
from portal_extract.audit.hints import lost_labels, page_hints
from portal_extract.audit.listings import probable_listings
from portal_extract.audit.own_text import OwnText
from portal_extract.audit.patterns import split_by_folder
from portal_extract.audit.stored_pages import StoredPages
from portal_extract.audit.suggestions import Advisor, Suggestion
from portal_extract.audit.words import quoted
from portal_extract.config import Config
from portal_extract.config.schema import Rule
from portal_extract.reasons import NEED_A_MAIN, Reason
from portal_extract.store.queries import Queries
from portal_extract.store.records import Case
from portal_extract.utils import urls

_HINTS = (Reason.MUCH_HIDDEN, Reason.UNIQUE_ASIDE, Reason.VOLATILE_LINES, Reason.NOT_INDEXED)
LOSSES = (Reason.LOST_PROSE, Reason.UNIQUE_ASIDE)
_SETTLED_BY_SELECTORS = {*NEED_A_MAIN, *_HINTS, *LOSSES, Reason.VISIBILITY_UNKNOWN, Reason.EXPECTATION_FAILED}
_SEARCHES = 8  # for a selector, in one call
_BOILERPLATE_SEARCHES = 2
_QUOTED_PAGES, _QUOTED_PASSAGES = 50, 3  # of a group, and of each of those pages unless one is asked for


class Group(Struct):
    reason: Reason | None  # None for boilerplate, listings and labels
    title: str
    pattern: str
    advice: str
    cases: list[Case]
    hint: bool  # its pages are merely worth a look
    suggestion: Suggestion | None = None
    awaits_replay: bool = False  # the config has new selectors for its pages


def review(store: Queries, config: Config, given: str | None, *, suggest: bool) -> list[Group]:
    """The largest group first, and hints last. A glob narrows the cases; a URL gives the groups that hold it."""
    with store.reading():
        profiles, own = store.profiles(), OwnText(store)
        cases = store.open_cases() + page_hints(store, profiles, own)
    stored = StoredPages(store, config)
    advisor, delivered = Advisor(stored, own), [profile.url for profile in profiles]
    url = given and find_url(store, given)
    if given and not url:
        if "*" not in given and not store.case(given):
            stored_url(store, given)  # raises, and names the nearest URL
        cases = [case for case in cases if case.url == given or urls.matches((given,), case.url)]
    # Listed page by page, they would bury the hints that matter.
    labels = {} if given else lost_labels(cases, own)
    cases = [case for case in cases if case not in labels]
    groups = sorted(_grouped(cases, stored, delivered), key=lambda each: (each.hint, -len(each.cases), each.pattern))
    groups = [group for group in groups if not url or any(case.url == url for case in group.cases)]
    _note_new_rules(groups, StoredPages(store, recorded_config(store)), stored)
    if suggest:
        _add_suggestions([group for group in groups if not group.awaits_replay], advisor)
        for group in (group for group in groups if group.reason in (*LOSSES, Reason.NOT_INDEXED)):
            group.cases = [
                _with_lost_text(case, own, in_full=case.url == url) if n < _QUOTED_PAGES or case.url == url else case
                for n, case in enumerate(group.cases)
            ]
        groups += () if given else [*_boilerplate(delivered, advisor, stored), *_listings(own, advisor, stored)]
    if labels:
        texts = _listed(text for each in labels.values() for text in each)
        advice = f"These labels are not delivered: {texts}. `portal-extract review '*'` says where they stand."
        groups.append(Group(None, "labels", stored.glob([case.url for case in labels]), advice, [], True))
    return groups


def _listed(texts: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    more = f", and {len(distinct) - _QUOTED_PAGES:,} more" if len(distinct) > _QUOTED_PAGES else ""
    return ", ".join(map(quoted, distinct[:_QUOTED_PAGES])) + more


def _grouped(cases: list[Case], stored: StoredPages, delivered: list[str]) -> Iterable[Group]:
    by_reason: defaultdict[Reason, dict[str, Case]] = defaultdict(dict)
    for case in cases:
        by_reason[case.reason][case.url] = case
    for reason, by_url in by_reason.items():
        # A rule for a main must spare the pages that are delivered; elsewhere the pattern only names the group.
        for addresses in split_by_folder(list(by_url), delivered if reason in NEED_A_MAIN else ()):
            members = [by_url[url] for url in addresses]
            yield Group(reason, str(reason), stored.glob(addresses), reason.advice, members, reason in _HINTS)


def _note_new_rules(groups: list[Group], recorded: StoredPages, current: StoredPages) -> None:
    def selectors(stored: StoredPages, url: str) -> tuple[object, ...]:
        options = stored.options(url)
        return options.main, options.drop, options.keep, options.title

    is_edited = (recorded.config.rule, recorded.config.preset) != (current.config.rule, current.config.preset)
    for group in groups if is_edited else ():
        if group.reason in _SETTLED_BY_SELECTORS and all(
            selectors(recorded, case.url) != selectors(current, case.url) for case in group.cases
        ):
            group.awaits_replay = True
            group.advice = "The config has a new rule for these pages. Only `portal-extract replay --apply` is missing."


def _add_suggestions(groups: list[Group], advisor: Advisor) -> None:
    searches = 0
    for group in groups:
        searches += group.reason in NEED_A_MAIN
        if group.reason in NEED_A_MAIN and searches > _SEARCHES:
            group.advice = "For a selector, run `portal-extract review` with this group's pattern."
        else:
            group.suggestion = advisor.suggest(group.cases)


def _with_lost_text(case: Case, own: OwnText, *, in_full: bool) -> Case:
    lost = own.lost_by(case)
    shown = lost if in_full else sorted(lost, key=lambda passage: -len(passage.text))[:_QUOTED_PASSAGES]
    more = [f"`review` with its URL shows {len(lost) - len(shown):,} more"] if len(shown) < len(lost) else []
    quotations = (f"`{each.where}`: {quoted(each.text)}" for each in shown)
    return replace(case, message="; ".join([case.message, *quotations, *more]))


def _boilerplate(delivered: list[str], advisor: Advisor, stored: StoredPages) -> Iterable[Group]:
    by_rule = defaultdict(list)
    for url in delivered:
        if url in stored.pages and url not in advisor.changed:  # one suggestion for a page at a time
            by_rule[stored.rule_that_sets("drop", url) or urls.origin(url)].append(url)
    for rule, alike in sorted(by_rule.items(), key=lambda item: -len(item[1]))[:_BOILERPLATE_SEARCHES]:
        if len(alike) > 2 and (suggestion := advisor.boilerplate(alike, None if isinstance(rule, str) else rule)):
            advice = "If this text is no part of the regulations, drop it."
            yield Group(None, "boilerplate", stored.glob(alike), advice, [], True, suggestion)


def _listings(own: OwnText, advisor: Advisor, stored: StoredPages) -> Iterable[Group]:
    if found := probable_listings(stored, own):
        advice = "These only name and quote other documents. If no one should find them, leave them out."
        addresses, labels = list(found), _listed(label for each in found.values() for label in each)
        named = ", ".join(stored.glob([url]) for url in addresses[:_QUOTED_PAGES])
        note = f"Their links are still followed. {len(found):,} in all: {named}."
        note += f" These labels would go with them: {labels}." if labels else ""
        suggestion = advisor.for_only(addresses, Rule(index=False), note)
        yield Group(None, "listings", stored.glob(addresses), advice, [], True, suggestion)
