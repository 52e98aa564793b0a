"""A stored page as inert HTML, with what was kept and what was dropped marked in it."""

from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from html import escape
from typing import NamedTuple, get_args

from selectolax.lexbor import LexborNode
from tinycss2 import serialize_identifier

from portal_extract.errors import NeedsReviewError
from portal_extract.model import Element, Options, Removal, RemovalKind, Source
from portal_extract.readers import formats
from portal_extract.readers.html import main_selection
from portal_extract.readers.html.content.pictures import stored_picture
from portal_extract.readers.html.content.trace import Portion
from portal_extract.readers.html.css.cascade import LayeredSheet
from portal_extract.readers.html.css.css_path import CssPaths, shortest_selector
from portal_extract.readers.html.dom.tree import ancestors, contents
from portal_extract.readers.html.evidence.inert import inert_attributes, inert_css, inert_tag, start_tag
from portal_extract.readers.html.links.pictures import address_to_read
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.parts import read_parts, split_parts
from portal_extract.readers.html.reader import Found, read_main, read_page
from portal_extract.readers.html.style import roles
from portal_extract.text.compose import compose

_VOID = ("area", "br", "col", "hr", "img", "input", "param", "wbr")
_UNSHOWN = ("head", "script", "style", "template", "link", "meta", "base", "title", "noembed", "noframes", "noscript")
_LOOK_AHEAD = 8  # entries that joining the parts may put between two of one part
_HOLD_NO_WRAPPERS = ("svg", "math")
# Important declarations of the first layer beat all of the page's own.
_HEAD = """<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'">
<style>
@layer pe {
  html, body, [data-pe-open], [data-pe-removal], [data-pe-removal] * {
    visibility: visible !important; opacity: 1 !important; content-visibility: visible !important;
    animation: none !important;
  }
  [data-pe-open], [data-pe-removal], [data-pe-removal] * {
    display: revert !important; position: static !important; clip-path: none !important; overflow: visible !important;
    width: auto !important; height: auto !important; max-width: none !important; max-height: none !important;
    transform: none !important; translate: none !important; scale: none !important; filter: none !important;
    rotate: none !important; zoom: 1 !important; line-height: normal !important;
    backface-visibility: visible !important;
  }
  [data-pe-removal], [data-pe-removal] * {
    margin: revert !important; text-indent: 0 !important; font-size: 14px !important; color: #222 !important;
    -webkit-text-fill-color: currentcolor !important; background: none !important;
  }
  [data-pe=hidden] { background: #fde0dd !important; outline: 2px dashed #c0392b !important }
  [data-pe=furniture] { background: #eee !important; outline: 2px dotted #666 !important }
  [data-pe=rule] { background: #fff1cc !important; outline: 2px dashed #a66b00 !important }
  [data-pe=struck] { background: #f3e0f7 !important; outline: 2px dashed #7d3c98 !important }
  [data-pe=ornament] { background: #eee !important; outline: 2px dotted #666 !important }
  [data-pe=gap] { background: #ffe0b3 !important; outline: 3px solid #c25e00 !important; color: #222 !important }
  pe-inert[data-pe] { display: inline-block !important; padding: 4px !important }
  pe-inert[data-pe=kept]:has(pe-inert) { padding: 0 !important; background: none !important }
  pe-inert[data-pe]::before { content: attr(data-pe-why) " " attr(alt) !important; font-size: 12px !important }
  pe-inert[data-pe] img { all: revert !important; display: block !important; max-width: 100% !important }
  [data-pe=main] { outline: 2px solid #1e7e45 !important; outline-offset: -2px !important }
  [data-pe=candidate] { outline: 3px dashed #1f5fbf !important; outline-offset: -3px !important }
  [data-pe=kept] { background: #2ecc7130 !important }
  pe-text:target { outline: 3px solid #1f5fbf !important }
}
</style>"""


