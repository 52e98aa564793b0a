"""The blocks inside a main that are the site's: its other pages repeat them. No name counts, and no own text goes."""

import re
from collections import Counter
from collections.abc import Sequence

from portal_extract.readers.formats import named_like_a_file
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.dom.tree import is_inside
from portal_extract.readers.html.left_out import HEADINGS, is_prose
from portal_extract.readers.html.suggestion.blocks import BlockPage, Branch
from portal_extract.readers.html.suggestion.names import block_selectors, place_selectors
from portal_extract.readers.html.suggestion.weights import ASKING, MENU_LINKS, Site
from portal_extract.text.normalize import normalize
from portal_extract.text.repeal import may_be_notice
from portal_extract.text.sentences import ends_sentence

_LETTERS = re.compile(r"[^\W\d]")  # not a number, nor an arrow
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_IN_FORCE = re.compile(
    normalize(r"in(?:to)? (?:force|effect)|takes? effect|effective|en vigueur|d'effet|prend effet")
    + normalize(r"|يعمل ب|سريان|حيز التنفيذ|لازم ?الاجرا|تاريخ اجرا")
)
_COPYRIGHT = "©"
_LONGEST_DATE = 40  # characters, with a label such as "Published on"
_MOST_DROPS = 12
_MOST_NEW_LABELS = 0.25  # of the text of a drop, in links that other pages do not repeat
_Use = tuple[BlockPage, Branch]


def drops_within(pages: Sequence[BlockPage], main: str | None, site: Site) -> dict[str, str]:
    """Their selectors, each with its text. Each is tried on all that it matches in all the pages.

    With no `main`, each page has that of its own options.
    """
    found = (
        (page, page.branches.get(node.mem_id))
        for page in pages
        for node in page.visible(main or page.options.main or MAINS)[:1]
    )
    mains = [(page, root) for page, root in found if root is not None]
    chosen: dict[str, list[_Use]] = {}
    tried, dropped = set[str](), set[Branch]()
    for page, root in mains:
        for branch in root.blocks():  # outer blocks come first
            if branch is root or branch in dropped or not _may_go(page, branch, site):
                continue
            named = block_selectors(branch.node)
            by_place = place_selectors(branch.node) if _starts_frame(page, branch, site) else []
            for name in (name for name in (*named, *by_place) if name not in tried):
                tried.add(name)
                uses = [use for use in _matches(mains, name) if use[1] not in dropped]
                if name not in named and not all(_is_in_frame(*use, site) for use in uses):
                    continue
                if _is_furniture(uses, len(mains), site):
                    chosen[name] = uses
                    dropped.update(inner for _, each in uses for inner in each.blocks())
                    break
    # A block that one page has alone may lie in a larger one on the others.
    shown = {
        name: [each for page, each in uses if each.parent not in dropped and page.is_shown(each)]
        for name, uses in chosen.items()
    }
    largest = sorted(filter(shown.get, shown), key=lambda name: -sum(each.size for each in shown[name]))
    return {
        name: " ".join(" ".join(each.text for each in shown[name][0].blocks()).split())
        for name in largest[:_MOST_DROPS]
    }


def _matches(mains: list[_Use], selector: str) -> list[_Use]:
    """Those that hold text. None at all if one is a part of a line, since that text was never weighed."""
    uses = []
    for page, root in mains:
        for node in page.matches(selector):
            if node.mem_id != root.node.mem_id and not is_inside(node, root.node):
                continue
            if branch := page.branches.get(node.mem_id):
                uses += [(page, branch)] if branch.size else []
            elif node.parent is not None and node.parent.mem_id in page.branches and node.tag not in ("nav", "footer"):
                return []
    return uses


def _may_go(page: BlockPage, branch: Branch, site: Site) -> bool:
    """What one page tells of a block."""
    if branch.has_own_prose or branch.has_title or branch.parent is None:
        return False
    runs = _runs(page, branch, site)
    if any(block.opens_article() for block in branch.blocks() if block.runs):
        return False
    if any(may_be_notice(run) or _IN_FORCE.search(normalize(run)) for run in runs):
        return False
    if _is_beside_text(page, branch) and sum(map(_is_date, runs)) == 1:
        return False  # the document's date, which others may share. Several are those of a list.
    statements = [run for run in runs if is_prose(run) and not run.endswith(ASKING)]
    # A repeated sentence may be the enacting formula, and a repeated name its signature. A home page may show both.
    if not branch.has_link:
        return _is_in_frame(page, branch, site) and not any(map(ends_sentence, statements))
    if _is_in_frame(page, branch, site):
        return True
    if branch.node.tag in HEADINGS or any(site.opens_or_closes(page, each) for each in branch.blocks()):
        return False
    if branch.size <= _LONGEST_DATE and any(map(_is_date, _labels(branch))):
        return False  # a date often links to an archive
    if not statements or branch.node.css_first("textarea") is not None:  # a question, or a form for comments
        return True
    # A repeated sentence in the flow of the text is the enacting formula, even with a button beside it.
    return branch.position not in page.text_span and not _is_beside_text(page, branch)


