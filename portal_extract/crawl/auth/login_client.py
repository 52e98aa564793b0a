"""Following a sign-in's redirects, within the named origins."""

from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response

from portal_extract.crawl.auth.session import ANONYMOUS
from portal_extract.crawl.engine.client import Fetcher, request_for
from portal_extract.crawl.engine.redirects import MAX_REDIRECTS, redirected, repeats_body
from portal_extract.errors import LoginError
from portal_extract.utils.urls import origin


@dataclass(frozen=True)
class LoginResponse:
    url: str
    targets: tuple[str, ...]  # of its redirects, in order
    end: Response  # still a redirect if it leads to an origin that is not named


async def visit(fetcher: Fetcher, target: str | Request, *, anonymous: bool = False) -> LoginResponse:
    """Follow redirects with cookies, as far as the named origins go."""
    request = request_for(target, "login", None, **{ANONYMOUS: anonymous}) if isinstance(target, str) else target
    request.meta.update(purpose="login", verbatim_url=True)
    targets: list[str] = []

    def next_request(previous: Request, status: int, target: str) -> Request | None:
        targets.append(target)
        # A loop is an answer too: a portal may send round in circles a visitor who keeps no cookies.
        if len(targets) > MAX_REDIRECTS or not fetcher.session.trusts(target):
            return None
        if repeats_body(previous, status) and origin(target) != origin(previous.url):
            raise LoginError(
                f"{origin(previous.url)} asks for the login form to be sent again to {origin(target)}, "
                "which is not done; set login_url under [auth] to the login page there"
            )
        return redirected(previous, status, target)

    end = await fetcher.follow(request, next_request)
    return LoginResponse(request.url, tuple(targets), end)
