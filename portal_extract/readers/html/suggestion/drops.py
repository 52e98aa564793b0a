"""The blocks inside a main that the site's pages repeat and that hold links. No name counts, and no own text goes."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import inf

from portal_extract.readers.formats import named_like_a_file
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.dom.tree import is_inside
from portal_extract.readers.html.left_out import is_prose
from portal_extract.readers.html.suggestion.blocks import HEADINGS, BlockPage, Branch
from portal_extract.readers.html.suggestion.names import block_selectors, is_generated
from portal_extract.readers.html.suggestion.weights import Site
from portal_extract.text.sentences import ends_sentence

_LETTERS = re.compile(r"[^\W\d]{2}")  # not a number, nor an arrow
_YEAR = re.compile(r"(?<![\d©])(?<!© )\d{4}(?!\d)")
_LONGEST_DATE = 30  # characters
_MOST_DROPS = 12
_FEWEST_TEASERS = 3
_MOST_NEW_LABELS = 0.25  # of the text of a drop, in links that no other page has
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
            if branch is root or branch in dropped or not branch.has_link or not _may_go(page, branch, site):
                continue
            for name in (name for name in block_selectors(branch.node) if name not in tried):
                tried.add(name)
                if (uses := _matches(mains, name)) and _is_furniture(name, uses, len(mains), site):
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
        for node in (node for node in page.matches(selector) if node == root.node or is_inside(node, root.node)):
            if branch := page.branches.get(node.mem_id):
                uses += [(page, branch)] if branch.size else []
            elif node.parent is not None and node.parent.mem_id in page.branches and node.tag not in ("nav", "footer"):
                return []
    return uses


def _may_go(page: BlockPage, branch: Branch, site: Site) -> bool:
    """What one page tells of a block."""
    if branch.has_own_prose or branch.has_title or branch.node.tag in HEADINGS or branch.parent is None:
        return False
    if any(block.opens_article() for block in branch.blocks() if block.runs):
        return False
    if branch.size <= _LONGEST_DATE and any(_YEAR.search(block.text) for block in branch.blocks()):
        return False  # the document's date, which often links to an archive, and which others may share
    statements = (run for run in _runs(page, branch) if is_prose(run) and not run.endswith(tuple("?؟!")))
    if not any(statements) or branch.node.css_first("textarea") is not None:  # a question, or a form for comments
        return True
    # A repeated sentence in the flow of the text is the enacting formula, even with a button beside it.
    siblings = () if branch.parent is page.body else branch.parent.children
    is_beside_prose = any(site.is_own_prose(page, other) for other in siblings)
    return branch.position not in page.text_span and not is_beside_prose


def _is_furniture(name: str, uses: list[_Use], pages: int, site: Site) -> bool:
    """What all the pages tell of the blocks that one selector matches."""
    texts: defaultdict[BlockPage, set[str]] = defaultdict(set)
    for page, branch in uses:
        texts[page].update(text for block in branch.blocks() for text in (*block.runs, *block.labels))
    # A name such as `post-269` on a few pages stands for one document, which will have a page of its own.
    if len(texts) < min(2, pages) or (is_generated(name) and 2 * len(texts) < pages):
        return False
    in_language = Counter(page.language for page in texts)
    # A table of contents is on every page too, but no word of it is.
    copies = Counter((page.language, text) for page in texts for text in texts[page] if _LETTERS.search(text))
    if not any(
        2 * count >= in_language[language] and count >= min(2, pages) for (language, _), count in copies.items()
    ):
        return False
    linked = {branch for _, branch in uses if branch.has_link}
    for page, branch in uses:
        runs = _runs(page, branch)
        # "In force" on most pages and "Repealed" on a few is no furniture, though both repeat.
        is_constant = all(not site.is_rare(run) and 2 * site.uses[run] >= in_language[page.language] for run in runs)
        # A notice that only some documents carry may have a link too. A list of teasers has one for each.
        is_notice = 2 * len(texts) < pages and any(map(is_prose, runs)) and len(_links(branch)) < _FEWEST_TEASERS
        if is_notice or not is_constant or not _may_go(page, branch, site):
            return False
        if runs and not branch.has_link and not _continues_furniture(page, branch, linked):
            return False
    return _new_labels(uses, site) <= _MOST_NEW_LABELS * sum(branch.size for _, branch in uses)


def _continues_furniture(page: BlockPage, branch: Branch, furniture: set[Branch]) -> bool:
    """Opening hours or an address, with no sentence, after the text has ended and the site's links have begun."""
    before = (each for each in branch.parent.children if each.position < branch.position) if branch.parent else ()
    has_sentence = any(ends_sentence(block.text) for block in branch.blocks())
    return not has_sentence and any(each in furniture and each.position > page.text_span.stop for each in before)


def _new_labels(uses: list[_Use], site: Site) -> float:
    """The characters of the links that no other page names. A document's own annex outweighs everything."""
    size = 0
    for block in (block for _, branch in uses for block in branch.blocks()):
        new = [label for label in block.labels if site.mentions[label] < 2]
        if new and any(map(named_like_a_file, _links(block))):
            return inf
        if len(new) == len(block.labels):  # "Next" stands before another title on each page
            size += sum(map(len, new))
    return size


def _links(branch: Branch) -> list[str]:
    return [link.attrs.sget("href") for link in branch.node.css("a[href]")]


def _runs(page: BlockPage, branch: Branch) -> list[str]:
    return [run for block in branch.blocks() for run in block.runs if not page.repeats_title(block, run)]
