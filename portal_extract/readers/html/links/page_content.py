"""A page's content sorted into links, entries of lists, form fields, and text of its own."""

import re
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.dom.tree import enclosing, is_inside, next_element, previous_element
from portal_extract.text.fingerprint import MONTHS, fold, words
from portal_extract.text.sentences import FULL_STOPS

MIN_ENTRIES = 3  # fewer links than this are an attachment or a "see also", not a list
MIN_SENTENCE_WORDS = 4  # with a full stop; twice as many make a sentence without one
_MAX_OWN_WORDS = 100  # the help text of a form or a stream; the walk stops here, so a long document costs little
_MAX_SHORT_LABEL = 12  # characters; such labels do not count as the page's own words
_MAX_BLOCKS = 1500  # a listing with more rows is delivered, which loses nothing
_MAX_ENTRY_CHARACTERS = 900  # a teaser with its excerpt
_MAX_INDENTED_CHARACTERS = 4 * _MAX_ENTRY_CHARACTERS  # the same before its white space is collapsed
_MAX_EVENT_WORDS = 60  # an edit with its author and comment
_MAX_HEADING_WORDS = 10  # a longer heading may state a rule
_NODE_END = "\x1f"  # between text nodes; `split` takes it for white space

_NOT_TEXT = frozenset(["script", "style", "template", "svg", "legend", "button", "time", "head"])
_CHROME = frozenset(["nav", "footer"])
_CHROME_CLASS = re.compile(r"(?:^|\s)(?:nav|navbar|menu|mainmenu|breadcrumbs?|pagination|pager|footer)(?:\s|$)", re.I)
_FIELDS = frozenset(["input", "select", "textarea"])
_HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_ENTRIES = frozenset(["li", "tr", "dt", "article", "div", "section", "p"])
_ROWS = frozenset(["li", "tr"])
_INLINE = frozenset(["b", "strong", "i", "em", "u", "span", "font", "sup", "sub", "small", "mark", "abbr", "code"])
_TITLE_LINK = ":is(h2,h3,h4,h5,h6,[class*=title]) a[href],a[href]:has(h2,h3,h4,h5)"

_FULL_STOP = re.compile(rf"[{FULL_STOPS}؛](?<!…)(?:\s|$)")  # a colon ends a label too, and an ellipsis a teaser
_CUT_SHORT = re.compile(rf"(?:…|\.\.\.)[])]?[^\S{_NODE_END}]*(?:{_NODE_END}|$)")  # "etc... and so on" is not
READ_MORE = re.compile(fold("read more|continue reading|lire la suite|اقرأ المزيد|ادامه مطلب|ادامه خبر"))
_CLOCK = r"(?<![\d:])[0-2]?\d:[0-5]\d(?::\d\d)?(?: ?[ap]m)?"
_WHEN = re.compile(rf"{_CLOCK}|\bago\b|\bil y a\b|{fold('منذ')} |{fold('پیش')}\b")
_CHANGE = re.compile(
    r"\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,64}\b|\b(?:"
    + fold(
        "edit(?:ed|s)?|modifi\\w+|created|added|updated|change[ds]|deleted|uploaded|attached|revision|rev|diff|hist"
        "|check-?in|commit|créée?|ajoutée?|mise? à jour|عدل|تعديل|أنشأ|إنشاء|فرق|تحديث|ویرایش|ایجاد|تفاوت"
    )
    + r")\b"
)
_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
# What a listing says of each entry: its date, size, type and count.
_DETAILS = re.compile(
    rf"{_CLOCK}|\d{{1,4}}[-/.](?:\d\d?|[a-z]{{3}})[-/.]\d{{1,4}}|(?:\d\d? )?\b(?:{_MONTH})\b\.?(?: \d\d?\b)?,? \d{{4}}"
    rf"|\d[\d.,]* ?(?:[kmg]i?[bo]?|bytes?|octets?|{fold('كيلوبايت|ميغابايت|کیلوبایت|مگابایت')})\b|\(\d+(?:-\d+)?\)"
    rf"|\b(?:pdf|docx?|xlsx?|pptx?|zip)\b|\b(?:page|{fold('صفحة')}) \d+|\d+ (?:of|sur|{fold('من|از')}) \d+"
)


class ListEntry(NamedTuple):
    # A teaser shows that it is an excerpt, and a summary does not. "dated" has a time, but no word of a change.
    kind: Literal["teaser", "summary", "event", "dated"]
    group: tuple[str | None, ...]  # entries of one list have the same
    text: str


