"""The keys of portal.toml."""

from typing import Annotated

from msgspec import Meta, Struct, field

from portal_extract.config.access import Auth, Connection
from portal_extract.config.schedule import Notify, Schedule
from portal_extract.model import Limits
from portal_extract.reasons import Obsolete

_PUBLIC = ("public", "publique", "everyone", "anonymous", "عام", "عمومی")


class ConfigTable(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class Fetch(Connection, frozen=True, forbid_unknown_fields=True):
    concurrency: Annotated[int, Meta(ge=1, le=64)] = 4
    delay: Annotated[float, Meta(ge=0)] = 0
    timeout: Annotated[float, Meta(gt=0)] = 120
    retries: Annotated[int, Meta(ge=0, le=10)] = 2
    obey_robots: bool = True
    obey_noindex: bool = False
    contact: str | None = None  # added to the User-Agent


class Rule(ConfigTable, frozen=True):
    match: str = "*"
    when: str | None = None  # a selector that the page must match too
    name: str | None = None
    main: str | None = None
    drop: tuple[str, ...] | None = None
    keep: tuple[str, ...] | None = None
    title: str | None = None
    date: str | None = None
    access_level: str | None = None
    index: bool | None = None
    render: bool | None = None
    obsolete: Obsolete | bool | None = None  # false overrules a notice


class Expect(ConfigTable, frozen=True):
    match: str
    contains: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    section: str | None = None


class Audience(ConfigTable, frozen=True):
    """One more account. What only such accounts reach gets their labels."""

    access_level: str
    auth: Auth | None = None  # None only in the config that a run records


class Config(ConfigTable, frozen=True):
    start_urls: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()  # never refused as an action link or a trap
    preset: str | None = None
    languages: tuple[str, ...] = ()
    access_level: str = "internal"
    wider_labels: tuple[str, ...] = _PUBLIC  # of audiences wider than the default one, so never inherited
    stylesheet_origins: tuple[str, ...] = ()
    ignore_stylesheets: tuple[str, ...] = ()
    script_origins: tuple[str, ...] = ()  # for the scripts and data of rendered pages
    ignore_scripts: tuple[str, ...] = ()
    fetch: Fetch = field(default_factory=Fetch)
    auth: Auth | None = None
    audience: tuple[Audience, ...] = ()
    limits: Limits = field(default_factory=Limits)
    schedule: Schedule = field(default_factory=Schedule)
    notify: Notify = field(default_factory=Notify)
    rule: tuple[Rule, ...] = ()
    expect: tuple[Expect, ...] = ()
