"""When a loss looks more like an outage than like an amendment."""

from collections import defaultdict
from collections.abc import Mapping

from portal_extract.store.records import Extracted

_MANY_PAGES = 3


def is_mass_removal(removals: int, documents: int) -> bool:
    return removals == documents > 0 or (removals > 5 and removals * 10 > documents)


def turned_alike(changes: Mapping[str, tuple[Extracted, Extracted]], documents: int) -> set[str]:
    """Of documents with their old and new text, those that went from different texts to one and the same.

    Texts are compared exactly, and with numbers masked, since a maintenance page may show a clock.
    """
    alike: set[str] = set()
    for measure in ("text_sha256", "fingerprint"):
        groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for url, (old, new) in changes.items():
            groups[getattr(new, measure)][url] = getattr(old, measure)
        for group in groups.values():
            different = len(set(group.values()))
            if different >= _MANY_PAGES or (different > 1 and len(group) == documents):
                alike.update(group)
    return alike
