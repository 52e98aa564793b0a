"""Crawl a regulations portal into the text a reader sees, with an audit trail."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from portal_extract.api import crawl, extract
    from portal_extract.audit.bundle.verifier import verify_bundle
    from portal_extract.audit.store import Store
    from portal_extract.config import Config, load_config
    from portal_extract.errors import (
        ConfigError,
        DocumentError,
        EmptyMainError,
        EncryptedError,
        LimitError,
        LoginError,
        MultipleMainError,
        NeedsReviewError,
        NoMainError,
        PortalExtractError,
        RunError,
        StoreError,
        StylesheetUnavailableError,
        UnreachableError,
        UsageError,
    )
    from portal_extract.model import Document, Element
    from portal_extract.publish.report import RunReport
    from portal_extract.text.normalize import normalize
else:
    _HOMES = {
        "crawl": "api",
        "extract": "api",
        "Store": "audit.store",
        "Config": "config",
        "load_config": "config",
        "Document": "model",
        "Element": "model",
        "RunReport": "publish.report",
        "normalize": "text.normalize",
        "verify_bundle": "audit.bundle.verifier",
    }
    # The first import of a subpackage binds its name here. Have that happen now, so that `crawl` stays the function.
    import_module(f"{__name__}.crawl")
    del globals()["crawl"]

    def __getattr__(name):
        """Import on first use, since start-up time counts."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'errors')}"), name)


__all__ = [
    "Config",
    "ConfigError",
    "Document",
    "DocumentError",
    "Element",
    "EmptyMainError",
    "EncryptedError",
    "LimitError",
    "LoginError",
    "MultipleMainError",
    "NeedsReviewError",
    "NoMainError",
    "PortalExtractError",
    "RunError",
    "RunReport",
    "Store",
    "StoreError",
    "StylesheetUnavailableError",
    "UnreachableError",
    "UsageError",
    "crawl",
    "extract",
    "load_config",
    "normalize",
    "verify_bundle",
]
