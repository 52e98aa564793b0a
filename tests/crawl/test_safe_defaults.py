"""Each of Scrapy's unsafe defaults, through the command and through `scrapy crawl portal`."""

import os
import signal
import socket
import ssl
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
import trustme
from scrapy import Request

from portal_extract import DocumentError, UnreachableError
from portal_extract.config import parse_config
from portal_extract.crawl.engine.runner import probe
from portal_extract.crawl.spider import PortalSpider
from tests.support.files import pdf
from tests.support.portal import Answer, Portal, json_lines, page, redirect

ROOT = Path(__file__).parents[2]


@pytest.fixture
def secure(tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    served = Portal(tmp_path / "store", context)
    served["/"] = page("Secure")
    yield served
    served.close()


def start(interface, folder, url, more=""):
    config, store, feed = folder / "portal.toml", folder / "store", folder / "feed.jsonl"
    config.write_text(f'start_urls = ["{url}"]\n{more}')
    arguments = {
        "command": ["portal_extract", "crawl", "--config", config, "--store", store],
        "scrapy": ["scrapy", "crawl", "portal", "-a", f"config={config}", "-a", f"store={store}", "-O", feed],
    }[interface]
    environment = os.environ | {"PORTAL_TOKEN": "hush-hush"}
    return subprocess.Popen(
        [sys.executable, "-m", *arguments], cwd=ROOT, env=environment, stderr=subprocess.PIPE, text=True
    )


def finish(process):
    messages = process.communicate()[1]
    assert "Traceback" not in messages
    return process.returncode, messages


@pytest.mark.parametrize("interface", ["command", "scrapy"])
def test_a_hostile_page_gets_nothing_out_of_a_crawl(portal, other, tmp_path, interface):
    local = tmp_path / "local.css"
    local.write_text("private")
    port = portal.origin.rpartition(":")[2]
    elsewhere = [f"{other.origin}/link", f"http://localhost:{port}/host", f"ftp://127.0.0.1:{port}/", local.as_uri()]
    hops = {f"/hop{n}": redirect(target, 307) for n, target in enumerate([*elsewhere, "data:text/html,<main>x"])}
    listening = []

    def home(request):
        listening.extend(c for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN")
        return page("Home", *elsewhere, *hops, "/a.pdf", "/styled", "/" + "ق" * 500)

    portal.pages |= hops | {"/": home, "/" + "ق" * 500: page("Long")}
    portal["/a.pdf"] = pdf("File")
    portal["/styled"] = page("Styled", head=f'<link rel="stylesheet" href="{local.as_uri()}">')
    portal["/robots.txt"] = f"Sitemap: {other.origin}/sitemap.xml\nSitemap: {local.as_uri()}"
    process = start(interface, tmp_path, portal.origin, '[auth]\nkind = "bearer"\ntoken_env = "PORTAL_TOKEN"')
    _, messages = finish(process)

    assert not listening
    assert not other.requests
    assert {request.host for request in portal.requests} == {f"127.0.0.1:{port}"}
    assert not any("Accept-Language" in request.headers for request in portal.requests)
    assert {document.text for document in portal.documents().values()} == {"Home", "File", "Long", "Styled"}
    assert portal.log()[f"{other.origin}/link"]["reason"] == "other_origin"
    assert "hush-hush" not in messages


@pytest.mark.parametrize("interface", ["command", "scrapy"])
def test_tls_is_verified(secure, tmp_path, interface):
    code, messages = finish(start(interface, tmp_path, secure.origin))
    assert (code, secure.requests) == (1, [])
    assert "ca_file" in messages


@pytest.mark.parametrize("url", ["file:///etc/hostname", "data:,x", "ftp://127.0.0.1:1/", "s3://bucket/key"])
def test_no_other_scheme_has_a_handler(portal, url):
    async def ask(fetcher):
        return await fetcher.crawler.engine.downloader.handlers.download_request_async(Request(url))

    with pytest.raises(Exception, match="Unsupported URL scheme"):
        probe(parse_config(portal.config()), ask)


def test_dont_filter_opens_no_other_origin(portal, other):
    with pytest.raises(DocumentError, match="start_urls does not name"):
        probe(parse_config(portal.config()), lambda fetcher: fetcher.get(Request(other.origin, dont_filter=True)))
    assert not other.requests


@pytest.mark.parametrize("command", ["extract", "crawl"])
def test_ctrl_c_does_not_wait_for_a_server_that_hangs(tmp_path, command):
    with socket.create_server(("127.0.0.1", 0)) as server:
        program = [sys.executable, "-m", "portal_extract", command, f"http://127.0.0.1:{server.getsockname()[1]}/"]
        process = subprocess.Popen(program, cwd=tmp_path)
        with server.accept()[0]:
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130


def test_ctrl_c_does_not_wait_for_a_picture_that_hangs(portal):
    asked, released = threading.Event(), threading.Event()
    portal["/"] = page('<p>The fees are in this table:</p><img src="/fees.png" width="800" height="600">')
    portal["/fees.png"] = lambda _: asked.set() or (released.wait(60) and 404)
    process = subprocess.Popen([sys.executable, "-m", "portal_extract", "extract", portal.origin])
    try:
        assert asked.wait(30)
        process.send_signal(signal.SIGINT)
        assert process.wait(15) == 130
    finally:
        released.set()


def test_a_large_file_does_not_stall_the_crawl(portal):
    portal["/"] = page("Home", "/large", *(f"/{n}" for n in range(5)))
    portal["/large"] = Answer(b"\0" * 12_000_000)
    assert portal.crawl().skipped == {"not_found": 5, "not_a_document": 1}


def test_languages_are_asked_for_in_order(portal):
    portal["/"] = page("Home")
    portal.crawl(languages=["ar", "fr"])
    assert {request.headers["Accept-Language"] for request in portal.requests} == {"ar,fr;q=0.9"}


def test_a_start_url_is_followed_from_http_to_https(portal, secure, tmp_path):
    portal["*"] = lambda request: redirect(secure.origin + request.path)
    portal.crawl(fetch={"ca_file": tmp_path / "ca.pem"})
    assert [document.text for document in secure.documents().values()] == ["Secure"]


def test_a_start_url_that_leaves_its_origin_names_the_line(portal, other):
    portal["/"] = redirect(f"{other.origin}/home")
    with pytest.raises(UnreachableError) as error:
        portal.crawl()
    assert f'start_urls = ["{other.origin}/home"]' in str(error.value)
    assert not other.requests


def test_the_feed_holds_the_settled_documents_also_after_an_outage(portal, tmp_path):
    portal["/"] = page("<p>المادة ١</p><p hidden>By Friday</p>", "/review")
    portal["/review"] = "<p>No main</p>"
    for outage, expected_code in ((None, 0), (503, 1)):
        portal.outage = outage
        assert finish(start("scrapy", tmp_path, portal.origin, "[fetch]\nretries = 0"))[0] == expected_code
        feed = (tmp_path / "feed.jsonl").read_text("utf-8")
        assert [(row["text"], row["stale"]) for row in json_lines(feed)] == [("المادة ١", bool(outage))]
        assert "Friday" not in feed


def test_a_misspelt_spider_argument_is_refused():
    assert "unknown argument stor" in str(PortalSpider(stor="elsewhere").run.error)


def test_a_wrong_config_is_a_message_under_scrapy_too(tmp_path):
    code, messages = finish(start("scrapy", tmp_path, "http://127.0.0.1:1/", "inclde = []"))
    assert code == 1
    assert "did you mean 'include'" in messages
