"""A rule that a person is trying out. The preview parses the same TOML that they would paste."""

import tomllib
from typing import NamedTuple, Self

from flask import request
from msgspec.structs import replace

from portal_extract.audit.patterns import glob_for
from portal_extract.audit.suggestions import Suggestion, rule_tables
from portal_extract.config import Config, parse_config, rule_for
from portal_extract.config.marks import PRIVATE, Marks, find_marks
from portal_extract.config.rules import matching_rules
from portal_extract.config.schema import Rule
from portal_extract.errors import ConfigError, UsageError
from portal_extract.model import Options, Source
from portal_extract.utils import urls
from portal_extract.web.context import text_argument


class RuleTrial(NamedTuple):
    """The fields of the form. `drops` and `keeps` are selector lists, with commas.

    They share an address with what the panes select, where `drop` is the number of a fragment.
    """

    match: str
    main: str
    drops: str
    keeps: str
    when: str = ""

    @classmethod
    def requested(cls) -> Self | None:
        return cls(*map(text_argument, cls._fields)) if "match" in request.args else None

    @classmethod
    def in_force(cls, config: Config, page: Source) -> Self:
        """A new rule shadows the lists of those below it, so the form starts with them."""
        options = _options(replace(config, preset=None), page)
        match = glob_for([page.url], with_origin=len(set(map(urls.origin, config.start_urls))) > 1)
        return cls(match, options.main or "", ", ".join(options.drop), ", ".join(options.keep))

    def suggested(self, suggestion: Suggestion, page: Source) -> "RuleTrial | None":
        """This one, with the selectors that a suggestion has for the page."""
        offered = parse_config(tomllib.loads(suggestion.toml))
        for rule in matching_rules(offered, page.url, _marks(offered, page)):
            if rule.main or rule.drop or rule.keep:
                drop = self.drops if rule.drop is None else ", ".join(rule.drop)
                keep = ", ".join(rule.keep or ()) or self.keeps
                return RuleTrial(rule.match, rule.main or self.main, drop, keep, rule.when or "")
        return None

    @property
    def toml(self) -> str:
        drop, keep = ((selectors,) if selectors else () for selectors in (self.drops, self.keeps))
        return rule_tables([self.match], when=self.when or None, main=self.main or None, drop=drop, keep=keep)

    def options(self, config: Config, page: Source) -> Options:
        """The page's options if this rule were pasted above the others."""
        pasted = self.pasted_into(config)
        if not urls.matches((pasted.rule[0].match,), page.url):
            raise UsageError(f"match: {pasted.rule[0].match} does not match this page")
        if self.when and not _marks(pasted, page)[self.when]:
            raise UsageError(f"when: {self.when} matches nothing on this page")
        return _options(pasted, page)

    def pasted_into(self, config: Config) -> Config:
        return replace(config, rule=(self._rule(), *config.rule))

    def is_in(self, config: Config, page: Source) -> bool:
        """Whether a config already gives the page these selectors, by a rule that is no narrower than this one."""
        own = self.in_force(config, page)
        is_as_wide = self.match == own.match or any(rule.match in (self.match, "*", "/*") for rule in config.rule)
        return is_as_wide and (self.main, self.drops, self.keeps) == (own.main, own.drops, own.keeps)

    def _rule(self) -> Rule:
        try:
            return parse_config(tomllib.loads(self.toml)).rule[0]
        except ConfigError as error:
            raise UsageError(str(error).removeprefix("rule[1].")) from None


def _marks(config: Config, page: Source) -> Marks:
    return find_marks(config, page.url, {PRIVATE: False}, lambda: (page.data, page.content_type))


def _options(config: Config, page: Source) -> Options:
    return rule_for(config, page.url, _marks(config, page)).options
