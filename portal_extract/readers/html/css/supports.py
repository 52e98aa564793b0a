"""@supports, answered for Chromium."""

import re

from portal_extract.readers.html.css.conditions import condition
from portal_extract.readers.html.css.grammar import SelectorError, parse_selectors
from portal_extract.readers.html.css.properties import LONGHANDS, parse_value
from portal_extract.readers.html.css.syntax import Token, function, name_and_value, text_of, words

# Other properties are known by their first word.
_FAMILIES = re.compile(
    r"(-webkit-)?(accent|align|alignment|anchor|animation|appearance|aspect|backdrop|backface|background|baseline"
    r"|border|box|break|caption|caret|clear|clip|color|columns?|contain|content|corner|cursor|empty|field|fill|flex"
    r"|font|forced|gap|grid|hyphenate|hyphens|image|initial|interpolate|isolation|justify|letter|line|list|marker|mask"
    r"|math|object|offset|order|orphans|outline|overflow|overlay|overscroll|page|paint|perspective|place|pointer"
    r"|position|print|quotes|resize|rotate|row|ruby|scroll|scrollbar|shape|stroke|tab|table|tap|text|timeline|touch"
    r"|transform|transition|unicode|user|vertical|view|widows|will|word|writing|z|zoom)(-[a-z-]+)?"
)
# The usual tests for other browsers.
_ELSEWHERE = re.compile(r"-webkit-(touch-callout|hyphens|overflow-scrolling|backdrop-filter|marquee.*)")
_FOREIGN_VALUE = re.compile(r"-(moz|ms|o|apple)-|-webkit-named-image")


def supported(query: str) -> bool:
    return bool(condition(words(query), _test))


def _test(token: Token) -> bool:
    if function(token) == "selector":
        try:
            return len(parse_selectors(text_of(token.arguments))) == 1
        except SelectorError:
            return False
    if token.type != "() block":
        return function(token) in ("font-tech", "font-format")
    name, value = name_and_value(text_of(token.content))
    if name.startswith("--"):
        return True
    if not value or _FOREIGN_VALUE.search(value) or _ELSEWHERE.fullmatch(name):
        return False
    if name in LONGHANDS:
        return "var(" in value or parse_value(name, value) is not None
    return _FAMILIES.fullmatch(name) is not None
