"""The last step of publishing: marking what is no longer in force.

It reads the export as this run leaves it, since a copy's mark depends on what became of its original.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from portal_extract.model import Problem
from portal_extract.publish.copies import Copies, CopyState
from portal_extract.publish.labels import Labels
from portal_extract.publish.link_graph import LinkGraph
from portal_extract.publish.run import OpenRun
from portal_extract.reasons import Obsolete, Reason
from portal_extract.store.records import Case, Page, Publication
from portal_extract.text.normalize import normalize
from portal_extract.text.render import plain_text
from portal_extract.text.repeal import in_name, may_be_notice, notice_of

_LESSER_CASES = (Reason.HAS_GAPS, Reason.LOST_PROSE)  # a URL has one case, and these come back later
_Said = dict[str, Obsolete | None]


def mark_obsolete(run: OpenRun, graph: LinkGraph, labels: Labels, cases: list[Case]) -> list[Case]:
    """Bring the marks of all documents up to date, and give `cases` with those that the marks add."""
    current = {publication.url: publication for publication in run.store.published()}
    ruled, by_link = _by_rule(run, current), _by_link(run, graph, labels)
    # A rule overrules the document's own notice, and that the label of a link.
    said = {url: ruled.get(url, _by_notice(run, each) or by_link.get(url)) for url, each in current.items()}
    marks = {url: kind for url, kind in said.items() if kind}
    copies = Copies(run, current, marks).compare()
    by_url = {case.url: case for case in cases}
    undismissed = {case.url for case in run.store.open_cases() if case.reason == Reason.OBSOLETE}
    for url, publication in current.items():
        copy = CopyState() if url in ruled else copies.get(url, CopyState())
        kind = marks.get(url, copy.obsolete)
        _save(run, publication, replace(publication, obsolete=kind, superseded=None if kind else copy.superseded))
        problem = Problem(Reason.OUTDATED_COPY, copy.case) if copy.case and not kind else None
        before = run.published.get(url)
        is_news = before is None or before.obsolete != kind
        if url in marks and url not in ruled and (is_news or url in undismissed):
            problem = Problem(Reason.OBSOLETE, _why(run, publication, marks[url]))
        if problem and (url not in by_url or by_url[url].reason in _LESSER_CASES):
            by_url[url] = run.case(url, problem, publication)
    return list(by_url.values())


def _by_rule(run: OpenRun, current: Mapping[str, Publication]) -> _Said:
    """None where a rule says that the document is in force."""
    found: _Said = {}
    for url in current if any(rule.obsolete is not None for rule in run.config.rule) else ():
        said = next((rule.obsolete for rule in run.rules(url) if rule.obsolete is not None), None)
        if said is not None:
            found[url] = "repealed" if said is True else said or None
    return found


def _by_notice(run: OpenRun, publication: Publication) -> Obsolete | None:
    """A version from an earlier format has no mark, so the latest reading of the same text counts."""
    published, page = run.texts.extraction(publication.extraction), run.pages.get(publication.url)
    latest = run.texts.extraction(page.extraction) if page and page.extraction else published
    return latest.obsolete if latest.identity == published.identity else published.obsolete


def _by_link(run: OpenRun, graph: LinkGraph, labels: Labels) -> _Said:
    """A restricted draft may already call an open rule repealed. That is neither true yet, nor for all to know."""
    links = (each for each in graph.obsolete_links if labels.may_show(each[0], each[1]))
    return {link: in_name(label) for url, link, label in links if _is_shown(run, run.pages[url], label)}


def _is_shown(run: OpenRun, page: Page, label: str) -> bool:
    """A template may give every link a badge that says "repealed", and hide those that do not apply."""
    if not page.extraction:
        return True
    removed = run.store.removals(run.texts.extraction(page.extraction))
    if not any(each.kind == "hidden" and may_be_notice(each.text) for each in removed):
        return True
    shown = plain_text(run.texts.content(page.extraction).elements)
    return normalize(label).replace(" ", "") in normalize(shown).replace(" ", "")


def _why(run: OpenRun, publication: Publication, kind: Obsolete) -> str:
    notice = notice_of(run.store.content(run.texts.extraction(publication.extraction)))
    cause = f'it says "{notice[1]}"' if notice else "the label of a link to it says so"
    return f"its rows are marked as {kind}: {cause}"


def _save(run: OpenRun, before: Publication, after: Publication) -> None:
    if after == before:
        return
    if before.run == run.id:
        run.store.mark_publication(after)
    else:
        run.store.publish(replace(after, run=run.id, change=None, cause=None, changed_at=before.text_since))
