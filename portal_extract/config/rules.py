"""What the rules and the preset say about one URL."""

from typing import Any

from msgspec import Struct

from portal_extract.config.marks import PRIVATE, Marks, other_addresses
from portal_extract.config.schema import Config, Rule
from portal_extract.model import Options
from portal_extract.presets import load_preset
from portal_extract.utils import urls

PRIVATE_LABEL = "restricted"  # of a page that its platform marks as private


class AppliedRule(Struct, frozen=True):
    name: str | None  # of the rule that chose the main, else of the first that matched, else of the preset
    options: Options
    access_level: str | None  # None when neither a rule nor a private mark sets one
    index: bool | None  # None when no rule sets it
    render: bool


def matching_rules(config: Config, url: str, marks: Marks | None = None) -> list[Rule]:
    """Without the page's `marks`, a rule that has `when` does not match."""
    addresses = [url, *other_addresses(marks)]
    return [
        rule
        for rule in config.rule
        if (rule.when is None or (marks and marks.get(rule.when)))
        and any(urls.matches((rule.match,), address) for address in addresses)
    ]


def rule_for(config: Config, url: str, marks: Marks | None = None) -> AppliedRule:
    """Each key comes from the first matching rule that sets it. A preset's drop and keep always apply."""
    rules = matching_rules(config, url, marks)
    preset = load_preset(config.preset)

    def first(key: str, default: Any = None) -> Any:
        return next((value for rule in rules if (value := getattr(rule, key)) is not None), default)

    naming = [rule for rule in rules if rule.main] or rules
    return AppliedRule(
        name=(naming[0].name or naming[0].match) if naming else config.preset,
        options=Options(
            main=first("main", preset.main),
            drop=preset.drop + first("drop", ()),
            keep=first("keep", ()),
            panels=preset.keep,
            platform_drop=preset.drop,
            title=first("title", preset.title),
            date=first("date", preset.date),
            languages=config.languages,
            limits=config.limits,
        ),
        access_level=own_label(config, rules, marks) or first("access_level"),
        index=first("index"),
        render=first("render", False),
    )


def labelling_rule(config: Config, rules: list[Rule]) -> Rule | None:
    """Of a document's matching rules, the one that labels it by name. A rule for every URL names no document.

    The narrowest wins, in any order. Of two that only overlap, one that restricts wins, and then the first.
    """
    naming = [rule for rule in rules if rule.access_level and not _is_catch_all(rule)]
    if len(naming) < 2:
        return next(iter(naming), None)
    exact = [rule for rule in naming if names_one_url(rule)]
    narrowest = exact or [rule for rule in naming if not any(_is_narrower(other, rule) for other in naming)]
    return min(narrowest or naming, key=lambda rule: is_open(config, rule.access_level))


def names_one_url(rule: Rule) -> bool:
    return "*" not in rule.match


def _is_narrower(rule: Rule, other: Rule) -> bool:
    return _covers(other, rule) and not _covers(rule, other)


def _covers(wide: Rule, narrow: Rule) -> bool:
    """Read as an address, a pattern matches each pattern that takes in all of its addresses."""
    return wide.when in (None, narrow.when) and urls.matches((wide.match,), narrow.match)


def own_label(config: Config, rules: list[Rule], marks: Marks | None) -> str | None:
    """The label that a rule gives to this document by name, or else its private mark."""
    rule = labelling_rule(config, rules)
    is_private = marks is not None and marks.get(PRIVATE)
    if is_private and (rule is None or (is_open(config, rule.access_level) and not names_one_url(rule))):
        return PRIVATE_LABEL
    return rule.access_level if rule else None


def default_label(config: Config) -> str:
    """The label of a document that nothing restricts. A rule for every URL replaces the top-level key."""
    labels = (rule.access_level for rule in config.rule if rule.access_level and _is_catch_all(rule))
    return next(labels, config.access_level)


def known_labels(config: Config) -> set[str]:
    given = [rule.access_level for rule in config.rule] + [each.access_level for each in config.audience]
    return {config.access_level, PRIVATE_LABEL, *filter(None, given)}


def is_open(config: Config, label: str | None) -> bool:
    """Whether a label restricts nothing: it is the default one, or that of a wider audience."""
    default, wider = default_label(config), [each.casefold() for each in config.wider_labels]
    return label == default or ((label or "").casefold() in wider and default.casefold() not in wider)


def has_ordinary_account(config: Config) -> bool:
    """Whether all that [auth], or no account, reaches may have the default label."""
    return bool(config.audience or (config.auth and config.auth.ordinary_account))


def _is_catch_all(rule: Rule) -> bool:
    return rule.when is None and rule.match in ("*", "/*")