def without_details(text: str) -> list[str]:
    return words(_DETAILS.sub(" ", fold_line(text)))


def is_sentence(text: str) -> bool:
    count = len(text.split())
    if count < MIN_SENTENCE_WORDS:
        return False
    count = len(without_details(text))
    return count >= 2 * MIN_SENTENCE_WORDS or (count >= MIN_SENTENCE_WORDS and bool(_FULL_STOP.search(text)))


def fold_line(text: str) -> str:
    return fold(" ".join(text.split()))


def _leads_away(link: LexborNode) -> bool:
    return not (link.attrs.sget("href").strip() or "#").startswith(("#", "mailto:", "tel:"))


class SortedContent:
    def __init__(self, root: LexborNode, dropped: set[int], *, allows_sentences: bool) -> None:
        self._dropped, self._allows_sentences = dropped, allows_sentences
        self._words = 0
        self.is_long = False  # it has too much of its own to be anything but a document
        self._has_time = root.css_first("time") is not None
        self.fields = 0
        self.links: list[str] = []  # their addresses, as written
        self.has_pager = False
        self.password: LexborNode | None = None
        self.headings: list[str] = []
        self.names: list[str] = []  # the headings that are no links
        self.entries: list[ListEntry] = []
        self.rows: list[str] = []  # the text beside the links, for each row that has a link
        self._blocks: list[tuple[LexborNode, str]] = []
        self._walk(root)

    @property
    def blocks(self) -> list[str]:
        return [text for _, text in self._blocks]

    @property
    def blocks_outside_login(self) -> list[str]:
        form = None if self.password is None else enclosing(self.password, "form")
        if form is None or form.css_first("input[name=__VIEWSTATE]"):  # ASP.NET puts the whole page in one form
            return self.blocks
        return [text for node, text in self._blocks if node.mem_id != form.mem_id and not is_inside(node, form)]

    def _walk(self, root: LexborNode) -> None:
        # A stack and no recursion: the page's depth has not been checked yet.
        stack, walked = [root], 0
        while stack and not self.is_long:
            node, walked = stack.pop(), walked + 1
            if node.mem_id != root.mem_id and self._take_whole(node):
                continue
            links_before = len(self.links)
            text, blocks = self._own_text(node, whole=node.tag in _ROWS and self._is_simple_row(node))
            if text and len(self.links) > links_before and node.tag in _ROWS:
                self.rows.append(text)
                self._words += is_sentence(text) * len(text.split())
            elif text:
                self._blocks.append((node, text))
                self._words += len(text.split()) if len(text) > _MAX_SHORT_LABEL else 0
            stack += reversed(blocks)
            is_prose = not self._allows_sentences and is_sentence(text)
            self.is_long = is_prose or self._words > _MAX_OWN_WORDS or walked > _MAX_BLOCKS

    @staticmethod
    def _is_simple_row(node: LexborNode) -> bool:
        return node.css_first(":is(ul,ol,table,h1,h2,h3)") is None

    def _own_text(self, block: LexborNode, *, whole: bool) -> tuple[str, list[LexborNode]]:
        """The text of a block outside its links, and the blocks in it. With `whole`, those count as its text."""
        pieces: list[str] = []
        blocks: list[LexborNode] = []
        pending = list(block.iter(include_text=True))[::-1]
        while pending:
            node = pending.pop()
            tag = node.tag or ""
            if node.is_text_node:
                pieces.append(node.text_content or "")
            elif tag == "label":
                for field in node.css("input,select,textarea"):
                    self._note_field(field)
            elif not node.is_element_node or tag in _NOT_TEXT or node.mem_id in self._dropped:
                continue
            elif tag in _FIELDS:
                self._note_field(node)
            elif tag == "a" and _leads_away(node) and len(node.text().split()) <= _MAX_EVENT_WORDS:
                self._note_link(node)
                pieces.append(" ")
            elif tag in _INLINE or tag == "a" or whole:
                pieces.append("" if tag in _INLINE else " ")
                pending += list(node.iter(include_text=True))[::-1]
            else:
                blocks.append(node)
                pieces.append(" ")
        text = " ".join("".join(pieces).split())
        return text if any(map(str.isalnum, text)) else "", blocks

    def _note_link(self, link: LexborNode) -> None:
        """A card is one link around a title and a paragraph, which may say what the linked page does not."""
        self.links.append(link.attrs.sget("href"))
        paragraph = link.css_first("p") if link.child is not None and link.child.next is not None else None
        if paragraph is not None and is_sentence(text := paragraph.text()) and not _CUT_SHORT.search(text):
            self.entries.append(ListEntry("summary", _group(link), text))

    def _note_field(self, field: LexborNode) -> None:
        kind = field.attrs.sget("type").lower()
        self.fields += kind not in ("hidden", "submit", "button", "image", "reset", "search")
        if kind == "password":
            self.password = field

    def _take_whole(self, node: LexborNode) -> bool:
        """Deal with a block that needs no closer look: a menu, a short heading, or an entry of a list."""
        tag = node.tag or ""
        if tag in _CHROME or _CHROME_CLASS.search(node.attrs.sget("class")):
            self.has_pager |= "pag" in node.attrs.sget("class").lower()
            return len(node.text()) < _MAX_ENTRY_CHARACTERS or tag in _CHROME
        if tag in _HEADINGS and len((text := node.text()).split()) <= _MAX_HEADING_WORDS:
            self.headings.append(text)
            targets = _targets(node.css("a")) if tag != "h1" else set()
            self.links += targets
            self.names += [] if targets else [text]
            return not is_sentence(text)
        if tag == "dd" and (term := previous_element(node)) is not None and self.entries:
            return self.entries[-1].group == _group(term) and self.entries[-1].text == term.text(separator=_NODE_END)
        entry = _entry(node, may_hold_time=self._has_time) if tag in _ENTRIES else None
        if entry is None or (entry.kind == "summary" and self._allows_sentences):
            return False
        self.entries.append(entry)
        return True


