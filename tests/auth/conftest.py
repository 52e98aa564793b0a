import asyncio
import os
import sqlite3
import ssl
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

import pytest
import trustme
from scrapy import Request

import portal_extract
from portal_extract.config.loading import parse_config
from portal_extract.crawl.auth.middleware import LoginMiddleware
from portal_extract.crawl.engine.runner import probe
from portal_extract.errors import DocumentError
from portal_extract.publish.documents import document_of
from portal_extract.store.database import Database
from portal_extract.store.packing import decompress
from tests.auth.portal import PASSWORD, Site


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PORTAL_PASSWORD", PASSWORD)


@pytest.fixture
def site():
    sites = []

    def start(pages=None, gate=None, tls=None):
        sites.append(Site(pages or {}, gate, tls))
        return sites[-1]

    yield start
    for running in sites:
        running.shutdown()
        running.server_close()


class Authority:
    """A private certificate authority, and a certificate that it issued to the reader."""

    def __init__(self, folder):
        self.issuer = trustme.CA()
        self.file = str(folder / "ca.pem")
        self.issuer.cert_pem.write_to_path(self.file)
        self.reader = self.issuer.issue_cert("reader@portal.test")
        self.reader_file = str(folder / "reader.pem")
        self.reader.private_key_and_cert_chain_pem.write_to_path(self.reader_file)
        self.server_file = str(folder / "server.pem")
        self.issuer.issue_cert("127.0.0.1", "localhost").private_key_and_cert_chain_pem.write_to_path(self.server_file)

    def server(self, name="127.0.0.1", clients=ssl.CERT_NONE, **validity):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.issuer.issue_cert(name, **validity).configure_cert(context)
        self.issuer.configure_trust(context)
        context.verify_mode = clients
        return context


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


def configured(origin, keys):
    return parse_config({"start_urls": [origin], **keys, "fetch": {"retries": 0, **keys.get("fetch", {})}})


@pytest.fixture
def fetch():
    """Signs in, then asks for these documents all at once. Gives each one's response or DocumentError."""

    def run(origin, *paths, purpose="document", render=False, **keys):
        async def document(fetcher, path):
            try:
                return await fetcher.get(Request(urljoin(origin, path), meta={"purpose": purpose, "render": render}))
            except DocumentError as error:
                return error

        async def job(fetcher):
            await LoginMiddleware.of(fetcher.crawler).sign_in()
            return await asyncio.gather(*(document(fetcher, path) for path in paths))

        return probe(configured(origin, keys), job)

    return run


@dataclass
class Crawler:
    """Whole crawls into one store."""

    folder: object

    def __call__(self, origin, **keys):
        return portal_extract.crawl(configured(origin, keys), self.folder)

    @property
    def texts(self):
        with Database(self.folder) as store:
            return {urlsplit(row.url).path: document_of(store, row).text for row in list(store.published())}

    @property
    def reasons(self):
        return {urlsplit(url).path: reason for url, reason in self._rows("SELECT url, reason FROM log ORDER BY seq")}

    def everything_stored(self):
        files = b"".join(path.read_bytes() for path in self.folder.rglob("*") if path.is_file())
        return files + b"".join(decompress(data) for (data,) in self._rows("SELECT data FROM blobs"))

    def dump(self):
        with closing(sqlite3.connect(self.folder / "portal.sqlite")) as database:
            return database.serialize()

    def _rows(self, query):
        with closing(sqlite3.connect(self.folder / "portal.sqlite")) as database:
            return database.execute(query).fetchall()


@pytest.fixture
def crawl(tmp_path):
    return Crawler(tmp_path / "store")
