"""A page as a tree of its blocks of text, with what each says outside its links and inside them."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import dropwhile, takewhile

from msgspec import Struct
from selectolax.lexbor import LexborNode

from portal_extract.readers.html.content.furniture import why_furniture
from portal_extract.readers.html.css.rule_selectors import select
from portal_extract.readers.html.dom.metadata import window_title
from portal_extract.readers.html.left_out import HEADINGS, INLINE, NO_TEXT, is_link, is_prose, trimmed
from portal_extract.readers.html.main_selection import outermost_visible
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.style.roles import FURNITURE_ROLES, FURNITURE_TAGS
from portal_extract.readers.html.widgets.inferred import waiting_for_load
from portal_extract.text.fingerprint import words
from portal_extract.text.openers import read_opener

_UNREAD = NO_TEXT | {*FURNITURE_TAGS, "dialog"}
_FIELDS = ("input", "select", "textarea")
_TO_ITS_OWN_PAGE = re.compile(r"#[\w%]")  # the mark of a note, or the anchor of a heading
_CLAUSE_END = tuple(".,;،؛")
_FIRST_HEADINGS = 20  # the title is among them
_CLOSING = 3  # lines: a place and date, an office and a name
_OPENING = 120  # characters that are enough to tell how a block opens


class Branch(Struct, eq=False):
    """An element that holds text."""

    node: LexborNode
    parent: "Branch | None"
    position: int  # in document order
    children: "list[Branch]" = []
    # The text that is in no block inside it: all of it, its runs between links, and the pieces in links.
    text: str = ""
    runs: list[str] = []
    labels: list[str] = []
    # Totals of all that is under it:
    size: int = 0  # characters
    linked: int = 0
    has_link: bool = False  # a link, a button or a field that is no part of a sentence
    has_title: bool = False
    has_own_prose: bool = False
    is_teaser: bool = False  # it is, or lies in, a few lines about another page
    content: float = 0  # characters that are taken for the page's own
    noise: float = 0

    def opens_article(self) -> bool:
        branch = self
        while not branch.text and branch.children:
            branch = branch.children[0]
        opener = read_opener(branch.text[:_OPENING])
        return opener is not None and opener.certain

    def blocks(self) -> "Iterator[Branch]":
        """Itself and all that is under it, in document order."""
        waiting = [self]
        while waiting:
            yield (current := waiting.pop())
            waiting += current.children[::-1]

    def lineage(self) -> "Iterator[Branch]":
        """Itself and all that is around it."""
        branch: Branch | None = self
        while branch is not None:
            yield branch
            branch = branch.parent

    def is_within(self, outer: "Branch") -> bool:
        return any(each is outer for each in self.lineage())


class _Line(Struct):
    """The text of one block while it is gathered."""

    pieces: list[str] = []
    runs: list[str] = []
    labels: list[str] = []
    has_link: bool = False


class BlockPage:
    """What the page's options drop is left out. Hidden text is not, since a reader may be able to open it."""

    def __init__(self, page: HtmlPage) -> None:
        self.tree, self.options, self.url = page.tree, page.options, page.source.url
        self.language = page.root.attrs.sget("lang").lower()
        self.branches: dict[int, Branch] = {}  # by the identity of their nodes, inner ones first
        self.title: Branch | None = None  # its own first heading
        self.text_span = range(0)  # the positions from its title to the last of its own prose
        self._page, self._count = page, 0
        self._dropped = {node.mem_id for selector in page.options.drop for node in select(page.tree, selector)}
        self.body = Branch(page.tree.body or page.root, None, 0)
        self._fill(self.body, page.options.limits.nesting, linked=False)

    @cached_property
    def runs(self) -> frozenset[str]:
        return frozenset(run for branch in self.branches.values() for run in branch.runs)

    @cached_property
    def texts(self) -> frozenset[str]:
        return self.runs.union(label for branch in self.branches.values() for label in branch.labels)

    @cached_property
    def text_holder(self) -> Branch:
        """The narrowest element around its title and its own prose. It is known once the page is weighed."""
        holder = self.body
        while len(inner := [each for each in holder.children if each.has_title or each.has_own_prose]) == 1:
            if not (inner[0].children and inner[0].has_own_prose):
                break
            holder = inner[0]
        return holder

    @cached_property
    def lines_around_text(self) -> list[Branch]:
        """The sentence above its title, and the first lines with no link after its own prose, once it is weighed."""
        lines = [each for each in self.body.blocks() if each.runs or not each.children] if self.text_span.stop else []
        above = [each for each in lines if each.position < self.text_span.start and each.runs][-1:]
        opening = [each for each in above if is_prose(each.text) and each.text.endswith((*_CLAUSE_END, ":"))]
        later = dropwhile(lambda each: each.position <= self.text_span.stop or each.labels, lines)
        closing = takewhile(lambda each: not (each.labels or each.node.tag in HEADINGS or each.text[-1:] == ":"), later)
        return opening + list(closing)[:_CLOSING]

    @cached_property
    def letters(self) -> str:
        return letters_of("".join(block.text for block in self.body.blocks()))

    @cached_property
    def window_title(self) -> str:
        return " ".join((window_title(self.tree) or "").split())

    @cached_property
    def headings(self) -> str:
        headings = (node.text() for node in self.tree.css(",".join(HEADINGS[:3]))[:_FIRST_HEADINGS])
        return " ".join(" ".join([self.window_title, *headings]).split())

    def is_shown(self, branch: Branch) -> bool:
        """Whether the reader would deliver it, if it lay in the main."""
        styles = self._page.styles
        around = ((each.node, styles.of(each.node)) for each in branch.lineage())
        is_furniture = any(style.role.purpose and why_furniture(node, style) for node, style in around)
        return not (is_furniture or styles.of(branch.node).look.hidden)

    def matches(self, selector: str) -> list[LexborNode]:
        try:
            return select(self.tree, selector)
        except ValueError:  # it was made from the page, and is too long a path for a rule
            return []

    def visible(self, selector: str) -> list[LexborNode]:
        """The matches that would count as mains: those that are shown, and lie in no other."""
        found = self.matches(selector)
        shown = outermost_visible(self._page, found)
        is_waiting = not shown and len(found) == 1 and waiting_for_load(self._page, found[0]) is not None
        return found if is_waiting else shown

    def _fill(self, branch: Branch, room: int, *, linked: bool) -> None:
        line = _Line(runs=[""])
        self._gather(branch.node, branch, line, room, linked=linked)
        branch.text = " ".join("".join(line.pieces).split())
        branch.runs, branch.labels = (list(filter(None, map(trimmed, texts))) for texts in (line.runs, line.labels))
        # "Having regard to <a>Law 12 of 2020</a>," is a sentence, although its link is most of it.
        is_clause = bool(branch.runs) and branch.text.endswith(_CLAUSE_END) and is_prose(branch.text)
        branch.has_link |= line.has_link and not is_clause and not any(map(is_prose, branch.runs))
        branch.size = len(branch.text) + sum(child.size for child in branch.children)
        branch.linked = sum(map(len, branch.labels)) + sum(child.linked for child in branch.children)
        self.branches[branch.node.mem_id] = branch

    def _gather(self, parent: LexborNode, branch: Branch, line: _Line, room: int, *, linked: bool) -> None:
        for node in parent.iter(include_text=True) if room else ():
            if (text := node.text_content) is not None:
                line.pieces.append(text)
                if linked:
                    line.labels.append(text)
                else:
                    line.runs[-1] += text
            elif (tag := node.tag or "") in _FIELDS:
                line.has_link |= node.attrs.get("type") != "hidden"
            elif tag == "nav":
                line.has_link = True
            elif tag in _UNREAD or not node.is_element_node or node.mem_id in self._dropped:
                continue
            elif (tag in INLINE and not _wraps_blocks(node)) or parent.tag == "p":
                if (opens_link := is_link(node, tag)) or tag == "br":
                    line.runs.append("")
                line.pieces.append(" " if tag == "br" else "")
                line.has_link |= opens_link and not _TO_ITS_OWN_PAGE.match(node.attrs.sget("href"))
                self._gather(node, branch, line, room - 1, linked=linked or opens_link)
            elif node.attrs.get("role") not in FURNITURE_ROLES:
                self._count += 1
                child = Branch(node, branch, self._count)
                self._fill(child, room - 1, linked=linked)
                branch.has_link |= child.has_link
                if child.size:
                    branch.children.append(child)


def letters_of(text: str) -> str:
    """An excerpt has other spaces and quotation marks than its source, and ends in an ellipsis."""
    return "".join(words(text))


def _wraps_blocks(node: LexborNode) -> bool:
    """ASP.NET puts a whole page in a <span>, and old editors put it in a <font>."""
    return node.tag in ("span", "font") and node.css_first("div,table,h1") is not None
