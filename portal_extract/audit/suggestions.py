"""The lines of portal.toml that would settle a group of cases. Each selector is tried on stored pages first."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache

from msgspec import Struct

from portal_extract.audit.patterns import common_folder, glob_for, spread, under
from portal_extract.audit.words import quoted
from portal_extract.config import Config, rule_for
from portal_extract.config.schema import Rule
from portal_extract.model import Source
from portal_extract.publish.lost_prose import passages_of
from portal_extract.reasons import Reason
from portal_extract.store import packing
from portal_extract.store.queries import Queries
from portal_extract.store.records import Case
from portal_extract.store.views import Profile
from portal_extract.utils import urls

_SAMPLE = 6
_BOILERPLATE_SAMPLE = 10
_FEW = 5  # so many pages may get a rule each
_OPENING_SELECTOR = re.compile("`([^`]+)` (?:is hidden|would be dropped)")
_DEFAULT_MAIN = "main, [role=main]"
_FIRST = "Paste it above your other [[rule]] tables, then run `portal-extract replay --apply`."
_TOP = "It goes above the first [table] and replaces any such line; then run `portal-extract crawl`."


class Suggestion(Struct):
    toml: str
    note: str  # what it was tried on, and where it goes
    main: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()


def _line(key: str, value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)  # which is TOML too, once these controls are escaped
    return f"{key} = " + re.sub("[\x7f-\x9f]", lambda control: f"\\u{ord(control[0]):04x}", text)


def rule_tables(patterns: Iterable[str], **keys: object) -> str:
    lines = [_line(key, value) for key, value in keys.items() if value not in ((), None)]
    return "\n\n".join("\n".join(["[[rule]]", _line("match", pattern), *lines]) for pattern in patterns)


def _merged(*lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items))


class Advisor:
    def __init__(
        self, store: Queries, config: Config, delivered: list[Profile], lost: dict[str, list[packing.LeftOut]]
    ) -> None:
        self._store, self._config, self._lost = store, config, lost
        self._delivered = {profile.url: profile.snapshot for profile in delivered}
        self.delivered_urls = list(self._delivered)
        self._origins = {urls.origin(url) for url in config.start_urls}
        self._source = cache(self._load)

    def _load(self, snapshot: int) -> Source:
        return self._store.source(self._store.snapshot(snapshot))

    def glob(self, addresses: Sequence[str]) -> str:
        return glob_for(addresses, with_origin=len(self._origins) > 1)

    def _exact(self, addresses: Iterable[str]) -> list[str]:
        return [self.glob([url]) for url in addresses]

    def _covering(self, addresses: list[str]) -> list[str]:
        """One glob, unless that would take in a delivered page."""
        has_neighbours = under(common_folder(addresses), self.delivered_urls)
        return self._exact(addresses) if has_neighbours else [self.glob(addresses)]

    def _main_of(self, url: str) -> str:
        return rule_for(self._config, url).options.main or _DEFAULT_MAIN

    def _rule_that_sets(self, key: str, url: str) -> Rule:
        """A new rule shadows this one's list, so it must repeat it."""
        rules = (rule for rule in self._config.rule if getattr(rule, key) and urls.matches((rule.match,), url))
        return next(rules, Rule())

    def suggest(self, cases: list[Case]) -> Suggestion | None:
        match cases[0].reason:
            case Reason.NO_MAIN | Reason.MULTIPLE_MAIN | Reason.EMPTY_MAIN:
                return self._main(cases)
            case Reason.STYLESHEET_UNAVAILABLE:
                return self._stylesheet_origins(cases)
            case Reason.UNIQUE_ASIDE:
                return self._keep(cases)
            case Reason.EXCEPTION_IN_ASIDE | Reason.VISIBILITY_UNKNOWN:
                return self._keep_named(cases)
            case Reason.UNLINKED:
                exclude = _merged(self._config.exclude, self._exact(case.url for case in cases))
                return Suggestion(_line("exclude", exclude), f"This takes them out of the export. {_TOP}")
            case Reason.LABEL_CONFLICT:
                tables = [rule_tables(self._exact([c.url]), access_level=_first_label(c)) for c in cases]
                return Suggestion("\n\n".join(tables), f"Put in the label that is right for each. {_FIRST}")
            case _:
                return None

    def _stylesheet_origins(self, cases: list[Case]) -> Suggestion | None:
        snapshots = [self._store.snapshot(case.snapshot) for case in spread(cases, 200) if case.snapshot]
        sheets = [sheet for snapshot in snapshots for sheet in snapshot.sheets.values() if sheet.problem]
        origins = {urls.origin(sheet.url) for sheet in sheets if sheet.url.startswith(("http://", "https://"))}
        if not (unlisted := sorted(origins - self._origins - set(self._config.stylesheet_origins))):
            return None
        line = _line("stylesheet_origins", _merged(self._config.stylesheet_origins, unlisted))
        return Suggestion(line, f"The crawl will then contact {', '.join(unlisted)}, for CSS alone. {_TOP}")

    def _keep(self, cases: list[Case]) -> Suggestion:
        found = {}
        for case in spread(cases, _SAMPLE):
            options = rule_for(self._config, case.url).options
            found[case.url] = passages_of(self._store, case.snapshot or 0, options, self._lost[case.url])
        keeps = {
            url: _merged(self._rule_that_sets("keep", url).keep or (), (a.where for a in found[url])) for url in found
        }
        keep = _merged(*keeps.values())
        if len(cases) > _FEW:
            toml = rule_tables([self.glob([case.url for case in cases])], keep=keep)
        else:
            toml = "\n\n".join(rule_tables(self._exact([url]), keep=own) for url, own in keeps.items())
        texts = "; ".join(quoted(aside.text) for asides in found.values() for aside in asides[:1])
        return Suggestion(toml, f"This would deliver {texts}. {_FIRST}", keep=keep)

    def _main(self, cases: list[Case]) -> Suggestion | None:
        from portal_extract.audit.selectors import suggest_rule
        from portal_extract.readers.html.main_selection import RENDER_HINT

        addresses, tried = [case.url for case in cases], spread(cases, _SAMPLE)
        if all(RENDER_HINT in case.message for case in tried):
            note = "Scripts seem to build the text. Paste it above your other [[rule]] tables, then crawl."
            return Suggestion(rule_tables(self._covering(addresses), render=True), note)
        if not (sources := [self._source(case.snapshot) for case in tried if case.snapshot]):
            return None
        among = self._main_of(addresses[0]) if cases[0].reason == Reason.MULTIPLE_MAIN else None
        siblings = [self._source(self._delivered[url]) for url in spread(self.delivered_urls, _SAMPLE - len(sources))]
        if (best := suggest_rule(sources, self._config, siblings, among)) is None:
            note = f"No content was found; with this rule their links are still followed. {_FIRST}"
            return None if among else Suggestion(rule_tables(self._covering(addresses), index=False), note)
        main, drop, title = best.rule
        patterns = [self.glob(addresses)]
        if neighbours := under(common_folder(addresses), self.delivered_urls) if len(cases) > 1 else []:
            # The rule must leave the delivered pages under the same pattern as they are.
            shared = self._main_for_all(main, drop, sources, neighbours) if len(cases) > _FEW else None
            main, patterns, title = (shared, patterns, None) if shared else (main, self._exact(addresses), title)
        all_drops = drop and _merged(self._rule_that_sets("drop", addresses[0]).drop or (), drop)
        caution = " Check that the other mains hold nothing of the regulation." if among else ""
        note = f"It settles {best.settled} of the {len(sources)} tried; the first would read {quoted(best.sample)}."
        toml = rule_tables(patterns, main=main, drop=all_drops, title=title)
        return Suggestion(toml, f"{note}{caution} {_FIRST}", main, drop)

    def _main_for_all(
        self, main: str, drop: tuple[str, ...], sources: list[Source], neighbours: Sequence[str]
    ) -> str | None:
        from portal_extract.audit.selectors import text_under

        config, delivered = self._config, [self._source(self._delivered[url]) for url in spread(neighbours, _SAMPLE)]
        expected = [(source, text_under(source, config)) for source in delivered]
        expected += [(source, text_under(source, config, main, drop)) for source in sources]
        either = ", ".join([*_merged(self._main_of(source.url) for source in delivered), main])
        return either if all(text_under(source, config, either, drop) == text for source, text in expected) else None

    def boilerplate(self, alike: list[Profile]) -> Suggestion | None:
        """For delivered pages that were read with the same options."""
        from portal_extract.audit.selectors import suggest_drops

        sources = [self._source(profile.snapshot) for profile in spread(alike, _BOILERPLATE_SAMPLE)]
        if not (found := suggest_drops(sources, self._config, self._main_of(alike[0].url))):
            return None
        rule = self._rule_that_sets("drop", alike[0].url)
        pattern = rule.match if rule.drop else self.glob([profile.url for profile in alike])
        place = (
            "Put this drop in place of that rule's own" if rule.drop else "Paste it below your other [[rule]] tables"
        )
        texts = "; ".join(f"{selector}: {quoted(text)}" for selector, text in found.items())
        where = f"Found on one or more of the {len(sources)} pages tried"
        note = f"{where}: {texts}. {place}, then check with `portal-extract replay`."
        return Suggestion(rule_tables([pattern], drop=_merged(rule.drop or (), found)), note, drop=tuple(found))

    def _keep_named(self, cases: list[Case]) -> Suggestion | None:
        """The message of each case starts with the selector of what it doubts."""
        named = {case.url: match[1] for case in cases if (match := _OPENING_SELECTOR.match(case.message))}
        if not named:
            return None
        keeps = {url: _merged(self._rule_that_sets("keep", url).keep or (), [name]) for url, name in named.items()}
        if len(named) > _FEW and len(set(keeps.values())) == 1:
            toml = rule_tables([self.glob(list(named))], keep=next(iter(keeps.values())))
        else:
            toml = "\n\n".join(rule_tables(self._exact([url]), keep=keeps[url]) for url in spread(list(keeps), _SAMPLE))
        note = f"Look at the page in a browser first. If that text is no part of it, write drop for keep. {_FIRST}"
        return Suggestion(toml, note, keep=_merged(named.values()))


def _first_label(case: Case) -> str:
    return case.message.rpartition(": ")[2].partition(", ")[0]
