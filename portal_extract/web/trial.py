"""A rule that a person is trying out. The preview parses the same TOML that they would paste."""

import tomllib
from typing import NamedTuple, Self

from flask import request
from msgspec.structs import replace

from portal_extract.audit.patterns import glob_for
from portal_extract.audit.suggestions import Suggestion, rule_tables
from portal_extract.config import Config, parse_config, rule_for
from portal_extract.config.schema import Rule
from portal_extract.errors import ConfigError, UsageError
from portal_extract.model import Options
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

    @classmethod
    def requested(cls) -> Self | None:
        return cls(*map(text_argument, cls._fields)) if "match" in request.args else None

    @classmethod
    def in_force(cls, config: Config, url: str) -> Self:
        """A new rule shadows the lists of those below it, so the form starts with them."""
        options = rule_for(replace(config, preset=None), url).options
        match = glob_for([url], with_origin=len(set(map(urls.origin, config.start_urls))) > 1)
        return cls(match, options.main or "", ", ".join(options.drop), ", ".join(options.keep))

    def suggested(self, suggestion: Suggestion, url: str) -> "RuleTrial | None":
        """This one, with the selectors that a suggestion has for the page."""
        for rule in parse_config(tomllib.loads(suggestion.toml)).rule:
            if urls.matches((rule.match,), url) and (rule.main or rule.drop or rule.keep):
                if rule.when:  # the form has no such field, and without it the rule would take in other templates
                    return None
                drop, keep = ", ".join(rule.drop or ()), ", ".join(rule.keep or ())
                return RuleTrial(
                    rule.match, rule.main or self.main, self.drops if rule.drop is None else drop, keep or self.keeps
                )
        return None

    @property
    def toml(self) -> str:
        drop, keep = ((selectors,) if selectors else () for selectors in (self.drops, self.keeps))
        return rule_tables([self.match], main=self.main or None, drop=drop, keep=keep)

    def options(self, config: Config, url: str) -> Options:
        """The page's options if this rule were pasted above the others."""
        pasted = self.pasted_into(config)
        if not urls.matches((pasted.rule[0].match,), url):
            raise UsageError(f"match: {pasted.rule[0].match} does not match this page")
        return rule_for(pasted, url).options

    def pasted_into(self, config: Config) -> Config:
        return replace(config, rule=(self._rule(), *config.rule))

    def is_in(self, config: Config, url: str) -> bool:
        """Whether a config already gives the page these selectors, by a rule that is no narrower than this one."""
        own = self.in_force(config, url)
        is_as_wide = self.match == own.match or any(rule.match in (self.match, "*", "/*") for rule in config.rule)
        return is_as_wide and (self.main, self.drops, self.keeps) == (own.main, own.drops, own.keeps)

    def _rule(self) -> Rule:
        try:
            return parse_config(tomllib.loads(self.toml)).rule[0]
        except ConfigError as error:
            raise UsageError(str(error).removeprefix("rule[1].")) from None
