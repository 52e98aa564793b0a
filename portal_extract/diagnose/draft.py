"""The commented portal.toml that `init` writes."""

import os
import textwrap
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from portal_extract.config.editing import toml_line
from portal_extract.diagnose.findings import PortalFindings
from portal_extract.diagnose.readers import Readers
from portal_extract.presets import preset_names
from portal_extract.utils import urls

_WIDTH = 100
_UNREVIEWED = "unreviewed"  # the default label while nobody has said what the account may read


def draft(found: PortalFindings, readers: Readers) -> str:
    parts = [_head(found), _scope(found), _preset(found), _labels(readers, found), _stylesheets(found), _fetch(found)]
    parts += [_auth(readers, found), _audiences(readers, found), _restrictions(readers), _rules(found), _expectation()]
    return "\n\n".join(map("\n".join, parts)) + "\n"


def notes_on(readers: Readers, found: PortalFindings) -> Iterator[str]:
    """What is left for the user to do about accounts."""
    if found.scheme and not readers:
        yield (
            f'say who may read what; until then every document is labelled "{_UNREVIEWED}". If the account reads only '
            'what all staff may, set ordinary_account = true under [auth] and access_level = "internal". Else use such '
            "an account, and add this one as an [[audience]]"
        )
    for number, label in enumerate(readers.audiences, 1):
        keys = _account(found, readers, label, number)
        place = keys.get("password_env") or keys.get("token_env") or keys["cookies_file"]
        if not os.environ.get(place):
            yield f"put the secret of the account for {label} in {place}"


def _account(found: PortalFindings, readers: Readers, label: str, number: int) -> dict[str, str]:
    """It signs in as the first account does, with a secret of its own."""
    keys = dict(found.auth or {"kind": "form", "username": "", "password_env": "PORTAL_PASSWORD"})
    is_plain = label.isascii() and label.isalnum() and [*map(str.upper, readers.audiences)].count(label.upper()) == 1
    suffix = label.upper() if is_plain else f"AUDIENCE_{number}"
    own = {key: f"{value}_{suffix}" for key, value in keys.items() if key.endswith("_env")}
    own |= {"username": readers.audiences[label], "cookies_file": f"cookies-{suffix.lower()}.txt"}
    return {key: own.get(key, value) for key, value in keys.items()}


