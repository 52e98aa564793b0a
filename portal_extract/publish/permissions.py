"""What a platform's API says of its documents: which have permissions of their own, and which are drafts."""

from collections import defaultdict
from collections.abc import Iterator

from portal_extract.config.rules import PRIVATE_LABEL, is_open, labelling_rule
from portal_extract.model import Problem
from portal_extract.publish.run import OpenRun
from portal_extract.reasons import Reason
from portal_extract.store.records import Navigation
from portal_extract.utils import urls

_DRAFT = Problem(Reason.NOT_INDEXED, "the account is shown a draft of it")


class Permissions:
    """An area is a document, or a folder, library or site, whose address ends in a slash. All in it inherit from it."""

    def __init__(self, run: OpenRun) -> None:
        self._run = run
        indexes = {
            url: run.store.navigation(page)
            for url, page in run.pages.items()
            if page.role == "sitemap" and page.reason != Reason.EXCLUDED
        }
        drafts = {_key(url) for listed in indexes.values() for url in listed.drafts}
        self.drafts = {url: _DRAFT for url in (run.pages if drafts else ()) if _key(url) in drafts}
        # Whoever is to read the portal can read the place where it starts.
        starts = {area for url in run.config.start_urls for area in _areas_around(_key(url))}
        self._areas = {_key(area): group for area, group in _areas_of(indexes).items() if _key(area) not in starts}
        groups = self._by_library()
        self.labels = {url: PRIVATE_LABEL for members in groups.values() for url in members}
        why = f'have permissions of their own, so they are labelled "{PRIVATE_LABEL}"'
        self.cases = {
            f"{urls.readable(group)}*": Problem(Reason.OWN_PERMISSIONS, f"{len(members):,} of its documents {why}")
            for group, members in sorted(groups.items())
        }

    def _by_library(self) -> dict[str, list[str]]:
        """The documents in such areas that neither a rule nor an account's own reach decides."""
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for url, page in self._run.pages.items() if self._areas else ():
            area = next((area for area in _areas_around(_key(url)) if area in self._areas), None)
            if area and page.role == "document" and not page.audiences and not self._is_ruled(url, area):
                groups[self._areas[area]].append(url)
        return groups

    def _is_ruled(self, url: str, area: str) -> bool:
        """Any rule may restrict an area. Only one that is written for that area may open it."""
        config = self._run.config
        rule = labelling_rule(config, self._run.rules(url))
        if rule is None:
            return False
        pattern = rule.match if "://" in rule.match else urls.origin(url) + rule.match
        return not is_open(config, rule.access_level) or urls.matches((f"{area}*",), pattern)


def _areas_of(indexes: dict[str, Navigation]) -> dict[str, str]:
    """Those with permissions of their own, each with the library or site that its case is about."""
    areas = {}
    for url, listed in indexes.items():
        for area in listed.own_permissions:
            if area not in listed.sitemaps:
                areas[area] = _library_of(url, area) if listed.links else area
            elif area in indexes:  # a library, which is known by its index alone
                areas |= {folder: folder for folder in (_library_of(area, link) for link in indexes[area].links)}
    return areas


def _key(url: str) -> str:
    return url.partition("?")[0].lower()  # SharePoint's addresses have no letter case


def _areas_around(key: str) -> Iterator[str]:
    """From the document itself outwards."""
    yield key
    parts = key.partition("#")[0].split("/")
    yield "/".join(parts)  # the archive that holds it
    yield from ("/".join(parts[:depth]) + "/" for depth in range(len(parts), 3, -1))


def _library_of(index: str, document: str) -> str:
    """A library is a folder of the site whose API has its index."""
    depth = index.partition("/_api/")[0].count("/") + 2
    return "/".join(document.split("/")[:depth]) + "/"
