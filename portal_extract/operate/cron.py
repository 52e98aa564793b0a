"""Cron expressions: when one is next due, and how systemd spells it."""

from collections.abc import Collection
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from cronsim import CronSim
from tzlocal import get_localzone

from portal_extract.config.schedule import Schedule
from portal_extract.errors import UsageError

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def zone_of(schedule: Schedule) -> tzinfo:
    try:
        return ZoneInfo(schedule.timezone) if schedule.timezone else get_localzone()
    except (KeyError, ValueError) as error:
        raise UsageError(
            f"the machine's time zone has no known name ({error}); set timezone under [schedule]"
        ) from None


def next_run(schedule: Schedule, after: datetime) -> datetime:
    """As in Debian's cron, a fixed time that a clock change skips runs just after it, and a repeated one runs once."""
    moments = CronSim(schedule.expression, after.astimezone(zone_of(schedule)))
    # Within a repeated hour cronsim may offer the first pass, which is over.
    return next(moment for moment in moments if moment.timestamp() > after.timestamp())


def calendar_events(schedule: Schedule) -> list[str]:
    """The values of OnCalendar= that together fire exactly when the cron expression does."""
    cron = CronSim(schedule.expression, datetime.now(UTC))
    time = ":".join([_field(cron.hours, 24), _field(cron.minutes, 60), _field(cron.seconds, 60)])
    month = _field(cron.months, 12)
    zone = f" {schedule.timezone}" if schedule.timezone else ""
    return [f"{weekdays} *-{month}{days} {time}{zone}".strip() for weekdays, days in _days(cron)]


def _field(values: Collection[int], possible: int) -> str:
    return "*" if len(values) == possible else ",".join(f"{value:02}" for value in sorted(values))


def _days(cron: CronSim) -> list[tuple[str, str]]:
    """Pairs of weekdays and days of the month. systemd needs both to match; cron is mostly content with either."""
    dates = {day for day in cron.days if day > 0}
    by_date = [f"-{_field(dates, 31)}"] if dates else []
    if CronSim.LAST in cron.days:
        by_date.append("~01")
    plain = sorted({(day - 1) % 7 for day in cron.weekdays if isinstance(day, int)})
    weekdays = "" if len(plain) == 7 else ",".join(_WEEKDAYS[day] for day in plain)
    counted = sorted(_counted_weekday(*day) for day in cron.weekdays if isinstance(day, tuple))
    if CronSim.LAST_WEEKDAY in cron.days or (counted and cron.day_and and by_date != ["-*"]):
        raise UsageError("a systemd timer cannot express these days; simplify the expression, or use `watch`")
    if cron.day_and:
        return [(weekdays, days) for days in by_date if plain] + counted
    return [("", days) for days in by_date] + ([(weekdays, "-*")] if plain else []) + counted


def _counted_weekday(weekday: int, nth: int) -> tuple[str, str]:
    days = "~07/1" if nth == CronSim.LAST else f"-{7 * nth - 6:02}..{min(7 * nth, 31):02}"
    return _WEEKDAYS[(weekday - 1) % 7], days
