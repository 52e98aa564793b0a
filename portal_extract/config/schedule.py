"""The keys that say when to refresh and whom to tell."""

from pathlib import Path

from msgspec import Struct

from portal_extract.config.access import check_source

# 04:00 is after any daylight saving change. systemd would skip a run whose time does not exist that day.
_NIGHTLY = "0 4 * * *"
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class Schedule(Struct, frozen=True, forbid_unknown_fields=True):
    cron: str = _NIGHTLY
    timezone: str | None = None  # by default, the machine's

    def __post_init__(self) -> None:
        if self.cron != _NIGHTLY:  # the default is not checked, so that commands start without cronsim
            _check_cron(self.expression)
        if self.timezone is not None:
            _check_timezone(self.timezone)

    @property
    def expression(self) -> str:
        """The cron fields, with a nickname such as @daily spelled out."""
        fields = " ".join(self.cron.split())
        return _NICKNAMES.get(fields.lower(), fields)


class Notify(Struct, frozen=True, forbid_unknown_fields=True):
    """Apprise URLs hold passwords and tokens, so these keys only say where they are."""

    urls_env: str | None = None
    urls_file: Path | None = None

    def __post_init__(self) -> None:
        check_source(self, "urls", needed=False)


def _check_cron(expression: str) -> None:
    from datetime import UTC, datetime

    from cronsim import CronSim, CronSimError

    try:
        next(CronSim(expression, datetime.now(UTC)))
    except CronSimError as error:
        raise ValueError(
            f'cron {expression!r}: {str(error).lower()}; write minute, hour, day, month and weekday, as in "{_NIGHTLY}"'
        ) from None
    except StopIteration:
        raise ValueError(f"cron {expression!r} names a day that never comes") from None


def _check_timezone(name: str) -> None:
    from zoneinfo import ZoneInfo, available_timezones

    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        from difflib import get_close_matches

        nearest = [*get_close_matches(name.title(), available_timezones(), n=1), "Africa/Casablanca"][0]
        raise ValueError(f"timezone {name!r} is unknown; use a name such as {nearest!r}") from None
