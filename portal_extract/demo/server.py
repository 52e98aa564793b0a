"""The sample portal, served on loopback."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import unquote

LOANS = "/en/equipment-loans"
LEAVE = "/ar/لائحة-الإجازات"
LIBRARY = "/fa/کتابخانه"

_HTML = "text/html; charset=utf-8"
_ROUTES = {
    "/": ("index.html", _HTML),
    "/site.css": ("site.css", "text/css"),
    LOANS: ("loans.html", _HTML),
    LEAVE: ("leave.html", _HTML),
    LIBRARY: ("library.html", _HTML),
    "/ar/الانتداب": ("assignments.html", _HTML),
    "/fr/teletravail": ("remote-work.html", _HTML),
    "/files/إنهاء-الخدمة.pdf": ("end-of-service.pdf", "application/pdf"),
    "/files/frais-de-mission.docx": ("expenses.docx", "application/octet-stream"),
}
_EDITS = (
    (LOANS, "up to 3 items", "up to 5 items"),
    (LEAVE, "مدتها 21 يومًا", "مدتها 30 يومًا"),
    (LIBRARY, "318 بازدید", "342 بازدید"),  # the visit counter, which is no amendment
)


class SamplePortal(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        folder = files(__package__) / "portal"
        self.bodies = {path: (folder / name).read_bytes() for path, (name, _) in _ROUTES.items()}

    def amend(self) -> None:
        for path, old, new in _EDITS:
            self.bodies[path] = self.bodies[path].replace(old.encode(), new.encode())


class _Handler(BaseHTTPRequestHandler):
    server: SamplePortal

    def do_GET(self) -> None:
        path = unquote(self.path)
        if path not in _ROUTES:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        body = self.server.bodies[path]
        etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        unchanged = self.headers["If-None-Match"] == etag
        self.send_response(HTTPStatus.NOT_MODIFIED if unchanged else HTTPStatus.OK)
        self.send_header("ETag", etag)
        self.send_header("Content-Type", _ROUTES[path][1])
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if not unchanged:
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged: the terminal is for the demo's story."""


@contextmanager
def sample_portal() -> Iterator[SamplePortal]:
    with SamplePortal() as portal:
        threading.Thread(target=portal.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield portal
        finally:
            portal.shutdown()
