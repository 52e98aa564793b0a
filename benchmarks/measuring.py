"""Timing whole processes, and serving a folder on loopback."""

import os
import resource
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parent.parent
OURS = [str(Path(sys.executable).with_name("portal-extract"))]
PEER = [sys.executable, "-m", "benchmarks.peers"]
Command = Sequence[object]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all its processes
    megabytes: float  # the peak of all its processes together, with shared pages counted once


def _memory(process: psutil.Process) -> int:
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += each.memory_full_info().pss
    return total


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: Command, *, watch_memory: bool = False) -> Cost:
    """Run on two cores. Exit code 3 is ours for a run that is done, with documents to review."""
    cores = sorted(os.sched_getaffinity(0))[:2]
    started, cpu_before, peak = time.perf_counter(), _cpu_of_children(), 0
    process = subprocess.Popen(
        list(map(str, command)),
        cwd=ROOT,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    while watch_memory and process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, _memory(psutil.Process(process.pid)))
        time.sleep(0.1)
    code = process.wait()
    seconds = time.perf_counter() - started
    if code not in (0, 3):
        raise RuntimeError(f"exit code {code} from {' '.join(map(str, command))}")
    return Cost(seconds, _cpu_of_children() - cpu_before, peak / 2**20)


def best(command: Command, before: Callable[[], object] = lambda: None) -> Cost:
    """The shortest of three runs; a command that takes over 15 seconds runs once."""
    costs: list[Cost] = []
    while len(costs) < 3 and not (costs and costs[0].seconds > 15):
        before()
        costs.append(run(command))
    return min(costs)


@contextmanager
def nginx(site: Path, scratch: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    config = scratch / "nginx.conf"
    config.write_text(
        f"daemon off; master_process off; pid {scratch}/nginx.pid; events {{}} http {{ include /etc/nginx/mime.types; "
        + "".join(f"{kind}_temp_path {scratch}; " for kind in kinds)
        + f"access_log off; charset utf-8; server {{ listen 127.0.0.1:{port}; root {site}; }} }}"
    )
    with subprocess.Popen(["/usr/sbin/nginx", "-e", "stderr", "-c", config], stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _answers(port):
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


@contextmanager
def slow_server(site: Path, seconds: float) -> Iterator[str]:
    """It waits before each answer, as a portal that builds its pages does."""

    class Handler(SimpleHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self) -> None:
            time.sleep(seconds)
            super().do_GET()

        def log_message(self, *arguments: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), partial(Handler, directory=str(site))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
