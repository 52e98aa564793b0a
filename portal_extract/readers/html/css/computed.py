"""From an element's declarations and what it inherits to how its text appears."""

import math
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.readers.contrast import blends_in
from portal_extract.readers.html.css.cascade import Cascade, Declared
from portal_extract.readers.html.css.colours import BLACK, CURRENT, FAINT, OTHER, WHITE, Colour
from portal_extract.readers.html.css.declarations import PENDING, Declaration
from portal_extract.readers.html.css.geometry import SMALL_BOX, Box
from portal_extract.readers.html.css.lengths import FONT_SIZE, WIDTH, Scale, pixels
from portal_extract.readers.html.css.offsets import FAR, UNMOVED, Offset, offset_of
from portal_extract.readers.html.css.properties import FONT_SIZES, GLOBAL_KEYWORDS, Value, parse_value
from portal_extract.readers.html.css.variables import Variables

# An open panel loses its own hiding; a kept element loses that of its ancestors too.
Override = Literal["", "open", "keep"]

_INLINE = ("inline", "inline-block", "inline-flex", "inline-grid", "contents", "none")
_INLINE_BOXES = ("inline-block", "inline-flex", "inline-grid", "inline-table")
_INLINE_ARRANGING = ("inline-flex", "inline-grid")
_ARRANGING = ("flex", "grid", *_INLINE_ARRANGING)
_AXES = ("width", "height")
_SMALLEST_FONT = 1  # pixel: nothing can be read at this size
_THINNEST_LINE = 1  # pixel
_WORD_GAP = 3  # pixels
_HIGHLIGHT_PADDING = 0.5  # em
_INITIAL: dict[str, Value] = {
    "visibility": "visible",
    "font-size": "medium",
    "color": BLACK,
    "-webkit-text-fill-color": CURRENT,
    "white-space": "normal",
    "direction": "ltr",
    "text-indent": None,
    "list-style-type": None,
    "font-family": "",
    "line-height": None,
    **dict.fromkeys(("list-style-image", "text-shadow", "-webkit-text-stroke-width"), False),
    **dict.fromkeys(("font-weight", "text-align"), False),
}
_KEPT_WHEN_OPENED = (
    *("counter-", "list-style", "white-space", "direction", "content", "float", "--", "display"),
    *("text-decoration", "text-align", "font-weight"),
)
_MAY_UNCOVER = (
    *("transform", "translate", "scale", "rotate", "filter", "mix-blend-mode", "clip", "clip-path", "mask-image"),
    *("animation-name", "max-width", "max-height", "background-clip"),
)
_DELETED = "marked as deleted by <del>"
_PAINTING = frozenset(("background-image", "box-shadow", "color-scheme", "filter"))
# The properties whose values are inherited as they are, with their names in `Inherited`.
_PASSED_ON = {
    "font-weight": "bold",
    "font-family": "picture_font",
    "white-space": "white_space",
    "list-style-type": "list_type",
    "list-style-image": "list_image",
}
_SIZE_STEP = 1.2  # of `larger` and `smaller`


class Inherited(Struct, frozen=True, cache_hash=True):
    """All that an element's children need to know of it and its ancestors."""

    variables: Variables
    gone: str = ""  # why nothing inside can be seen
    invisible: str = ""
    tiny: str = ""
    struck: str = ""  # why a line goes through its text
    bold: bool = False
    centred: bool = False
    zoom: float = 1
    zoomed_out: str = ""  # the last zoom that shrank it
    flat_lines: str = ""  # why its lines have no height
    clips_to_lines: bool = False  # it is in a box that is only as high as flat lines, and cuts off the rest
    turned: bool = False  # it shows its back, and its children turn with it
    indented: str = ""  # why the first line of a block starts off the screen
    first_line_lost: str = ""  # the same, once a block has taken it up
    offset: Offset = UNMOVED
    font_size: float = FONT_SIZE
    root_font_size: float = 0  # none above the root
    colour: Declaration | None = None
    fill: Declaration | None = None
    outlined: bool = False  # text has a shadow or a stroke, or is painted by a background
    background: Colour = WHITE
    picture_font: str = ""
    white_space: str = "normal"
    rtl: bool = False
    list_type: Value = None
    list_image: bool = False
    in_positioned: bool = False
    arranges: bool = False  # its children are flex or grid items
    flex_axis: str = ""  # the size of its children that they may outgrow
    no_rows: str = ""  # why a grid gives its children no height
    display: str = "block"