def _is_date(text: str) -> bool:
    return len(text) <= _LONGEST_DATE and _YEAR.search(text) is not None


def _is_in_frame(page: BlockPage, branch: Branch, site: Site) -> bool:
    """Whether it lies outside the page's text, and says only what the site's home page and listings say too."""
    if branch.position in page.text_span or branch.position == page.text_span.stop:
        return False
    if _is_beside_text(page, branch):
        return all(_COPYRIGHT in block.text for block in branch.blocks() if block.text)
    return all(site.is_on_hubs(page, run) for run in _runs(page, branch, site))


def _is_beside_text(page: BlockPage, branch: Branch) -> bool:
    """Whether it is in the element that holds the text. If that holds the whole page, only its paragraphs are."""
    if (holder := page.text_holder).size < page.body.size:
        return branch.is_within(holder)
    return branch.parent is holder and branch.node.tag == "p"


def _starts_frame(page: BlockPage, branch: Branch, site: Site) -> bool:
    """Deeper in the frame, a place would name one teaser of several. A link or two show too little of a block."""
    if len(_links(branch)) < MENU_LINKS and not any(block.runs for block in branch.blocks()):
        return False
    return _is_in_frame(page, branch, site) and not (branch.parent and _is_in_frame(page, branch.parent, site))


def _is_furniture(uses: list[_Use], pages: int, site: Site) -> bool:
    """What all the pages tell of the blocks that one selector matches."""
    holders = Counter(page.language for page in {page for page, _ in uses})
    # What a minority of the pages carry is a part of them, unless it is a list of links beside their text.
    with_text = {page for page, _ in uses if page.body.has_own_prose}
    is_extra = 2 * len(with_text) > holders.total() > 1 and all(_is_list_beside(*use) for use in uses)
    if not uses or not (2 * holders.total() >= pages or is_extra):
        return False

    def is_constant(page: BlockPage, count: int) -> bool:
        """A status, such as "Final" on most pages and "Draft" on a few, is not, though both repeat."""
        return count > site.most_copies and 2 * count >= (holders[page.language] if pages > 1 else site.pages)

    labels = {label for _, branch in uses for label in _labels(branch)}
    new, has_constant = 0, False
    for page, branch in uses:
        # A menu shows the present page's entry with no link.
        runs = [run for run in _runs(page, branch, site) if run not in labels]
        if not _may_go(page, branch, site) or any(map(site.is_rare, runs)):
            return False
        if not _is_in_frame(page, branch, site) and not all(is_constant(page, site.uses[run]) for run in runs):
            return False
        for block in branch.blocks():
            rare = [label for label in block.labels if site.mentions[label] < 2]
            if rare and any(map(named_like_a_file, _links(block))):
                return False  # a document's own annex
            # Its tags and its table of contents are a part of the text, and the teasers of a listing are all of it.
            if branch.position in page.text_span or (block.is_teaser and not page.body.has_own_prose):
                new += sum(len(t) for t in (*block.labels, *block.runs) if not is_constant(page, site.mentions[t]))
            elif len(rare) == len(block.labels):  # "Next" stands before another title on each page
                new += sum(map(len, rare))
            texts = filter(_LETTERS.search, (*block.runs, *block.labels))
            has_constant |= _COPYRIGHT in block.text or any(is_constant(page, site.mentions[text]) for text in texts)
    return has_constant and new <= _MOST_NEW_LABELS * sum(branch.size for _, branch in uses)


def _is_list_beside(page: BlockPage, branch: Branch) -> bool:
    is_list = len(_links(branch)) >= MENU_LINKS or branch.node.css_first("textarea") is not None
    return is_list and branch.position not in page.text_span


def _links(branch: Branch) -> list[str]:
    return [link.attrs.sget("href") for link in branch.node.css("a[href]")]


def _labels(branch: Branch) -> list[str]:
    return [label for block in branch.blocks() for label in block.labels]


def _runs(page: BlockPage, branch: Branch, site: Site) -> list[str]:
    """Its text outside links, less what speaks of another page or of the copyright."""
    blocks = (each for each in branch.blocks() if _COPYRIGHT not in each.text or site.is_own_text(each))
    return [run for block in blocks if not block.is_teaser for run in site.runs_of(page, block)]
