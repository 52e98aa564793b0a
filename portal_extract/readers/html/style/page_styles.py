"""The small style elements that set one page apart from the others of its site.

Were they a part of the shared cascade, each such page would have all its styles worked out anew. So until the same
list of sheets comes again, an empty sheet holds their place and their rules are tried on the elements one by one.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import count

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.css.automaton import Step, attributes_read
from portal_extract.readers.html.css.cascade import Cascade, LayeredSheet, Sheets
from portal_extract.readers.html.css.grammar import Compound
from portal_extract.readers.html.css.rule_selectors import narrowing
from portal_extract.readers.html.css.stylesheet import ANY, Stylesheet, compile_sheet, key_of
from portal_extract.readers.html.dom.tree import class_names, tag_of
from portal_extract.readers.html.style import roles

_MOST_RULES = 100


@lru_cache(maxsize=64)
def _times_used(sheets: Sheets) -> "count[int]":
    return count()


def shared_sheets(sheets: Sheets, quirks: bool) -> Sheets:
    empty, room = LayeredSheet(compile_sheet("", "", quirks)), _MOST_RULES
    shared = list(sheets)
    for index, each in enumerate(sheets):
        if isinstance(each, LayeredSheet) and each.embedded and len(each.sheet.all_rules) <= room:
            room -= len(each.sheet.all_rules)
            shared[index] = empty
    is_repeated, has_siblings = next(_times_used(sheets)), next(_times_used((*shared, ())))
    if is_repeated or not has_siblings or all(each is empty for each in shared):
        return sheets
    return tuple(
        own if isinstance(own, LayeredSheet) and each is empty and not _is_plain(own.sheet) else each
        for own, each in zip(sheets, shared, strict=True)
    )


def _is_plain(sheet: Stylesheet) -> bool:
    """Whether it defines nothing for other sheets, and each of its rules is for some tag, class or id."""
    if sheet.layers or sheet.keyframes or sheet.counter_styles or sheet.registered or sheet.lifts_far:
        return False
    chains = (chain for rule in sheet.all_rules if rule.declarations for chain in rule.chains())
    return all(_key(chain.compounds[-1], sheet.quirks) != ANY for chain in chains)


def _key(compound: Compound, quirks: bool) -> str:
    return key_of(compound, quirks) if compound.classes or compound.ids else compound.tag or ANY


class PageStyles:
    def __init__(self, root: LexborNode, sheets: Sheets, cascade: Cascade) -> None:
        """Marks the elements that the rules left out of `cascade` may apply to."""
        self._quirks = cascade.quirks
        self._steps: dict[str, list[Step]] = defaultdict(list)
        for position, (sheet, *_) in enumerate((each for each in sheets if isinstance(each, LayeredSheet)), 1):
            for rule in sheet.all_rules if cascade.sheets[position].sheet is not sheet else ():
                for chain in rule.chains() if rule.declarations else ():
                    key, reads = _key(chain.compounds[-1], self._quirks), attributes_read(chain.compounds[-1])
                    match = cascade.match(position, rule, chain.specificity)
                    self._steps[key].append(Step(chain, 0, len(chain.compounds) - 1, match, None, key, False, reads))
        if self._steps:
            for node in root.css(",".join({narrowing(steps[0].compound) for steps in self._steps.values()})):
                node.attrs[roles.OWN_RULES] = "yes"

    def steps(self, node: LexborNode) -> list[Step]:
        names = [f".{name}" for name in class_names(node.attrs.sget("class"))] + [f"#{node.id}"]
        keys = {tag_of(node), *(name.lower() if self._quirks else name for name in names)}
        return [step for key in keys for step in self._steps.get(key, ())]
