"""Following one series of numbers through a document."""

from collections import defaultdict
from collections.abc import Container
from itertools import pairwise

from portal_extract.text.openers import DivisionKind, Opener, read_opener
from portal_extract.text.ordinals import Number, is_first
from portal_extract.text.structure.candidates import CLEARLY_LARGER, Heading, Series
from portal_extract.text.structure.paragraphs import Lines

MOST_SKIPPED = 3  # repealed articles may be left out, so the numbering goes on after a gap of this many
_LONGEST_QUOTATION = 30  # articles; a longer series after a colon is the document's own
_RECENT_RUNS = 12  # how far back a series may be taken up again; it bounds the time


def opener_of(heading: Heading) -> Opener:
    assert heading.opener
    return heading.opener


def follows(earlier: Heading, later: Heading, most_skipped: int = 0) -> bool:
    return opener_of(later).follows(opener_of(earlier), most_skipped)


def name_of(heading: Heading) -> tuple[DivisionKind, Number, str]:
    opener = opener_of(heading)
    return opener.kind, opener.number, opener.inserted


def choose_in_series(headings: list[Heading], lines: Lines) -> set[Heading]:
    """Two languages side by side count up separately. So do large numbered headings and the lists under them."""
    series: defaultdict[tuple[Series | None, bool], list[Heading]] = defaultdict(list)
    chosen = set()
    for heading in headings:
        opener = opener_of(heading)
        if opener.number and opener.kind is not DivisionKind.PROVISO:
            series[heading.series, is_latin(opener) if heading.has_keyword else is_large(heading)].append(heading)
        elif opener.certain:
            chosen.add(heading)
    for members in series.values():
        fitting = _without_quotations(_confirmed(_without_overviews(members, lines), lines), lines)
        for earlier, later in pairwise(fitting):
            earlier.continued = follows(earlier, later, MOST_SKIPPED) or name_of(earlier) == name_of(later)
            later.restarts = not earlier.continued and opener_of(later).number <= opener_of(earlier).number
        chosen.update(fitting)
    return chosen


def is_large(heading: Heading) -> bool:
    return heading.prominence.larger >= CLEARLY_LARGER and not heading.authored


def is_latin(opener: Opener) -> bool:
    return opener.label[0] < "\u0600"


def runs_of(members: list[Heading], most_skipped: int = 0, breaks: Container[Heading] = ()) -> list[list[Heading]]:
    """The stretches in which each number follows the one before."""
    runs: list[list[Heading]] = []
    for heading in members:
        if runs and heading not in breaks and follows(runs[-1][-1], heading, most_skipped):
            runs[-1].append(heading)
        else:
            runs.append([heading])
    return runs


def _without_overviews(members: list[Heading], lines: Lines) -> list[Heading]:
    """A range such as "Articles 1 to 14" is no article if the first of them follows it.

    Nor is a number that stands over a chapter's heading, and comes again under it.
    """
    overviews = set()
    for heading, after in pairwise(members):
        if name_of(after) == name_of(heading):
            is_over_chapter = after.index == heading.index + 2 and read_opener(lines.elements[heading.index + 1].text)
            overviews.update([heading] if is_over_chapter or opener_of(heading).through else [])
    return [heading for heading in members if heading not in overviews]


def _confirmed(members: list[Heading], lines: Lines) -> list[Heading]:
    """The certain ones, and the doubtful ones that the numbering calls for."""
    confirmed: list[Heading] = []
    doubtful: list[Heading] = []
    for heading in [*members, None]:
        if heading and not opener_of(heading).certain:
            doubtful.append(heading)
            continue
        if doubtful:
            confirmed += _filling(doubtful, confirmed[-1] if confirmed else None, heading, lines)
            doubtful = []
        if heading:
            confirmed.append(heading)
    return confirmed


def _filling(doubtful: list[Heading], before: Heading | None, after: Heading | None, lines: Lines) -> list[Heading]:
    """Those of the doubtful lines between two certain openers that count on from the one, or up to the other."""
    filling: list[Heading] = []
    for chain in _chains(doubtful, before, after):
        own = [heading for heading in chain if heading is not before and heading is not after]
        anchors = len(chain) - len(own)
        if anchors < 2:
            own = _trimmed(own, chain, lines)
        is_series = len(own) >= (3 if before or after else 2) and (is_first(opener_of(own[0]).number) or len(own) > 2)
        if own and (anchors or is_series) and (not filling or filling[-1].index < own[0].index):
            filling += own
    return filling


