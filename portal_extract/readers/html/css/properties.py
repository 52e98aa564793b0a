"""The properties that decide what text is seen, and their values. An invalid value is dropped, as in a browser."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from portal_extract.readers.html.css.colours import TRANSPARENT, colour
from portal_extract.readers.html.css.lengths import Scale, is_length, pixels
from portal_extract.readers.html.css.syntax import Token, by_comma, function, keyword, solid, words

Value = Any  # a keyword, token, colour, flag or tuple, by property
Parser = Callable[[list[Token]], list[Value] | None]  # gives a value for each longhand

GLOBAL_KEYWORDS = ("inherit", "initial", "unset", "revert", "revert-layer")
_FOREIGN = re.compile(r"-(moz|ms|o|khtml)-")
_PICTURE_FONT = re.compile(r"icon|symbols|^symbol$|awesome|icomoon|dings|fontello|etmodules")
_DISPLAYS = {
    **{name: name for name in ("none", "contents", "inline", "block", "list-item", "flex", "grid", "table")},
    **{f"inline-{name}": f"inline-{name}" for name in ("block", "flex", "grid", "table")},
    **{f"table-{name}": f"table-{name}" for name in ("row", "cell", "caption", "column", "column-group")},
    **{f"table-{name}-group": f"table-{name}-group" for name in ("row", "header", "footer")},
    **dict.fromkeys(("flow-root", "flow", "-webkit-box", "block flow", "block flow-root", "block math"), "block"),
    **dict.fromkeys(("ruby", "ruby-text", "math", "flow inline", "inline list-item", "inline math"), "inline"),
    **dict.fromkeys(("-webkit-inline-box", "flow-root inline"), "inline-block"),
    **dict.fromkeys(("-webkit-flex", "block flex"), "flex"),
    **dict.fromkeys(("-webkit-inline-flex", "flex inline"), "inline-flex"),
    **dict.fromkeys(("block list-item", "flow list-item", "block flow list-item", "flow-root list-item"), "list-item"),
    "block grid": "grid",
    "grid inline": "inline-grid",
    "block table": "table",
    "inline table": "inline-table",
}
FONT_SIZES = {
    "xx-small": 9,
    "x-small": 10,
    "small": 13,
    "medium": 16,
    "large": 18,
    "x-large": 24,
    "xx-large": 32,
    "xxx-large": 48,
    "-webkit-xxx-large": 48,
}
_SEMIBOLD = 600  # the lightest weight that readers take for bold
_SYSTEM_FONTS = ("caption", "icon", "menu", "message-box", "small-caption", "status-bar")
_SIZES = "auto none min-content max-content fit-content stretch -webkit-fill-available -webkit-fit-content"
_ANIMATION_WORDS = re.compile(
    r"ease(-in)?(-out)?|linear|step-(start|end)|infinite|normal|reverse|alternate(-reverse)?|none|forwards|backwards"
    r"|both|running|paused|"
)


def _one_of(names: str) -> Parser:
    return lambda found: [keyword(found[0])] if len(found) == 1 and keyword(found[0]) in names.split() else None


def _display(found: list[Token]) -> list[Value] | None:
    name = " ".join(sorted(map(keyword, found)))
    return [_DISPLAYS[name]] if name in _DISPLAYS else None


def _lengths(count: int, names: str, found: list[Token]) -> list[Value] | None:
    """Up to `count` lengths, repeated over the sides as the box shorthands do. A keyword gives None."""
    if len(found) > count or not all(is_length(token) or keyword(token) in names.split() for token in found):
        return None
    values = [None if keyword(token) else token for token in found]
    values += values[:1] * (len(values) == 1)
    values += values[:1] * (len(values) == 2)
    return (values + values[1:2])[:count]


def _size(found: list[Token]) -> list[Value] | None:
    return None if getattr(found[0], "type", "") == "dimension" and found[0].value < 0 else _lengths(1, _SIZES, found)


def _opacity(found: list[Token]) -> list[Value] | None:
    valid = len(found) == 1 and found[0].type != "dimension" and is_length(found[0], unitless=True)
    return [found[0]] if valid else None


def _zoom(found: list[Token]) -> list[Value] | None:
    """Zero stands for no zoom."""
    if keyword(found[0]) == "normal":
        return [1]
    factor = pixels(found[0], Scale(whole=1)) if _opacity(found) else -1
    return [factor or 1] if factor >= 0 else None


def _line_height(found: list[Token]) -> list[Value] | None:
    return _opacity(found) or _size(found) or ([None] if keyword(found[0]) == "normal" else None)


def _overflow(count: int, found: list[Token]) -> list[Value] | None:
    names = list(map(keyword, found))
    valid = len(names) <= count and {"visible", "hidden", "clip", "scroll", "auto", "overlay"}.issuperset(names)
    return (names * 2)[:count] if valid else None


def _functions(found: list[Token]) -> list[Value] | None:
    if keyword(found[0]) == "none":
        return [()]
    calls = tuple(token for token in found if function(token) or token.type == "url")
    return [calls] if calls or keyword(found[0]).endswith("-box") else None


def _tokens(found: list[Token]) -> list[Value] | None:
    return [() if keyword(found[0]) in ("none", "auto", "normal") else tuple(found)]


def _clip(found: list[Token]) -> list[Value] | None:
    if function(found[0]) == "rect":
        edges = tuple(token for token in solid(found[0].arguments) if token != ",")
        return [edges] if len(edges) == 4 else None
    return [()] if keyword(found[0]) == "auto" else None


def _present(found: list[Token]) -> list[Value] | None:
    return [keyword(found[0]) not in ("none", "normal") and getattr(found[0], "value", 1) != 0]


def _colour(found: list[Token]) -> list[Value] | None:
    value = colour(found[0]) if len(found) == 1 else None
    return None if value is None else [value]


def _is_image(token: Token) -> bool:
    return token.type == "url" or bool(function(token) and colour(token) is None and not is_length(token))


def _background(found: list[Token]) -> list[Value] | None:
    if any(_FOREIGN.match(function(token)) for token in found):
        return None
    colours = [value for token in found if keyword(token) != "text" and (value := colour(token)) is not None]
    return [colours[-1] if colours else TRANSPARENT, any(map(_is_image, found)), "text" in map(keyword, found)]


def _font_size(found: list[Token]) -> list[Value] | None:
    if len(found) == 1 and keyword(found[0]) in (*FONT_SIZES, "smaller", "larger", "math"):
        return [keyword(found[0])]
    return None if keyword(found[0]) else _size(found)


def _picture_font(found: list[Token]) -> list[Value]:
    """The first family's name if it draws pictures or signs in place of letters."""
    name = " ".join(token.value for token in by_comma(found)[0] if token.type in ("ident", "string")).lower()
    return [name if _PICTURE_FONT.search(name) else ""]


