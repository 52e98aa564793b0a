"""Which failures ask for a person. Most pass by the next night, and until then the last good version stands in."""

from collections.abc import Collection

from portal_extract.publish.addresses import Addresses
from portal_extract.publish.run import OpenRun
from portal_extract.reasons import Reason, Status

_FEW = 5
_SHARE = 0.1
_ASKS_FROM = 2  # crawls in a row


def is_mass(affected: int, documents: int) -> bool:
    """Whether so many removals or failures look like an outage."""
    return affected >= documents or affected > max(_FEW, _SHARE * documents)


class Failures:
    def __init__(self, run: OpenRun, addresses: Addresses, wanted: Collection[str]) -> None:
        failing = {url: run.pages[url].failures for url in wanted if _is_failing(run, addresses, url)}
        self.in_a_row = failing  # the new value of Page.failures
        self.second_time: set[str] = set()
        if run.kind == "crawl":
            is_outage = is_mass(len(failing.keys() & run.published.keys()), len(run.published))
            is_outage |= is_mass(len(failing), len(wanted))
            self.second_time = {url for url, count in failing.items() if count + 1 == _ASKS_FROM}
            for url, count in failing.items():
                is_shut = run.pages[url].reason == Reason.LOGIN_REQUIRED  # the portal means it, so it will not pass
                may_wait = url in run.known_before and not (is_outage or is_shut)
                failing[url] = count + 1 if may_wait else max(count + 1, _ASKS_FROM)
        self.waiting = {url for url, count in failing.items() if 0 < count < _ASKS_FROM}


def _is_failing(run: OpenRun, addresses: Addresses, url: str) -> bool:
    has_failed = addresses.end(url).status == Status.FAILED and not run.pages[url].renews
    return has_failed or (url in run.published and addresses.is_diverted(url))
