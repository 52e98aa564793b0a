"""Progress on stderr: one line that is rewritten on a terminal, and an occasional line in a log file."""

import shutil
import sys
import time
from collections.abc import Callable
from typing import Self

from portal_extract.cli.common import say
from portal_extract.text.cleaning import printable


class ProgressLine:
    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._interval = 0.1 if self._terminal else 10.0
        self._due = time.monotonic() + self._interval
        self._width = 0

    def update(self, text: str) -> None:
        if (now := time.monotonic()) < self._due:
            return
        self._due = now + self._interval
        if not self._terminal:
            say(text)
            return
        text = printable(text)[: shutil.get_terminal_size().columns - 1]
        print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)
        self._width = len(text)

    def __call__(self, stage: str, done: int, total: int) -> None:
        self.update(f"{stage}: {done:,} of {total:,}" if total else f"{stage}: {done:,}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.clear()

    def pages_of(self, name: str) -> Callable[[int, int], None]:
        return lambda done, total: self.update(f"page {done} of {total}: {name}")

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
