"""The keys that say when to refresh and whom to tell."""

from msgspec import Struct


class Schedule(Struct, frozen=True, forbid_unknown_fields=True):
    cron: str = "0 2 * * *"
    timezone: str | None = None


class Notify(Struct, frozen=True, forbid_unknown_fields=True):
    urls_env: str | None = None
