"""Imports made ahead of the first request that needs them, which would otherwise wait a second."""

from importlib import import_module

FOR_SITE = ("portal_extract.audit.selectors", "portal_extract.readers.html.reader")
FOR_WORKERS = ("portal_extract.web.source_page", "portal_extract.extraction.extract", "pypdfium2", "PIL.Image")


def preload(*modules: str) -> None:
    for name in modules:
        import_module(name)
