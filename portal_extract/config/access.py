"""The keys that say how to connect and sign in."""

from pathlib import Path
from typing import Literal

from msgspec import Struct


class Connection(Struct, frozen=True, forbid_unknown_fields=True):
    """The part of [fetch] that the transport reads."""

    ca_file: Path | None = None


class Auth(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["form", "basic", "bearer", "cookies", "ntlm", "negotiate"]
    login_url: str | None = None
    username: str | None = None
    password_env: str | None = None
    logged_in: str | None = None
