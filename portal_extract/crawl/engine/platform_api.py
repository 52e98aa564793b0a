"""Asking a platform's read-only API. Throttling and retries are the middlewares', as for any request."""

from scrapy.http import Response

from portal_extract.config.marks import address_in_space
from portal_extract.crawl.engine import responses
from portal_extract.crawl.engine.client import Fetcher, request_for, tree_of
from portal_extract.crawl.platforms import connector_for
from portal_extract.crawl.platforms.base import Discovered, json_object, text_at
from portal_extract.errors import DocumentError, refusal
from portal_extract.readers import formats
from portal_extract.reasons import Reason, Status
from portal_extract.utils import urls

_MAX_PAGES = 10_000  # of one collection: a million results or more
_NO_SUCH_CALL = (Reason.NOT_FOUND, Reason.NOT_A_DOCUMENT)


class PlatformApi:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher, self.connector = fetcher, connector_for(fetcher.config.preset)
        self._named_by_api: set[str] = set()
        # The spaces that the crawl keeps to. None among them is a start outside any space, which takes in all.
        self._spaces = {self.connector.space_of(url) for url in fetcher.config.start_urls or ("",)}

    async def read_collection(self, url: str, *, has_listed: bool) -> Discovered:
        """All pages of a collection, or a DocumentError. Half a list would make documents look unlinked.

        A portal may have no API. But a refusal is a failure if the collection `has_listed` documents before, or if
        the API itself named it and the refusal is not about permissions.
        """
        if self._fetcher.scope.is_excluded(url):
            raise refusal(Reason.EXCLUDED, "exclude matches it")
        try:
            found = await self._all_pages(url)
        except DocumentError as error:
            if error.reason.status != Status.SKIPPED:
                raise
            if has_listed or (url in self._named_by_api and error.reason in _NO_SUCH_CALL):
                raise refusal(Reason.HTTP_ERROR, str(error)) from None
            if error.reason not in _NO_SUCH_CALL or not (older := self.connector.older_call(url)):
                raise
            return Discovered(indexes=[older])
        self._named_by_api.update(index for index in found.indexes if not self.connector.older_call(index))
        return found

    async def _all_pages(self, url: str) -> Discovered:
        whole, asked = Discovered(), set[str]()
        following: str | None = url
        while following:
            if following in asked or len(asked) == _MAX_PAGES:
                raise refusal(Reason.HTTP_ERROR, "the API's pages of results never end")
            asked.add(following)
            try:
                found = await self._one_page(following)
            except DocumentError as error:
                if len(asked) == 1:
                    raise
                raise refusal(Reason.HTTP_ERROR, f"page {len(asked)} of the results: {error}") from None
            whole.links += filter(None, found.links)
            whole.indexes += filter(self._is_in_start_spaces, found.indexes)
            whole.own_permissions += found.own_permissions
            whole.drafts += found.drafts
            whole.unread += [kind for kind in found.unread if kind not in whole.unread]
            # Behind a proxy, a server may spell its next link with its own inner name.
            following = found.next_url and f"{urls.origin(url)}/{found.next_url.split('/', 3)[-1]}"
        return whole

    async def _one_page(self, url: str) -> Discovered:
        try:
            return self.connector.read_index(url, (await self._get(url)).body)
        except ValueError:
            raise refusal(Reason.NOT_A_DOCUMENT, "no API answers") from None

    async def with_content(self, response: Response) -> Response:
        """A page that is an empty shell, with its content from the API. Any other page comes back as it is."""
        if not self.connector.reads_pages:
            return response
        if name := address_in_space(self._fetcher.config, tree_of(response), response.url):
            self._check_space(response.url, name)
        url = self.connector.content_url(tree_of(response), response.url)
        if url is None or self._fetcher.scope.is_excluded(url):
            return response
        try:
            content = await self._get(url)
            page = self.connector.compose_page(tree_of(response), content.body)
        except ValueError:
            return response
        except DocumentError as error:
            if error.reason.status == Status.FAILED:
                raise
            return response
        if page is None:
            return response
        # The shell's validators say nothing of the content, so they are left out.
        headers = {"Content-Type": f"{formats.HTML}; charset=utf-8"}
        return Response(response.url, headers=headers, body=page, request=response.request)

    def _is_in_start_spaces(self, url: str) -> bool:
        space = self.connector.space_of(url)
        return bool(self._fetcher.config.include) or None in (space, *self._spaces) or space in self._spaces

    def _check_space(self, url: str, name: str) -> None:
        """A page's address may name no space, so only the page itself shows whether it belongs to the crawl."""
        scope, include = self._fetcher.scope, self._fetcher.config.include
        if scope.is_start_target(urls.masked(url)):
            if len(scope.starts) == 1 and urls.origin(url) + "/" != scope.starts[0].url:
                self._spaces = {self.connector.space_of(name)}
        elif scope.is_excluded(name):
            raise refusal(Reason.EXCLUDED, f"exclude matches it as {urls.readable(name)}")
        elif include and not (urls.matches(include, url) or urls.matches(include, name)):
            raise refusal(Reason.EXCLUDED, f"include does not match it as {urls.readable(name)}")
        elif not self._is_in_start_spaces(name):
            raise refusal(Reason.EXCLUDED, "it is in another space than the start URLs; name the spaces in include")

    async def _get(self, url: str) -> Response:
        async with self._fetcher.turn:
            response = await self._fetcher.get(request_for(url, "sitemap", self.connector.headers(url)))
        if response.status in (400, 405, 501):  # as from a version that lacks this call
            raise refusal(Reason.NOT_FOUND, f"HTTP {response.status}{_explanation(response)}")
        if problem := responses.status_problem(response):
            raise refusal(problem.reason, problem.message + _explanation(response))
        return response


def _explanation(response: Response) -> str:
    """The API's own words, from the error objects of OData, Confluence and Liferay."""
    try:
        error = json_object(response.body)
    except ValueError:
        return ""
    paths = (("error", "message", "value"), ("odata.error", "message", "value"), ("message",), ("title",))
    said = next(filter(None, (text_at(error, *path) for path in paths)), "")
    return f" ({said[:200]!r})" if said else ""
