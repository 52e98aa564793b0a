"""Text under an opaque box. Without layout that is certain only if the box fills the element that holds both."""

import re
from math import inf

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.css.colours import Colour
from portal_extract.readers.html.css.computed import ComputedStyle
from portal_extract.readers.html.css.lengths import WIDTH
from portal_extract.readers.html.css.states import StateRules
from portal_extract.readers.html.dom.tree import ancestors, children, is_inside
from portal_extract.readers.html.style import roles
from portal_extract.readers.html.style.style_cache import StyleCache

_TEMPORARY = re.compile(r"load|spinner|splash|skeleton|placeholder|reveal|curtain|hover", re.I)
_WHITE, _BLACK = 0.97, 0.08  # of each channel
_SMALLEST_PATCH = {"width": 16, "height": 10}  # pixels: two digits of small print
_PICTURES = ("img", "picture", "video")
_CONTAINING = ("transform", "translate", "scale", "rotate", "filter", "contain", "container-type")
_STACKING = (*_CONTAINING, "clip-path", "mix-blend-mode", "mask-image")


def mark_covered(covers: list[LexborNode], main: LexborNode, styles: StyleCache, states: StateRules) -> bool:
    """Mark the elements whose text lies under these boxes. Tell whether any was not marked before."""
    topmost: dict[int, tuple[_Cover, LexborNode]] = {}  # for each container
    for node in covers:
        style = styles.of(node)
        if _is_temporary(node, states):
            continue
        for name, look in (("", style.look), *style.pseudo.items()):
            around = (node, *ancestors(node)) if name else ancestors(node)
            container = next((each for each in around if _holds_positioned(styles.of(each).look)), None)
            if look.is_opaque_cover() and container is not None and not is_inside(main, container):
                cover = _Cover(node, name, look, styles)
                if container.mem_id not in topmost or cover.level >= topmost[container.mem_id][0].level:
                    topmost[container.mem_id] = cover, container
    covered = [node for cover, container in topmost.values() for node in cover.covered_in(container)]
    new = [node for node in covered if roles.COVERED not in node.attrs]
    for node in new:
        node.attrs[roles.COVERED] = "yes"
    if new:
        styles.forget()
    return bool(new)


def patch_over_text(
    covers: list[LexborNode], main: LexborNode, styles: StyleCache, states: StateRules
) -> LexborNode | None:
    """A blank box of a set size that may lie over text, as one that blacks out or corrects a figure does."""
    for node in covers:
        look = styles.of(node).look
        if look.is_opaque_cover() or not _is_patch(look) or _is_temporary(node, states) or node.mem_id == main.mem_id:
            continue
        holder = next((each for each in ancestors(node) if _holds_positioned(styles.of(each).look)), main)
        holder = holder if is_inside(holder, main) else main
        # Over a picture it is a caption. A rule that names anything here shows that a person has looked.
        is_settled = any(each.tag in _PICTURES or {roles.KEEP, roles.DROP} & {*each.attrs} for each in holder.css("*"))
        if not is_settled and _Cover(node, "", look, styles).covered_in(holder):
            return node
    return None


def _is_patch(look: ComputedStyle) -> bool:
    """Badges, cards and menus are coloured, unsized or outside their container. A patch is none of these."""
    box, colour = look.box, look.value("background-color")
    if not look.is_opaque_layer() or not isinstance(colour, Colour):
        return False
    channels = colour.red, colour.green, colour.blue
    is_blank = _WHITE <= min(channels) <= 1 or max(channels) <= _BLACK
    is_sized = all(least <= box.size(axis, WIDTH) < inf for axis, least in _SMALLEST_PATCH.items())
    is_inside_it = all(0 <= box.length(edge, WIDTH, 0) < WIDTH for edge in ("top", "right", "bottom", "left"))
    return is_blank and is_sized and is_inside_it


def _is_temporary(node: LexborNode, states: StateRules) -> bool:
    """Whether it goes away by itself, or under the pointer."""
    return bool(_TEMPORARY.search(f"{node.id} {node.attrs.get('class')}")) or states.is_animated(node)


def _holds_positioned(look: ComputedStyle) -> bool:
    """Whether it is the containing block of the positioned boxes inside it."""
    return look.box.position != "static" or any(map(look.value, _CONTAINING))


class _Cover:
    def __init__(self, node: LexborNode, pseudo: str, look: ComputedStyle, styles: StyleCache) -> None:
        self._node = node
        self._path = {each.mem_id for each in (node, *ancestors(node))}
        self._pseudo = pseudo
        self.level: int = look.value("z-index", 0)
        self._styles = styles
        self._is_passed = False  # the walk has come to what is painted after the cover

    def covered_in(self, node: LexborNode) -> list[LexborNode]:
        is_own = node.mem_id == self._node.mem_id
        self._is_passed |= is_own and self._pseudo != "after"
        if is_own and not self._pseudo:
            return []
        found = [node] if node.text(deep=False).strip() else []
        for child in children(node):
            if child.mem_id in self._path or self._is_below(child):
                found += self.covered_in(child)
        self._is_passed |= is_own
        return found

    def _is_below(self, node: LexborNode) -> bool:
        look = self._styles.of(node).look
        if look.box.out_of_flow or look.hidden:
            return False  # it may lie outside the container
        is_layer = look.box.position != "static" or any(map(look.value, _STACKING)) or "z-index" in look.declared
        if not (is_layer or look.box.length("opacity", 1, 1) < 1):
            return True
        level: int = look.value("z-index", 0)
        return level < self.level or (level == self.level and not self._is_passed)
