"""What is known of each portal platform, as data files."""

import tomllib
from functools import cache
from importlib.resources import files

import msgspec


class Preset(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Selectors are CSS. Patterns are regular expressions, searched in the decoded path and query, in any case."""

    detect: str | None = None  # matches on this platform's pages alone
    main: str | None = None
    title: str | None = None
    date: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    logged_in: str | None = None
    login_url: str | None = None  # relative to the start page; tried if that has no link to sign in
    missing: str | None = None  # matches on the page shown for a page that does not exist
    listing: str | None = None  # matches on generated pages that only lead to documents
    private: str | None = None  # matches on pages that only some accounts may read
    private_link: str | None = None  # matches the links to such pages, as in a page's own menu
    private_words: tuple[str, ...] = ()  # `private` is tried only on a page whose source holds one of these
    space: str | None = None  # the meta tag with the key of a page's space; the page is also /display/KEY/Title
    by_id: tuple[str, ...] = ()  # globs of addresses that name no space, so that only the page can meet `include`
    titles_in_paths: bool = False  # a path that ends in /Edit or /Search names a page
    strip: tuple[str, ...] = ()  # query parameters that never identify a document
    rewrite: tuple[tuple[str, str], ...] = ()  # pattern and replacement, on the encoded URL
    documents: tuple[str, ...] = ()  # patterns that look like actions and are not
    actions: dict[str, tuple[str, ...]] = {}  # patterns, by the kind of link


@cache
def preset_names() -> list[str]:
    return sorted(f.name.removesuffix(".toml") for f in files(__name__).iterdir() if f.name.endswith(".toml"))


@cache
def load_preset(name: str | None) -> Preset:
    """The named preset, or an empty one for None."""
    if name is None:
        return Preset()
    return msgspec.convert(tomllib.loads((files(__name__) / f"{name}.toml").read_text("utf-8")), Preset)
