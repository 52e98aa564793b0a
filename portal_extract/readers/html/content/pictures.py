"""What a page shows that is no text: an ornament, print to recognise, or content that cannot be read."""

import re
from collections import Counter
from functools import cached_property
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode
from w3lib.url import parse_data_uri

from portal_extract.errors import DocumentError
from portal_extract.model import Element, Reading, Sheet
from portal_extract.readers import formats
from portal_extract.readers.html.css.computed import ComputedStyle
from portal_extract.readers.html.dom.tree import enclosing
from portal_extract.readers.html.links.pictures import (
    DECORATION,
    address_to_read,
    file_name,
    picture_address,
    stated_size,
)
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.pictures import NO_PRINT, SMALLEST_PICTURE, read_picture_file
from portal_extract.reasons import Reason
from portal_extract.text.openers import read_opener
from portal_extract.utils.urls import masked

LARGE_PICTURE = "a picture that nothing marks as a part of the text"
_ICON = 48  # pixels: a picture no larger than this on both sides is not even logged
_MOST_USES = 2  # a picture that recurs more often is a rule or a badge
_LEAD_IN = 120  # characters before a picture in which the text may announce it
_ARTICLE_REACH = 12  # elements between an article's opening and a picture that is taken to be a part of it
_ORNAMENT = re.compile(f"{DECORATION}|thumb|photo|featured|wp-post-image")
_FORMULA = re.compile(r"(?<![a-z])(?:math|latex|tex|equation|équation|formula|formule)(?![a-z])|فرمول|معادلة")
_FIGURE = re.compile(
    r"(?<![a-zé])(?:table(?:au)?|chart|flowchart|diagram(?:me)?|sch[eé]ma|organigram(?:me)?|schedule|bar[eè]me|grille"
    r"|tariff?s?|rates|fees|annexe?|scan(?:ned)?|page ?\d+|clip image\d+|circulaire|circular|jadval|jadwal)(?![a-zé])"
    r"|جدول|نمودار|مخطط|هيكل|چارت|پيوست|پیوست|ملحق|بخشنامه|تعميم"
)
_ANNOUNCED = re.compile(
    r"(?:(?:table|chart|diagram|formula|schedule)s? below|following (?:table|chart|diagram|formula|schedule|rates)"
    r"|(?:tableau|bar[eè]me|sch[eé]ma|grille|formule) (?:ci-dessous|ci-après|suivante?)"
    r"|(?:جدول|شكل|نموذج|معادلة|نمودار|فرمول) (?:التالي|الآتي|أدناه|زیر|زير|ذیل|ذيل))[^.!?]*\W*$"
    r"|(?:as follows|comme suit|كالتالي|كما يلي|(?:التالي|الآتي)ة?|(?:زیر|ذیل)(?: است)?)\s*:$"
)
_PLAYERS = re.compile(
    r"youtu|vimeo|dailymotion|aparat|wistia|loom\.com|vidyard|brightcove|jwplayer|soundcloud|spotify|podcast|player"
    r"|video|/maps|maps\.|openstreetmap|neshan|facebook|twitter|instagram|linkedin|tiktok|pinterest|disqus|recaptcha"
    r"|hcaptcha|googletagmanager|doubleclick|googlesyndication|adsystem|trustpilot|giphy|//playlist\.|jetpack"
)
_PICTURE_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|bmp)(?:[?#]|$)", re.I)


class PictureUse(NamedTuple):
    kind: Literal["gap", "ornament", "furniture", "text"]
    why: str
    label: str = ""
    reading: Reading | None = None


_MAY_HOLD_TEXT = PictureUse("gap", "a picture that may hold text")


class Pictures:
    def __init__(self, main: LexborNode, page: HtmlPage) -> None:
        self._main, self._page, self._links = main, page, page.links

    def judge(self, node: LexborNode, look: ComputedStyle, before: list[Element], lead: str) -> PictureUse | None:
        """None for an icon. `before` are the elements so far, and `lead` is the text of the open block."""
        width, height = (min(look.box.size(axis), stated_size(node, axis)) for axis in ("width", "height"))
        if node.tag not in ("img", "canvas"):
            return None if min(width, height) <= 1 else self._embedded(node)
        label = " ".join((node.attrs.get("alt") or node.attrs.get("title") or "").split())
        name = file_name(picture_address(node)).replace("_", " ").replace("-", " ")
        words = f"{name} {node.attrs.sget('class')}".lower()
        if _FORMULA.search(words) and (lead.strip() or "math" in words):
            return PictureUse("gap", "a formula that is a picture")
        if max(width, height) <= _ICON:
            return None
        is_large = width >= SMALLEST_PICTURE[0] and height >= SMALLEST_PICTURE[1]
        if node.tag == "img" and (recognised := self._recognise(node, is_large=is_large)):
            return recognised
        if is_large and not look.box.out_of_flow and not self._is_decoration(node, f"{words} {label[:40].lower()}"):
            # A description in `alt` may name a table or a chart in passing, so only its first words count.
            said = " ".join([name, *label.split()[:2], *_caption(node).split()[:2]]).lower()
            if _FIGURE.search(said) or _belongs_to_text(before, lead.strip()):
                return PictureUse("gap", "a drawing made by a script") if node.tag == "canvas" else _MAY_HOLD_TEXT
            return PictureUse("ornament", LARGE_PICTURE, label)
        return PictureUse("ornament", "a picture", label)

    def _recognise(self, node: LexborNode, *, is_large: bool) -> PictureUse | None:
        """None for a picture that shows no print, or that was not fetched."""
        written = address_to_read(node)
        is_thumbnail = written != picture_address(node)
        if not written or not (is_large or is_thumbnail) or self._uses[picture_address(node)] > _MOST_USES:
            return None
        picture = stored_picture(self._page, written)
        if picture and picture.is_picture and picture.problem:
            return PictureUse("gap", "a picture that could not be fetched")
        if not (picture and picture.data and formats.media_type(picture.data) in formats.PICTURES):
            return None
        try:
            reading = read_picture_file(picture.data, self._page.options.languages, self._page.options.limits)
        except DocumentError as error:
            if error.reason == Reason.OCR_UNAVAILABLE:
                return _MAY_HOLD_TEXT
            return PictureUse("gap", "a picture that is damaged or too large")
        if reading.problem:
            return None if reading.problem == NO_PRINT else PictureUse("gap", "a picture whose print is illegible")
        return PictureUse("text", "", reading=reading)

    def _is_decoration(self, node: LexborNode, words: str) -> bool:
        if _ORNAMENT.search(words) or node.attrs.get("role") in ("presentation", "none") or "onclick" in node.attrs:
            return True
        link = enclosing(node, "a")
        if link is not None and (href := link.attrs.sget("href")) and not _PICTURE_FILE.search(href):
            return True  # it is the label of a link
        return node.attrs.get("aria-hidden") == "true" or self._uses[picture_address(node)] > _MOST_USES

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(filter(None, map(picture_address, self._main.css("img"))))

    def _embedded(self, node: LexborNode) -> PictureUse | None:
        if node.tag in ("meter", "progress"):
            return None
        written = picture_address(node) or node.attrs.sget("data")
        address, title = self._links.absolute(written) if written else "", node.attrs.sget("title")
        if node.tag in ("video", "audio") or _PLAYERS.search(address.lower()):
            return PictureUse("ornament", "a player, a map or a social widget", title)
        if node.attrs.get("srcdoc") or written.startswith("data:"):
            return PictureUse("gap", "a frame with content of its own")
        if not address:
            return None
        if _PICTURE_FILE.search(address):
            return _MAY_HOLD_TEXT
        if (host := urlsplit(address).netloc) != urlsplit(self._links.base).netloc:
            return PictureUse("gap", f"a frame from {host.rpartition('@')[2]}")
        return PictureUse("furniture", "a frame: the crawl reads what it shows as a document of its own", title)


def stored_picture(page: HtmlPage, written: str) -> Sheet | None:
    return _inline(written) or page.source.sheets.get(masked(page.links.absolute(written)))


def shows_fallback(node: LexborNode) -> bool:
    """Whether the markup inside is shown, as it is in an object with no data and in a canvas with scripts off."""
    return not node.attrs.get("data") if node.tag == "object" else node.tag == "canvas" and bool(node.text().strip())


def _inline(address: str) -> Sheet | None:
    """An editor keeps a pasted picture in its address."""
    if not address.startswith("data:"):
        return None
    try:
        return Sheet("", parse_data_uri(address).data)
    except ValueError:
        return None


def _caption(node: LexborNode) -> str:
    figure = enclosing(node, "figure")
    caption = figure.css_first("figcaption") if figure is not None else None
    return caption.text() if caption is not None else ""


def _belongs_to_text(before: list[Element], lead: str) -> bool:
    """Whether the text announces the picture, or it stands by itself in an article."""
    if _ANNOUNCED.search((before[-1].text if before and not lead else lead)[-_LEAD_IN:].lower()):
        return True
    # The articles of a regulation hold no photographs, so a picture there is one of its tables or forms.
    openers = (read_opener(element.text[:_LEAD_IN]) for element in before[-_ARTICLE_REACH:] if not lead)
    return any(opener and opener.certain and opener.kind.name in ("ARTICLE", "ANNEX") for opener in openers)
