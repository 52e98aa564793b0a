"""Delivered pages that are worth a look. A hint holds nothing back."""

from typing import NamedTuple

from portal_extract.publish.lost_prose import own_passages
from portal_extract.reasons import Reason
from portal_extract.store.packing import LeftOut
from portal_extract.store.queries import Queries
from portal_extract.store.records import Case
from portal_extract.store.views import Profile
from portal_extract.text.cleaning import quoted

_MUCH_HIDDEN = 30  # percent


class Hints(NamedTuple):
    cases: list[Case]
    lost: dict[str, list[LeftOut]]  # by URL, the page's own prose that is not delivered


def page_hints(store: Queries, profiles: list[Profile]) -> Hints:
    pages = store.pages()
    lost = own_passages(pages.values(), store.extraction)
    dismissed, cases = store.dismissed(), []
    reported = {case.url for case in store.cases() if case.reason == Reason.LOST_PROSE}

    def add(profile: Profile, reason: Reason, message: str) -> None:
        if (profile.url, reason, profile.snapshot) not in dismissed:
            cases.append(Case(profile.url, reason, message, profile.run, profile.snapshot, profile.extraction))

    for profile in profiles:
        if profile.hidden_percent >= _MUCH_HIDDEN:
            add(profile, Reason.MUCH_HIDDEN, f"{profile.hidden_percent}% of its text is hidden")
        if profile.url in lost and profile.url not in reported:
            words = sum(each.words for each in lost[profile.url])
            add(profile, Reason.UNIQUE_ASIDE, f"it is delivered without {words:,} words that other pages do not repeat")
        watched = pages[profile.url].watched if profile.url in pages else None
        if learned := [quoted(line.text) for line in (watched.lines if watched else ()) if line.rest is not None]:
            add(profile, Reason.VOLATILE_LINES, f"left out, since they change by themselves: {', '.join(learned)}")
    return Hints(cases, lost)
