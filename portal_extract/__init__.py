"""Crawl a regulations portal into the text a reader sees, with an audit trail."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
