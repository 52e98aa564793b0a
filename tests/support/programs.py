"""Debian programs that tests need."""

import shutil
from pathlib import Path

import pytest


def need(program, packages):
    """The path of a program or file; without it the test skips with the install line."""
    found = program if Path(program).is_absolute() and Path(program).exists() else None
    found = found or shutil.which(program) or shutil.which(program, path="/usr/sbin")
    if not found:
        pytest.skip(f"needs {program}: sudo apt-get install {packages}")
    return found