class ComputedStyle(Struct, eq=False):
    """How an element appears."""

    inherited: Inherited
    declared: Declared
    box: Box
    display: str
    block: bool
    hidden: str  # why its box cannot be seen
    unseen: str  # why its own text cannot be seen
    flattened: str  # why its text would be cut off, unless something else gives the box a height
    camouflaged: str  # why its text would be lost against the background, unless a picture lies between
    room: float  # it is off the screen if it has no more characters than this
    gap_before: bool
    gap_after: bool

    def value(self, name: str, default: Value = None) -> Value:
        return self.declared[name].value if name in self.declared else default

    def is_opaque_cover(self) -> bool:
        """Whether it fills its containing block with a plain colour, in front of what is not positioned."""
        return self.is_opaque_layer() and self.box.fills_container()

    def is_opaque_layer(self) -> bool:
        if self.box.position != "absolute" or self.hidden or self.value("z-index", 0) < 0:
            return False
        colour = self.value("background-color")
        if not isinstance(colour, Colour) or colour.alpha < 1 or self.box.length("opacity", 1, 1) < 1:
            return False
        return not any(map(self.value, _MAY_UNCOVER))


def compute(parent: Inherited, declared: Declared, tag: str, override: Override, cascade: Cascade) -> ComputedStyle:
    if override == "keep":
        parent = _cleared(parent)
    variables = parent.variables.child({name: each for name, each in declared.items() if name[:2] == "--"})
    declared = _resolved(declared, variables, parent)
    if "animation-name" in declared:
        declared = _resolved(_at_rest(declared, cascade), variables, parent)
    look = _look(parent, declared, tag, variables)
    if override == "keep" and look.inherited.struck:
        look = replace(look, inherited=replace(look.inherited, struck=""))
        declared = {name: each for name, each in declared.items() if name != "text-decoration-line"}
    if override and (look.unseen or look.flattened or look.camouflaged or look.room or look.inherited.no_rows):
        kept = {name: each for name, each in declared.items() if name.startswith(_KEPT_WHEN_OPENED)}
        kept.pop("content-visibility", None)
        if look.display == "none":
            kept["display"] = replace(kept["display"], value=cascade.natural_display(tag))
        look = _look(parent, kept, tag, variables)
    return look


def _cleared(state: Inherited) -> Inherited:
    fresh = Inherited(state.variables, root_font_size=state.root_font_size, white_space=state.white_space)
    return replace(fresh, rtl=state.rtl, list_type=state.list_type, arranges=state.arranges, background=OTHER)


def _resolved(declared: Declared, variables: Variables, parent: Inherited) -> Declared:
    """With variables substituted, logical sides made physical, and no global keywords left."""
    direction = declared["direction"].value if "direction" in declared else ""
    start, end = ("right", "left") if direction == "rtl" or (parent.rtl and direction != "ltr") else ("left", "right")
    found: Declared = {}
    for name, declaration in declared.items():
        if name[:2] == "--":
            continue
        value = declaration.value
        if value is PENDING:
            text = variables.substituted(declaration.written_value)
            value = (parse_value(declaration.written_name, text or "") or {}).get(name, "unset")
            declaration = replace(declaration, value=value, written_value=f"{declaration.written_value} (= {text})")
        if "-inline-" in name:
            name = name.replace("inline-start", start).replace("inline-end", end).removeprefix("inset-")
        if not isinstance(value, str) or value not in GLOBAL_KEYWORDS:
            found[name] = declaration
        elif value == "initial" and name in _INITIAL:
            found[name] = replace(declaration, value=_INITIAL[name])
        elif value == "inherit" and name == "display":
            found[name] = replace(declaration, value=parent.display)
        else:
            found.pop(name, None)
    return found


