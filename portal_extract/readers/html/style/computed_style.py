"""How an element appears and how it is to be read, from the rules that it matches and what it inherits."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.model import TextStyle
from portal_extract.readers.html.css import defaults
from portal_extract.readers.html.css.automaton import Step
from portal_extract.readers.html.css.cascade import Cascade, Declared, Match
from portal_extract.readers.html.css.colours import OTHER, WHITE, Colour
from portal_extract.readers.html.css.computed import ComputedStyle, Inherited, Override, compute
from portal_extract.readers.html.css.declarations import parse_block
from portal_extract.readers.html.css.stylesheet import PSEUDO_ELEMENTS
from portal_extract.readers.html.style import roles

Attributes = dict[str, str | None]
# How an element is read. An "inline" or a "block" only holds text, and a "suspect" may have to be dropped.
Route = Literal["inline", "block", "cell", "item", "shown", "suspect"]
_COUNTER_PROPERTIES = frozenset(("counter-reset", "counter-increment", "counter-set"))
_POINTS_PER_PIXEL = 0.75
_COVERED = "covered by an opaque box"


class Specified(Struct, eq=False):
    """All that is said of an element, before inheritance."""

    tag: str
    declared: Declared
    pseudo: dict[str, Declared]
    role: roles.Role
    override: Override
    covered: bool


class Appearance(Struct, eq=False):
    look: ComputedStyle
    pseudo: dict[str, ComputedStyle]
    role: roles.Role
    route: Route
    plain_text: bool  # its own text is seen, with spaces collapsed
    verbatim_text: bool  # its own text is seen, with its line breaks
    counts: bool  # it may change or show a counter
    covers: bool  # it is an opaque positioned box, or has such a pseudo-element that fills its containing block
    font: TextStyle
    shade: Colour | None  # behind its text, unless that is white


@cache
def styling_attributes(tag: str) -> tuple[str, ...]:
    """The attributes that give an element a style or a role without any selector."""
    return ("style", *defaults.styling_attributes(tag), *roles.ATTRIBUTES)


_inline_style = lru_cache(maxsize=4096)(parse_block)
_text_style = lru_cache(maxsize=1024)(TextStyle)


def specified(
    tag: str, steps: Iterable[Step], attributes: Attributes, purpose: roles.Purpose, cascade: Cascade
) -> Specified:
    matches: dict[str, list[Match]] = {"": []}
    for step in steps:
        matches.setdefault(step.selector.pseudo_element, []).append(step.match)
    inline = _inline_style(text, "the style attribute", cascade.quirks) if (text := attributes.get("style")) else []
    declared = cascade.winners(matches[""], defaults.hints(tag, attributes) if attributes else [], inline)
    generating = {}
    for name in PSEUDO_ELEMENTS if len(matches) > 1 else ():
        if name in matches and ("content" in (own := cascade.winners(matches[name], [], [])) or name == "marker"):
            generating[name] = own
    override: Override = "keep" if roles.KEEP in attributes else "open" if roles.OPEN in attributes else ""
    role = roles.role_of(tag, attributes, purpose)
    return Specified(tag, declared, generating, role, override, roles.COVERED in attributes and override != "keep")


def appearance(parent: Inherited, said: Specified, cascade: Cascade) -> Appearance:
    look, pseudo = _looks(parent, said, cascade)
    role, state = _role(said, look), look.inherited
    seen = not (
        look.unseen or look.flattened or look.camouflaged or state.first_line_lost or state.picture_font or state.struck
    )
    verbatim = state.white_space == "preserve"
    is_listed = said.role.kind == "list" or look.display == "list-item"
    covers = look.is_opaque_layer() or any(map(ComputedStyle.is_opaque_cover, pseudo.values()))
    return Appearance(
        look=look,
        pseudo=pseudo,
        role=role,
        route="suspect" if covers else _route(look, role, bool(pseudo)),
        plain_text=seen and not verbatim,
        verbatim_text=seen and verbatim,
        counts=bool(pseudo) or is_listed or not _COUNTER_PROPERTIES.isdisjoint(look.declared),
        covers=covers,
        font=_text_style(state.bold, round(state.font_size * _POINTS_PER_PIXEL, 1), state.centred),
        shade=None if state.background == WHITE else state.background,
    )


def _role(said: Specified, look: ComputedStyle) -> roles.Role:
    """With what its style adds to it."""
    role = said.role.displayed_as(look.display)
    if look.display == "inline" and not role.kind and look.value("vertical-align"):
        role = role._replace(kind="raised")
    if look.box.position == "fixed" and not (role.purpose or said.override == "keep"):
        role = role._replace(purpose="consent")
    return role


def _looks(parent: Inherited, said: Specified, cascade: Cascade) -> tuple[ComputedStyle, dict[str, ComputedStyle]]:
    """That of the element, and those of its pseudo-elements."""
    look = compute(parent, said.declared, said.tag, said.override, cascade)
    pseudo = {}
    for name, declared in said.pseudo.items():
        if name == "marker":
            if look.display == "list-item":
                pseudo[name] = compute(look.inherited, declared, "", "", cascade)
        elif declared["content"].value not in ("none", "normal"):
            own = compute(look.inherited, declared, "", "", cascade)
            if own.display != "none" and isinstance(own.value("content"), tuple):
                pseudo[name] = own
    if pseudo and any(own.box.out_of_flow for own in pseudo.values()):  # it may be painted behind the text
        look = replace(look, inherited=replace(look.inherited, background=OTHER), camouflaged="")
    if said.covered:
        look = replace(look, unseen=look.unseen or _COVERED)
        pseudo = {name: replace(own, unseen=_COVERED) for name, own in pseudo.items()}
    return look, pseudo


def _route(look: ComputedStyle, role: roles.Role, generates: bool) -> Route:
    if role.furniture or role.rule or role.purpose or role.part or role.kind in ("embed", "picture", "select"):
        return "suspect"
    if look.hidden or look.room or look.inherited.struck:
        return "suspect"
    if role.kind == "cell":
        return "cell"
    if role.notes or generates:
        return "shown"
    if role.kind == "item" and look.block:
        return "item"
    is_plain = role.kind in ("", "list") and look.display != "list-item"
    if not is_plain or look.gap_before or look.gap_after or look.box.floats:
        return "shown"
    return "block" if look.block else "inline"
