"""How much of the text under each element is the page's own, by what the site's other pages repeat."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import islice, takewhile

from portal_extract.readers.html.left_out import HEADINGS, is_prose
from portal_extract.readers.html.suggestion.blocks import BlockPage, Branch, letters_of
from portal_extract.text.fingerprint import fingerprint, most_copies, wording
from portal_extract.text.sentences import ends_sentence

_STRUCTURED = frozenset(("li", "td", "th", "dt", "dd", "pre", "summary", "caption", *HEADINGS))
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\W]+")
# Words in the class or id of what stands around the content of most sites. They count only for a page that is alone.
_SURROUNDING = re.compile(
    r" (?:comments?|commentaires?|commentlist|disqus|respond|related|similar|recommended|popular|trending|newsletter"
    r"|subscribe|signup|sidebar|cookies?|consent|modal|popup|promo|sponsored|ads?|advert\w*|footer|colophon|copyright"
    r"|masthead|navbar|nav|navigation|menu|author|bio|pied|bandeau|entete) "
)
_HOME = re.compile(r"([^?]*/)(?:(?:index|default)[.\w]*)?", re.I)
ASKING = tuple("?؟!")
MENU_LINKS = 3  # fewer are the buttons of a text
_LONGEST_TEASER, _TEASER_DEPTH = 900, 4  # characters, and blocks from its title outwards
_MOSTLY_LINKS = 0.7
_LABEL_WEIGHT = 0.3  # as content and as noise alike
_SHORT = 40  # characters: a shorter block that is no sentence, item or cell is probably a label


class Site:
    """Weighs its pages. Copies of one page count once."""

    def __init__(self, pages: Sequence[BlockPage], lost: Collection[str] = (), hubs: Sequence[BlockPage] = ()) -> None:
        """`lost` are the fingerprints of prose that a whole crawl has shown to be a page's own.

        `hubs` are more pages, of which only home pages and listings count, and only as such.
        """
        distinct = {page.texts: page for page in pages}
        self.mentions = Counter(text for texts in distinct for text in texts)  # pages, by text
        # The same outside links: a title stays a page's own, although every menu names it.
        self.uses = Counter(run for page in distinct.values() for run in page.runs)
        self.most_copies = most_copies(len(distinct))
        self.pages, self._many = len(distinct), max(2, len(distinct) / 2)
        # One that shares no text with the others cannot tell its own prose from the site's.
        self.alone = {page for page in pages if all(self.mentions[text] < 2 for text in page.texts)}
        self._lost, self._fingerprint = lost, cache(fingerprint)
        self._titles: dict[str, set[BlockPage]] = {}
        blocks = (each for page in distinct.values() for each in page.branches.values())
        self._first_headings = Counter(each.text for each in blocks if each.node.tag == "h1")
        self._wordings = Counter(key for page in distinct.values() for key in self._wordings_in(page))
        for page, heading in {page: self._title_of(page) for page in pages}.items():
            page.title = heading
            for title in (page.window_title, heading.text if heading else ""):
                self._titles.setdefault(title, set()).add(page)
        for page in pages:
            self._weigh(page)
        candidates = {page.texts: page for page in (*hubs, *pages)}.values()
        self.hubs = [page for page in candidates if self._is_hub(page, pages)]

    def is_rare(self, text: str) -> bool:
        return self.uses[text] <= self.most_copies

    def is_rare_wording(self, text: str) -> bool:
        """A line that differs from page to page only in a date is not rare."""
        return self._wordings[self._fingerprint(text)] <= self.most_copies

    def runs_of(self, page: BlockPage, branch: Branch) -> list[str]:
        """Less those that name a page, as the last step of a breadcrumb trail does, or the title beside "Next"."""
        is_heading = branch.node.tag in HEADINGS
        return [run for run in branch.runs if is_heading or not (run in page.headings or run in self._titles)]

    def is_own_text(self, branch: Branch) -> bool:
        """However short it is."""
        return any(map(self.is_rare, branch.runs)) and self.is_rare_wording(" ".join(branch.runs))

    def has_own_figures(self, page: BlockPage, branch: Branch) -> bool:
        """As "Decree 12" or "In force from 3 May" has: other pages have that line with other figures."""
        text = " ".join(filter(self.is_rare, self.runs_of(page, branch)))
        is_field = bool(wording(text)) and not (branch.labels or branch.is_teaser or "©" in text)
        return is_field and any(map(str.isdigit, text)) and not self.is_rare_wording(text)

    def is_own_prose(self, page: BlockPage, branch: Branch) -> bool:
        """The check for lost prose, on the text of one block."""
        text = " ".join(self.runs_of(page, branch))
        if branch.is_teaser or not is_prose(text):
            return False
        is_rare = self.is_rare_wording(text) and any(map(self.is_rare, branch.runs))
        return self._fingerprint(text) in self._lost or (is_rare and page not in self.alone)

    def is_on_hubs(self, page: BlockPage, run: str) -> bool:
        """Whether the pages that are no documents have it too, which shows that it is no signature or formula."""
        hubs = [hub for hub in self.hubs if hub.language == page.language] or self.hubs
        return 2 * sum(run in hub.runs for hub in hubs) > len(hubs)

    def opens_or_closes(self, page: BlockPage, branch: Branch) -> bool:
        """A line beside the text may be its formula or signature. One that asks is none, nor is a copyright."""
        if branch not in page.lines_around_text or branch.is_teaser:
            return False
        is_statement = not branch.text.endswith(ASKING) and "©" not in branch.text
        return is_statement and not all(self.is_on_hubs(page, run) for run in self.runs_of(page, branch))

    def _is_hub(self, page: BlockPage, pages: Sequence[BlockPage]) -> bool:
        """A home page, whose folder holds the others, or a listing, which has links of its own and no prose."""
        folder = _HOME.fullmatch(page.url)
        alike = [each for each in pages if each.language == page.language] if folder else []
        is_home = folder is not None and 2 * sum(each.url.startswith(folder[1]) for each in alike) > len(alike)
        # Documents may share all their prose. That of the frame is on most pages.
        has_prose = page.body.has_own_prose or any(is_prose(run) and self.uses[run] < self._many for run in page.runs)
        if has_prose and not is_home:
            return False
        has_entries = sum(self.mentions[label] < self._many for label in page.texts - page.runs) >= MENU_LINKS
        return (is_home or has_entries) and not any(each.opens_article() for each in page.body.blocks() if each.runs)

    def _wordings_in(self, page: BlockPage) -> set[str]:
        return {self._fingerprint(" ".join(branch.runs)) for branch in page.branches.values() if branch.runs}

    def _weigh(self, page: BlockPage) -> None:
        last = 0
        for branch in page.branches.values():
            if branch.node.tag in HEADINGS and not branch.runs and self._titles.get(branch.text, {page}) != {page}:
                self._mark_teaser(page, branch)
        for branch in page.branches.values():
            branch.content, branch.noise = self._weight(page, branch)
            branch.has_title = branch is page.title
            branch.has_own_prose = self.is_own_prose(page, branch)
            last = max(last, branch.position) if branch.has_own_prose else last
            for child in branch.children:
                branch.content += child.content
                branch.noise += child.noise
                branch.has_title |= child.has_title
                branch.has_own_prose |= child.has_own_prose
            if page in self.alone and _is_named_as_surrounding(page, branch):
                for each in branch.blocks():
                    each.content, each.noise = 0, each.size
        page.text_span = range(page.title.position if page.title else last, last)

    def _mark_teaser(self, page: BlockPage, heading: Branch) -> None:
        """Around a link to another page: the widest short block whose own text stands in that page."""
        sources, teaser = self._titles[heading.text] - {page}, heading
        for outer in islice(heading.lineage(), _TEASER_DEPTH):
            is_quoted = all(_quotes(each, sources) for each in outer.blocks() if self.is_own_text(each))
            if outer.size > _LONGEST_TEASER or any(each is page.title for each in outer.blocks()) or not is_quoted:
                break
            teaser = outer
        for block in teaser.blocks():
            block.is_teaser = True

    def _title_of(self, page: BlockPage) -> Branch | None:
        """Its own `h1`, else what the window's title names, else a heading. One that others repeat names the site."""
        own = [each for each in page.body.blocks() if any(map(self.is_rare, each.runs)) or self._heads_few(each)]
        before_text = list(takewhile(lambda each: each.node.tag in HEADINGS or not self.is_own_prose(page, each), own))
        headings = [each for each in before_text if each.node.tag in HEADINGS]
        named = [each for each in (*headings, *before_text) if not each.has_link and each.text in page.window_title]
        choices = (*(each for each in own if each.node.tag == "h1"), *named, *headings)
        return next(filter(page.is_shown, choices), None)

    def _heads_few(self, branch: Branch) -> bool:
        """Other pages may name a title beside "Next", but not as their own."""
        return branch.node.tag == "h1" and bool(branch.runs) and self._first_headings[branch.text] == 1

    def _weight(self, page: BlockPage, branch: Branch) -> tuple[float, float]:
        """The content and the noise of its own text."""
        size = len(branch.text)
        if not branch.runs or sum(map(len, branch.labels)) > _MOSTLY_LINKS * size:
            most = min(2, self._many - 1)  # a chapter's own contents are in the book's too
            if page not in self.alone and all(self.mentions[label] <= most for label in branch.labels):
                return size * _LABEL_WEIGHT, 0  # its own table of contents, or its annexes
            return 0, size * (0.5 if size > _SHORT else 1)  # a long link may be the title of an attached regulation
        if (copies := min(self.uses[run] for run in branch.runs)) > self.most_copies:
            return size / copies**2, size * (1 - 1 / copies)
        if size < _SHORT and branch.node.tag not in _STRUCTURED and not ends_sentence(branch.text):
            return size * _LABEL_WEIGHT, size * _LABEL_WEIGHT
        return size, 0


def _quotes(block: Branch, sources: set[BlockPage]) -> bool:
    excerpts = [letters_of(run) for run in block.runs]
    return any(all(each in source.letters for each in excerpts) for source in sources)


def _is_named_as_surrounding(page: BlockPage, branch: Branch) -> bool:
    """A wrapper of the whole page is often named after its menu or sidebar. Comments may be most of a page too."""
    names = f"{branch.node.attrs.sget('class')} {branch.node.attrs.sget('id')}"
    is_most = branch.size - branch.linked > (page.body.size - page.body.linked) / 2 and "comment" not in names
    return _names_surrounding(names) and not (branch.has_title or is_most or branch.opens_article())


@lru_cache(maxsize=4096)
def _names_surrounding(names: str) -> bool:
    return _SURROUNDING.search(f" {_WORD_BREAK.sub(' ', names).lower()} ") is not None
