"""Serving the site on loopback."""

import logging
import secrets
import socket
import threading
from collections.abc import Callable
from pathlib import Path

from waitress import create_server

from portal_extract.audit.store import Store
from portal_extract.errors import RunError
from portal_extract.extraction.workers import WorkerPool
from portal_extract.web.app import create_app
from portal_extract.web.context import Site
from portal_extract.web.guard import Gate
from portal_extract.web.preload import FOR_SITE, FOR_WORKERS, preload

_WORKERS = 2


def serve(folder: Path, config_path: Path | None, port: int, announce: Callable[[str], None]) -> None:
    """Answer until Ctrl-C. `announce` gets the site's address once it listens. Port 0 is any free one."""
    Store(folder).close()  # a missing store is told now, and not on every page
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise RunError(f"cannot listen on port {port}: {error.strerror}; choose another with --port") from None
    token = secrets.token_urlsafe(18)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    with listener, WorkerPool(_WORKERS) as workers:
        for _ in range(_WORKERS):
            workers.submit(preload, *FOR_WORKERS)
        threading.Thread(target=preload, args=FOR_SITE, daemon=True).start()
        server = create_server(Gate(create_app(Site(folder, config_path, workers)), token), sockets=[listener])
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/")
        server.run()