def annotate(source: Source, options: Options) -> str:
    """One self-contained page that runs no script and loads nothing.

    `data-pe` says what each part is: main, kept, gap, candidate, or the kind of a removal. `data-pe-element` and
    `data-pe-removal` give its number, `data-pe-why` the cause, and `data-pe-selector` a candidate's selector.
    """
    pages = [HtmlPage(part, options) for part in split_parts(source)]
    elements, removals = _Numbering(), _Numbering()
    if len(pages) > 1:  # the marks of every part are numbered as in the whole text
        with suppress(NeedsReviewError):
            whole = read_parts(source, options, read_page)
            removals, elements = _Numbering(whole.removed), _Numbering(compose(whole).elements)
    body = "<hr>".join(_marked_body(page, elements, removals) for page in pages)
    styles = [f"<style>{inert_css(_css(each))}</style>" for each in pages[0].sheets]
    doctype = "" if pages[0].styles.cascade.quirks else "<!DOCTYPE html>"
    root = start_tag("html", inert_attributes(pages[0].root.attributes))
    return f"{doctype}{root}<head>{_HEAD}{''.join(styles)}</head>{body}</html>"


class _Numbering:
    """The places of one part's elements, or removals, among those of the whole text. The parts come in order."""

    def __init__(self, whole: Sequence[Element | Removal] = ()) -> None:
        self._texts, self._next = [each.text for each in whole], 0

    def of(self, own: Sequence[Element | Removal]) -> list[int]:
        if not self._texts:
            return list(range(len(own)))
        numbers = []
        for each in own:
            near = self._texts[self._next : self._next + _LOOK_AHEAD]
            if each.text in near:
                self._next += near.index(each.text) + 1
            # What a later part repeats, such as the title, stands at its first place.
            numbers.append(
                self._next - 1 if each.text in near or each.text not in self._texts else self._texts.index(each.text)
            )
        return numbers


def _marked_body(page: HtmlPage, elements: _Numbering, removals: _Numbering) -> str:
    writer = _MarkupWriter(page)
    with suppress(NeedsReviewError):
        writer.mark_reading(elements, removals)
    if not writer.marks:
        for node in main_selection.candidates(page):
            selector = shortest_selector(page.tree, node)
            writer.marks[node.mem_id] = {"data-pe": "candidate", "data-pe-selector": selector, "title": selector}
    return writer.body()


class ElementPlace(NamedTuple):
    path: str  # a CSS path from the root, which matches one element
    text: str


def locate(source: Source, options: Options) -> list[ElementPlace]:
    """For each element of the page's content, the smallest block that holds all of its text.

    Raises NeedsReviewError if the page has no single main.
    """
    page = HtmlPage(source, options)
    found, elements, portions = _traced_reading(page)
    chains: dict[int, list[LexborNode]] = {}  # for each element, the common ancestors of its nodes from the root down
    for node, parts in portions.values():
        if node.is_text_node and not (node.text_content or "").strip():
            continue
        chain = [*reversed(list(ancestors(node))), *([node] if node.is_element_node else [])]
        for index, _ in parts:
            pairs = zip(chains.get(index, chain), chain, strict=False)
            chains[index] = [one for one, other in pairs if one.mem_id == other.mem_id]
    paths, places = CssPaths(None, by_id=False), []
    for index, element in enumerate(elements):
        inward = chains.get(index, found.sources[:1])
        block = next((n for n in reversed(inward) if element.type == "Gap" or page.styles.of(n).look.block), page.root)
        places.append(ElementPlace(paths.of(block), element.text))
    return places


def _traced_reading(page: HtmlPage) -> tuple[Found, list[Element], dict[int, tuple[LexborNode, list[Portion]]]]:
    found = read_main(page, traced=True)
    assert found.trace
    elements = compose(found.reading).elements
    return found, elements, found.trace.portions(elements)


def _wrapped(text: str, mark: dict[str, str]) -> str:
    return f"{start_tag('pe-text', mark)}{escape(text, quote=False)}</pe-text>"


def _css(sheet: LayeredSheet) -> str:
    name = ".".join(map(serialize_identifier, sheet.layer))
    return f"@layer {name} {{{sheet.sheet.css}}}" if name else sheet.sheet.css


