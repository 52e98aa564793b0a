"""The text that a page shows and does not deliver. Other pages tell whether it is the site's or the page's own."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha256

from selectolax.lexbor import LexborNode

from portal_extract.errors import DocumentError
from portal_extract.model import Options, Passage, PassageKind, Reading, Source
from portal_extract.readers.html.content.pictures import LARGE_PICTURE
from portal_extract.readers.html.content.removals import WITHIN_WORDS, Drop
from portal_extract.readers.html.dom.tree import ancestors
from portal_extract.readers.html.links.pictures import picture_address
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.style import roles
from portal_extract.readers.html.widgets.opening import apply_rules
from portal_extract.text.repeal import may_be_notice
from portal_extract.text.sentences import opens_exception

FEWEST_WORDS = 4  # a shorter text is a label, a name or a date
NO_TEXT = frozenset(("script", "style", "template", "noscript", "svg", "select", "iframe", "textarea", "video"))
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
INLINE = WITHIN_WORDS | {"br", "button", "img", "label", "o:p"}
_SEPARATORS = " >›»«‹/|\\:·•-–—,"  # between the steps of a breadcrumb trail, or the links of a bar
_CACHE_QUERY = re.compile(r"(?:(?<=\.(?:png|jpg|gif|svg))|(?<=\.(?:jpeg|webp)))\?.*", re.I)
_MOST_PASSAGES = 500  # of one page; the rest are stored as one
_Run = list[tuple[str, LexborNode]]  # the text between two links of a block, each piece with its element


def is_prose(text: str) -> bool:
    words = text.split(maxsplit=4 * FEWEST_WORDS)
    return len(words) >= FEWEST_WORDS and sum(any(map(str.isalpha, word)) for word in words) >= FEWEST_WORDS


def is_link(node: LexborNode, tag: str) -> bool:
    return tag == "button" or (tag == "a" and "href" in node.attrs)


def trimmed(text: str) -> str:
    return " ".join(text.split()).strip(_SEPARATORS)


def left_out(page: HtmlPage, reading: Reading, read: Sequence[LexborNode], drops: Sequence[Drop]) -> list[Passage]:
    """`read` are the elements that the reading came from, and `drops` what was taken out of them."""
    finder, body = _Finder(page, reading, read), page.tree.body
    if body is not None and not finder.read & {body.mem_id, page.root.mem_id}:
        finder.search(body, "outside")
    for drop in drops:
        if drop.kind in ("rule", "furniture") and drop.label is None and drop.node.tag not in (*NO_TEXT, "option"):
            finder.search(drop.node, "rule" if drop.kind == "rule" else "aside")
    found, rest = finder.found[:_MOST_PASSAGES], finder.found[_MOST_PASSAGES:]
    if rest:
        found.append(Passage(rest[0].kind, rest[0].where, " ".join(each.text for each in rest)))
    return found + _unread_pictures(page, reading, read[0], drops)


def unlinked_text(source: Source, options: Options) -> list[Passage]:
    """What a page shows outside its links, if none of it is delivered."""
    with suppress(DocumentError):  # past a limit
        page = HtmlPage(source, options)
        if page.sheet_problem:  # the missing sheet may hide any of it
            return []
        apply_rules(page, page.root)
        (finder := _Finder(page, Reading(), ())).search(page.tree.body or page.root, "outside")
        labels = {trimmed(link.text()) for link in page.tree.css("a[href]")}  # the menu has its heading too
        return [each for each in finder.found if each.text not in labels]
    return []


def _unread_pictures(page: HtmlPage, reading: Reading, main: LexborNode, drops: Sequence[Drop]) -> list[Passage]:
    """Each by its address, so that a new picture of a table is noticed. A query after a file's name is for caches."""
    places = {gap.where for gap in reading.gaps} | {page.paths.of(d.node) for d in drops if d.why == LARGE_PICTURE}
    found = []
    for node in main.css("img") if places else ():
        if (where := page.paths.of(node)) in places:
            address = picture_address(node)
            address = sha256(address.encode()).hexdigest()[:12] if address.startswith("data:") else address
            found.append(Passage("picture", where, _CACHE_QUERY.sub("", address)))
    return found


