"""Which documents lie in an area that a platform's API says has permissions of its own."""

import pytest

from portal_extract.config import parse_config
from portal_extract.model import Problem
from portal_extract.publish.permissions import Permissions
from portal_extract.publish.run import OpenRun
from portal_extract.publish.visit import Visit
from portal_extract.reasons import Reason
from portal_extract.store.records import Navigation
from portal_extract.store.writer import Writer

SITE = "http://localhost/hr/"
INDEX, FILE = f"{SITE}_api/web/lists", f"{SITE}Docs/a.txt"


@pytest.mark.parametrize(
    ("reason", "listed", "cases"),
    [
        (Reason.SITEMAP, Navigation(links=[FILE], own_permissions=[FILE]), [f"{SITE}Docs/*"]),
        (Reason.SITEMAP, Navigation(own_permissions=[SITE]), [f"{SITE}*"]),
        (Reason.SITEMAP, Navigation(sitemaps=[f"{INDEX}/unread"], own_permissions=[f"{INDEX}/unread"]), []),
        (Reason.EXCLUDED, Navigation(links=[FILE], own_permissions=[FILE]), []),
    ],
    ids=["a file", "a site", "an unread library", "an excluded index"],
)
def test_the_area_that_an_index_names(tmp_path, reason, listed, cases):
    with Writer(tmp_path) as store:
        run = OpenRun(store, parse_config({"start_urls": ["http://localhost/"]}), "crawl")
        index = Visit(INDEX, "sitemap", http_status=200, problem=Problem(reason, ""), navigation=listed)
        run.record(index, Visit(FILE, http_status=200))
        found = Permissions(run)
    assert (list(found.cases), list(found.labels)) == (cases, [FILE] if cases else [])
