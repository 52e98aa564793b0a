"""The lines of portal.toml that would settle a group of cases. Each selector is tried on the stored pages first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import asdict, replace

from portal_extract.audit.own_text import MOST_READ, OwnText
from portal_extract.audit.patterns import spread
from portal_extract.audit.stored_pages import StoredPages
from portal_extract.audit.words import quoted
from portal_extract.config.editing import Place, toml_line
from portal_extract.config.schema import Rule
from portal_extract.model import Passage
from portal_extract.publish.lost_prose import own_passages
from portal_extract.publish.wording import flat, sentences
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.left_out import is_prose
from portal_extract.readers.html.links.page_content import is_sentence
from portal_extract.reasons import NEED_A_MAIN, RENDER_HINT, Reason
from portal_extract.store.records import Case
from portal_extract.text.fingerprint import fingerprint
from portal_extract.utils import urls

if TYPE_CHECKING:
    from portal_extract.audit.page_rules import PageRules

_FEW = 5  # so many pages may get a rule each
_SOME = 0.2  # of the pages of a rule: if no more lose prose, they get rules of their own
_MOST_GAINED = 3  # words that a wider main may add for each lost one, if the loss is only a hint
_NAMED_SELECTORS = re.compile("`([^`]+)` (?:is hidden|would be dropped)")
_NOTES: dict[Place, str] = {
    "above": "Paste it above your other [[rule]] tables, then run `portal-extract replay --apply`.",
    "below": "Paste it below your other [[rule]] tables, then run `portal-extract replay --apply`.",
    "own": "Put these keys in place of that rule's own, then run `portal-extract replay --apply`.",
    "top": "It goes above the first [table] and replaces any such line; then run `portal-extract crawl`.",
}


class Suggestion(Struct):
    toml: str
    note: str  # what it was tried on, and where it goes
    main: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    place: Place | None = None  # None if a person must fill it in first


def rule_tables(patterns: Iterable[str], **keys: object) -> str:
    return _tables({"match": each, **{key: value for key, value in keys.items() if value != ()}} for each in patterns)


def _tables(rules: Iterable[Mapping[str, object]]) -> str:
    tables = (
        ["[[rule]]", *(toml_line(key, value) for key, value in rule.items() if value is not None)] for rule in rules
    )
    return "\n\n".join(map("\n".join, tables))


def _offer(rules: Sequence[Rule], note: str, place: Place = "above") -> Suggestion:
    last, keep = rules[-1], _merged(*(rule.keep or () for rule in rules))
    toml = _tables(map(asdict, rules))
    return Suggestion(toml, f"{note} {_NOTES[place]}", last.main, last.drop or (), keep, place)


def _top_line(key: str, value: object, note: str) -> Suggestion:
    return Suggestion(toml_line(key, value), f"{note} {_NOTES['top']}", place="top")


def _merged(*lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items))


class Advisor:
    def __init__(self, stored: StoredPages, own: OwnText) -> None:
        self._stored, self._config, self._own = stored, stored.config, own
        self._lost = own_passages(own.pages.values(), own.texts.extraction)
        self.changed: set[str] = set()  # the delivered pages that a suggestion would read differently

    @cached_property
    def page_rules(self) -> "PageRules":
        from portal_extract.audit.page_rules import PageRules

        return PageRules(self._stored)

    def _lost_passages(self, url: str) -> list[Passage]:
        """Those that a rule should bring in. A label, or a line that pages share but for a date, is only shown."""
        keys = {each.key for each in self._lost.get(url, ())}
        return [each for each in self._own.of(url) if is_prose(each.text) and fingerprint(each.text) in keys]

    def suggest(self, cases: list[Case]) -> Suggestion | None:
        addresses = [case.url for case in cases]
        match cases[0].reason:
            case reason if reason in NEED_A_MAIN:
                return self._main(cases)
            case Reason.STYLESHEET_UNAVAILABLE:
                return self._stylesheet_origins(cases)
            case Reason.LOST_PROSE | Reason.UNIQUE_ASIDE:
                left = [url for url in addresses if url in self._lost and url not in self.changed]
                return self._fewer_drops(left) or self._wider_main(left, cases[0].reason) or self._keep_asides(left)
            case Reason.EXCEPTION_IN_ASIDE | Reason.VISIBILITY_UNKNOWN:
                note = "Look at the page in a browser first. If that text is no part of it, write drop for keep."
                return self._keep({case.url: _NAMED_SELECTORS.findall(case.message) for case in cases}, note)
            case Reason.NOT_INDEXED:
                return self._index(addresses)
            case Reason.UNLINKED:
                exclude = _merged(self._config.exclude, (self._stored.glob([url]) for url in addresses))
                return _top_line("exclude", exclude, "This takes them out of the export.")
            case Reason.LABEL_CONFLICT:
                tables = [rule_tables([self._stored.glob([c.url])], access_level=_first_label(c)) for c in cases]
                return Suggestion("\n\n".join(tables), f"Put in the label that is right for each. {_NOTES['above']}")
            case _:
                return None

    def for_only(self, addresses: list[str], keys: Rule, note: str) -> Suggestion:
        return _offer(self.page_rules.for_only(addresses, keys), note)

    def _index(self, addresses: list[str]) -> Suggestion | None:
        """For the pages that lose prose. While their documents wait for a main, nothing can vouch for an excerpt."""
        lost = self._own.of_left_out_pages
        losing = [url for url in addresses if is_sentence(" ".join(p.text for p in lost[url] if is_prose(p.text)))]
        if not losing or any(page.reason in NEED_A_MAIN for page in self._stored.pages.values()):
            return None
        rules = [Rule(match=self._stored.glob([url]), index=True) for url in losing]
        return _offer(rules, "This delivers those that lose prose.")

    def _stylesheet_origins(self, cases: list[Case]) -> Suggestion | None:
        snapshots = [self._stored.store.snapshot(c.snapshot) for c in spread(cases, MOST_READ) if c.snapshot]
        sheets = [sheet for snapshot in snapshots for sheet in snapshot.sheets.values() if sheet.problem]
        origins = {urls.origin(sheet.url) for sheet in sheets if sheet.url.startswith(("http://", "https://"))}
        if not (unlisted := sorted(origins - self._stored.origins - set(self._config.stylesheet_origins))):
            return None
        note = f"The crawl will then contact {', '.join(unlisted)}, for CSS alone."
        return _top_line("stylesheet_origins", _merged(self._config.stylesheet_origins, unlisted), note)

    def _main(self, cases: list[Case]) -> Suggestion | None:
        addresses = [case.url for case in cases if case.url in self._stored.pages]
        if not addresses:
            return None
        if all(RENDER_HINT in case.message for case in cases):
            note = "Scripts seem to build the text. Paste it above your other [[rule]] tables, then crawl."
            return replace(self.for_only(addresses, Rule(render=True), ""), note=note)
        has_several = cases[0].reason == Reason.MULTIPLE_MAIN
        among = (self._stored.options(addresses[0]).main or MAINS) if has_several else None
        if (found := self.page_rules.mains(addresses, among=among)) is None:
            note = "No content was found; with this rule their links are still followed."
            return None if among else self.for_only(addresses, Rule(index=False), note)
        note = f"It settles {found.settled:,} of the {found.tried:,} tried; one would read {quoted(found.sample)}."
        if among:
            note += " Check that the other mains hold nothing of the regulation."
        if found.guess:
            note += f" A guess by trafilatura, never delivered: `{found.guess.main}`, {quoted(found.guess.text)}."
        return _offer(found.rules, note)

    def _losing(self, addresses: list[str], kind: str) -> list[str]:
        return [url for url in addresses if any(each.kind == kind for each in self._lost[url])]

    def _fewer_drops(self, addresses: list[str]) -> Suggestion | None:
        """Takes the selectors that drop a page's own prose out of one rule."""
        harmful: defaultdict[Rule, set[str]] = defaultdict(set)
        for url in spread(self._losing(addresses, "rule"), MOST_READ):
            if rule := self._stored.rule_that_sets("drop", url):
                harmful[rule] |= {each.where for each in self._lost_passages(url)} & set(rule.drop or ())
        if (rule := next(filter(harmful.get, harmful), None)) is None:
            return None
        self.changed.update(url for url in self._stored.pages if self._stored.rule_that_sets("drop", url) == rule)
        drop = tuple(each for each in rule.drop or () if each not in harmful[rule])
        note = f"That text goes with {', '.join(f'`{each}`' for each in sorted(harmful[rule]))}."
        return _offer([Rule(match=rule.match, when=rule.when, drop=drop)], note, "own")

    def _wider_main(self, addresses: list[str], reason: Reason) -> Suggestion | None:
        stored = self._stored
        if not (losing := self._losing(addresses, "outside")):
            return None
        rule = stored.rule_that_sets("main", losing[0])
        alike = [
            url for url, page in stored.pages.items() if page.has_text and stored.rule_that_sets("main", url) == rule
        ]
        losing = self._losing([url for url in alike if url in self._lost], "outside")
        is_whole_rule = len(losing) > max(_FEW, _SOME * len(alike))
        keys = {each.key for url in losing for each in self._lost[url] if each.kind == "outside"}
        found = self.page_rules.mains(members := alike if is_whole_rule else losing, lost=keys)
        if found is None or all(each.main == stored.options(losing[0]).main and not each.title for each in found.rules):
            return None
        lost = [each.text for each in self._own.of(found.sampled) if each.kind == "outside"]
        sample = flat(found.sample)
        if lost and not any(all(each in sample for each in sentences(text)) for text in lost):
            return None  # it is the same element by another name
        had = stored.store.extraction(stored.pages[found.sampled].extraction or 0).words or 0
        own = sum(each.words for each in self._lost.get(found.sampled, ()))
        if reason == Reason.UNIQUE_ASIDE and own and len(found.sample.split()) - had > _MOST_GAINED * own:
            return None  # a line in the site's footer, which would bring the rest of the footer with it
        self.changed.update(members)
        note = f"This delivers it; tried on {found.tried:,}, one would read {quoted(found.sample)}."
        return _offer(found.rules, note)

    def _keep_asides(self, addresses: list[str]) -> Suggestion | None:
        read = spread(self._losing(addresses, "aside"), MOST_READ)
        return self._keep({url: self._own_asides(url) for url in read}, "This would deliver that text.")

    def _own_asides(self, url: str) -> list[str]:
        """Those that are mostly its own. The site's footer is not, although one of its lines may be."""
        own, balance = self._lost_passages(url), Counter[str]()
        for each in self._own.left_out(url):
            balance[each.where] += len(each.text) if each in own else -len(each.text)
        footers = {each.where for each in self._own.left_out(url) if "©" in each.text}
        asides = (each.where for each in own if each.kind == "aside")
        return [where for where in asides if balance[where] >= 0 and where not in footers]

    def _keep(self, selectors: Mapping[str, list[str]], note: str) -> Suggestion | None:
        """A new rule shadows the list of the one below it, so it repeats that list."""
        alike = defaultdict(list)
        for url in filter(selectors.get, selectors):
            alike[_merged(self._stored.options(url).keep, selectors[url])].append(url)
        rules = []
        for keep, addresses in alike.items():
            groups = [addresses] if len(addresses) > _FEW and len(alike) == 1 else [[url] for url in addresses]
            rules += [Rule(match=self._stored.glob(group), keep=keep) for group in groups]
        return _offer(rules, note) if rules else None

    def boilerplate(self, addresses: list[str], rule: Rule | None) -> Suggestion | None:
        """For the delivered pages that take their drops from this rule, or from none."""
        found, tried = self.page_rules.drops(addresses)
        if not found:
            return None
        texts = "; ".join(f"{selector}: {quoted(text)}" for selector, text in found.items())
        note = f"These repeat across the {tried:,} pages tried, hold links, and hold no page's own text: {texts}."
        if rule is None:
            offer = _offer([Rule(match=self._stored.glob(addresses), drop=tuple(found))], note, "below")
        else:
            offer = _offer([Rule(match=rule.match, when=rule.when, drop=_merged(rule.drop or (), found))], note, "own")
        return replace(offer, drop=tuple(found))


def _first_label(case: Case) -> str:
    return case.message.rpartition(": ")[2].partition(", ")[0]
