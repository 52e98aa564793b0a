"""The bytes of a picture: decoding and cropping it, and what its pixels or drawing records show."""

import io
import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING

from portal_extract.errors import over_limit
from portal_extract.model import Limits
from portal_extract.readers.office.ooxml.markup import A, Node, integer

if TYPE_CHECKING:
    from PIL.Image import Image

RASTERS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")
_FRAME_LINES = 2  # in each direction
# A ruled table: grey lines count as ink, a shaded header may fill part of it, and a rule crosses most of it.
_INK_SHADE, _MOST_INK, _RULE_LENGTH = 225, 0.5, 0.8
_RIM, _LEAST_CONTRAST = 0.08, 40  # of the width; and of 255
# The records that draw text: [MS-EMF] 2.3.5 and [MS-WMF] 2.3.3.
_EMF_TEXT = frozenset({83, 84, 96, 97, 108})
_WMF_TEXT = frozenset({0x0521, 0x0A32})
_PLACEABLE_WMF = b"\xd7\xcd\xc6\x9a"


def is_ruled_table(picture: "Image") -> bool:
    """Whether thin lines cross it in both directions, with more of them than a frame has."""
    import numpy as np

    shades = np.asarray(picture.convert("L"))
    ink = shades < _INK_SHADE
    if ink.mean() > _MOST_INK:
        return False
    counts = []
    for lines in (ink, ink.T):
        is_rule = lines.mean(axis=1) > _RULE_LENGTH
        counts.append(np.count_nonzero(np.diff(is_rule, prepend=False) & is_rule))
    return bool(min(counts) >= _FRAME_LINES and max(counts) > _FRAME_LINES)


def tallest_band(picture: "Image") -> float:
    """The share of its height that is inked with no blank row between. The rim is left out, as it may be a frame."""
    import numpy as np

    shades = np.asarray(picture.convert("L"), np.int16)
    rim = int(_RIM * shades.shape[1])
    is_inked = (abs(shades - np.median(shades)) > _LEAST_CONTRAST)[:, rim : -rim or None].any(axis=1)
    bands = np.flatnonzero(np.diff(is_inked, prepend=False, append=False)).reshape(-1, 2)
    return float(np.diff(bands).max(initial=0)) / picture.height


def crop_of(image: Node) -> tuple[float, ...]:
    """The shares that are cut from the left, top, right and bottom."""
    if (box := next(image.itersiblings(A + "srcRect"), None)) is not None:
        shares = [integer(box.get(side)) / 100_000 for side in "ltrb"]
    else:
        sides = ("left", "top", "right", "bottom")
        shares = [integer(image.get(f"crop{side}", "").removesuffix("f")) / 65_536 for side in sides]
    return tuple(min(max(share, 0), 1) for share in shares)


def shown_part(data: bytes, crop: tuple[float, ...], name: str, limits: Limits) -> "Image | None":
    """The picture as cropped, on white. None if it is missing, damaged or a metafile."""
    from PIL import Image

    from portal_extract.readers.ocr.triage import flattened

    try:
        picture = Image.open(io.BytesIO(data), formats=RASTERS)
        if (megapixels := picture.width * picture.height / 1e6) > limits.page_megapixels:
            raise over_limit("page_megapixels", limits.page_megapixels, f"{name} has {megapixels:,.0f} megapixels")
        left, top, right, bottom = crop
        width, height = picture.size
        shown = flattened(picture.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height)))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return None
    return shown if min(shown.size) else None


def metafile_draws_text(data: bytes) -> bool:
    if data[40:44] == b" EMF":
        return any(kind in _EMF_TEXT for kind in _record_kinds(data, 0, is_emf=True))
    start = 40 if data.startswith(_PLACEABLE_WMF) else 18  # the length of the headers
    return any(kind in _WMF_TEXT for kind in _record_kinds(data, start, is_emf=False))


def _record_kinds(data: bytes, position: int, *, is_emf: bool) -> Iterator[int]:
    while position + 8 <= len(data):
        if is_emf:
            kind, size = struct.unpack_from("<II", data, position)
        else:
            words, kind = struct.unpack_from("<IH", data, position)
            size = 2 * words
        if not size:
            return
        yield kind
        position += size
