"""What trafilatura takes for the content of a page. It knows no stylesheet, so its reading is never delivered."""

import warnings
from itertools import pairwise
from typing import NamedTuple

from portal_extract.readers.html.css.css_path import shortest_selector
from portal_extract.readers.html.suggestion.blocks import BlockPage, Branch

_LEAST_SHARE = 0.9  # of the guessed text, that the element which stands for it must hold


class Guess(NamedTuple):
    main: str  # a selector of the smallest element that holds its text
    text: str


def guess_content(page: BlockPage) -> Guess | None:
    with warnings.catch_warnings(action="ignore"):  # its downloader, which is not used, warns of missing SOCKS support
        import trafilatura  # it takes half a second to import, which no crawl should pay

    if not (text := trafilatura.extract(page.tree.html or "", include_comments=False, favor_recall=True)):
        return None
    pairs, held = set(pairwise(text.split())), dict[Branch, int]()
    for branch in page.branches.values():
        own = sum(len(run) for run in branch.runs if " " in run and pairs.issuperset(pairwise(run.split())))
        held[branch] = own + sum(held[child] for child in branch.children)
    holders = (each for each in held if held[each] >= _LEAST_SHARE * held[page.body] > 0 and each.node.tag != "p")
    return Guess(shortest_selector(page.tree, next(holders, page.body).node), text)
