"""One account's part of a crawl: its own answers, and what they show that it may read."""

from enum import Enum, auto

from msgspec.structs import replace

from portal_extract.model import Content
from portal_extract.publish.addresses import Addresses
from portal_extract.publish.failures import is_mass
from portal_extract.publish.link_graph import READ_FOR_LINKS, LinkGraph
from portal_extract.publish.run import OpenRun
from portal_extract.publish.versions import Versions
from portal_extract.publish.wording import flat, lines_of, word_count
from portal_extract.reasons import REPEALS, Reason, Status
from portal_extract.store.records import ORDINARY, PROMPTS, Entry, Page


class Access(Enum):
    READS = auto()
    REFUSED = auto()  # also a redirect, and a page that is not found
    DOUBTFUL = auto()  # a notice or a login form. It is a refusal if another account gets the document.
    UNKNOWN = auto()  # a failure, which says nothing


def answers_of(page: Page) -> dict[str, Page]:
    """Each account's latest answer for a URL."""
    return {page.account: replace(page, others={}), **page.others}


class AccountRun(OpenRun):
    """The run as one account sees it. It shares the store and the log, and has only that account's answers."""

    def __init__(self, whole: OpenRun, account: str) -> None:
        vars(self).update(vars(whole))
        self.account, self._whole = account, whole
        self.pages, self.sheets = self._own(whole.pages), self._own(whole.sheets)

    def _own(self, pages: dict[str, Page]) -> dict[str, Page]:
        return {url: answer for url, page in pages.items() if (answer := answers_of(page).get(self.account))}

    def shared_pages(self) -> list[Page]:
        """The other accounts' addresses that an audience's document may take. The ordinary one is given no other's."""
        pages = () if self.account == ORDINARY else self._whole.pages.values()
        return [page for page in pages if page.account != self.account]

    def had(self, url: str) -> bool:
        """Whether the published text is for this account. An open one is for all, also those that never fetched it."""
        return not {self.account, ORDINARY}.isdisjoint(self._whole.pages[url].audiences)

    def save(self, page: Page) -> None:
        """Which answer is exported is chosen when all accounts have been heard."""
        own, whole = (self.sheets, self._whole.sheets) if page.role == "stylesheet" else (self.pages, self._whole.pages)
        page = own[page.url] = replace(page, account=self.account)
        chosen = whole.get(page.url, page)
        if chosen.account == self.account:
            self._whole.save(replace(page, others=chosen.others))
        else:
            self._whole.save(replace(chosen, others=chosen.others | {self.account: page}))

    def log(self, entry: Entry) -> None:
        if self.account != ORDINARY:
            entry.message = "; ".join(filter(None, (f"as {self.account}", entry.message)))
        super().log(entry)


class AccountReach:
    """What an account's answers show, once its crawl has ended."""

    def __init__(self, run: AccountRun, *, is_complete: bool) -> None:
        self.run = run
        addresses = Addresses(run)
        self._held = Versions(run, addresses).held
        # Of the texts that have shrunk, those that are a part of the published one.
        self.parts = set(filter(self._keeps_a_part, self._held))
        # A part is no fault if the whole was another account's copy, or if another account still gets the whole.
        self.sound_parts = {url for url in self.parts if not run.had(url)}
        self.homes = addresses.homes
        # A portal that refuses even its start page is down, or has a firewall in the way. That closes no document.
        self._is_outage = all(self._is_refused(home) for home in self.homes)
        self.is_complete = is_complete and not self._is_outage
        # A few refusals are not held as removals. Unless they count here too, the other accounts lose the document.
        refused = (url for url in run.published if self._is_refused(url) and url not in self._held)
        lost = {url for url in refused if run.had(url) and addresses.has_left(url)}
        self._believed = lost if is_complete and not is_mass(len(lost), len(run.published)) else set()
        # A notice that refuses a page does not keep the links which that page had.
        doubtful = {url for url in run.pages if self.access(url) is Access.DOUBTFUL}
        pages = run.pages | {url: replace(run.pages[url], good_navigation=None) for url in doubtful}
        self.graph = graph = LinkGraph(run, addresses, self._held, pages)
        self.asked_for, self.linked = graph.reach(graph.roots), graph.reach(graph.roots, self._offered_by)

    def _is_refused(self, url: str) -> bool:
        page, held = self.run.pages.get(url), self._held.get(url)
        is_gone = page is not None and page.is_gone and page.reason not in READ_FOR_LINKS
        return is_gone or (held is not None and held.reason in REPEALS and url not in self.parts)

    def _offered_by(self, url: str) -> list[str]:
        """Servers often give a file to anyone who has its address, so only a link that a reader sees counts for one."""
        shown = set(self.graph.shown_links(url))
        return [link for link in self.graph.links(url) if link in shown or not self.graph.is_file(link)]

    def access(self, url: str) -> Access:
        if (page := self.run.pages.get(url)) is None:
            return Access.REFUSED
        if (held := self._held.get(url)) and not page.reason:
            if self._is_outage or held.reason not in REPEALS:
                return Access.UNKNOWN
            return Access.READS if url in self.sound_parts else Access.DOUBTFUL
        if page.reason == Reason.NOT_INDEXED and self.run.store.navigation(page).kind in PROMPTS:
            return Access.DOUBTFUL
        if page.reason is None or page.reason in READ_FOR_LINKS:
            return Access.READS
        if self._is_outage and url not in self._believed:
            return Access.UNKNOWN
        if page.is_gone:
            return Access.REFUSED
        is_doubtful = page.status == Status.NEEDS_REVIEW or page.reason == Reason.LOGIN_REQUIRED
        return Access.DOUBTFUL if is_doubtful else Access.UNKNOWN

    def has_read(self, url: str) -> bool:
        """In this run."""
        return self.access(url) is Access.READS and self.run.pages[url].run == self.run.id

    def has_fresh_text(self, url: str) -> bool:
        page = self.run.pages.get(url)
        return page is not None and page.run == self.run.id and page.has_text and url not in self._held

    def is_cut_copy(self, url: str) -> bool:
        """Whether the answer breaks off in the published words. A script that dies with a refusal has others."""
        own, whole = self._lines_if_held(url, Reason.CUT_SHORT)
        return bool(own) and all(any(line.startswith(start) for line in whole) for start in own)

    def _keeps_a_part(self, url: str) -> bool:
        """Most of its words are in lines of the published text. The rest may say that members see more."""
        own, whole = self._lines_if_held(url, Reason.CONTENT_LOST)
        return sum(map(word_count, own & whole)) > sum(map(word_count, own - whole))

    def _lines_if_held(self, url: str, reason: Reason) -> tuple[set[str], set[str]]:
        """Those of the answer and of the published text. Both are empty unless the answer is held for this reason."""
        page, before, held = self.run.pages[url], self.run.published.get(url), self._held.get(url)
        if not (held and held.reason == reason and before and page.extraction):
            return set(), set()
        content = self.run.texts.content
        return body_lines(content(page.extraction)), body_lines(content(before.extraction))


def body_lines(content: Content) -> set[str]:
    return {flat(line.text) for line in lines_of(content) if line.type != "Title"} - {""}