class _Finder:
    def __init__(self, page: HtmlPage, reading: Reading, read: Sequence[LexborNode]) -> None:
        self.found: list[Passage] = []
        self.read = {node.mem_id for node in read}
        self._page, self._reading = page, reading

    def search(self, root: LexborNode, kind: PassageKind) -> None:
        # A rule may drop what lies outside the main too, which says that the loss is meant.
        around = next(filter(None, (node.attrs.get(roles.DROP) for node in ancestors(root))), None)
        blocks = [(root, around)]
        while blocks:
            block, rule = blocks.pop()
            runs, inner = self._parts_of(block)
            if block.is_text_node:  # it stands beside a part of an aside that is kept
                runs, block = [[(block.text(), block.parent or block)]], block.parent or block
            if (rule := block.attrs.get(roles.DROP) or rule) in self._page.options.platform_drop:
                continue
            blocks += [(each, rule) for each in reversed(inner)]
            if any(runs) and (text := self._undelivered(runs)):
                where = rule or self._page.paths.of(block if kind == "outside" or root.is_text_node else root)
                # An aside has a case of its own. A drop outside the main, or of an aside, is a person's answer.
                is_unasked = kind == "rule" or (kind == "outside" and not rule)
                is_exception = is_unasked and is_prose(text) and opens_exception(text)
                self.found.append(Passage("rule" if rule else _kind_of(text, block, kind), where, text, is_exception))

    def _parts_of(self, block: LexborNode) -> tuple[list[_Run], list[LexborNode]]:
        """Its text, and the blocks in it. A link is no text, unless it may tell of a repeal.

        There is no recursion, since the depth was never checked.
        """
        runs, inner, waiting = [_Run()], [], [(block.first_child, block)]
        while waiting:
            node, parent = waiting.pop()
            while node is not None:
                if (text := node.text_content) is not None:
                    if runs[-1] or not text.isspace():
                        runs[-1].append((text, parent))
                elif (is_link(node, tag := node.tag or "") and not may_be_notice(node.text())) or tag == "br":
                    runs.append([])
                elif tag not in NO_TEXT and node.first_child is not None and node.mem_id not in self.read:
                    if tag in INLINE:
                        waiting += [(node.next, parent), (node.first_child, node)]
                        break
                    inner.append(node)
                node = node.next
        return runs, inner

    def _undelivered(self, runs: list[_Run]) -> str:
        """All that a block shows, with an ellipsis for each link, unless all of it is delivered from another place.

        A breadcrumb trail or a banner repeats the title.
        """
        # Styles cost more than words, so they are looked at last.
        worded = (run for run in runs if any(char.isalnum() for text, _ in run for char in text))
        texts = [trimmed("".join([text for text, element in run if self._is_seen(element)])) for run in worded]
        is_full = len(self.found) > _MOST_PASSAGES  # each search reads the whole text
        return "… ".join(filter(None, texts)) if is_full or any(each not in self._delivered for each in texts) else ""

    def _is_seen(self, element: LexborNode) -> bool:
        look = self._page.styles.of(element).look
        return not (look.hidden or look.unseen or look.inherited.struck)

    @cached_property
    def _delivered(self) -> str:
        reading = self._reading
        return " ".join([reading.title or "", reading.updated or "", *(element.text for element in reading.elements)])


def _kind_of(text: str, block: LexborNode, place: PassageKind) -> PassageKind:
    if is_prose(text) or (place == "outside" and block.tag in HEADINGS):
        return place
    return "figure" if any(map(str.isdigit, text)) and not may_be_notice(text) else "label"