def _is_weight(token: Token) -> bool:
    return bool(token.type == "number" and token.value >= 1)


def _bold(found: list[Token]) -> list[Value] | None:
    return [found[0].value >= _SEMIBOLD if _is_weight(found[0]) else keyword(found[0]) in ("bold", "bolder")]


def _has_image(found: list[Token]) -> list[Value] | None:
    return [any(map(_is_image, found))]


def _strikes(found: list[Token]) -> list[Value] | None:
    said = set(map(keyword, found))
    return ["line-through" in said and "transparent" not in said]


def _font(found: list[Token]) -> list[Value] | None:
    if len(found) == 1 and keyword(found[0]) in _SYSTEM_FONTS:
        return ["small", None, "", False]
    for index, token in enumerate(found):
        if not _is_weight(token) and (size := _font_size([token])):
            rest = found[index + 1 :]
            height, family = (rest[1:2], rest[2:]) if rest[:1] == ["/"] else ([], rest)
            if not family:
                return None
            bold = any(_bold([each]) == [True] for each in found[:index])
            return [*size, *((height and _line_height(height)) or [None]), *_picture_font(family), bold]
    return None


def _white_space(found: list[Token]) -> list[Value] | None:
    names = set(map(keyword, found))
    if names & {"pre", "pre-wrap", "pre-line", "break-spaces", "preserve", "preserve-breaks"}:
        return ["preserve"]
    return ["nowrap"] if "nowrap" in names else ["normal"] if names <= {"normal", "collapse", "wrap"} else None


def _list_type(found: list[Token]) -> list[Value] | None:
    return [(found[0].type, found[0].value)] if len(found) == 1 and found[0].type in ("ident", "string") else None


def _list_style(found: list[Token]) -> list[Value] | None:
    types = [token for token in found if _list_type([token]) and keyword(token) not in ("inside", "outside")]
    named = [token for token in types if keyword(token) != "none"]
    return [next(((token.type, token.value) for token in named + types), None), any(map(_is_image, found))]


