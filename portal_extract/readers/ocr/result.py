"""What goes into recognition and what comes out. Lengths are points on the page, turned so that its text is upright."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from portal_extract.model import Box

if TYPE_CHECKING:
    from portal_extract.readers.ocr.blobs import Pixels

ILLEGIBLE = "illegible print"  # starts the description of each unread area
UNREAD = "\ufffd"  # stands for a word that could not be read


class PageImage(NamedTuple):
    """A page as it is displayed, which can be drawn at any size."""

    width: float
    height: float
    draw: Callable[[float], "Pixels"]  # from pixels per point to grey or RGB


class RecognisedWord(Struct, gc=False):
    """Letters of one script, a number or one sign. Words that no space parts touch each other."""

    text: str  # in logical order; a bracket is named as it looks
    left: float
    right: float
    confidence: float  # the chance that it is right
    doubtful: bool = False


class RecognisedLine(Struct):
    words: list[RecognisedWord]  # from left to right
    top: float
    bottom: float
    baseline: float
    size: float
    bold: bool


class Stroke(NamedTuple):
    """A horizontal or vertical ruling line."""

    horizontal: bool
    at: float  # its y if horizontal, else its x
    start: float
    end: float


class MarkedArea(NamedTuple):
    box: Box
    what: str  # as in "a stamp"
    text: str = ""  # what could be read in it
    density: float = 1  # of its letters, against the page's print. Large type holds few words for its area.


class RecognisedPage(Struct):
    width: float
    height: float
    turns: int = 0  # clockwise quarter turns that took the displayed page to this upright one
    lines: list[RecognisedLine] = []
    rules: list[Stroke] = []
    ornaments: list[MarkedArea] = []
    struck: list[MarkedArea] = []
    unread: list[MarkedArea] = []
    sideways: dict[int, list[RecognisedLine]] = {}  # by the further turns that make them upright, on the page so turned