def _chains(doubtful: list[Heading], before: Heading | None, after: Heading | None) -> list[list[Heading]]:
    """The lines sorted into chains that count up. Each joins the chain from `before` if it can, else the longest."""
    taken = {name_of(heading) for heading in (before, after) if heading}
    chains: list[list[Heading]] = [[before]] if before else []
    for heading in [*(h for h in doubtful if name_of(h) not in taken), *([after] if after else [])]:
        recent = range(max(len(chains) - _RECENT_RUNS, 0), len(chains))
        fitting = [place for place in recent if follows(chains[place][-1], heading)]
        best = max(fitting, key=lambda place: (chains[place][0] is before, len(chains[place]), place), default=None)
        chains.append([] if best is None else chains.pop(best))
        chains[-1].append(heading)
    return sorted(chains, key=lambda chain: chain[0].index)


def _trimmed(own: list[Heading], chain: list[Heading], lines: Lines) -> list[Heading]:
    """Without a number on both sides, a citation or a list item counts for nothing, nor does a line with no text."""
    start, end = 0, len(own)
    while start < end and own[start] is chain[start] and _is_weak(own[start]):
        start += 1
    while start < end and own[end - 1] is chain[end - 1 - len(own)] and _is_weak(own[end - 1]):
        end -= 1
    own = own[start:end]
    empty = sum(not one.runs_on and lines.after(one.index) == other.index for one, other in pairwise(own))
    return [] if 2 * empty >= len(own) else own


def _is_weak(heading: Heading) -> bool:
    return opener_of(heading).cites or not heading.has_keyword


def _is_introduced(heading: Heading, lines: Lines) -> bool:
    """Whether a sentence that ends in a colon leads to it, as to the new wording in an amendment."""
    before = lines.before(heading.index)
    if before is None or heading.authored or (above := lines.elements[before]).type == "Title":
        return False
    return above.text.rstrip(' -–—"«\xa0').endswith(":") and above.text.count(" ") > 2


def _without_quoted_twins(members: list[Heading], lines: Lines) -> list[Heading]:
    """Of two in a row with one number, the one that a colon leads to is a quotation."""
    quoted: set[Heading] = set()
    for pair in pairwise(members):
        if name_of(pair[0]) == name_of(pair[1]):
            introduced = [heading for heading in pair if _is_introduced(heading, lines)]
            quoted.update(introduced if len(introduced) == 1 else ())
    return [heading for heading in members if heading not in quoted]


def _without_quotations(members: list[Heading], lines: Lines) -> list[Heading]:
    """Leave out what interrupts a series: quoted articles, and stray numbers after which the series goes on."""
    members = _without_quoted_twins(members, lines)
    kept: list[list[Heading]] = []
    breaks = {
        later for earlier, later in pairwise(members) if not follows(earlier, later) and _is_introduced(later, lines)
    }
    for run in runs_of(members, MOST_SKIPPED, breaks):
        place = _resumed(kept, run, lines)
        if place is None:
            kept.append(run)
        else:
            del kept[place + 1 :]
            kept[place] += run
    own = kept[:1]
    for run in kept[1:]:
        if follows(own[-1][-1], run[0], MOST_SKIPPED) or not _is_quoted(run, lines):
            own.append(run)
    return [heading for run in own for heading in run]


def _resumed(kept: list[list[Heading]], run: list[Heading], lines: Lines) -> int | None:
    """The earlier run that this one continues, if all that stands between them can be an interruption."""
    if kept and name_of(kept[-1][-1]) == name_of(run[0]) and not _is_introduced(kept[-1][0], lines):
        return None  # it repeats the last number, as a note of an amendment does
    between = 0
    for place in range(len(kept) - 2, max(len(kept) - _RECENT_RUNS, 0) - 1, -1):
        interruption = kept[place + 1]
        between += len(interruption)
        if between > _LONGEST_QUOTATION or any(heading.authored for heading in interruption):
            return None
        if _is_second_series(interruption[0], run[0], lines):
            return None
        if follows(kept[place][-1], run[0]) and not is_first(opener_of(run[0]).number):
            is_list = not run[0].has_keyword
            return place if between <= 2 or is_list or _is_introduced(interruption[0], lines) else None
    return None


def _is_second_series(first: Heading, resuming: Heading, lines: Lines) -> bool:
    """A law and its implementing rules may be printed in turn, each with its own numbers and its own look."""
    are_headings = all(h.kind is DivisionKind.ARTICLE and h.is_display and not h.runs_on for h in (first, resuming))
    return are_headings and first.prominence != resuming.prominence and not _is_introduced(first, lines)


def _is_quoted(run: list[Heading], lines: Lines) -> bool:
    if is_first(opener_of(run[0]).number) or run[0].kind is not DivisionKind.ARTICLE or len(run) > _LONGEST_QUOTATION:
        return False
    return _is_introduced(run[0], lines)
