"""The prose that a page shows and does not deliver. Other pages tell whether it is the site's or the page's own."""

import re
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256

from selectolax.lexbor import LexborNode

from portal_extract.model import Passage, PassageKind, Reading
from portal_extract.readers.html.content.pictures import LARGE_PICTURE
from portal_extract.readers.html.content.removals import WITHIN_WORDS, Drop
from portal_extract.readers.html.dom.tree import ancestors
from portal_extract.readers.html.links.page_content import is_cut_short
from portal_extract.readers.html.links.pictures import picture_address
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.style import roles
from portal_extract.text.repeal import may_be_notice
from portal_extract.text.sentences import opens_exception

FEWEST_WORDS = 4  # a shorter text is a label, a name or a date
NO_TEXT = frozenset(("script", "style", "template", "noscript", "svg", "select", "iframe", "textarea", "video"))
INLINE = WITHIN_WORDS | {"br", "button", "img", "label", "o:p"}
_SEPARATORS = " >›»«‹/|\\:·•-–—,"  # between the steps of a breadcrumb trail, or the links of a bar
_CACHE_QUERY = re.compile(r"(?:(?<=\.(?:png|jpg|gif|svg))|(?<=\.(?:jpeg|webp)))\?.*", re.I)
_TITLE_LINK, _TEASER_WORDS = ':is(h2,h3,h4,h5) > a[href]:not([href*="#"])', 120
_MOST_PASSAGES = 200  # enough to tell that a page loses its text, and few enough to look each one up in it
_Run = list[tuple[str, LexborNode]]  # the text between two links of a block, each piece with its element


def is_prose(text: str) -> bool:
    words = text.split(maxsplit=4 * FEWEST_WORDS)
    return len(words) >= FEWEST_WORDS and sum(any(map(str.isalpha, word)) for word in words) >= FEWEST_WORDS


def _says_something(text: str) -> bool:
    """A few words may be a status, such as "Repealed". With a figure most are a date or a counter."""
    return is_prose(text) or (any(map(str.isalpha, text)) and not any(map(str.isdigit, text))) or may_be_notice(text)


def is_excerpt(block: LexborNode) -> bool:
    """Whether it stands under the linked title of another page, cut short or dated. Other text may be a remark."""
    entry = block.parent
    if entry is None or entry.css_first(_TITLE_LINK) is None or len(entry.text().split()) > _TEASER_WORDS:
        return False
    return is_cut_short(block) or entry.css_first("header time") is not None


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
        is_block = drop.node.is_element_node and drop.label is None and drop.node.tag not in NO_TEXT
        if is_block and drop.kind in ("rule", "furniture") and drop.node.tag != "option":
            finder.search(drop.node, "rule" if drop.kind == "rule" else "aside")
    return finder.found + _unread_pictures(page, reading, read[0], drops)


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
        while blocks and len(self.found) < _MOST_PASSAGES:
            block, rule = blocks.pop()
            if (rule := block.attrs.get(roles.DROP) or rule) in self._page.options.platform_drop:
                continue
            runs, inner = self._parts_of(block)
            blocks += [(each, rule) for each in reversed(inner)]
            # Styles cost more than words, so they are looked at last.
            may_count = any(runs) and _says_something(" ".join([text for run in runs for text, _ in run]))
            if may_count and not (rule and is_excerpt(block)) and _says_something(text := self._undelivered(runs)):
                where = rule or self._page.paths.of(block if kind == "outside" else root)
                if is_prose(text) or (kind == "outside" and not rule and self._may_be_title(block)):
                    # An aside has a case of its own. A drop outside the main, or of an aside, is a person's answer.
                    is_unasked = kind == "rule" or (kind == "outside" and not rule)
                    passage = Passage("rule" if rule else kind, where, text, is_unasked and opens_exception(text))
                    self.found.append(passage)
                elif not rule and len(self.found) < _MOST_PASSAGES / 2:  # labels must leave room for prose
                    self.found.append(Passage("label", where, text))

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
        """A breadcrumb trail or a banner repeats the title, which is delivered from another place."""
        texts = (trimmed("".join([text for text, element in run if self._is_seen(element)])) for run in runs)
        return " ".join([text for text in texts if text not in self._delivered])

    def _may_be_title(self, block: LexborNode) -> bool:
        """A heading, however short, where the page delivers no title of the first rank."""
        return block.tag in ("h1", "h2", "h3", "h4") and not self._has_title

    @cached_property
    def _has_title(self) -> bool:
        return any(each.type == "Title" and each.level == 1 for each in self._reading.elements)

    def _is_seen(self, element: LexborNode) -> bool:
        look = self._page.styles.of(element).look
        return not (look.hidden or look.unseen or look.inherited.struck)

    @cached_property
    def _delivered(self) -> str:
        return " ".join([self._reading.title or "", *(element.text for element in self._reading.elements)])
