"""Why a start URL could not be fetched, with the config line that would mend it."""

from portal_extract.config import Config
from portal_extract.model import Problem
from portal_extract.reasons import Reason
from portal_extract.utils import urls


def start_url_failure(config: Config, start: str, end: str, problem: Problem | None) -> str | None:
    """`end` is where the start URL's redirects ended, and `problem` what was met there. None if it was fetched."""
    if problem is None or problem.reason in (Reason.SITEMAP, Reason.CONSENT_REQUIRED):
        return None
    where = urls.readable(start) + ("" if end == start else f" (it redirects to {urls.readable(end)})")
    return f"cannot fetch {where}: {cause_of(config, end, problem)}"


def cause_of(config: Config, end: str, problem: Problem) -> str:
    match problem.reason:
        case Reason.ROBOTS:
            return f"{problem.message}; if the portal is yours to crawl, set obey_robots = false under [fetch]"
        case Reason.OTHER_ORIGIN if not problem.message:
            return f'that is another origin; to crawl it, set start_urls = ["{urls.readable(end)}"]'
        case Reason.FORBIDDEN if config.auth is None:
            return f"{problem.message}; add [auth] to the config, which `portal-extract init URL` drafts"
        case Reason.ACTION_LINK:
            return f'that is {problem.message}; if it is a document, set allow = ["{urls.readable(end)}"]'
        case Reason.NOT_FOUND | Reason.SOFT_404:
            return f"{problem.message}; check start_urls"
        case Reason.NOT_A_DOCUMENT:
            return "it is no page, document or sitemap; check start_urls"
        case Reason.REDIRECT:
            return "its redirects lead round in a circle"
        case _:
            return problem.message
