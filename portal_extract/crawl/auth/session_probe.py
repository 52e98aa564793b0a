"""A page whose response shows whether the session is still valid."""

from collections.abc import Iterable
from dataclasses import dataclass

from scrapy.http import Response

from portal_extract.crawl.auth import login_detection
from portal_extract.crawl.auth.login_client import LoginResponse


@dataclass(frozen=True)
class SessionProbe:
    url: str
    marker: str | None  # a selector that it matches only for the signed-in
    refusal: login_detection.ResponseSignature | None  # its logged-out response, if that differs
    notice: str | None  # fingerprint of its short logged-out text, if nothing else differs
    login_redirects: frozenset[str]  # where it redirects only when logged out

    @classmethod
    def from_responses(
        cls, logged_out: LoginResponse, logged_in: LoginResponse, markers: Iterable[str]
    ) -> "SessionProbe | None":
        """A probe for this URL, if its logged-out and logged-in responses can be told apart."""
        marker = next(
            (
                m
                for m in markers
                if login_detection.shows(logged_in.end, m) and not login_detection.shows(logged_out.end, m)
            ),
            None,
        )
        refusal = login_detection.signature_of(logged_out.end)
        differs = refusal != login_detection.signature_of(logged_in.end) and not is_outage(logged_out.end)
        login_redirects = frozenset(map(login_detection.without_query, logged_out.targets)) - set(
            map(login_detection.without_query, logged_in.targets)
        )
        is_distinct = (
            marker
            or differs
            or login_redirects
            or login_detection.turns_away(logged_out.end)
            or is_outage(logged_out.end)
        )
        notice = None if is_distinct else login_detection.short_text_fingerprint(logged_out.end)
        probe = cls(logged_in.url, marker, refusal if differs else None, notice, login_redirects)
        return probe if probe.is_logged_in(logged_in.end) and not probe.is_logged_in(logged_out.end) else None

    def is_logged_in(self, response: Response) -> bool:
        """Whether this final response of the probe URL is the logged-in one."""
        if self.marker:
            return login_detection.shows(response, self.marker)
        was_sent_to_login = login_detection.without_query(response.url) in self.login_redirects
        return not (was_sent_to_login or login_detection.turns_away(response) or self.looks_logged_out(response))

    def looks_logged_out(self, response: Response) -> bool:
        if self.notice:
            return login_detection.short_text_fingerprint(response) == self.notice
        if self.refusal is None or self.refusal.status != response.status:  # this spares most pages a parse
            return False
        return login_detection.signature_of(response) == self.refusal


def is_outage(response: Response) -> bool:
    return response.status >= 500 or response.status in (408, 429)