def _at_rest(declared: Declared, cascade: Cascade) -> Declared:
    """As it is once its animations have run. An endless one shows it at some time."""
    holds, reverse, endless = (
        name in declared and declared[name].value
        for name in ("animation-fill-mode", "animation-direction", "animation-iteration-count")
    )
    final = dict(declared)
    for name in declared["animation-name"].value if holds or endless else ():
        frames = cascade.keyframes(name)
        for each in frames.every if endless else frames.first if reverse else frames.last:
            if each.name in declared and declared[each.name].important:
                continue
            if endless:
                final.pop(each.name, None)
            elif each.name[:2] != "--":
                final[each.name] = each
    return final


def _look(parent: Inherited, declared: Declared, tag: str, variables: Variables) -> ComputedStyle:
    own = _inherited_values(parent, declared)
    font_size, rtl = own.get("font_size", parent.font_size), own.get("rtl", parent.rtl)
    box = Box(declared, Scale(font_size, parent.root_font_size or font_size))
    # The words in a link or a label that is laid out as a flex box stay in their sentence.
    in_line = parent.display in _INLINE_ARRANGING and box.display in ("inline", "inline-block") and not box.out_of_flow
    box.display = display = "inline-block" if in_line else _blockified(box, parent)
    if parent.struck or "text-decoration-line" in declared or tag == "del":
        own["struck"] = _struck(parent, box, tag, in_line=in_line)
    _add_line_values(own, parent, box, tag)
    _add_box_values(own, parent, box, tag)
    offset, room = offset_of(box, parent.offset, rtl=rtl, in_positioned=parent.in_positioned)
    state = replace(parent, variables=variables, display=display, offset=offset, **own)
    transparent, camouflaged = _ink(state)
    hidden = state.gone or state.invisible or (offset.cause if offset.off_screen else "")
    unseen = hidden or _too_small(state) or transparent
    if tag in ("svg", "g"):
        unseen = unseen or "a drawing shows only the text of its text elements"
    before, after = (True, True) if in_line or tag in ("img", "svg") else _gaps(box, rtl)
    flattened = state.flat_lines if state.clips_to_lines else ""
    block = display not in _INLINE
    return ComputedStyle(
        state, declared, box, display, block, hidden, unseen, flattened, camouflaged, room, before, after
    )


def _blockified(box: Box, parent: Inherited) -> str:
    """A float, a positioned box and a flex or grid item are blocks (CSS Display 3, 2.7)."""
    if box.display.startswith(("inline", "table-")) and (box.floats or box.out_of_flow or parent.arranges):
        return box.display.removeprefix("inline-") if box.display in (*_ARRANGING, "inline-table") else "block"
    return box.display


def _add_line_values(own: dict[str, Value], parent: Inherited, box: Box, tag: str) -> None:
    """How the box sets its lines."""
    declared, display = box.declared, box.display
    if "text-indent" in declared:
        own["indented"] = _indented(declared, box, own.get("white_space", parent.white_space))
    if display not in ("inline", "contents"):
        lost_with_parent = parent.first_line_lost if display in _INLINE else ""
        own["first_line_lost"] = own.get("indented", parent.indented) or lost_with_parent
    if "text-align" in declared and display != "inline":
        own["centred"] = declared["text-align"].value
    own["clips_to_lines"] = _clips_to_lines(box, parent, own.get("flat_lines", parent.flat_lines), tag)


