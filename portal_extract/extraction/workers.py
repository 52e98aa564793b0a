"""Worker processes that can be timed out and replaced.

multiprocessing is not used: it imports the caller's main module again, cannot stop one task,
and leaves its workers behind after kill -9. These end when the pipe to their parent closes.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from typing import IO, Any, Self, TypeVar

from portal_extract.errors import DocumentError, refusal
from portal_extract.reasons import Reason
from portal_extract.utils import gc_tuning

T = TypeVar("T")
Progress = Callable[[int, int], None]
progress_listener: ContextVar[Progress | None] = ContextVar("progress_listener", default=None)
_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from portal_extract.extraction.workers import serve; serve()"
_SECONDS_BETWEEN_SIGNAL_CHECKS = 0.2
_MOST_WORKERS = 8


def interruptible_result(future: Future[T]) -> T:
    """On Windows, Ctrl-C cannot interrupt a wait that has no timeout."""
    while not future.done():
        wait([future], _SECONDS_BETWEEN_SIGNAL_CHECKS)
    return future.result()


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def report_progress(done: int, total: int) -> None:
    """Say that a page is finished. This also restarts the time limit of the task."""
    if listener := progress_listener.get():
        listener(done, total)


def _receive(pipe: IO[bytes], messages: SimpleQueue[Any]) -> None:
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(pipe))
    messages.put(("closed", None))


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _BOOT, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Parallelism comes from processes; OpenMP's own threads only slow Tesseract down.
            env={"OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1", **os.environ},
            # Ctrl-C is for the parent to handle, so a worker is kept out of its process group.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
        )
        self.replies: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=_receive, args=(self.process.stdout, self.replies), daemon=True).start()

    def call(self, task: tuple[Any, ...], seconds: float | None, progress: Progress | None) -> Any:
        assert self.process.stdin
        with suppress(OSError):  # a dead worker shows as a closed pipe below
            pickle.dump(task, self.process.stdin, pickle.HIGHEST_PROTOCOL)
            self.process.stdin.flush()
        while True:
            try:
                kind, value = self.replies.get(timeout=seconds)
            except Empty:
                self.stop()
                raise refusal(Reason.TIMEOUT, f"no progress in {seconds:g} s; raise seconds under [limits]") from None
            if kind == "result":
                return value
            if kind == "error":
                raise value
            if kind == "closed":
                self.stop()
                raise refusal(Reason.WORKER_DIED, f"the worker process ended with code {self.process.returncode}")
            if progress:
                progress(*value)

    def stop(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


class WorkerPool:
    """Runs module-level functions in processes, each started when first needed. By default one for each core."""

    def __init__(self, size: int | None = None) -> None:
        self.size = size or min(cores(), _MOST_WORKERS)
        self._threads = ThreadPoolExecutor(self.size)
        self._idle: deque[_Worker] = deque()
        self._workers: set[_Worker] = set()
        self._lock = threading.Lock()
        self._closed = False

    def submit(
        self, function: Callable[..., T], *args: Any, seconds: float | None = None, progress: Progress | None = None
    ) -> Future[T]:
        """A task that hangs, dies or raises fails with a DocumentError."""
        return self._threads.submit(self._run, (function, args), seconds, progress)

    def _run(self, task: tuple[Any, ...], seconds: float | None, progress: Progress | None) -> Any:
        with self._lock:
            if self._closed:
                raise refusal(Reason.WORKER_DIED, "the run was stopped")
            worker = self._idle.pop() if self._idle else _Worker()
            self._workers.add(worker)
        try:
            return worker.call(task, seconds, progress)
        finally:
            with self._lock:
                if worker.process.returncode is None:
                    self._idle.append(worker)
                else:
                    self._workers.discard(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            workers = list(self._workers)
        for worker in workers:
            worker.stop()
        self._threads.shutdown(cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


def serve() -> None:
    """The main loop of a worker process."""
    gc_tuning.collect_less_often()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not corrupt the replies
    # On Windows, importing numpy hangs while another thread is blocked reading standard input (numpy issue 24290).
    requests = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    tasks: SimpleQueue[Any] = SimpleQueue()
    sending = threading.Lock()

    def send(kind: str, value: object) -> None:
        with sending:
            replies.write(pickle.dumps((kind, value), pickle.HIGHEST_PROTOCOL))
            replies.flush()

    def listen() -> None:
        try:
            _receive(requests, tasks)
        finally:
            os._exit(0)  # the parent is gone: stop even in the middle of a task

    threading.Thread(target=listen, daemon=True).start()
    progress_listener.set(lambda done, total: send("progress", (done, total)))
    while (task := tasks.get())[0] != "closed":
        function, args = task
        try:
            send("result", function(*args))
        except DocumentError as error:
            send("error", error)
        except Exception as error:
            send("error", refusal(Reason.READER_ERROR, f"{type(error).__name__}: {error}"))
        del task, args
