"""A page whose response shows whether the session is still valid."""

from collections.abc import Iterable
from dataclasses import dataclass

from scrapy.http import Response

from portal_extract.crawl.auth.login_client import LoginResponse
from portal_extract.crawl.auth.login_detection import shows, turns_away, without_query
from portal_extract.crawl.engine.client import tree_of
from portal_extract.crawl.engine.responses import is_outage, is_page, redirect_target
from portal_extract.crawl.filters.login_pages import NOTICE_LENGTH, prose
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.text.fingerprint import fingerprint


@dataclass(frozen=True)
class SessionProbe:
    url: str
    marker: str | None  # a selector that it matches only for the signed-in
    refusal: tuple[int, str] | None  # the status and the name of its logged-out response, if those differ
    notice: str | None  # fingerprint of its short logged-out text, if nothing else differs
    login_redirects: set[str]  # where it redirects only when logged out

    @classmethod
    def of(cls, logged_out: LoginResponse, logged_in: LoginResponse, markers: Iterable[str]) -> "SessionProbe | None":
        """A probe for this URL, if its logged-out and logged-in responses can be told apart."""
        refused, admitted = logged_out.end, logged_in.end
        marker = next((each for each in markers if shows(admitted, each) and not shows(refused, each)), None)
        refusal = (refused.status, _name(refused))
        differs = refusal != (admitted.status, _name(admitted)) and not is_outage(refused)
        login_redirects = set(map(without_query, logged_out.targets)) - set(map(without_query, logged_in.targets))
        is_distinct = marker or differs or login_redirects or turns_away(refused) or is_outage(refused)
        notice = None if is_distinct else _short_text_fingerprint(refused)
        probe = cls(logged_in.url, marker, refusal if differs else None, notice, login_redirects)
        return probe if probe.is_logged_in(admitted) and not probe.is_logged_in(refused) else None

    def is_logged_in(self, response: Response) -> bool:
        """Whether this final response of the probe URL is the logged-in one."""
        if self.marker:
            return shows(response, self.marker)
        was_sent_to_login = without_query(response.url) in self.login_redirects
        return not (was_sent_to_login or turns_away(response) or self.looks_logged_out(response))

    def looks_logged_out(self, response: Response) -> bool:
        if self.notice:
            return _short_text_fingerprint(response) == self.notice
        status, name = self.refusal or (None, None)
        return response.status == status and _name(response) == name  # in this order, most pages need no parse


def _name(response: Response) -> str:
    """Its title, or where it redirects to. Neither changes at each visit."""
    if target := redirect_target(response):
        return without_query(target)
    title = tree_of(response).css_first("title") if is_page(response) else None
    return title.text().strip() if title else ""


def _short_text_fingerprint(response: Response) -> str | None:
    """A fingerprint of the words of a page, or of a script's data, if they are few enough to be a notice."""
    if is_page(response):
        tree = tree_of(response)
        text = prose(tree.css_first(MAINS) or tree.body)
    else:
        text = response.body[: NOTICE_LENGTH + 1].decode("latin-1")
    return fingerprint(text) if len(text) <= NOTICE_LENGTH else None
