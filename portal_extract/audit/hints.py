"""Delivered pages that are worth a look. A hint holds nothing back."""

from collections import Counter
from typing import NamedTuple

from portal_extract.reasons import Reason
from portal_extract.store.queries import Queries
from portal_extract.store.records import Case
from portal_extract.store.views import Profile

_MUCH_HIDDEN = 30  # percent
_RARE = 3  # pages at most, and a tenth of them at most: an exception may be shared by a few


class Hints(NamedTuple):
    cases: list[Case]
    rare_asides: set[str]  # fingerprints


def page_hints(store: Queries, profiles: list[Profile]) -> Hints:
    uses = Counter(aside for profile in profiles for aside in profile.asides.split())
    most = max(1, min(_RARE, len(profiles) // 10))
    rare = {aside for aside, count in uses.items() if count <= most}
    dismissed, cases = store.dismissed(), []

    def add(profile: Profile, reason: Reason, message: str) -> None:
        if (profile.url, reason, profile.snapshot) not in dismissed:
            cases.append(Case(profile.url, reason, message, profile.run, profile.snapshot, profile.extraction))

    for profile in profiles:
        if profile.hidden_percent >= _MUCH_HIDDEN:
            add(profile, Reason.MUCH_HIDDEN, f"{profile.hidden_percent}% of its text is hidden")
        if not rare.isdisjoint(profile.asides.split()):
            add(profile, Reason.UNIQUE_ASIDE, "an aside or footer was dropped whose text is particular to this page")
    return Hints(cases, rare)
