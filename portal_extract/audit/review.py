"""The open cases, grouped by cause and URL pattern."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from portal_extract.audit.arguments import find_url, recorded_config, stored_url
from portal_extract.audit.hints import page_hints
from portal_extract.audit.patterns import split_by_folder
from portal_extract.audit.suggestions import Advisor, Suggestion
from portal_extract.config import Config, rule_for
from portal_extract.reasons import Reason
from portal_extract.store.queries import Queries
from portal_extract.store.records import Case
from portal_extract.store.views import Profile
from portal_extract.utils import urls

_NEED_A_SELECTOR = (Reason.NO_MAIN, Reason.MULTIPLE_MAIN, Reason.EMPTY_MAIN)
_HINTS = (Reason.MUCH_HIDDEN, Reason.UNIQUE_ASIDE, Reason.VOLATILE_LINES)
_SETTLED_BY_SELECTORS = (*_NEED_A_SELECTOR, *_HINTS, Reason.VISIBILITY_UNKNOWN, Reason.EXPECTATION_FAILED)
_SEARCHES = 8  # for a selector, in one call
_BOILERPLATE_SEARCHES = 2


class Group(Struct):
    reason: Reason | None  # None for boilerplate
    title: str
    pattern: str
    advice: str
    cases: list[Case]
    hint: bool  # its pages are delivered, and merely worth a look
    suggestion: Suggestion | None = None
    awaits_replay: bool = False  # the config has new selectors for its pages


def review(store: Queries, config: Config, given: str | None, *, suggest: bool) -> list[Group]:
    """The largest group first, and hints last. A glob narrows the cases; a URL gives the groups that hold it."""
    with store.reading():
        profiles, cases = store.profiles(), store.open_cases()
        hints = page_hints(store, profiles)
    advisor, cases = Advisor(store, config, profiles, hints.lost), cases + hints.cases
    url = given and find_url(store, given)
    if given and not url:
        if "*" not in given and not store.case(given):
            stored_url(store, given)  # raises, and names the nearest URL
        cases = [case for case in cases if case.url == given or urls.matches((given,), case.url)]
    groups = sorted(_grouped(cases, advisor), key=lambda group: (group.hint, -len(group.cases), group.pattern))
    groups = [group for group in groups if not url or any(case.url == url for case in group.cases)]
    _note_new_rules(groups, recorded_config(store), config)
    if suggest:
        _add_suggestions([group for group in groups if not group.awaits_replay], advisor)
        groups += () if given else _boilerplate(profiles, advisor)
    return groups


def _grouped(cases: list[Case], advisor: Advisor) -> Iterable[Group]:
    by_reason: defaultdict[Reason, dict[str, Case]] = defaultdict(dict)
    for case in cases:
        by_reason[case.reason][case.url] = case
    for reason, by_url in by_reason.items():
        # A rule for a main must spare the pages that are delivered; elsewhere the pattern only names the group.
        for addresses in split_by_folder(list(by_url), advisor.delivered_urls if reason in _NEED_A_SELECTOR else ()):
            members = [by_url[url] for url in addresses]
            yield Group(reason, str(reason), advisor.glob(addresses), reason.advice, members, reason in _HINTS)


def _note_new_rules(groups: list[Group], recorded: Config, config: Config) -> None:
    def selectors(rules: Config, url: str) -> tuple[object, ...]:
        options = rule_for(rules, url).options
        return options.main, options.drop, options.keep

    for group in groups if (recorded.rule, recorded.preset) != (config.rule, config.preset) else ():
        if group.reason in _SETTLED_BY_SELECTORS and all(
            selectors(recorded, c.url) != selectors(config, c.url) for c in group.cases
        ):
            group.awaits_replay = True
            group.advice = "The config has a new rule for these pages. Only `portal-extract replay --apply` is missing."


def _add_suggestions(groups: list[Group], advisor: Advisor) -> None:
    searches = 0
    for group in groups:
        searches += group.reason in _NEED_A_SELECTOR
        if group.reason in _NEED_A_SELECTOR and searches > _SEARCHES:
            group.advice = "For a selector, run `portal-extract review` with this group's pattern."
        else:
            group.suggestion = advisor.suggest(group.cases)


def _boilerplate(profiles: list[Profile], advisor: Advisor) -> Iterable[Group]:
    by_options = defaultdict(list)
    for profile in profiles:
        by_options[profile.options].append(profile)
    for alike in sorted(by_options.values(), key=len, reverse=True)[:_BOILERPLATE_SEARCHES]:
        if len(alike) > 2 and (suggestion := advisor.boilerplate(alike)):
            advice = "If this text is no part of the regulations, drop it."
            yield Group(
                None, "boilerplate", advisor.glob([profile.url for profile in alike]), advice, [], True, suggestion
            )
