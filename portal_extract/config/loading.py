"""Reading portal.toml, and refusing a wrong one with the place and the nearest valid name."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, get_args, get_origin
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import asdict, fields, replace

from portal_extract.config.rules import is_open
from portal_extract.config.schema import Config, Fetch, Rule
from portal_extract.errors import ConfigError
from portal_extract.presets import preset_names
from portal_extract.utils import urls


def load_config(path: str | Path) -> Config:
    from portal_extract.text.decoding import decode

    path = Path(path)
    try:
        return parse_config(_table(decode(path.read_bytes())), path.resolve().parent)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None


def _table(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # Word processors and Arabic or French keyboards put in look-alike or invisible characters.
        place = re.search(r"line (\d+), column (\d+)", str(error))
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
        hint = "" if found.isascii() else f"; the character there is {unicodedata.name(found, 'unprintable').lower()}"
        raise ConfigError(f"not valid TOML: {error}{hint}") from None


def parse_config(table: dict[str, Any], folder: Path = Path()) -> Config:
    """Check a table of portal.toml's keys. Relative paths start from `folder`."""

    def path_from(kind: type, value: object) -> Path:
        if not isinstance(value, str | Path):
            raise TypeError("Expected a path in quotes")
        return folder.resolve() / Path(value).expanduser()

    _check_keys(table, Config, "")
    try:
        config = msgspec.convert(table, Config, dec_hook=path_from)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        place = re.sub(r"\[(\d+)]", lambda index: f"[{int(index[1]) + 1}]", place.rstrip("`"))
        if cause == "Expected `array`, got `str`":
            cause = 'it takes a list; put it in brackets, as in ["…"]'
        elif cause == "Expected `array`, got `object`":
            cause = f"it takes a list; a table that may repeat is written [[{place}]]"
        raise ConfigError(f"{place}: {cause}" if place else cause) from None
    _check_values(config, "")
    _check_audiences(config)
    if config.preset is not None and config.preset.lower() not in preset_names():
        raise ConfigError(f"preset: there is no {config.preset!r}; {_nearest(config.preset, preset_names())}")
    return replace(
        config,
        preset=config.preset and config.preset.lower(),
        languages=tuple(map(_language, config.languages)),
        start_urls=tuple(_web_url(url, "start_urls") for url in config.start_urls),
        stylesheet_origins=tuple(urls.origin(_web_url(o, "stylesheet_origins")) for o in config.stylesheet_origins),
        script_origins=tuple(urls.origin(_web_url(o, "script_origins")) for o in config.script_origins),
    )


def with_start_urls(config: Config, start_urls: Sequence[str]) -> Config:
    """The config for URLs from the command line. Its secrets are dropped if a URL is on another origin."""
    given = tuple(_web_url(url, "URL") for url in start_urls)
    if not given:
        return config
    named = {urls.origin(url) for url in config.start_urls}
    if named and not named.issuperset(map(urls.origin, given)):
        public = {f.name: getattr(config.fetch, f.name) for f in fields(Fetch) if not f.name.startswith("client_")}
        config = replace(config, auth=None, audience=(), fetch=Fetch(**public))
    return replace(config, start_urls=given)


def with_main(config: Config, main: str | None) -> Config:
    """The config with a first rule that sets `main` for every page."""
    if main is None:
        return config
    _check_value("main", main, "--main")
    return replace(config, rule=(Rule(name="--main", main=main), *config.rule))


def _nearest(name: str, valid: Iterable[str]) -> str:
    names = list(valid)
    close = get_close_matches(name.lower(), names, n=1)
    return f"did you mean {close[0]!r}?" if close else f"the valid names are {', '.join(names)}"


def _check_keys(table: object, kind: type[msgspec.Struct], place: str) -> None:
    if not isinstance(table, dict):
        return
    types = {field.encode_name: field.type for field in fields(kind)}
    for key, value in table.items():
        if key not in types:
            misplaced = place and key in Config.__struct_fields__
            hint = "move it above the first [table]" if misplaced else _nearest(key, types)
            raise ConfigError(f"unknown key {place}{key}; {hint}")
        if get_origin(types[key]) is Literal and value not in get_args(types[key]):
            raise ConfigError(f"{place}{key}: there is no {value!r}; {_nearest(str(value), get_args(types[key]))}")
        for inner in (types[key], *get_args(types[key])):
            if isinstance(inner, type) and issubclass(inner, msgspec.Struct):
                _check_keys(value, inner, f"{place}{key}.")
                for number, item in enumerate(value if isinstance(value, list) else (), 1):
                    _check_keys(item, inner, f"{place}{key}[{number}].")


def _web_url(url: str, place: str) -> str:
    try:
        parts = urlsplit(url.strip())
        if parts.username or parts.password:
            raise ConfigError(f"{place}: a URL may not hold a user name or password; use [auth]")
        if parts.scheme in ("http", "https") and parts.hostname:
            return urls.canonical(url)
    except ValueError as error:
        raise ConfigError(f"{place}: {url!r} is not a valid URL: {error}") from None
    raise ConfigError(f"{place}: {url!r} must start with https:// or http://")


def _language(tag: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2}(?:[-_][A-Za-z0-9]+)*", tag):
        raise ConfigError(f"languages: {tag!r} is not a two-letter code such as ar, fa, fr or en")
    return tag[:2].lower()


def _check_values(table: msgspec.Struct, place: str) -> None:
    if isinstance(table, Rule) and table.when and table.render is not None:
        raise ConfigError(f"{place.rstrip('.')}: render cannot depend on when, since it is needed before the fetch")
    for key, value in asdict(table).items():
        for number, each in enumerate(value if isinstance(value, tuple) else [value], 1):
            if isinstance(each, msgspec.Struct):
                _check_values(each, f"{place}{key}." if each is value else f"{place}{key}[{number}].")
            elif isinstance(each, str):
                _check_value(key, each, place + key)


def _check_value(key: str, text: str, place: str) -> None:
    """A key's name says what it holds, in whichever table it stands."""
    if key in ("match", "include", "exclude", "allow", "ignore_stylesheets", "ignore_scripts"):
        if not text.startswith(("/", "*", "http://", "https://")):
            raise ConfigError(f"{place}: {text!r} can match no URL; start it with /, * or a scheme")
        if re.fullmatch(r"https?://[^/*]*", text):
            raise ConfigError(f"{place}: {text!r} can match no URL; for the whole site, end it with /*")
    elif key == "access_level" and (not text or text != text.strip()):
        raise ConfigError(f"{place}: a label may not be empty, nor start or end with a space")
    elif key in ("contains", "absent") and not text.strip():
        raise ConfigError(f"{place}: a phrase is empty")
    elif key in ("when", "main", "title", "date", "drop", "keep") or (text and key in ("logged_in", "form")):
        from portal_extract.readers.html.css.rule_selectors import check_selector

        try:
            check_selector(text)
        except ValueError as error:
            raise ConfigError(f"{place}: {error}") from None


def _check_audiences(config: Config) -> None:
    labels = [audience.access_level for audience in config.audience]
    for number, audience in enumerate(config.audience, 1):
        place, label = f"audience[{number}]", audience.access_level
        if audience.auth is None:
            raise ConfigError(f"{place}: add its account, as auth = {{ … }} with the keys of [auth]")
        if is_open(config, label):
            raise ConfigError(f"{place}: {label!r} restricts nothing; the account of the widest audience is [auth]")
        if labels.count(label) > 1:
            raise ConfigError(f"{place}: another audience has the label {label!r}; give each its own")
