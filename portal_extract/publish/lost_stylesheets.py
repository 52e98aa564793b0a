"""Knowing when a page shows more text only because one of its stylesheets is gone."""

from collections.abc import Iterable, Mapping

from portal_extract.model import Removal, Sheet
from portal_extract.publish.wording import TextLine, flat
from portal_extract.store.database import Database


def newly_broken(store: Database, old: Mapping[str, Sheet], new: Mapping[str, Sheet]) -> list[str]:
    """The sheets that are missing or empty now, if they stand in the place of a sheet that worked."""
    if not _replaced(store, old, new):
        return []
    was_broken = {url for url, sheet in old.items() if not _works(store, sheet)}
    return [url for url, sheet in new.items() if not (url in was_broken or sheet.is_picture or _works(store, sheet))]


def gone(store: Database, old: Mapping[str, Sheet], new: Mapping[str, Sheet]) -> list[str]:
    """The sheets that worked and that the page no longer names. One that was edited in place is not gone."""
    return [url for url in _replaced(store, old, new) if url not in new]


def shows_hidden_text(added: Iterable[TextLine], removed: Iterable[TextLine], dropped: Iterable[Removal]) -> bool:
    """Whether the new lines hold text that the old version dropped as hidden."""
    before, after = (f" {flat(' '.join(line.text for line in lines))} " for lines in (removed, added))
    hidden = (flat(line) for each in dropped if each.kind == "hidden" for line in each.text.split("\n"))
    return any(text and after.count(f" {text} ") > before.count(f" {text} ") for text in hidden)


def _replaced(store: Database, old: Mapping[str, Sheet], new: Mapping[str, Sheet]) -> list[str]:
    present = {sheet.sha256 for sheet in new.values()}
    return [url for url, sheet in old.items() if sheet.sha256 not in present and _works(store, sheet)]


def _works(store: Database, sheet: Sheet) -> bool:
    return not sheet.is_picture and bool((store.with_data(sheet).data or b"").strip())
