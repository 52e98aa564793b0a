"""What a reader gets of a text node that may not be plainly seen."""

import re
from itertools import takewhile

from selectolax.lexbor import LexborNode

from portal_extract.model import RemovalKind
from portal_extract.readers.html.content.blocks import BREAK, GAP, Blocks
from portal_extract.readers.html.content.removals import Drop
from portal_extract.readers.html.css.colours import Colour
from portal_extract.readers.html.css.computed import ComputedStyle
from portal_extract.readers.html.css.lengths import WIDTH
from portal_extract.readers.html.dom.tree import ancestors, children
from portal_extract.readers.html.style.style_cache import Style, StyleCache
from portal_extract.text.symbols import is_symbol_font, symbols

_LIGATURE_FONTS = ("material icons", "material symbols", "google symbols")
_REPLACED = ("img", "svg", "video", "canvas", "iframe", "object", "embed", "input", "button", "select", "textarea")
_MOST_SYMBOLS = 2  # more are words that an editor left in the font of their bullet
_ICON_NAME = re.compile(r"\s*[a-z0-9_]+\s*")


class TextNodes:
    """Each goes to the runs of the open block, or to the drops."""

    def __init__(self, styles: StyleCache, blocks: Blocks, drops: list[Drop]) -> None:
        self._styles = styles
        self._blocks = blocks
        self._runs = blocks.runs
        self._drops = drops
        self._stacking: dict[int, bool] = {}  # whether an element's children may overlap, by its identity
        self._heights: dict[int, bool] = {}  # whether a flat box has a height, by its identity

    def read(self, node: LexborNode, text: str, parent: LexborNode, style: Style) -> None:
        look, why = style.look, self._why_unseen(parent, style.look)
        font = look.inherited.picture_font
        if not why and font.startswith(_LIGATURE_FONTS) and _ICON_NAME.fullmatch(text):
            why = "the name of an icon, which its font draws as a picture"
            self._runs.append(GAP)
        kind: RemovalKind = "hidden"
        if not why and look.inherited.struck:
            kind, why = "struck", look.inherited.struck
        if not why:
            self._blocks.set_font(style.font, text, node)
            if font and is_symbol_font(font) and len(text.strip()) <= _MOST_SYMBOLS:
                text = symbols(text.replace("\xa0", " "), font)
            self._runs.append(text.replace("\n", BREAK) if look.inherited.white_space == "preserve" else text)
        elif text.isspace():
            self._runs.append(" ")
        else:
            self._drops.append(Drop(node, kind, why))
            if look.camouflaged or text[:1].isspace() or text[-1:].isspace():
                self._runs.append(" ")

    def _why_unseen(self, parent: LexborNode, look: ComputedStyle) -> str:
        if look.unseen:
            return look.unseen
        if look.camouflaged and not self._may_have_backdrop(parent):
            return look.camouflaged
        if look.flattened and not self._has_height(parent):
            return look.flattened
        return look.inherited.first_line_lost if look.inherited.first_line_lost and BREAK not in self._runs else ""

    def _may_have_backdrop(self, node: LexborNode) -> bool:
        """Whether something may be painted between text and the background of its colour, as a banner's picture is."""
        for each in (node, *ancestors(node)):
            look = self._styles.of(each).look
            if each.mem_id not in self._stacking:
                in_grid = "grid" in look.display
                self._stacking[each.mem_id] = any(self._may_overlap(child, in_grid=in_grid) for child in children(each))
            if self._stacking[each.mem_id]:
                return True
            if isinstance(own := look.value("background-color"), Colour) and own.alpha == 1:
                break
        return False

    def _may_overlap(self, node: LexborNode, *, in_grid: bool) -> bool:
        look = self._styles.of(node).look
        overlaps = in_grid or look.box.out_of_flow or look.box.length("margin-bottom", WIDTH) < 0
        return (overlaps and not look.hidden) or node.tag == "colgroup"

    def _has_height(self, node: LexborNode) -> bool:
        """Whether the flat box around this element holds a picture or a line of ordinary height."""
        box = [node, *takewhile(lambda outer: self._styles.of(outer).look.flattened, ancestors(node))][-1]
        if box.mem_id not in self._heights:
            self._heights[box.mem_id] = any(map(self._gives_height, box.css("*")))
        return self._heights[box.mem_id]

    def _gives_height(self, node: LexborNode) -> bool:
        look = self._styles.of(node).look
        return not look.inherited.gone and (node.tag in _REPLACED or not look.flattened)
