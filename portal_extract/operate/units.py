"""A job as systemd units or as a crontab line. Paths stay data in both."""

import re
import shlex
from datetime import UTC, datetime, timedelta
from pathlib import Path

from portal_extract.config.schedule import Schedule
from portal_extract.errors import UsageError
from portal_extract.operate.cron import calendar_events, zone_of

_CRON_TERM = r"(?:(?:\*|\d+-\d+)(?:/\d+)?|\d+|[a-z]{3}(?:-[a-z]{3})?)"
_CRON_FIELD = rf"{_CRON_TERM}(?:,{_CRON_TERM})*"
_CLASSIC_CRON = re.compile(rf"{_CRON_FIELD}(?: {_CRON_FIELD}){{4}}", re.I)
_BARE_WORD = re.compile(r"[\w/.%$-]+")


def service_unit(command: list[str], env_file: Path | None, user: str | None) -> str:
    program, *arguments = command
    # systemd expands variables in arguments, but not in the program's path.
    words = [program, *(argument.replace("$", "$$") for argument in arguments)]
    lines = [
        "[Unit]",
        "Description=Refresh the portal-extract store",
        "Wants=network-online.target",
        "After=network-online.target",
        "",
        "[Service]",
        "Type=oneshot",
        *([f"User={_literal(user)}"] if user else []),
        *([f"EnvironmentFile={_literal(str(env_file))}"] if env_file else []),
        f"ExecStart={' '.join(map(_unit_word, words))}",
        "# 3 means done, but something needs a person.",
        "SuccessExitStatus=3",
        "KillMode=mixed",
        "Nice=10",
    ]
    return "\n".join(lines) + "\n"


def timer_unit(schedule: Schedule) -> str:
    lines = [
        "[Unit]",
        f"Description=Refresh the portal-extract store on the schedule {schedule.expression}",
        "",
        "[Timer]",
        *(f"OnCalendar={event}" for event in calendar_events(schedule)),
        "Persistent=true",
        "",
        "[Install]",
        "WantedBy=timers.target",
    ]
    return "\n".join(lines) + "\n"


def crontab_line(schedule: Schedule, command: list[str], env_file: Path | None) -> str:
    if not _CLASSIC_CRON.fullmatch(schedule.expression):
        raise UsageError(f"cron does not understand {schedule.expression!r}; use a systemd timer or `watch`")
    if not _on_machine_time(schedule):
        raise UsageError(
            f"cron runs on this machine's time, not on that of {schedule.timezone}; use a systemd timer or `watch`, "
            f"or give the hour with --cron and --timezone {zone_of(Schedule())}"
        )
    script = shlex.join(command)
    if env_file:
        script = f"set -a && . {shlex.quote(str(env_file))} && {script}"
    # cron reads a bare % as a line break, and treats backslashes before it differently from one make to the next.
    if "\\" in script:
        raise UsageError("a path with a backslash cannot go into a crontab; use a systemd timer or `watch`")
    return f"{schedule.expression} {_one_line(script)}".replace("%", "\\%")


def _on_machine_time(schedule: Schedule) -> bool:
    if schedule.timezone is None:
        return True
    year = [datetime.now(UTC) + timedelta(days=days) for days in range(366)]
    return all(day.astimezone(zone_of(schedule)).utcoffset() == day.astimezone().utcoffset() for day in year)


def _one_line(text: str) -> str:
    if re.search(r"[\x00-\x1f]", text):
        raise UsageError(f"a path with a control character cannot be scheduled: {text!r}")
    return text


def _literal(value: str) -> str:
    return _one_line(value).replace("%", "%%")


def _unit_word(word: str) -> str:
    if not _BARE_WORD.fullmatch(word):
        word = '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return _literal(word)
