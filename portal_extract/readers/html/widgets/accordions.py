"""A hidden element that the control next to it opens."""

import re
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.content.removals import text_of
from portal_extract.readers.html.dom.tree import (
    ancestors,
    elements_after,
    elements_before,
    is_inside,
    next_element,
    parent_of,
    previous_element,
)
from portal_extract.readers.html.style import roles
from portal_extract.readers.html.widgets.controls import LONGEST_LABEL
from portal_extract.readers.html.widgets.signs import (
    FEWEST_WORDS,
    LEVELS,
    NEIGHBOURS,
    PANEL_NAMES,
    READ_MORE,
    Access,
    Signs,
    kind_of,
    lasting_classes,
    names_of,
)

_HEADER_NAMES = re.compile(r"head|title|titre|question|label|caption|summary")
_LONGEST_RUN = 30  # hidden blocks before one "Read more"
_HEADINGS = "h1,h2,h3,h4,h5,h6,dt,legend"


class Accordions:
    def __init__(self, signs: Signs) -> None:
        self._signs = signs
        self._main = signs.main
        self._controls = signs.controls
        self._scripts = signs.scripts
        self._styles = signs.page.styles

    def judge(self, node: LexborNode, hiding: str) -> Access:
        """An accordion's panel comes after its control. The rest of a shortened text may come before it."""
        if (access := self._by_read_more(node)) is not None:
            return access
        after = next_element(node)
        if (found := self._label_before(node)) is None:
            return Access.HIDDEN
        label, is_next_to_it = found
        has_sign = self._signs.has_own_sign(node, hiding)
        rest = previous_element(label) if not has_sign and READ_MORE.match(text_of(label).lower()) else None
        if rest is not None and (roles.OPEN in rest.attrs or not self._controls.is_visible(rest)):
            return Access.HIDDEN  # that "read more" is for what comes before it
        # Of several blocks under one control, the one with a sign is its panel.
        if not has_sign and (not is_next_to_it or (after is not None and self._is_rival(after, hiding))):
            return Access.HIDDEN
        access = self._by_label(node, label, has_sign=has_sign)
        has_twin = after is not None and kind_of(after) == kind_of(node) and not self._controls.is_visible(after)
        if access is Access.OPEN and after is not None and has_twin and not self._signs.is_hidden_twice(after):
            return Access.DOUBT  # one control and two panels: either may be the one that it opens
        return access

    def _by_read_more(self, node: LexborNode) -> Access | None:
        """None unless "Read more" follows the element, or the run of hidden blocks that it is a part of."""
        following = islice(elements_after(node), _LONGEST_RUN)
        after = next((each for each in following if self._controls.is_visible(each)), None)
        if after is None or not READ_MORE.match(text_of(after).lower()) or not (more := self._controls.within(after)):
            return None
        if self._controls.names_another(more, node):
            return Access.HIDDEN
        run = takewhile(lambda each: not self._controls.is_visible(each), elements_before(after))
        causes = {self._signs.cause(each) + names_of(each) for each in run if text_of(each)}
        return Access.OPEN if len(causes) < 2 else Access.DOUBT

    def _by_label(self, node: LexborNode, label: LexborNode, *, has_sign: bool) -> Access:
        item = self._item_of(label)
        control = self._controls.within(label)
        if control is not None and self._controls.only_scrolls(control):
            control = None
        elif control is None and item is not None and self._controls.is_control(item):
            control = item
        in_widget = item is not None and PANEL_NAMES.search(names_of(item)) is not None
        repeats = self._signs.repeats(node)
        if control is not None:
            return self._by_control(node, label, control, has_sign=has_sign or in_widget)
        if not (_is_heading(label) or (item is not None and repeats)):
            return Access.HIDDEN
        signs = [has_sign, in_widget, self._scripts.selects(label), repeats and has_sign].count(True)
        if signs > 1:
            return Access.OPEN
        may_be_scripted = repeats and _is_left_bare(node, label) and self._scripts.has_external
        return Access.DOUBT if signs or may_be_scripted else Access.HIDDEN

    def _by_control(self, node: LexborNode, label: LexborNode, control: LexborNode, *, has_sign: bool) -> Access:
        if self._controls.names_another(control, node) or self._controls.row_in(label):
            return Access.HIDDEN
        if has_sign or self._signs.says_it_opens(control, label):
            return Access.OPEN
        is_whole_label = text_of(control) == text_of(label) or _is_heading(label)
        # A sentence that merely holds a link or a button is no control for what follows.
        if not is_whole_label and label.tag == "p":
            return Access.HIDDEN
        is_one_more = node.tag == control.tag and self._controls.is_control(node)  # of a list of clickable rows
        if self._signs.repeats(node) and not is_one_more:
            return Access.OPEN
        return Access.DOUBT if is_whole_label else Access.HIDDEN

    def _is_rival(self, node: LexborNode, hiding: str) -> bool:
        is_candidate = bool(node.text().strip()) and not _is_heading(node) and self._controls.within(node) is None
        return is_candidate and self._signs.has_own_sign(node, hiding)

    def _item_of(self, label: LexborNode) -> LexborNode | None:
        """Its parent, if the label is all that this shows, as in a closed item of an accordion."""
        if (item := parent_of(label)) is None or item.mem_id == self._main.mem_id:
            return None
        others = (each for each in item.iter() if each.is_element_node and each.mem_id != label.mem_id)
        shows_more = any(each.text().strip() and self._controls.is_visible(each) for each in islice(others, NEIGHBOURS))
        return None if shows_more else item

    def _label_before(self, node: LexborNode) -> tuple[LexborNode, bool] | None:
        """The short visible block before the element, and whether no other hidden block lies between."""
        is_next_to_it = True
        for start in (node, *islice(ancestors(node), LEVELS - 1)):
            if start.mem_id == self._main.mem_id or (start is not node and roles.OPEN in start.attrs):
                return None
            for each in islice(elements_before(start), NEIGHBOURS):
                if each.tag in ("script", "style"):
                    continue
                if not (text := text_of(each)):
                    if self._controls.within(each) is not None and previous_element(each) is None:
                        return each, is_next_to_it  # an icon that is all of the control
                elif not self._controls.is_visible(each):
                    is_next_to_it = False
                    if kind_of(each) == kind_of(start) or self._controls.is_control(each):
                        return None  # one of a set of panels, or the panel of a hidden control
                elif lasting_classes(each) and kind_of(each) == kind_of(start):
                    return None  # the panel that is shown, of the same set
                else:
                    is_label = len(text) <= LONGEST_LABEL and not self._holds_panel(each)
                    return (each, is_next_to_it) if is_label else None
            if previous_element(start) is not None:
                return None
        return None

    def _holds_panel(self, node: LexborNode) -> bool:
        """Whether it is a panel, or a whole item of an accordion: a control and then a block of text."""
        inside = [each for each in node.traverse() if each.is_element_node]
        if any(roles.OPEN in each.attrs for each in inside):
            return True
        control = self._controls.within(node)
        for each in inside[1:]:
            if len(each.text().split()) >= FEWEST_WORDS:
                look = self._styles.of(each).look
                is_apart = control is not None and not is_inside(each, control) and not is_inside(control, each)
                if look.hidden or (is_apart and each != control and look.block and not _is_heading(each)):
                    return True
        return False


def _is_left_bare(node: LexborNode, label: LexborNode) -> bool:
    """Whether nothing but the hidden element stands under the label."""
    after = next_element(node)
    return after is None or after.tag == "script" or kind_of(after) == kind_of(label)


def _is_heading(node: LexborNode) -> bool:
    return node.css_first(_HEADINGS) is not None or _HEADER_NAMES.search(names_of(node)) is not None
