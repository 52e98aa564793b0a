"""Pages that are worth a look. A hint holds nothing back."""

from portal_extract.audit.own_text import MOST_READ, OwnText
from portal_extract.model import Passage
from portal_extract.readers.html.left_out import is_prose
from portal_extract.readers.html.links.page_kinds import RULE_WORDS
from portal_extract.reasons import Reason
from portal_extract.store.queries import Queries
from portal_extract.store.records import Case, Page
from portal_extract.store.views import Profile
from portal_extract.text.cleaning import quoted
from portal_extract.text.fingerprint import words
from portal_extract.text.repeal import may_be_notice

_MUCH_HIDDEN = 30  # percent


def page_hints(store: Queries, profiles: list[Profile], own: OwnText) -> list[Case]:
    dismissed, cases = store.dismissed(), []
    reported = {case.url for case in store.cases() if case.reason == Reason.LOST_PROSE}
    losses = {url: sum(each.words for each in passages) for url, passages in own.unique.items() if url not in reported}
    # The largest are read again, since an excerpt of another page is no loss. The rest are reported unread.
    for url in sorted(losses, key=lambda url: -losses[url])[:MOST_READ]:
        losses[url] = sum(len(each.text.split()) for each in own.of(url))

    def add(page: Profile | Page, reason: Reason, message: str) -> None:
        if (page.url, reason, page.snapshot) not in dismissed:
            cases.append(Case(page.url, reason, message, page.run, page.snapshot, page.extraction))

    for profile in profiles:
        if profile.hidden_percent >= _MUCH_HIDDEN:
            add(profile, Reason.MUCH_HIDDEN, f"{profile.hidden_percent}% of its text is hidden")
        if count := losses.get(profile.url):
            add(profile, Reason.UNIQUE_ASIDE, f"it is delivered without {_words(count)} that other pages do not repeat")
        watched = own.pages[profile.url].watched if profile.url in own.pages else None
        if learned := [quoted(line.text) for line in (watched.lines if watched else ()) if line.rest is not None]:
            add(profile, Reason.VOLATILE_LINES, f"left out, since they change by themselves: {', '.join(learned)}")
    for url, passages in own.of_left_out_pages.items():
        count = sum(len(each.text.split()) for each in passages)
        add(own.pages[url], Reason.NOT_INDEXED, f"it is left out with {_words(count)} that no document has")
    return cases


def lost_labels(hints: list[Case], own: OwnText) -> dict[Case, list[str]]:
    """The hints of pages that lose only labels and notices of copyright, each with those texts."""
    found = {}
    for case in [each for each in hints if each.reason in (Reason.UNIQUE_ASIDE, Reason.NOT_INDEXED)][:MOST_READ]:
        if all(_is_minor(each, case.reason) for each in own.lost_by(case)):
            found[case] = [each.text for each in own.lost_by(case)]
    return found


def _is_minor(passage: Passage, reason: Reason) -> bool:
    """A short heading may be the title of a document. On a listing it only names the links."""
    text = passage.text
    if may_be_notice(text) or not RULE_WORDS.isdisjoint(words(text)):
        return False
    is_name = reason == Reason.NOT_INDEXED and passage.kind != "figure" and not is_prose(text)
    return passage.kind == "label" or is_name or "©" in text


def _words(count: int) -> str:
    return f"{count:,} words" if count > 1 else "one word"
