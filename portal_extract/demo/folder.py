"""The folder that holds the demo's store and its config."""

from importlib.resources import files
from pathlib import Path

import msgspec

from portal_extract.config import load_config
from portal_extract.errors import UsageError
from portal_extract.store.database import FILE_NAME, Database
from portal_extract.store.lock import write_lock

_TEMPLATE = (files(__package__) / "portal.toml").read_text("utf-8")


def start_afresh(folder: Path, origin: str) -> Path:
    """Clear what an earlier demo stored, and write the config. Returns the config's path."""
    config_path = folder / "portal.toml"
    with write_lock(folder):
        if not _holds_only_a_demo(folder, config_path):
            raise UsageError(f"{folder} holds more than an earlier demo; move it, or name another folder with --store")
        for path in folder.glob(f"{FILE_NAME}*"):
            path.unlink()
        config_path.write_text(_TEMPLATE.replace("{origin}", origin), "utf-8")
    return config_path


def _holds_only_a_demo(folder: Path, config_path: Path) -> bool:
    has_store = (folder / FILE_NAME).exists()
    if not config_path.exists():
        return not has_store
    if _TEMPLATE.splitlines()[0] not in config_path.read_text("utf-8", "replace"):
        return False
    if not has_store:
        return True
    with Database(folder) as store:
        crawled = {url for run in store.runs() for url in msgspec.json.decode(run.config).get("start_urls", ())}
    return crawled <= set(load_config(config_path).start_urls)