def _counters(default: int, found: list[Token]) -> list[Value] | None:
    changes: list[tuple[str, int]] = []
    for token in found:
        if token.type == "ident":
            changes.append((token.value, default))
        elif changes and token.type == "number" and token.is_integer:
            changes[-1] = (changes[-1][0], max(-(2**31), min(token.int_value, 2**31 - 1)))
        else:
            return None
    return [() if keyword(found[0]) == "none" else tuple(changes)]


def _content(found: list[Token]) -> list[Value] | None:
    """Each piece as its kind (text, attr, counter, counters or another function) and its words."""
    if keyword(found[0]) in ("none", "normal"):
        return [keyword(found[0])]
    pieces: list[tuple[str, ...]] = []
    for token in found[: found.index("/")] if "/" in found else found:  # the rest is for screen readers
        if token.type == "string":
            pieces.append(("text", token.value))
        elif function(token):
            firsts = [part[0] for part in by_comma(solid(token.arguments)) if part]
            pieces.append((function(token), *(each.value for each in firsts if each.type in ("ident", "string"))))
        elif token.type != "url" and not keyword(token).endswith("-quote"):
            return None
    return [tuple(pieces)]


def _animation(found: list[Token]) -> list[Value] | None:
    names = tuple(token.value for token in found if not _ANIMATION_WORDS.fullmatch(keyword(token)))
    said = set(map(keyword, found))
    return [names, bool(said & {"forwards", "both"}), "reverse" in said, "infinite" in said]


def _says(*names: str) -> Parser:
    return lambda found: [any(keyword(token) in names for token in found)]


def _container(found: list[Token]) -> list[Value] | None:
    end = found.index("/") if "/" in found else len(found)
    return [tuple(map(keyword, found[:end])), any(keyword(token).endswith("size") for token in found[end:])]


def _has_basis(found: list[Token]) -> bool:
    return any(token.type != "number" and is_length(token) and getattr(token, "value", 1) != 0 for token in found)


def _flex(found: list[Token]) -> list[Value] | None:
    return [keyword(found[0]) != "none" and getattr(found[0], "value", 1) != 0, _has_basis(found)]


def _no_tracks(found: list[Token]) -> list[Value] | None:
    return [all(getattr(token, "value", 1) == 0 for token in found)]


def _box_properties() -> dict[str, tuple[str, Parser]]:
    table: dict[str, tuple[str, Parser]] = {}
    for shorthand, prefix in (("margin", "margin-"), ("padding", "padding-"), ("inset", "")):
        sides = [prefix + side for side in ("top", "right", "bottom", "left")]
        start, end = f"{shorthand}-inline-start", f"{shorthand}-inline-end"
        single, pair = partial(_lengths, 1, "auto"), partial(_lengths, 2, "auto")
        table |= {name: (name, single) for name in (*sides, start, end)}
        table[shorthand] = (" ".join(sides), partial(_lengths, 4, "auto"))
        table[f"{shorthand}-inline"] = (f"{start} {end}", pair)
        table[f"{shorthand}-block"] = (f"{sides[0]} {sides[2]}", pair)
        table[f"{shorthand}-block-start"] = (sides[0], single)
        table[f"{shorthand}-block-end"] = (sides[2], single)
    for bound in ("", "min-", "max-"):
        for physical, logical in (("width", "inline-size"), ("height", "block-size")):
            table[bound + physical] = table[bound + logical] = (bound + physical, _size)
    return table


