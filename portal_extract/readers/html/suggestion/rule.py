"""A rule for each template of a site: the selector that holds its pages' own text, and the drops that go with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from portal_extract.readers.html.css.css_path import CssPaths
from portal_extract.readers.html.suggestion.blocks import BlockPage, Branch
from portal_extract.readers.html.suggestion.content import content_of, widest_without_links
from portal_extract.readers.html.suggestion.drops import drops_within
from portal_extract.readers.html.suggestion.names import child_selectors, fragility, own_selectors
from portal_extract.readers.html.suggestion.weights import Site

_MOST_TRIED = 24  # selectors
_MOST_CANDIDATES = 3
_MOST_TEMPLATES = 8
_MOST_EXCEPTIONS = 0.2  # of the pages that have a selector, the share that may need another rule
_LEAST_MERIT = 0.1  # of a selector that takes in the whole site, and at least loses nothing
_SOME_FURNITURE = 200  # characters; a page with less around its text does not tell selectors apart
_COST_OF_FRAGILITY = 5  # so a path must suit two thirds more pages than an id, to be preferred
_LOSES = -1.0
_Merits = dict[str, dict[BlockPage, float]]  # by selector


class SuggestedRule(NamedTuple):
    main: str
    drop: tuple[str, ...] = ()
    title: str | None = None


class Template(NamedTuple):
    rule: SuggestedRule
    pages: list[BlockPage]


def templates(
    pages: Sequence[BlockPage], site: Site, among: str | None = None, guessed: Sequence[str] = ()
) -> list[Template]:
    """The commonest first. A page that no selector suits is in none. `guessed` selectors are tried too."""
    merits, found, left = _merits(pages, site, among, guessed), list[Template](), list(pages)
    while left and len(found) < _MOST_TEMPLATES and (ranked := _ranked(merits, left)):
        main = ranked[0]
        members = [page for page in left if merits[main][page] > 0]
        rule = SuggestedRule(main, tuple(drops_within(members, main, site)), _title(members, main))
        found.append(Template(rule, members))
        left = [page for page in left if merits[main][page] <= 0]
    return found


def candidate_mains(page: BlockPage, guessed: Sequence[str] = ()) -> list[str]:
    """Selectors of different elements of one page, the best first, and then the `guessed` ones."""
    by_element: dict[int, str] = {}
    for name in _ranked(_merits([page], Site([page]), None, guessed), [page]):
        by_element.setdefault(page.visible(name)[0].mem_id, name)
    best = dict(islice(by_element.items(), _MOST_CANDIDATES))
    return [*best.values(), *(name for name in guessed if any(each.mem_id not in best for each in page.visible(name)))]


def _merits(pages: Sequence[BlockPage], site: Site, among: str | None, guessed: Sequence[str]) -> _Merits:
    wanted = {page: content_of(page, site, among) for page in pages}
    votes = Counter(name for branch in wanted.values() if branch for name in _selectors_for(branch, alone=bool(among)))
    # The pages of a rare template have few votes, so some pages name their own first choice.
    firsts = [own_selectors(branch.node)[0] for branch in wanted.values() if branch]
    names = [name for counts in (votes, Counter(firsts)) for name, _ in counts.most_common(_MOST_TRIED)]
    names += [*guessed, "body"] if votes and not among else []
    return {name: {page: _merit(page, name, wanted[page]) for page in pages} for name in dict.fromkeys(names)}


def _selectors_for(branch: Branch, *, alone: bool) -> Iterator[str]:
    """For the element and, unless it must be taken `alone`, for those around it."""
    for each in [branch] if alone else branch.lineage():
        yield from own_selectors(each.node)
    if branch.parent is not None:
        yield from child_selectors(branch.node)
        yield CssPaths(None, by_id=False).of(branch.node)


def _merit(page: BlockPage, selector: str, wanted: Branch | None) -> float:
    """0 unless it matches one element; 1 if that holds the page's content and none of the site's links."""
    found = page.visible(selector)
    if len(found) != 1:
        return 0
    if wanted is None:  # a list of links has no content to speak of, and still needs a main
        return _LEAST_MERIT
    branch = page.branches.get(found[0].mem_id)
    if branch is None or not wanted.is_within(branch):
        return _LOSES
    ideal = widest_without_links(wanted)
    merit = 1 - abs(branch.size - ideal.size) / (page.body.size - wanted.size + _SOME_FURNITURE)
    return max(_LEAST_MERIT, merit)


def _ranked(merits: _Merits, pages: Sequence[BlockPage]) -> list[str]:
    totals = {}
    for name, by_page in merits.items():
        suited = [by_page[page] for page in pages if by_page[page] > 0]
        losing = sum(by_page[page] == _LOSES for page in pages)
        if suited and losing <= _MOST_EXCEPTIONS * (len(suited) + losing):
            totals[name] = sum(suited) * (1 - _COST_OF_FRAGILITY * fragility(name)) - losing
    return sorted(totals, key=lambda name: -totals[name])


def _title(pages: Sequence[BlockPage], main: str) -> str | None:
    """A selector for the titles that lie outside the main. It must find nothing else there, on any page."""
    roots = {page: root for page in pages if (root := page.branches.get(page.visible(main)[0].mem_id))}
    outside = {page: page.title for page, root in roots.items() if page.title and not root.has_title}
    first = next(iter(outside.values()), None)
    names = [*own_selectors(first.node), *child_selectors(first.node)] if first else []
    for name in sorted(names, key=lambda name: name != "h1"):
        found = {page: _first_outside(page, name, root) for page, root in roots.items()}
        right = sum(branch is outside.get(page) for page, branch in found.items() if branch)
        # Where a page has its title in the main, a heading of the site must not take its place.
        repeated = (page for page, branch in found.items() if branch and branch.content < branch.noise)
        is_harmless = not any(roots[page].has_title for page in repeated)
        if is_harmless and 2 * right > len(outside):
            return name
    return None


def _first_outside(page: BlockPage, selector: str, root: Branch) -> Branch | None:
    branches = filter(None, (page.branches.get(node.mem_id) for node in page.matches(selector)))
    return next((each for each in branches if not each.is_within(root) and page.is_shown(each)), None)
