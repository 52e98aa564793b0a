"""Nothing is sent to an origin that the config does not name."""

from scrapy import Request
from scrapy.http import Response

from portal_extract.crawl.engine.responses import redirect_target
from portal_extract.crawl.middlewares.base import PortalMiddleware
from portal_extract.errors import refusal
from portal_extract.extraction.inputs import unlisted_origin
from portal_extract.reasons import Reason
from portal_extract.utils import urls


class OffsiteMiddleware(PortalMiddleware):
    """Unlike Scrapy's offsite check, it lets no subdomain, other port or `dont_filter` request through."""

    def process_request(self, request: Request) -> None:
        url, purpose = request.url, request.meta.get("purpose", "document")
        if not self._is_named(url, purpose):
            if purpose == "stylesheet":
                raise refusal(Reason.OTHER_ORIGIN, unlisted_origin(url))
            raise refusal(Reason.OTHER_ORIGIN, f"it leads to {urls.origin(url)}, which start_urls does not name")
        if purpose == "document" and (problem := self.scope.refusal(url)):
            raise refusal(problem.reason, problem.message)
        if purpose in ("robots", "sitemap", "probe") and request.meta.get("redirected") and self.scope.is_action(url):
            raise refusal(Reason.ACTION_LINK, f"it redirects to {urls.masked(url)}")

    def process_response(self, request: Request, response: Response) -> Response:
        if target := redirect_target(response):
            self.scope.note_redirect(request.url, target)
        return response

    def _is_named(self, url: str, purpose: str) -> bool:
        if self.scope.is_portal(url):
            return True
        if purpose == "resource" and urls.origin(url) in self.config.script_origins:
            return True
        if purpose in ("stylesheet", "resource"):
            return urls.origin(url) in self.config.stylesheet_origins
        auth = self.config.auth
        named = (*auth.origins, auth.login_url, auth.check_url) if auth and purpose == "login" else ()
        return any(urls.origin(url) == urls.origin(each) for each in named if each)
