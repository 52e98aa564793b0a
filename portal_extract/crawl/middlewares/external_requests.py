"""Requests that do not come from the crawl, such as those of `scrapy shell` and `scrapy fetch`."""

from scrapy import Request
from scrapy.http import Response

from portal_extract.config import rule_for
from portal_extract.crawl.auth.middleware import LoginMiddleware
from portal_extract.crawl.engine.redirects import check_length, redirected
from portal_extract.crawl.engine.responses import redirect_target
from portal_extract.crawl.middlewares.base import PortalMiddleware

_HOPS = "external_hops"  # request.meta: the redirects so far, of a request that did not come from the crawl


class ExternalRequestMiddleware(PortalMiddleware):
    """Signs in before the first of them, and follows their redirects. The crawl does both by itself."""

    async def process_request(self, request: Request) -> None:
        if "purpose" in request.meta:
            return
        config = self.config
        if not config.start_urls and not config.auth and not config.fetch.client_cert:
            self.scope.add_origin(request.url)  # there is no portal to keep to, and no secret to send
        await self.fetcher.once("sign-in", LoginMiddleware.of(self.crawler).sign_in)
        render = rule_for(config, request.url).render
        request.meta.update({"purpose": "probe", "limits": config.limits, "render": render, _HOPS: 0})

    def process_response(self, request: Request, response: Response) -> Request | Response:
        meta = request.meta
        wants_redirects = _HOPS in meta and not meta.get("dont_redirect") and not meta.get("handle_httpstatus_all")
        if not (wants_redirects and (target := redirect_target(response))):
            return response
        check_length(meta[_HOPS] + 1)
        hop = redirected(request, response.status, target)
        return request.replace(
            url=target, method=hop.method, headers=hop.headers, body=hop.body, meta=hop.meta | {_HOPS: meta[_HOPS] + 1}
        )
