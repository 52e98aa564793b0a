"""Who may read what, as the portal showed it to each account, and whose copy of a document is exported.

What the ordinary account reaches is open, and its copy is exported. What only audiences reach has their labels.
"""

from collections.abc import Callable

from msgspec.structs import replace

from portal_extract.config.rules import PRIVATE_LABEL, has_ordinary_account
from portal_extract.model import Content, Problem
from portal_extract.publish.accounts import Access, AccountReach, AccountRun, answers_of, body_lines
from portal_extract.publish.run import OpenRun
from portal_extract.publish.wording import word_count
from portal_extract.reasons import Reason, Status
from portal_extract.store.records import ORDINARY, Page, Publication

_NOTICE_WORDS = 60  # "for members only" and the like, with a line on whom to ask


def uses_accounts(run: OpenRun) -> bool:
    """Also after the audiences have left the config, since the store still holds their answers."""
    return has_ordinary_account(run.config) or any(page.audiences or page.account for page in run.pages.values())


class Audiences:
    def __init__(self, run: OpenRun) -> None:
        self._run = run
        self._accounts = [ORDINARY, *(audience.access_level for audience in run.config.audience)]
        self._reach: dict[str, AccountReach] = {}
        self._awaited: set[str] = set()  # the documents that stay stale until one of their audiences is heard again

    def finish(self, run: AccountRun, *, is_complete: bool) -> None:
        self._reach[run.account] = AccountReach(run, is_complete=is_complete)

    def is_open_file(self, url: str) -> bool:
        """No audience needs to ask for it. A sitemap or an archive may hold more for them, so those do not count."""
        if not self._is_open(url):
            return False
        graph, page = self._reach[ORDINARY].graph, self._reach[ORDINARY].run.pages[url]
        return graph.is_file(url) and page.role == "document" and not graph.links(url)

    def is_open_page(self, url: str, content: Callable[[], Content] | None) -> bool:
        """Whether an audience's copy, with this content, is needed for its links alone."""
        return self._is_open(url) and not (content and self._shows_a_notice(ORDINARY, url, content()))

    def _is_open(self, url: str) -> bool:
        page = self._run.pages.get(url)
        return page is not None and ORDINARY in self._reach and self._reaches(ORDINARY, page)

    def _had(self, page: Page) -> tuple[str, ...]:
        """Before any account was asked, a document with the default label counted as open."""
        was_open = page.url in self._run.published and not page.labels
        return page.audiences or ((ORDINARY,) if was_open else ())

    def _reads(self, account: str, page: Page) -> bool:
        """A failure changes nothing, and a crawl that did not complete gives its account no restricted document."""
        reach, had = self._reach[account], account in self._had(page)
        if (access := reach.access(page.url)) is not Access.READS:
            return had and access is Access.UNKNOWN
        is_restricted = page.url in self._run.published and ORDINARY not in self._had(page)
        return had or reach.is_complete or not is_restricted

    def _reaches(self, account: str, page: Page) -> bool:
        reach = self._reach[account]
        is_linked = page.url in reach.linked or (not reach.is_complete and account in self._had(page))
        return is_linked and self._reads(account, page)

    def _shows_a_notice(self, account: str, url: str, other: Content) -> bool:
        """Whether an account gets a few words where another gets a longer text that has none of those lines."""
        reach = self._reach[account]
        page, texts = reach.run.pages[url], self._run.texts
        if url in reach.homes or reach.is_cut_copy(url) or not page.has_text:
            return False
        if (texts.as_read(page.extraction).words or 0) > _NOTICE_WORDS:
            return False
        own, theirs = body_lines(texts.content(page.extraction)), body_lines(other)
        return own.isdisjoint(theirs) and sum(map(word_count, own)) < sum(map(word_count, theirs))

    def choose(self) -> None:
        """Give each URL its audiences, and the answer of one of them. Call it before the run is settled."""
        for account in self._accounts:
            if account not in self._reach:  # the run was stopped before its turn
                self.finish(AccountRun(self._run, account), is_complete=False)
        reaches = self._reach.values()
        for reach in reaches:
            reach.sound_parts |= {url for url in reach.parts if any(each.has_fresh_text(url) for each in reaches)}
        with self._run.store.transaction():
            for page in list(self._run.pages.values()):
                if (chosen := self._chosen(page)) != page:
                    self._run.save(chosen)

    def _chosen(self, page: Page) -> Page:
        answers, readers = answers_of(page), self._readers(page)
        account, audiences = self._copy_for(page, readers) if readers else self._unread(page)
        chosen = replace(answers.pop(account))
        if page.url in self._awaited and chosen.status != Status.FAILED:
            message = f"its text has changed for another audience, and {account} could not read it in this run"
            chosen = replace(chosen, reason=Reason.AUDIENCE_FAILED, message=message, etag=None, modified=None)
        if account not in self._reach:
            chosen.reason, chosen.message = Reason.EXCLUDED, "only an audience that has left the config read it"
        elif page.url in self._reach[account].sound_parts:
            self._run.accepted.add(page.url)
        # An account goes on asking for a URL only while its pages lead there, or it is one of the document's readers.
        asking = {name for name, reach in self._reach.items() if page.url in reach.asked_for or name in audiences}
        audiences = audiences if has_ordinary_account(self._run.config) else ()
        others = {name: replace(answer, audiences=audiences) for name, answer in answers.items() if name in asking}
        return replace(chosen, audiences=audiences, others=others, labels=page.labels, released_from=page.released_from)

    def _readers(self, page: Page) -> list[str]:
        """The accounts that reach it. If no page leads to it, those of its earlier readers that can still read it."""
        readers = [account for account in self._accounts if self._reaches(account, page)]
        if not readers and page.url not in self._run.published and not page.labels:
            readers = [account for account in self._accounts if self._reads(account, page)]
        elif not readers:
            earlier = self._accounts if ORDINARY in page.audiences else page.audiences
            readers = [account for account in self._accounts if account in earlier and self._reads(account, page)]
        readers = self._without_those_shown_a_notice(page, readers)
        return [ORDINARY] if ORDINARY in readers else readers

    def _without_those_shown_a_notice(self, page: Page, readers: list[str]) -> list[str]:
        texts = {answer.extraction for name, answer in answers_of(page).items() if name in readers and answer.has_text}
        copies = list(map(self._run.texts.content, texts)) if len(texts) > 1 else []
        return [name for name in readers if not any(self._shows_a_notice(name, page.url, each) for each in copies)]

    def _copy_for(self, page: Page, readers: list[str]) -> tuple[str, tuple[str, ...]]:
        """The account whose copy is exported, and the readers who see all of it. It could show the others a secret."""
        answers = answers_of(page)
        if not (with_text := [name for name in readers if answers[name].has_text]):
            fetched = (name for name in readers if answers[name].reason != Reason.OTHER_ACCOUNT)
            return next(fetched, page.account), tuple(readers)
        heard = [name for name in with_text if self._reach[name].has_read(page.url)] or with_text
        account = max(heard, key=lambda name: sum(self._is_within(answers[name], answers[each]) for each in heard))
        sharing = tuple(name for name in readers if self._has_seen(name, page, answers[account], heard))
        had = tuple(name for name in readers if name in page.audiences) if page.url in self._run.published else ()
        if awaited := [name for name in had if name not in (*heard, *sharing)]:
            # Only its next answer can tell whether the new text is for it too. Until then all keep the old one.
            self._awaited.add(page.url)
            return awaited[0], had
        if left_out := [name for name in heard if name not in sharing]:
            message = f"{account} and {', '.join(left_out)} get different texts; only that of {account} is exported"
            self._run.differing_copies[page.url] = Problem(Reason.COPIES_DIFFER, message)
        return account, sharing

    def _is_within(self, copy: Page, other: Page | Publication) -> bool:
        """Whether another text has every line of this one."""
        if copy.extraction == other.extraction:
            return True
        own, theirs = ({line.text for line in self._run.texts.lines(each.extraction)} for each in (copy, other))
        return own <= theirs

    def _has_seen(self, account: str, page: Page, copy: Page, heard: list[str]) -> bool:
        """Whether an account has had every line of a copy. If it gave no text in this run, the published one counts."""
        own, before = answers_of(page)[account], self._run.published.get(page.url)
        if own.has_text and self._is_within(copy, own):
            return True
        had_it = not {account, ORDINARY}.isdisjoint(self._had(page))
        return account not in heard and had_it and before is not None and self._is_within(copy, before)

    def _unread(self, page: Page) -> tuple[str, tuple[str, ...]]:
        """No account gets its text. Whoever had it keeps the old one, unless the portal now turns them away."""
        access = {account: reach.access(page.url) for account, reach in self._reach.items()}
        if page.url not in self._run.published:
            # One that reads it and is no reader has only the address of a restricted document.
            answered = [name for name in self._accounts if access[name] in (Access.DOUBTFUL, Access.UNKNOWN)]
            return (answered[0], (answered[0],)) if answered else (page.account, page.audiences)
        had = self._had(page)
        left = tuple(name for name in had if not self._is_shut_out(name, page, access.get(name)))
        if had and not left:
            return page.account, (PRIVATE_LABEL,)
        # A refusal of the account whose copy it was must not remove it for a reader whose answer is only in doubt.
        in_doubt = [name for name in left if access.get(name) is Access.DOUBTFUL]
        account = in_doubt[0] if in_doubt and access.get(page.account) is Access.REFUSED else page.account
        return account, left

    def _is_shut_out(self, account: str, page: Page, access: Access | None) -> bool:
        if not page.audiences and self._reach[ORDINARY].is_complete and access is not Access.UNKNOWN:
            return True  # a more privileged account may have read it, and the ordinary one does not reach it
        answer = answers_of(page).get(account)
        return answer is not None and answer.reason == Reason.FORBIDDEN