class _MarkupWriter:
    def __init__(self, page: HtmlPage) -> None:
        self.marks: dict[int, dict[str, str]] = {}
        self._page = page
        self._portions: dict[int, tuple[LexborNode, list[Portion]]] = {}
        self._numbers: list[int] = []
        self._anchored: set[int] = set()
        self._recognised: dict[int, list[dict[str, str]]] = {}  # for a picture, a mark of each element read from it

    def mark_reading(self, element_numbers: _Numbering, removal_numbers: _Numbering) -> None:
        found, elements, self._portions = _traced_reading(self._page)
        self._numbers, removed = element_numbers.of(elements), found.reading.removed
        for node in found.sources:
            self.marks[node.mem_id] = {"data-pe": "main"}
        for index, node, removal in zip(removal_numbers.of(removed), found.removed, removed, strict=True):
            why = {"data-pe-why": removal.why, "title": removal.why}
            self.marks[node.mem_id] = {"data-pe": removal.kind, "data-pe-removal": str(index), **why}
            self.marks[node.mem_id]["id"] = f"pe-removal-{index}"
        for identity, (node, portions) in self._portions.items():
            for index, _ in portions if node.is_element_node else ():
                if elements[index].confidence is not None:
                    self._recognised.setdefault(identity, []).append(self._mark("kept", index))
                else:
                    why = {"data-pe-why": elements[index].text, "title": elements[index].text}
                    self.marks[identity] = self.marks.get(identity, {}) | self._mark("gap", index) | why

    def _mark(self, kind: str, index: int) -> dict[str, str]:
        index = self._numbers[index]
        mark = {"data-pe": kind, "data-pe-element": str(index)}
        if index not in self._anchored:
            self._anchored.add(index)
            mark["id"] = f"pe-element-{index}"
        return mark

    def body(self) -> str:
        written: list[str] = []
        # Each entry is an end tag, or a node with the mark that it lies under and whether text may be wrapped there.
        waiting: list[str | tuple[LexborNode, str, bool]] = []
        waiting += [(node, "", True) for node in self._page.root.iter()][::-1]
        while waiting:
            entry = waiting.pop()
            if isinstance(entry, str):
                written.append(entry)
            elif entry[0].is_text_node:
                written.append(self._text(*entry))
            elif entry[0].is_element_node:
                written.append(self._element(*entry, waiting))
        return "".join(written)

    def _text(self, node: LexborNode, under: str, wraps: bool) -> str:
        text = node.text_content or ""
        if not wraps or not text.strip():
            return escape(text, quote=False)
        if mark := self.marks.get(node.mem_id):
            return _wrapped(text, mark)
        if node.mem_id not in self._portions:
            return escape(text, quote=False)
        return "".join([_wrapped(part, self._mark("kept", index)) for index, part in self._portions[node.mem_id][1]])

    def _picture(self, node: LexborNode, mark: dict[str, str]) -> str:
        """One that is stored with the page, inside each of its marks. Empty for any other node."""
        marks = [*self._recognised.get(node.mem_id, ()), *filter(None, [mark])]
        written = address_to_read(node) if marks and node.tag == "img" else ""
        picture = stored_picture(self._page, written) if written else None
        if not (picture and picture.data) or (media_type := formats.media_type(picture.data)) not in formats.PICTURES:
            return ""
        markup = start_tag("img", {"src": f"data:{media_type};base64,{b64encode(picture.data).decode()}"})
        for each in marks:
            markup = f"{start_tag('pe-inert', each)}{markup}</pe-inert>"
        return markup

    def _element(
        self, node: LexborNode, under: str, wraps: bool, waiting: list[str | tuple[LexborNode, str, bool]]
    ) -> str:
        mark = self.marks.get(node.mem_id, {})
        if picture := self._picture(node, mark):
            return picture
        under = mark.get("data-pe", under)
        dropped = under in get_args(RemovalKind)
        if node.tag in _UNSHOWN and not dropped and roles.KEEP not in node.attrs:
            return ""
        tag, attributes = inert_tag(node.tag or ""), inert_attributes(node.attributes)
        if dropped:
            attributes = {
                name: value for name, value in attributes.items() if name not in ("style", "hidden", "popover")
            }
            attributes |= {"open": ""} if tag in ("dialog", "details") else {}
        if mark and tag in ("img", "canvas"):
            tag = "pe-inert"  # a picture is not loaded, so a box with its label stands for it
        if roles.OPEN in node.attrs and not dropped:
            attributes["data-pe-open"] = ""
        if tag not in _VOID:
            waiting.append(f"</{tag}>")
            waiting += [(child, under, wraps and tag not in _HOLD_NO_WRAPPERS) for child in reversed(contents(node))]
        return start_tag(tag, attributes | mark)