def _comment(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.fill(printable, _WIDTH, initial_indent="# ", subsequent_indent="# ", break_long_words=False)


def _example(key: str, value: Any) -> str:
    return f"# {toml_line(key, value)}"


def _head(found: PortalFindings) -> Iterator[str]:
    yield _comment("Read this through, check it with `portal-extract doctor`, then run `portal-extract crawl`.")
    yield from (_comment(f"To do: {note}.") for note in found.notes)


def _scope(found: PortalFindings) -> Iterator[str]:
    yield _comment("The crawl starts here and stays on this origin. Patterns narrow it; * stands for anything.")
    yield toml_line("start_urls", [urls.readable(found.start_url)])
    folder = unquote(urlsplit(found.start_url).path).rpartition("/")[0] or "/regulations"
    yield _example("include", [f"{folder}/*", "/files/*"])
    yield _example("exclude", [f"{folder}/archive/*"])


def _preset(found: PortalFindings) -> Iterator[str]:
    if found.preset:
        yield _comment("The platform: where its content is, what to drop, and which links not to follow.")
        yield toml_line("preset", found.preset)
    else:
        yield _comment(f"No platform was recognised. The presets are {', '.join(preset_names())}.")
        yield _example("preset", "mediawiki")


def _labels(readers: Readers, found: PortalFindings) -> Iterator[str]:
    yield _comment("The label of documents that no rule labels, and the languages for OCR and Accept-Language.")
    yield toml_line("access_level", _UNREVIEWED if found.scheme and not readers else "internal")
    yield _example("languages", ["ar", "fa", "fr", "en"])


def _stylesheets(found: PortalFindings) -> Iterator[str]:
    yield _comment("Other origins whose stylesheets decide what is visible. They are asked for CSS alone, anonymously.")
    if found.stylesheet_origins:
        yield toml_line("stylesheet_origins", sorted(found.stylesheet_origins))
    else:
        yield _example("stylesheet_origins", ["https://cdn.example"])


def _fetch(found: PortalFindings) -> Iterator[str]:
    yield "[fetch]"
    yield from (toml_line(key, value) for key, value in found.fetch.items())
    yield _comment("Requests at once, and seconds between them.")
    yield _example("concurrency", 4)
    yield _example("delay", 0)
    yield _comment("Turn this off only with the consent of the portal's owner; each run records it.")
    yield _example("obey_robots", True)


def _auth(readers: Readers, found: PortalFindings) -> Iterator[str]:
    scheme = found.scheme
    if scheme is None:
        yield _comment("The start page is open to all. To read what only the signed-in see:")
        yield "# [auth]"
        yield from map(_example, ("kind", "username", "password_env"), ("form", "reader", "PORTAL_PASSWORD"))
        return
    yield _comment(f"Chosen because {scheme.evidence}. The secret itself never goes in this file.")
    yield "[auth]"
    yield from (toml_line(key, value) for key, value in found.auth.items())
    yield _comment("True if this account reads only what all staff may read.")
    yield (toml_line if readers.is_ordinary or readers.audiences else _example)("ordinary_account", True)
    if scheme.service and scheme.preset != "sharepoint":
        yield _comment(
            'If that service asks for a name and password on one page, use kind = "form" with username, '
            "password_env and this line:"
        )
        yield _example("origins", [scheme.service])
    if scheme.kind in ("ntlm", "negotiate"):
        yield _comment('To sign in with the Kerberos ticket of the current user, keep only kind = "negotiate".')


def _audiences(readers: Readers, found: PortalFindings) -> Iterator[str]:
    yield _comment(
        "One account for each audience that reads more than all staff. What only it reaches gets its label, and "
        "`export --access internal` leaves that out."
    )
    shown = readers if readers.audiences else Readers(audiences={"HR": "hr-reader"})
    for number, label in enumerate(shown.audiences, 1):
        keys = ", ".join(toml_line(key, value) for key, value in _account(found, shown, label, number).items())
        lines = ("[[audience]]", toml_line("access_level", label), f"auth = {{ {keys} }}")
        yield from (line if readers.audiences else f"# {line}" for line in lines)


def _restrictions(readers: Readers) -> Iterator[str]:
    labels = readers.labels
    yield _comment("A rule restricts an area whatever the portal allows.")
    for pattern, label in labels.items():
        yield from ("[[rule]]", toml_line("match", pattern), toml_line("access_level", label))
    if not labels:
        yield from ("# [[rule]]", _example("match", "/regulations/hr/*"), _example("access_level", "HR"))


def _rules(found: PortalFindings) -> Iterator[str]:
    if found.main or found.render:
        yield _comment(
            "The pages are built by JavaScript."
            if found.render
            else "The pages mark no single <main>. Check this choice with `portal-extract extract URL --explain`."
        )
        yield "[[rule]]"
        yield toml_line("match", "*")
        yield toml_line("render", True) if found.render else toml_line("main", found.main)
        yield from (toml_line(key, value) for key, value in (("drop", found.drop), ("title", found.title)) if value)
        yield ""
    yield _comment("Each key comes from the first matching rule that sets it.")
    yield "# [[rule]]"
    yield _example("match", "/regulations/hr/*")
    yield _example("drop", [".share-bar"])
    yield _example("keep", ["aside.exception"])


def _expectation() -> Iterator[str]:
    yield _comment("A page goes to review unless these phrases are in it, in this order.")
    yield "# [[expect]]"
    yield _example("match", "/regulations/loans")
    yield _example("contains", ["by Tuesday", "by Monday"])
