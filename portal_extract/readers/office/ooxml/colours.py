"""Colours, as far as they tell whether text stands out from what is behind it. Each is six hex digits."""

import colorsys
import re
from functools import lru_cache

from portal_extract.readers.contrast import blends_in
from portal_extract.readers.office.ooxml.markup import A, Node, local_name

BLACK, WHITE = "000000", "FFFFFF"
NAMED_COLOURS = {"white": WHITE, "black": BLACK}
UNKNOWN_FILL = "?"  # a picture, pattern or gradient, on which any text may show

_PRIMARIES = (BLACK, WHITE, "FF0000", "00FF00", "0000FF", "FFFF00", "FF00FF", "00FFFF")
_PALE = 0.8
_GAMMA = 2.2
_RGB = re.compile("[0-9A-F]{6}")


def rgb(value: str | None) -> str:
    """From RRGGBB or AARRGGBB."""
    digits = (value or "")[-6:].upper()
    return digits if _RGB.fullmatch(digits) else UNKNOWN_FILL


def indexed_colour(index: int) -> str:
    """From Excel's old palette. Those past the primaries are only known to equal themselves."""
    return _PRIMARIES[index % 8] if 0 <= index < 16 else f"palette {index}"


@lru_cache(maxsize=1024)
def blends(ink: str, behind: str) -> bool:
    if ink in ("", UNKNOWN_FILL):
        return False
    if not (_RGB.fullmatch(ink) and _RGB.fullmatch(behind)):
        return ink == behind
    return blends_in(_channels(ink), _channels(behind))


def is_pale(colour: str) -> bool:
    """Whether it is as light as the bands of a table style, on which white text cannot be read."""
    return bool(_RGB.fullmatch(colour)) and sum(_channels(colour)) / 3 >= _PALE


def tinted(colour: str, share: float) -> str:
    """This share of the colour and the rest white, mixed in linear light as DrawingML does."""
    if not _RGB.fullmatch(colour):
        return colour
    mixed = (1 - (1 - channel**_GAMMA) * min(max(share, 0), 1) for channel in _channels(colour))
    return bytes(round(255 * channel ** (1 / _GAMMA)) for channel in mixed).hex().upper()


def _channels(colour: str) -> list[float]:
    return [channel / 255 for channel in bytes.fromhex(colour)]


def camouflaged(behind: str) -> str:
    """The reason to give for text that blends in."""
    return "text in the colour of its background" + (f" (#{behind})" if _RGB.fullmatch(behind) else "")


def relit(colour: str, factor: float, offset: float) -> str:
    """The colour with its lightness multiplied, then raised."""
    if not _RGB.fullmatch(colour):
        return colour
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(colour))
    channels = colorsys.hls_to_rgb(hue, min(max(lightness * factor + offset, 0), 1), saturation)
    return bytes(round(channel * 255) for channel in channels).hex().upper()


def theme_colours(theme: Node) -> dict[str, str]:
    """By their names: dk1, lt1, accent1 and so on."""
    return {
        local_name(slot): rgb(colour.get("lastClr") or colour.get("val"))
        for slot in theme.iterfind(f"{A}themeElements/{A}clrScheme/*")
        for colour in slot
    }
