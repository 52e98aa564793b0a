"""What is known of each portal platform, as data files."""

import tomllib
from functools import cache
from importlib.resources import files

import msgspec


class Preset(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    main: str | None = None
    title: str | None = None
    date: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    logged_in: str | None = None


def preset_names() -> list[str]:
    return sorted(f.name.removesuffix(".toml") for f in files(__name__).iterdir() if f.name.endswith(".toml"))


@cache
def load_preset(name: str | None) -> Preset:
    """The named preset, or an empty one for None."""
    if name is None:
        return Preset()
    return msgspec.convert(tomllib.loads((files(__name__) / f"{name}.toml").read_text("utf-8")), Preset)