def _add_box_values(own: dict[str, Value], parent: Inherited, box: Box, tag: str) -> None:
    """What the box does to the boxes inside it."""
    declared, display, turned = box.declared, box.display, parent.turned != box.is_turned_over()
    own["gone"] = parent.gone or _gone(declared, box, tag, parent) or (_hidden_back(box) if turned else "")
    own["turned"] = turned and bool(box.value("transform-style"))
    own["root_font_size"] = (box.scale.rem or FONT_SIZE) if tag else parent.root_font_size
    own["background"] = _background(parent, declared, box)
    own["in_positioned"] = parent.in_positioned or box.position != "static" or bool(box.value("transform"))
    own["arranges"] = parent.arranges if display == "contents" else display in _ARRANGING
    own["flex_axis"] = "" if "flex" not in display else "height" if box.value("flex-direction") else "width"
    has_no_rows = "grid" in display and box.value("grid-template-rows")
    own["no_rows"] = declared["grid-template-rows"].cause if has_no_rows else ""


def _struck(parent: Inherited, box: Box, tag: str, *, in_line: bool) -> str:
    """CSS draws no ancestor's line through a float, a positioned box or an inline block. `del` deletes them too."""
    if tag == "del" or parent.struck == _DELETED:
        return _DELETED
    if box.value("text-decoration-line"):
        return f"struck out by <{tag}>" if tag in ("s", "strike") else box.declared["text-decoration-line"].cause
    is_apart = box.floats or box.out_of_flow or (box.display in _INLINE_BOXES and not in_line)
    return "" if is_apart else parent.struck


def _inherited_values(parent: Inherited, declared: Declared) -> dict[str, Value]:
    own: dict[str, Value] = {}
    for name, declaration in declared.items():
        value = declaration.value
        match name:
            case _ if name in _PASSED_ON:
                own[_PASSED_ON[name]] = value
            case "visibility":
                own["invisible"] = "" if value == "visible" else declaration.cause
            case "font-size":
                own["font_size"] = size = _font_size(value, parent)
                own["tiny"] = (parent.tiny or declaration.cause) if size <= _SMALLEST_FONT else ""
            case "zoom" if value != 1:
                own["zoom"] = parent.zoom * value
                own["zoomed_out"] = declaration.cause if value < 1 else parent.zoomed_out
            case "line-height":
                own["flat_lines"] = declaration.cause if _is_flat(value, parent) else ""
            case "color" if value != CURRENT:
                own["colour"] = declaration
            case "color-scheme" if value and "color" not in declared:
                own["colour"] = replace(declaration, value=OTHER)
            case "-webkit-text-fill-color":
                own["fill"] = None if value == CURRENT else declaration
            case "text-shadow" | "-webkit-text-stroke-width" | "background-clip" | "mix-blend-mode" if value:
                own["outlined"] = True
            case "direction":
                own["rtl"] = value == "rtl"
    return own


def _font_size(value: Value, parent: Inherited) -> float:
    if isinstance(value, str):
        step = {"larger": _SIZE_STEP, "smaller": 1 / _SIZE_STEP}.get(value, 1)
        return FONT_SIZES.get(value, round(parent.font_size * step, 2))
    size = pixels(value, Scale(parent.font_size, parent.root_font_size or FONT_SIZE, parent.font_size))
    return round(max(size, 0), 2) if math.isfinite(size) else FONT_SIZE


def _is_flat(line_height: Value, parent: Inherited) -> bool:
    if line_height is None:
        return False
    size = max(parent.font_size, FONT_SIZE)
    height = pixels(line_height, Scale(size, FONT_SIZE, size))
    is_length = line_height.type in ("dimension", "percentage")
    return (height if is_length else height * size) <= _THINNEST_LINE