def _group(node: LexborNode) -> tuple[str | None, ...]:
    parent = node.parent
    return node.tag, parent.tag if parent else None, parent.attrs.sget("class") if parent else None


def _entry(node: LexborNode, *, may_hold_time: bool) -> ListEntry | None:
    """A block that speaks of the page that it links to."""
    if node.tag in ("div", "section", "p") and not _has_twin(node):
        return None
    if len(text := node.text(separator=_NODE_END)) > _MAX_INDENTED_CHARACTERS:
        return None
    folded = fold_line(text)
    count, has_time = folded.count(" ") + 1, _WHEN.search(folded)
    is_cut = _CUT_SHORT.search(text) or READ_MORE.search(folded)
    is_stamped = may_hold_time and node.css_first("time") is not None
    # The words are tested first, since each selector costs more than they do.
    if len(folded) > _MAX_ENTRY_CHARACTERS or not (is_cut or is_stamped or has_time or count > MIN_SENTENCE_WORDS):
        return None
    if not (links := node.css("a[href]")) or node.css_first("h1") is not None:
        return None
    has_sentence = count - sum(len(link.text().split()) for link in links) >= MIN_SENTENCE_WORDS and is_sentence(
        _beside(links, text)
    )
    if not (is_cut or is_stamped or has_time or has_sentence):
        return None
    has_title = len(_targets(node.css(_TITLE_LINK))) == 1
    if has_title and (is_cut or (is_stamped and not has_sentence)):
        return ListEntry("teaser", _group(node), text)
    holds_a_list = len(node.css("li,tr,dt")) > MIN_ENTRIES and len(_WHEN.findall(folded)) >= MIN_ENTRIES
    if has_time and count <= _MAX_EVENT_WORDS and not holds_a_list:
        return ListEntry("event" if _CHANGE.search(folded) else "dated", _group(node), text)
    is_summary = has_sentence and (has_title or len(_targets(links)) == 1)
    return ListEntry("summary", _group(node), text) if is_summary else None


def links_in_edits(root: LexborNode) -> list[str]:
    """The addresses, as written, in rows such as "3 | 2 May, 10:00 | edited by the registry"."""
    rows = ((row, _entry(row, may_hold_time=False)) for row in root.css(",".join(_ROWS)))
    return [href for row, entry in rows if entry and entry.kind == "event" for href in _targets(row.css("a[href]"))]


def _targets(links: list[LexborNode]) -> set[str]:
    return {link.attrs.sget("href") for link in links if _leads_away(link)}


def _beside(links: list[LexborNode], text: str) -> str:
    for link in links:
        text = text.replace(link.text(separator=_NODE_END), " ", 1)
    return text


def _has_twin(node: LexborNode) -> bool:
    """Whether a neighbour has the same tag and first class, as the entries of a list do."""
    name = (node.tag, node.attrs.sget("class").split()[:1])
    neighbours = (previous_element(node), next_element(node))
    return any(each is not None and (each.tag, each.attrs.sget("class").split()[:1]) == name for each in neighbours)
