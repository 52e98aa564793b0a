"""Turning the pages of a Web Forms grid, and naming the files behind its download buttons."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.http import Response

from portal_extract.crawl.engine import responses
from portal_extract.crawl.engine.client import Fetcher, release_tree, request_for, tree_of
from portal_extract.crawl.engine.redirects import redirected
from portal_extract.errors import DocumentError, refusal
from portal_extract.extraction.extract import sha256
from portal_extract.model import MEGABYTE
from portal_extract.readers.html.links.postbacks import BUTTON_MARK, Download, FormState, WebForm, web_form
from portal_extract.reasons import Reason

MOST_PAGES = 2000  # of one page's grids


@dataclass
class Button:
    link: str  # as the reader names it, if it is hidden
    download: Download
    form: FormState

    def request(self) -> Request:
        return _post(self.form, self.download.fields)


@dataclass
class Grids:
    """What a page's controls lead to."""

    pages: list[Response] = field(default_factory=list)  # after the first
    buttons: list[Button] = field(default_factory=list)
    is_cut: bool = False  # a pager has more pages than were read
    error: DocumentError | None = None

    def note_buttons(self, url: str, form: WebForm) -> None:
        """A button outside the grid stands on each of its pages, and counts once."""
        known = {(each.download.control, each.download.names) for each in self.buttons}
        if new := [each for each in form.files() if (each.control, each.names) not in known]:
            state = form.state()
            self.buttons += (Button(f"{url}{BUTTON_MARK}{each.control}", each, state) for each in new)

    def named_buttons(self) -> Iterator[tuple[str, Button]]:
        """Each under the plainest of its names that no other has, so that a new row renames no file."""
        uses = Counter(name for button in self.buttons for name in set(button.download.names))
        taken: Counter[str] = Counter()
        for button in self.buttons:
            name = next((name for name in button.download.names if uses[name] == 1), button.download.names[-1])
            taken[name] += 1
            name += f" {taken[name]}" if taken[name] > 1 else ""
            yield " ".join(name.split()), button


async def walk_grids(fetcher: Fetcher, first: Response, key: str, form: WebForm, most_pages: int) -> Grids:
    """Each pager is followed from the first page on. Only the page before it can ask for a page."""
    grids, seen = Grids(), {_content(first)}
    grids.note_buttons(key, form)
    room = fetcher.config.limits.html_mb * MEGABYTE - len(first.body)
    for grid in form.pagers:
        current: WebForm | None = form
        number = 1
        while current and (click := current.next_page(grid, number)):
            if len(grids.pages) >= most_pages:
                grids.is_cut = True
                return grids
            number += 1
            try:
                page = await _turn_page(fetcher, _post(current.state(), click))
                content, current = _content(page), web_form(tree_of(page), first.url)
            except DocumentError as error:
                grids.error = refusal(Reason.HTTP_ERROR, f"page {number} of its list: {error}")
                return grids
            release_tree(page)
            room -= len(page.body) + 2 * len(key)
            if content in seen or room < 0:
                # The first grid's second page is never the first again, unless the server has ignored the click.
                grids.is_cut |= room < 0 or not grids.pages
                break
            seen.add(content)
            grids.pages.append(page)
            if current:
                grids.note_buttons(page_name(key, len(grids.pages) + 1), current)
        grids.is_cut |= number == 1 and any(control.page != "1" for control in form.pagers[grid])
    return grids


def page_name(key: str, number: int) -> str:
    """What a snapshot calls a later page of a list, which has no address."""
    return f"{key}{'/' if '#' in key else '#'}page-{number}"


def _post(form: FormState, click: list[tuple[str, str]]) -> Request:
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Referer": form.action}
    return request_for(form.action, "document", headers).replace(method="POST", body=form.body(click))


async def _turn_page(fetcher: Fetcher, request: Request) -> Response:
    def within_the_list(last: Request, status: int, target: str) -> Request | None:
        return redirected(last, status, target) if _path(target) == _path(request.url) else None

    async with fetcher.turn:
        response = responses.checked(await fetcher.follow(request, within_the_list))
    if not responses.is_page(response) or b"__VIEWSTATE" not in response.body or responses.redirect_target(response):
        raise refusal(Reason.HTTP_ERROR, "the answer is not the list")
    return response


def _path(url: str) -> str:
    return url.partition("?")[0].lower()


def _content(page: Response) -> str:
    """The view state differs in every answer, so pages are told apart by their text and links."""
    tree = tree_of(page)
    links = (node.attrs.sget("href") for node in tree.css("a[href]"))
    return sha256(" ".join([tree.body.text() if tree.body else "", *links]).encode())
