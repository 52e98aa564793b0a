"""The colour of a DrawingML fill."""

from collections.abc import Mapping

from portal_extract.readers.office.ooxml.colours import NAMED_COLOURS, UNKNOWN_FILL, WHITE, blends, relit, rgb, tinted
from portal_extract.readers.office.ooxml.markup import A, Node, attribute, integer

CLEAR = "clear"
_FILLS = tuple(A + name for name in ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill"))
_USUAL_MAPPING = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
_KNOWN_CHANGES = tuple(A + name for name in ("alpha", "lumMod", "lumOff", "tint"))
_FULL = 100_000
_FAINTEST = 2_000  # opacity


class Palette:
    def __init__(self, theme: dict[str, str], mapping: Mapping[str, str] = _USUAL_MAPPING) -> None:
        """`mapping` gives the theme's name for bg1, tx1 and the like."""
        self._colours = theme | {name: theme.get(slot, UNKNOWN_FILL) for name, slot in mapping.items()}

    def fill(self, owner: Node | None) -> str:
        """What a shape, cell or run is painted with: a colour, CLEAR, UNKNOWN_FILL, or "" if not said here."""
        node = None if owner is None else next(owner.iterchildren(*_FILLS), None)
        if node is None:
            return ""
        if node.tag == A + "noFill":
            return CLEAR
        return self.colour(node) if node.tag == A + "solidFill" else UNKNOWN_FILL

    def solid(self, owner: Node | None) -> str:
        """The same, for text that stands on it: what shows through is not known."""
        fill = self.fill(owner)
        return UNKNOWN_FILL if fill in ("", CLEAR) else fill

    def opaque_fill(self, looks: Node) -> str | None:
        """The colour of the shape with this spPr, or None if anything may show through it."""
        own = next(looks.iterchildren(*_FILLS), None)
        if own is None:  # a new shape takes the theme's fill through its style
            own = next((ref for style in looks.itersiblings("{*}style") for ref in style.iterfind(A + "fillRef")), None)
        if own is None or own.tag not in (A + "solidFill", A + "fillRef") or own.get("idx") == "0":
            return None
        return None if integer(attribute(own, f"*/{A}alpha"), _FULL) < _FULL else self.colour(own)

    def has_outline(self, looks: Node) -> bool:
        return looks.find(f"{A}ln/{A}noFill") is None and not blends(self.solid(looks.find(A + "ln")), WHITE)

    def colour(self, holder: Node) -> str:
        if not len(holder):
            return UNKNOWN_FILL
        node = holder[0]
        opacity = integer(attribute(node, A + "alpha"), _FULL)
        if opacity < _FAINTEST:
            return CLEAR
        if opacity < _FULL or any(change.tag not in _KNOWN_CHANGES for change in node):
            return UNKNOWN_FILL
        name = node.get("lastClr") or node.get("val", "")
        colour = self._colours.get(name) or NAMED_COLOURS.get(name) or rgb(name)
        if tint := attribute(node, A + "tint"):
            colour = tinted(colour, integer(tint) / _FULL)
        factor, offset = integer(attribute(node, A + "lumMod"), _FULL), integer(attribute(node, A + "lumOff"))
        return relit(colour, factor / _FULL, offset / _FULL) if len(node) else colour
