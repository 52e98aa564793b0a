"""Some Arabic fonts draw one letter with several glyphs. This puts them together again.

Apple's and Google's fonts draw a bare body and its dots. Fonts for InDesign draw a hamza over a plain alef or waw.
"""

from collections.abc import Callable

from portal_extract.readers.pdf.characters import fold
from portal_extract.readers.pdf.fonts import glyph_shapes
from portal_extract.readers.pdf.fonts.font_tables import body_of, form_of, in_form
from portal_extract.readers.pdf.fonts.program import Bounds, Contour
from portal_extract.readers.pdf.page import NO_CODE, Unit

# Unicode's symbols for one, two and three dots, each above and then below.
SYMBOLS = "\ufbb2\ufbb3\ufbb4\ufbb5\ufbb6\ufbb7"
_LETTERS = {
    symbol: {body_of(letter): letter for letter in letters}
    for symbol, letters in zip(SYMBOLS, ("نخذزضظغف", "بج", "تقة", "ي", "ثشژ", "پچ"), strict=True)
}
_REACH = 4  # glyphs: so many may be drawn between the parts of one letter
_BARE = {"أ": ("ا",), "إ": ("ا",), "آ": ("ا",), "ؤ": ("و",), "ئ": ("ى", "ي", "\u066e")}


def dots_symbol(bounds: Bounds, contours: list[Contour]) -> str:
    """The symbol for a glyph that is nothing but dots off the baseline, or else an empty string."""
    is_above, is_below = bounds[1] > 0.25, bounds[3] < 0.02
    if not (is_above or is_below) or not 0 < len(contours) <= 3 or not all(map(glyph_shapes.is_dot, contours)):
        return ""
    return SYMBOLS[2 * len(contours) - 2 + is_below]


def is_part(text: str, width: float) -> bool:
    return len(text) == 1 and (text in SYMBOLS or (fold(text) in _BARE and not width))


def join(units: list[Unit], bounds: Callable[[Unit], Bounds | None]) -> None:
    """The units of the lesser parts are left with no text."""
    for at, unit in enumerate(units):
        if is_part(unit.text, unit.right - unit.left):
            drawn_near = units[max(at - _REACH, 0) : at + _REACH + 1]
            near = [other for other in drawn_near if abs(other.baseline - unit.baseline) < unit.size]
            if unit.text not in SYMBOLS:
                _join_hamza(unit, near)
            elif unit.code != NO_CODE:
                _join_dots(unit, bounds(unit), near)


def _clear(part: Unit) -> None:
    part.text, part.code, part.right = "", NO_CODE, part.left


def _join_hamza(hamza: Unit, near: list[Unit]) -> None:
    """Its glyph claims the whole letter, and stands at the left edge of the bare one."""
    letter = fold(hamza.text)
    for bare in near:
        is_under = bare.left < bare.right and abs(bare.left - hamza.left) < 0.05 * hamza.size
        if is_under and fold(bare.text).endswith(_BARE[letter]):
            bare.text, bare.code = fold(bare.text)[:-1] + letter, NO_CODE
            _clear(hamza)
            return


def _join_dots(dots: Unit, bounds: Bounds | None, near: list[Unit]) -> None:
    left, _, right, _ = bounds or (0, 0, 0, 0)
    x = dots.left + (left + right) / 2 * dots.size
    letters = [unit for unit in near if unit.text.isalpha()]
    body = min(letters, key=lambda unit: max(unit.left - x, x - unit.right, 0), default=None)
    if body and (letter := _LETTERS[dots.text].get(body_of(body.text))):
        is_persian_yeh = letter == "ي" and fold(body.text) == "ی"
        body.text, body.code = body.text if is_persian_yeh else in_form(letter, form_of(body.text)), NO_CODE
    elif body:
        body.doubtful = True
    _clear(dots)