_LONGHANDS: dict[str, Parser] = {
    "display": _display,
    "visibility": _one_of("visible hidden collapse"),
    "content-visibility": _one_of("visible hidden auto"),
    "position": _one_of("static relative absolute fixed sticky"),
    "float": _one_of("none left right inline-start inline-end"),
    "direction": _one_of("ltr rtl"),
    "opacity": _opacity,
    "overflow-x": partial(_overflow, 1),
    "overflow-y": partial(_overflow, 1),
    "contain": _says("paint", "strict", "content"),
    "clip": _clip,
    "clip-path": _functions,
    "filter": _functions,
    "transform": _functions,
    "translate": _tokens,
    "scale": _tokens,
    "rotate": _tokens,
    "zoom": _zoom,
    "backface-visibility": _one_of("visible hidden"),
    "transform-style": _says("preserve-3d"),
    "line-height": _line_height,
    "text-indent": lambda found: _lengths(1, "", found[:1]),
    "font-size": _font_size,
    "font-family": _picture_font,
    "vertical-align": lambda found: [True] if keyword(found[0]) == "super" else None,
    "text-decoration-line": _strikes,
    "font-weight": _bold,
    "text-align": _says("center", "-webkit-center"),
    "z-index": lambda found: [getattr(found[0], "int_value", None) or 0],
    "white-space": _white_space,
    "color": _colour,
    "-webkit-text-fill-color": _colour,
    "background-color": _colour,
    "background-image": _has_image,
    "background-clip": _says("text"),
    "box-shadow": _says("inset"),
    "text-shadow": lambda found: [keyword(found[0]) != "none"],
    "-webkit-text-stroke-width": _present,
    "mix-blend-mode": _present,
    "color-scheme": lambda found: ["dark" in map(keyword, found) and "light" not in map(keyword, found)],
    "list-style-type": _list_type,
    "list-style-image": _present,
    "content": _content,
    "counter-reset": partial(_counters, 0),
    "counter-set": partial(_counters, 0),
    "counter-increment": partial(_counters, 1),
    "animation-name": lambda found: [tuple(token.value for token in found if token.type == "ident")],
    "animation-fill-mode": _says("forwards", "both"),
    "animation-direction": _says("reverse"),
    "animation-iteration-count": _says("infinite"),
    "container-name": lambda found: [tuple(map(keyword, found))],
    "container-type": _says("size", "inline-size"),
    "flex-direction": _says("column", "column-reverse"),
    "flex-grow": _present,
    "flex-basis": lambda found: [_has_basis(found)],
    "grid-template-rows": _no_tracks,
}
# Each property that is read: the longhands that it sets, and its parser.
_PROPERTIES: dict[str, tuple[str, Parser]] = {
    **{name: (name, parser) for name, parser in _LONGHANDS.items()},
    **_box_properties(),
    "overflow": ("overflow-x overflow-y", partial(_overflow, 2)),
    "font": ("font-size line-height font-family font-weight", _font),
    "text-decoration": ("text-decoration-line", _strikes),
    **dict.fromkeys(("mask", "mask-image", "-webkit-mask", "-webkit-mask-image"), ("mask-image", _has_image)),
    "white-space-collapse": ("white-space", _white_space),
    "background": ("background-color background-image background-clip", _background),
    "-webkit-text-stroke": ("-webkit-text-stroke-width", _present),
    "list-style": ("list-style-type list-style-image", _list_style),
    "animation": ("animation-name animation-fill-mode animation-direction animation-iteration-count", _animation),
    "flex": ("flex-grow flex-basis", _flex),
    "flex-flow": ("flex-direction", _says("column", "column-reverse")),
    "container": ("container-name container-type", _container),
}
_PREFIXED = ("opacity", "backface", "transform", "filter", "clip-path", "background-clip", "box-shadow", "animation")
_PROPERTIES |= {f"-webkit-{name}": entry for name, entry in _PROPERTIES.items() if name.startswith(_PREFIXED)}
LONGHANDS = {name: tuple(names.split()) for name, (names, _) in _PROPERTIES.items()}
LONGHANDS["all"] = tuple(dict.fromkeys(name for names in LONGHANDS.values() for name in names if name != "direction"))
_TAKES_BARE_NUMBERS = re.compile(
    r"(margin|padding).*|(m..-)?(width|height)|top|right|bottom|left|text-indent|font-size"
)
_BARE_NUMBER = re.compile(r"(?<![\w.#(])(\d+\.?\d*|\.\d+)(?![\w.%])")


@lru_cache(maxsize=8192)
def parse_value(name: str, text: str, quirks: bool = False) -> dict[str, Value] | None:
    """The longhands that a declaration sets; None if its value is invalid."""
    if quirks and _TAKES_BARE_NUMBERS.fullmatch(name) and "(" not in text:
        text = _BARE_NUMBER.sub(r"\1px", text)
    elif quirks and name in ("color", "background-color") and re.fullmatch(r"([0-9a-fA-F]{3}){1,2}", text):
        text = f"#{text}"
    found = words(text)
    if len(found) == 1 and keyword(found[0]) in GLOBAL_KEYWORDS:
        return dict.fromkeys(LONGHANDS[name], keyword(found[0]))
    if not found or name == "all" or any(token.type == "error" for token in found):
        return None
    values = _PROPERTIES[name][1](found)
    return None if values is None else dict(zip(LONGHANDS[name], values, strict=True))
