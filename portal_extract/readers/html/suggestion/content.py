"""The element of one page that holds its content."""

from portal_extract.readers.html.dom.tree import class_names
from portal_extract.readers.html.left_out import is_prose
from portal_extract.readers.html.suggestion.blocks import BlockPage, Branch
from portal_extract.readers.html.suggestion.weights import Site

_LEAST_SHARE = 0.85  # of its parent's content, for a child to be taken in its place
_LEAST_PART = 0.5  # of the content of the page, that its main must hold
_HEAD = 500  # characters between the title and the text, such as a number, a date and a summary
_TEXT_TAGS = frozenset(("p", "h2", "h3", "ol", "ul", "table"))
_NOT_CONTAINERS = (_TEXT_TAGS | {"dl", "li", "pre", "blockquote", "tbody", "tr", "h1", "figure"}) - {"table"}


def content_of(page: BlockPage, site: Site, among: str | None = None) -> Branch | None:
    """The narrowest that loses nothing. `among` names the only candidates. None if the page has no text of its own."""
    if among:
        rivals = filter(None, (page.branches.get(node.mem_id) for node in page.visible(among)))
        return max(rivals, key=lambda branch: _score(branch) + _HEAD * branch.has_title, default=None)
    if not page.body.content:
        return None
    large = (branch for branch in page.branches.values() if branch.content >= _LEAST_PART * page.body.content)
    best = max((each for each in large if each.node.tag not in _NOT_CONTAINERS), key=_score, default=page.body)
    while (inner := _main_child(best)) is not None and inner.content >= _LEAST_PART * page.body.content:
        best = inner
    best = _with_title(best)
    for branch in page.body.blocks():
        if _must_be_delivered(page, site, branch) and not branch.is_within(best) and page.is_shown(branch):
            best = next(outer for outer in best.lineage() if branch.is_within(outer))
    return best


def _must_be_delivered(page: BlockPage, site: Site, branch: Branch) -> bool:
    """Its own prose and figures, its formula and signature, and what stands between its title and its text."""
    if not branch.runs or branch is page.title:  # a rule can name a title that lies outside the main
        return False
    if branch.position in page.text_span and not branch.has_link:
        return any(site.is_rare(run) or is_prose(run) for run in site.runs_of(page, branch))
    # Only a hub with the same frame shows that such a line is no part of that frame.
    is_beside = site.opens_or_closes(page, branch) and any(hub.texts & page.texts for hub in site.hubs)
    if is_beside and (branch.position < page.text_span.start or _stands_alone(branch)):
        return True
    return site.is_own_prose(page, branch) or site.has_own_figures(page, branch)


def _stands_alone(branch: Branch) -> bool:
    """Whether the block that it adds to the text has no link. The title of a sidebar has its links beside it."""
    return not next(each for each in branch.lineage() if not each.parent or each.parent.has_own_prose).has_link


def _score(branch: Branch) -> float:
    return branch.content - branch.noise


def _main_child(branch: Branch) -> Branch | None:
    """The container inside that holds nearly all of the content, unless it is one of a series of sections."""
    inner = branch
    while inner.children:
        child = max(inner.children, key=lambda each: each.content)
        # What comes before the title is the site's, unless it is most of the page.
        before = inner.children[: inner.children.index(child)] if child.has_title else []
        banner = sum(each.content for each in before)
        rest = branch.content - banner if banner < child.content else branch.content
        if child.content < _LEAST_SHARE * rest or _continues_beside(child, inner):
            return None
        if child.node.tag not in _NOT_CONTAINERS:
            return child
        inner = child
    return None


def _continues_beside(child: Branch, parent: Branch) -> bool:
    """Whether its siblings are of its own kind, or are bare paragraphs and headings of the same text."""
    kind = (child.node.tag, class_names(child.node.attrs.sget("class"))[:1])
    for other in parent.children:
        if other is not child and other.content > other.noise:
            classes = class_names(other.node.attrs.sget("class"))[:1]
            is_alike = (other.node.tag, classes) == kind and bool(classes or other.node.tag == "section")
            is_text = other.node.tag in _TEXT_TAGS and parent.node.tag != "body"
            if is_alike or is_text or other.opens_article():
                return True
    return False


def _with_title(branch: Branch) -> Branch:
    """A regulation's number and date stand between its title and its text, so a near title is taken in."""
    outer = next((each for each in branch.lineage() if each.has_title), None)
    if outer is None or outer.parent is None:
        return branch
    return outer if outer.size - branch.size <= min(_HEAD, branch.size / 2 + 100) else branch


def widest_without_links(branch: Branch) -> Branch:
    """What stands beside the text with no link may be a closing formula, however many pages repeat it."""
    while (parent := branch.parent) is not None and parent.parent is not None:
        if any(other.has_link for other in parent.children if other is not branch) or parent.labels:
            break
        branch = parent
    return branch
