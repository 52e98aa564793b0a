"""Tab panels and slides: siblings of one kind, of which one at most is shown."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.content.removals import text_of
from portal_extract.readers.html.dom.tree import (
    ancestors,
    elements_after,
    elements_before,
    is_inside,
    parent_of,
    previous_element,
)
from portal_extract.readers.html.style import roles
from portal_extract.readers.html.widgets.controls import LONGEST_LABEL, handler_of
from portal_extract.readers.html.widgets.opening import Pair
from portal_extract.readers.html.widgets.signs import (
    LEVELS,
    NEIGHBOURS,
    PANEL_NAMES,
    SLIDER_NAMES,
    Access,
    Signs,
    lasting_classes,
    names_of,
)

_ONE_SLIDE = re.compile(r"slide(?![a-z])|item|cell")
_ARROW = re.compile(
    r"(?<![a-z])(?:next|prev(?:ious)?|suivant|précédent)(?![a-z])|التالي|السابق|بعدی|قبلی|^\s*[‹›«»❮❯<>←→]\s*$"
)


class PanelSets:
    def __init__(self, signs: Signs) -> None:
        self.pairs: list[Pair] = []  # each tab and its panel
        self._signs = signs
        self._main = signs.main
        self._controls = signs.controls
        self._judged: dict[int, Access] = {}

    def judge(self, node: LexborNode, hiding: str) -> Access:
        if node.mem_id not in self._judged:
            members = self._signs.siblings_alike(node)
            verdict = self._judge_group(members, node, hiding)
            verdicts = verdict if isinstance(verdict, list) else [verdict] * len(members)
            self._judged |= {member.mem_id: each for member, each in zip(members, verdicts, strict=True)}
        return self._judged[node.mem_id]

    def _judge_group(self, members: list[LexborNode], node: LexborNode, hiding: str) -> Access | list[Access]:
        """One verdict for all, or one for each."""
        around = list(islice(ancestors(node), 2))
        if self._are_slides(members, node, around):
            return self._judge_slides(members)
        is_bare = node.tag == "p" and not lasting_classes(node) and not node.id  # such paragraphs are alike in any text
        if len(members) < 2 or is_bare or self._count_shown(members) > 1:
            return Access.HIDDEN
        has_sign = self._signs.has_own_sign(node, hiding) or PANEL_NAMES.search(names_of(around[0])) is not None
        links = [self._controls.linking_to(each) for each in members]
        if sum(map(bool, links)) > 1:
            return self._pair(members, [next(iter(each), None) for each in links], has_sign=has_sign)
        if any(roles.OPEN in each.attrs or self._controls.naming(each) for each in members):
            return Access.HIDDEN  # its siblings are named by their controls, and it is not
        return self._by_rows(members, node, around[0], has_sign=has_sign)

    def _by_rows(
        self, members: list[LexborNode], node: LexborNode, parent: LexborNode, *, has_sign: bool
    ) -> Access | list[Access]:
        """By the arrows or the row of tabs near them."""
        rows = list(self._rows_near(members))
        arrows = (each for row in rows for each in row if self._controls.is_visible(each))
        if lasting_classes(node) and any(_ARROW.search(f"{names_of(each)} {text_of(each)}".lower()) for each in arrows):
            return Access.OPEN
        rows = [row for row in rows if not any(self._controls.names_another(each, parent) for each in row)]
        for row in rows:
            if len(row) == len(members):
                return self._pair(members, list(row), has_sign=has_sign)
        before = previous_element(members[0]) or previous_element(parent)
        if has_sign and before is not None and len(row := self._controls.plain_row_in(before)) == len(members):
            return self._pair(members, list(row), has_sign=has_sign)
        return Access.DOUBT if has_sign and rows else Access.HIDDEN

    def _are_slides(self, members: list[LexborNode], node: LexborNode, around: list[LexborNode]) -> bool:
        """Not the paragraphs of one slide, which have a carousel's name around them too."""
        if len(members) == 1 and not self._signs.repeats(node):
            return False
        holders = (each for each in around if _ONE_SLIDE.search(names_of(each)))
        if any(len(self._signs.siblings_alike(each)) > 1 and SLIDER_NAMES.search(names_of(each)) for each in holders):
            return False
        return SLIDER_NAMES.search(" ".join(map(names_of, (node, *around)))) is not None

    def _judge_slides(self, slides: list[LexborNode]) -> Access | list[Access]:
        """A carousel that moves its slides sideways hides none of them, so one that is hidden may be retired."""
        if self._count_shown(slides) > 1:
            return Access.DOUBT
        return [Access.DOUBT if self._signs.is_hidden_twice(each) else Access.OPEN for each in slides]

    def _count_shown(self, members: list[LexborNode]) -> int:
        return sum(self._controls.is_visible(each) and roles.OPEN not in each.attrs for each in members)

    def _pair(self, members: list[LexborNode], controls: list[LexborNode | None], *, has_sign: bool) -> list[Access]:
        pairs = [Pair(each, panel) for each, panel in zip(controls, members, strict=True) if each is not None]
        pairs = [pair for pair in pairs if self._controls.is_visible(pair.control)]
        is_sure = has_sign or any(
            handler_of(each) or self._signs.says_it_opens(each, each.parent or each) for each, _ in pairs
        )
        if is_sure:
            self.pairs += pairs
        reached = {panel.mem_id for _, panel in pairs}
        verdict = Access.OPEN if is_sure else Access.DOUBT
        return [verdict if each.mem_id in reached else Access.HIDDEN for each in members]

    def _rows_near(self, members: list[LexborNode]) -> Iterator[list[LexborNode]]:
        """The rows of controls before and after the panels, the nearest first."""
        first, last = members[0], members[-1]
        for _ in range(LEVELS):
            for side, order in ((elements_before(first), -1), (elements_after(last), 1)):
                loose = []
                for each in islice(side, len(members) + NEIGHBOURS):
                    if row := self._controls.row_in(each):
                        yield row
                    elif self._controls.is_control(each):
                        loose.append(each)
                    elif len(text_of(each)) > LONGEST_LABEL or (loose and each.text().strip()):
                        break
                if len(loose) > 1:
                    yield loose[::order]
            if (parent := parent_of(first)) is None or not is_inside(parent, self._main):
                return
            first = last = parent
