"""Writing a suggestion into portal.toml: in the place where it takes effect, and with every comment where it was.

tomlkit takes the comments after a table for a part of it, also those that introduce the next one. So it is given one
table's own lines at a time.
"""

import json
import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

from portal_extract.errors import ConfigError
from portal_extract.utils import urls

# Above the rules that set the same keys, below all, in the rule with the same match, or among the top-level keys.
Place = Literal["above", "below", "own", "top"]
Table = dict[str, Any]
# The header of a table, with the comment above it.
_HEADER = re.compile(r"""(?m)(?:^[ \t]*#.*\n)*^[ \t]*\[\[?[ \t"']*([\w.]+)[ \t"']*]]?[ \t]*(?:#.*)?$""")


def toml_line(key: str, value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)  # which is TOML too, once these controls are escaped
    return f"{key} = " + re.sub("[\x7f-\x9f]", lambda control: f"\\u{ord(control[0]):04x}", text)


def with_lines(text: str, lines: str, place: Place, addresses: Sequence[str]) -> str:
    """The config `text` with the suggested `lines`. `addresses` are those of the site's pages."""
    suggested = tomllib.loads(lines)
    if place == "top":
        first = _HEADER.search(text)
        return _checked(
            _updated(text, 0, first.start() if first else len(text), suggested), tomllib.loads(text) | suggested
        )
    following = None
    for rule in reversed(suggested["rule"]):  # so that each exception lands above the rule that it is one to
        matched = [url for url in addresses if urls.matches((rule["match"],), url)]
        text, following = _with_rule(text, rule, place, matched, following)
    return text


def _with_rule(text: str, rule: Table, place: Place, matched: Sequence[str], following: int | None) -> tuple[str, int]:
    """Also gives the rule's number. It will be no later than `following`."""
    import tomlkit

    config = tomllib.loads(text)
    rules, keys = config.setdefault("rule", []), {key: rule[key] for key in rule if key not in ("match", "when")}
    headers = list(_HEADER.finditer(text))
    ends = [header.start() for header in headers[1:]] + [len(text)]
    spans = [(header.start(), end) for header, end in zip(headers, ends, strict=False) if header[1] == "rule"]
    if len(spans) != len(rules):
        raise _cannot_write()
    rivals = [number for number, other in enumerate(rules) if _sets_any(other, keys, matched)]
    position = rivals[0] if rivals and place != "below" else len(rules)
    position = position if following is None else min(position, following)
    for number in (number for number, other in enumerate(rules) if _scope(other) == _scope(rule)):
        # A rule for the same pages takes the keys, if they have the same effect there.
        is_in_place = {"above": number <= position, "own": number in rivals, "below": number > max(rivals, default=-1)}
        if is_in_place[place]:
            rules[number] |= keys
            return _checked(_updated(text, *spans[number], keys), config), number
    rules.insert(position, rule)
    start = spans[position][0] if position < len(spans) else len(text)
    parts = (text[:start].rstrip(), tomlkit.dumps({"rule": [rule]}).strip(), text[start:].rstrip())
    return _checked("\n\n".join(filter(None, parts)) + "\n", config), position


def _scope(rule: Table) -> tuple[str, str | None]:
    match = rule.get("match", "*")
    return "*" if match == "/*" else match, rule.get("when")


def _sets_any(rule: Table, keys: Table, addresses: Sequence[str]) -> bool:
    return not keys.keys().isdisjoint(rule) and any(urls.matches((rule.get("match", "*"),), url) for url in addresses)


def _updated(text: str, start: int, end: int, keys: Table) -> str:
    """The text with these keys set in the table, or among the top-level keys, from `start` to `end`."""
    import tomlkit

    lines = text[start:end].split("\n")
    last = max((number + 1 for number, line in enumerate(lines) if line.strip()[:1] not in ("", "#")), default=0)
    document: Any = tomlkit.parse("".join(f"{line}\n" for line in lines[:last]))
    (document["rule"][0] if "rule" in document else document).update(keys)
    return text[:start] + tomlkit.dumps(document) + "\n".join(lines[last:]) + text[end:]


def _checked(text: str, expected: Table) -> str:
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads(text) == expected:
            return text
    raise _cannot_write()


def _cannot_write() -> ConfigError:
    return ConfigError("the config's rules are not all written as [[rule]] tables, so paste the suggestion by hand")
