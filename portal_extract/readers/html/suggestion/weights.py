"""How much of a page's text under each element is content, and how much is the site's own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct
from selectolax.lexbor import LexborNode

from portal_extract.readers.html.content.removals import WITHIN_WORDS
from portal_extract.readers.html.css.rule_selectors import select
from portal_extract.readers.html.dom.tree import ancestors
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.style.roles import FURNITURE_ROLES, FURNITURE_TAGS
from portal_extract.readers.html.widgets.inferred import waiting_for_load
from portal_extract.text.sentences import ends_sentence

_UNREAD = frozenset((*FURNITURE_TAGS, "svg", "select", "iframe", "textarea", "dialog", "video", "audio"))
_INLINE = WITHIN_WORDS | {"br", "button", "img", "label", "o:p"}
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_STRUCTURED = frozenset(("li", "td", "th", "dt", "dd", "pre", "summary", "caption", *HEADINGS))
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\W]+")
# Words in the class or id of what stands around and beside the content of most sites.
_SURROUNDING = re.compile(
    r" (?:comments?|commentaires?|commentlist|disqus|respond|related|similar|recommended|recommendations?|popular"
    r"|trending|recirc\w*|newsletter|subscribe|subscription|signup|sidebar|side bar|cookies?|consent|modal|popup|promo"
    r"|sponsored|ads?|advert\w*|pagination|pager|breadcrumbs?|share|sharing|sharedaddy|social|footer|colophon|copyright"
    r"|masthead|site header|top ?bar|navbar|nav|navigation|menu|megamenu|toolbar|skip|feedback|rating|helpful|cta"
    r"|author (?:bio|box|info|card|details|description)|about author|bio|(?:post|entry|article) tags|tag ?cloud"
    r"|(?:more|recent|latest|next|prev|previous|other) (?:posts?|articles?|stories|news)|read next"
    r"|toc|table of contents"
    r"|sommaire|offcanvas|search form|login|pied|bandeau|entete) "
)
_NEVER_PROSE = re.compile(
    r"comment|footer|sidebar|author|bio|cookie|modal|popup|newsletter|cta|promo|masthead|pied"
    r"|(?:related|recent|latest|popular)[-_]*(?:post|stor|news|blog)"
)
# The first words of a block that is no content. "Related documents" and "Related articles" may belong to a regulation.
_SURROUNDING_LABEL = re.compile(
    r"(?:about|meet) the (?:author|reviewer|writer)|you (?:may|might) (?:also )?(?:like|enjoy|be interested)"
    r"|(?:related|recent|latest|popular|trending|featured|more|top|recommended) (?:blog )?(?:posts|stories|news|reads)"
    r"|(?:recent|latest|popular|trending|featured|recommended) articles|most (?:read|popular|viewed)|trending now"
    r"|recommended for you|read (?:next|also)|leave a (?:reply|comment)|\d+ comments?$|share this|follow us"
    r"|(?:subscribe to|sign up for|join) our|was this (?:page |article )?helpful|©|copyright (?:©|\d{4})"
    r"|à lire aussi|(?:articles|actualités) (?:récent|similaire|populaire)|dernières actualités|les plus lus"
    r"|laisser un commentaire|suivez-nous|abonnez-vous|cette page vous a-t-elle|à propos de l.auteur"
    r"|(?:أخبار|مواضيع) ذات صلة|اقرأ أيض|آخر الأخبار|الأكثر قراءة|تابعنا|جميع الحقوق محفوظة|هل كانت هذه الصفحة"
    r"|(?:مطالب|اخبار) مرتبط|آخرین اخبار|پربازدید|(?:ارسال|ثبت) (?:نظر|دیدگاه)|(?:کلیه|تمامی) حقوق",
    re.I,
)
_DESCRIBES_LAYOUT = re.compile(
    r" (?:has|with|without|no|is|tag|category|enabled?|disabled?|show|hide|js) "
    r"| (?:card|table|panel|blockquote|accordion) (?:footer|nav) "
)
_STAYS_ON_PAGE = re.compile("#|^javascript:|^$")

MOST_PAGES = 0.6
_DROPPED_WEIGHT = 0.05  # a main that needs fewer drops is better, but not by much
_MOSTLY_LINKS = 0.7
_LABEL_WEIGHT = 0.3  # as content and as noise alike
_SHORT = 40  # characters: a shorter block that is no sentence, item or cell is probably a label
_LONGEST_TEASER = 450  # characters
_LONGEST_CARD = 900  # characters: a teaser in a series may be longer
_FEWEST_CARDS = 3
_MOST_BESIDE = 1 / 3  # of the prose: a larger block is the content, even if it opens with "Share this"
_OPENING = 120  # characters that are enough to tell how a block opens


class Block(Struct, gc=False):
    text: str
    linked: int  # characters in links and buttons
    structured: bool


class Branch(Struct, eq=False):
    """An element that holds text, with the totals of all that is under it."""

    node: LexborNode
    parent: "Branch | None"
    children: "list[Branch]" = []
    block: Block | None = None  # the text that is in no block inside it
    size: int = 0  # characters
    linked: int = 0
    has_title: bool = False
    linked_headings: int = 0
    is_named_surrounding: bool = False
    is_surrounding: bool = False  # it is taken for no content, and can be dropped by its name
    says_surrounding: bool = False  # its first words say that it is no content
    series: int = 0  # characters in the series of teasers that it is one of; a long series is the content
    content: float = 0  # characters
    noise: float = 0  # characters that no drop of a named block takes out

    @property
    def opening(self) -> str:
        """Its first words."""
        branch = self
        while branch.block is None and branch.children:
            branch = branch.children[0]
        return branch.block.text[:_OPENING] if branch.block else ""

    def opens_article(self) -> bool:
        from portal_extract.text.openers import read_opener

        opener = read_opener(self.opening)
        return opener is not None and opener.certain

    def descendants(self) -> "Iterator[Branch]":
        waiting = self.children[::-1]
        while waiting:
            yield (current := waiting.pop())
            waiting += current.children[::-1]


@lru_cache(maxsize=4096)
def names_surrounding(name: str) -> bool:
    """Whether one class or id says that its element is no content. `has-sidebar` does not."""
    words = f" {_WORD_BREAK.sub(' ', name).lower()} "
    return _SURROUNDING.search(words) is not None and not _DESCRIBES_LAYOUT.search(words)


class WeighedPage:
    def __init__(self, page: HtmlPage) -> None:
        self.tree = page.tree
        self._page = page
        self._styles = page.styles
        self.branches: dict[int, Branch] = {}  # by the identity of their nodes, inner ones first
        self._max_depth = page.options.limits.nesting
        self.body = Branch(page.tree.body or page.root, None)
        self._fill(self.body, 0, structured=False, linked=False)
        self.weigh(set())

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(branch.block.text for branch in self.branches.values() if branch.block)

    def visible(self, selector: str) -> list[LexborNode]:
        """The matches that would count as mains: those that are shown, and lie in no other."""
        found = select(self.tree, selector)
        nodes = {node.mem_id: node for node in found if not self._styles.of(node).look.hidden}
        if not nodes and len(found) == 1 and waiting_for_load(self._page, found[0]) is not None:
            return found
        return [node for node in nodes.values() if not any(above.mem_id in nodes for above in ancestors(node))]

    def _fill(self, branch: Branch, depth: int, *, structured: bool, linked: bool) -> None:
        tag = branch.node.tag
        structured = structured or tag in _STRUCTURED
        pieces: list[tuple[str, bool]] = []
        self._gather(branch.node, branch, pieces, depth, structured=structured, linked=linked)
        if text := " ".join("".join([piece for piece, _ in pieces]).split()):
            in_links = min(len(text), sum(len(" ".join(piece.split())) for piece, is_linked in pieces if is_linked))
            branch.block = Block(text, in_links, structured)
            branch.size, branch.linked = len(text), in_links
        for child in branch.children:
            branch.size += child.size
            branch.linked += child.linked
            branch.has_title |= child.has_title
            branch.linked_headings += child.linked_headings
        if tag in HEADINGS and branch.size:
            link = branch.node.css_first("a[href]") or next((n for n in ancestors(branch.node) if n.tag == "a"), None)
            leads_away = link is not None and not _STAYS_ON_PAGE.search(link.attrs.sget("href"))
            is_link = leads_away and branch.linked > branch.size / 2
            branch.has_title |= tag == "h1" and not is_link
            branch.linked_headings += is_link
        _mark_cards(branch.children)
        self.branches[branch.node.mem_id] = branch

    def _gather(
        self,
        parent: LexborNode,
        branch: Branch,
        pieces: list[tuple[str, bool]],
        depth: int,
        *,
        structured: bool,
        linked: bool,
    ) -> None:
        for node in parent.iter(include_text=True) if depth < self._max_depth else ():
            if (text := node.text_content) is not None:
                pieces.append((text, linked))
            elif (tag := node.tag) in _UNREAD or not node.is_element_node:
                continue
            elif tag in _INLINE or parent.tag == "p":
                pieces.append((" " * (tag == "br"), linked))
                is_link = linked or tag == "button" or (tag == "a" and "href" in node.attrs)
                self._gather(node, branch, pieces, depth + 1, structured=structured, linked=is_link)
            elif (attributes := node.attributes).get("role") not in FURNITURE_ROLES:
                child = Branch(node, branch)
                self._fill(child, depth + 1, structured=structured and tag != "table", linked=linked)
                if child.size:
                    names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}".split()
                    is_site_part = attributes.get("role") in ("banner", "dialog", "search")
                    is_named = is_site_part or any(map(names_surrounding, names))
                    child.is_named_surrounding = is_named and not _reads_as_section(child, " ".join(names))
                    child.says_surrounding = _SURROUNDING_LABEL.match(child.opening) is not None
                    branch.children.append(child)

    def weigh(self, shared: set[str]) -> None:
        """`shared` are the texts that most pages of the site have."""
        prose = self.body.size - self.body.linked
        for branch in self.branches.values():
            content, noise = _weight(branch.block, shared) if branch.block else (0, 0)
            for child in branch.children:
                content, noise = content + child.content, noise + child.noise
            # A wrapper of the whole page is often named after its menu or sidebar.
            is_wrapper = branch.has_title or (branch.size - branch.linked > prose / 2 and not _is_comments(branch))
            branch.is_surrounding = branch.is_named_surrounding and not is_wrapper
            if branch.is_surrounding:
                content, noise = 0, branch.size * _DROPPED_WEIGHT
            elif _is_beside_content(branch, prose, is_wrapper=is_wrapper):
                content, noise = 0, branch.size
            branch.content, branch.noise = content, noise


def _weight(block: Block, shared: set[str]) -> tuple[float, float]:
    """Its content and its noise."""
    size = len(block.text)
    if block.text in shared:
        return 0, size
    if block.linked > _MOSTLY_LINKS * size:
        return 0, size * (0.5 if size > _SHORT else 1)  # a long link may be the title of an attached regulation
    if size < _SHORT and not block.structured and not ends_sentence(block.text):
        return size * _LABEL_WEIGHT, size * _LABEL_WEIGHT
    return size, 0


def _reads_as_section(branch: Branch, names: str) -> bool:
    """`social-security` and `related-parties` name parts of a regulation: prose with few links and no form."""
    if (
        branch.linked > branch.size / 10
        or branch.linked_headings
        or branch.node.css_first("input,textarea") is not None
    ):
        return False
    if branch.node.tag in HEADINGS and not any(map(names_surrounding, branch.node.attrs.sget("class").split())):
        return True  # its id is made of its words
    heading = branch.node.css_first(",".join(HEADINGS))
    words = _WORD_BREAK.sub(" ", heading.text()).lower().split() if heading is not None else []
    is_named_after_heading = len(words) > 1 and words == _WORD_BREAK.sub(" ", branch.node.id or "").lower().split()
    return is_named_after_heading or (branch.size > _LONGEST_TEASER / 2 and not _NEVER_PROSE.search(names.lower()))


def _is_comments(branch: Branch) -> bool:
    return "comment" in f"{branch.node.id} {branch.node.attrs.get('class')}".lower()


def _is_beside_content(branch: Branch, prose: int, *, is_wrapper: bool) -> bool:
    """Whether what it holds shows that it is no content, whatever its names are."""
    if branch.says_surrounding and not is_wrapper and branch.size < _MOST_BESIDE * prose:
        return True
    is_small_form = branch.node.tag == "form" and branch.size < _LONGEST_TEASER
    return 0 < branch.series < prose / 2 or is_small_form or _is_teaser(branch)


def _is_teaser(branch: Branch) -> bool:
    """A linked heading with a few lines under it leads to another page."""
    is_short = branch.size < _LONGEST_TEASER and bool(branch.children)
    return branch.linked_headings == 1 and not branch.has_title and is_short and not branch.opens_article()


def _mark_cards(siblings: list[Branch]) -> None:
    """Boxes of one kind that each have a picture, a few lines and a link to another page."""
    if len(siblings) < _FEWEST_CARDS:
        return
    kinds: dict[object, list[Branch]] = defaultdict(list)
    for each in siblings:
        if each.children and each.size < _LONGEST_CARD and not each.has_title and each.node.tag != "tr":
            kinds[each.node.tag, *each.node.attrs.sget("class").split()[:1]].append(each)
    for series in kinds.values():
        if len(series) >= _FEWEST_CARDS and all(map(_is_card, series)):
            size = sum(each.size for each in series)
            for each in series:
                each.series = size


def _is_card(branch: Branch) -> bool:
    if branch.linked_headings:
        return branch.linked_headings == 1 and not branch.opens_article()
    pictured = branch.node.css_first("a[href] img")
    return pictured is not None and branch.linked > 0 and not branch.opens_article()


def weigh_together(pages: Sequence[WeighedPage]) -> None:
    """Weigh the blocks of text that most pages have as noise. Copies of one page count once."""
    distinct = {page.texts for page in pages}
    uses = Counter(text for texts in distinct for text in texts)
    shared = {text for text, count in uses.items() if count >= max(2, len(distinct) * MOST_PAGES)}
    for page in pages if shared else ():
        page.weigh(shared)