def _clips_to_lines(box: Box, parent: Inherited, flat_lines: str, tag: str) -> bool:
    """Any height of its own, or a line of ordinary height around it, leaves room for the letters."""
    if not flat_lines or (box.out_of_flow and not box.clips("height")):
        return False
    if box.display in ("inline", "contents"):
        return parent.clips_to_lines
    heights = ("height", "min-height", "padding-top", "padding-bottom")
    if any(box.length(name, WIDTH, 0) > _THINNEST_LINE for name in heights):
        return False
    is_stretched = (parent.arranges and parent.flex_axis != "height") or "table" in box.display
    is_placed = box.out_of_flow and box.value("top") is not None and box.value("bottom") is not None
    clips = box.clips("height") and not is_stretched and not is_placed and tag not in ("html", "body")
    return clips or parent.clips_to_lines


def _too_small(state: Inherited) -> str:
    return state.tiny or state.zoomed_out if state.font_size * state.zoom <= _SMALLEST_FONT else ""


def _hidden_back(box: Box) -> str:
    is_hidden = box.value("backface-visibility") == "hidden" and box.display not in ("inline", "contents")
    return box.declared["backface-visibility"].cause if is_hidden else ""


def _indented(declared: Declared, box: Box, white_space: str) -> str:
    indent = box.length("text-indent", WIDTH, 0)
    padding = max(box.length(f"padding-{side}", default=0) for side in ("left", "right"))
    pushed_out = indent >= min(box.size("width"), FAR) and white_space == "nowrap" and box.clips("width")
    return declared["text-indent"].cause if indent + padding <= -FAR or pushed_out else ""


def _gone(declared: Declared, box: Box, tag: str, parent: Inherited) -> str:
    if "display" in declared and declared["display"].value == "none":
        return declared["display"].cause
    if box.display.startswith("table-column") and tag not in ("col", "colgroup"):
        return declared["display"].cause
    if parent.no_rows and box.clips("height"):
        return parent.no_rows
    # The overflow of the root and the body is that of the window.
    name = box.vanishes() or (box.collapses(parent.flex_axis) if tag not in ("html", "body") else "")
    return declared[name].cause if name else ""


def _background(parent: Inherited, declared: Declared, box: Box) -> Colour:
    if not _PAINTING.isdisjoint(declared) and any(map(box.value, _PAINTING)):
        return OTHER
    own = box.value("background-color")
    if own == CURRENT:
        own = declared["color"].value if "color" in declared else parent.colour.value if parent.colour else BLACK
    if isinstance(own, Colour) and own.alpha > 0:
        spills = box.display != "inline" and any(box.size(axis) < SMALL_BOX and not box.clips(axis) for axis in _AXES)
        return own if own.alpha == 1 and not spills else OTHER
    moved = box.out_of_flow or box.length("margin-top", WIDTH) < 0 or box.length("top", WIDTH) < 0
    return OTHER if moved or own == CURRENT or box.value("transform") else parent.background


def _ink(state: Inherited) -> tuple[str, str]:
    """Why the text is transparent, and why it has the colour of its background."""
    source = state.fill or state.colour
    if state.outlined:
        return "", ""
    if source and source.value.alpha < FAINT:
        return source.cause, ""
    if _blends_in(source.value if source else BLACK, state.background):
        return "", f"the colour of its background: {source.cause if source else 'black'}"
    return "", ""


@lru_cache(maxsize=1024)
def _blends_in(ink: Colour, background: Colour) -> bool:
    return blends_in(ink[:3], background[:3])


def _gaps(box: Box, rtl: bool) -> tuple[bool, bool]:
    """Whether there is room enough to part words before an inline box, and after it."""
    if box.display not in _INLINE or not box.declared:
        return False, False
    sides = ("right", "left") if rtl else ("left", "right")
    start, end = (box.length(f"padding-{side}", default=0) for side in sides)
    if box.display == "inline" and start == end and start < _HIGHLIGHT_PADDING * box.scale.em:
        start = end = 0  # a search hit may be marked inside a word
    if box.display != "inline":  # a label of a set width, or a spacer
        end += max(box.length(name, SMALL_BOX, 0) for name in ("width", "min-width"))
    before, after = (box.length(f"margin-{side}", default=0) for side in sides)
    return before + start >= _WORD_GAP, after + end >= _WORD_GAP
