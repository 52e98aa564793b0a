import shutil

import pytest
from bs4 import BeautifulSoup
from werkzeug.test import Client

from portal_extract.cli import main
from portal_extract.extraction.workers import WorkerPool
from portal_extract.web.app import create_app
from portal_extract.web.context import Site
from portal_extract.web.guard import Gate
from tests.support.programs import need


class Visitor:
    """Reads the site as a browser without scripts would."""

    token = "token"

    def __init__(self, folder, workers, config_path=None):
        self.client = Client(Gate(create_app(Site(folder, config_path, workers)), self.token))

    def get(self, path, **arguments):
        address = path if path.startswith("/") else f"/{self.token}/{path}"
        return self.client.get(address, query_string=arguments or None, follow_redirects=True)

    def page(self, path, status=200, **arguments):
        response = self.get(path, **arguments)
        assert response.status_code == status, response.text
        return BeautifulSoup(response.text, "lxml")

    def submit(self, form, button, origin="http://localhost"):
        fields = {field["name"]: field.get("value", "") for field in form.select("input[name]")}
        headers = {"Origin": origin} if origin else {}
        return self.client.post(form["action"], data=fields | {"decision": button}, headers=headers)


@pytest.fixture(scope="session")
def visit():
    with WorkerPool(1) as workers:
        yield lambda folder, config_path=None: Visitor(folder, workers, config_path)


@pytest.fixture(scope="session")
def demo_store(tmp_path_factory):
    """Not to be written to."""
    folder = tmp_path_factory.mktemp("demo") / "store"
    assert main(["demo", "--store", str(folder)]) == 0
    return folder


@pytest.fixture
def own_store(demo_store, tmp_path):
    return shutil.copytree(demo_store, tmp_path / "own-store")


@pytest.fixture(scope="session")
def site(visit, demo_store):
    return visit(demo_store)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the extra render")
    playwright.expect.set_options(timeout=30_000)
    program = need("chromium", "chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser):
    """A page that must end with no script error and nothing refused by its content policy."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    tab, faults = context.new_page(), []
    tab.on("pageerror", faults.append)
    tab.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield tab
    context.close()
    assert faults == []
