import os
import re
import subprocess
from datetime import UTC, datetime

import pytest

from portal_extract.config import parse_config
from portal_extract.config.schedule import Schedule
from portal_extract.errors import ConfigError, UsageError
from portal_extract.operate.cron import calendar_events, next_run
from tests.support.programs import need


@pytest.mark.parametrize(
    ("cron", "zone", "after", "expected"),
    [
        ("0 4 * * *", "Asia/Tehran", "2025-06-01T00:00Z", "2025-06-01T04:00+03:30"),
        ("0 4 * * *", "Asia/Tehran", "2025-06-01T00:30Z", "2025-06-02T04:00+03:30"),
        ("@weekly", "UTC", "2025-06-02T00:00Z", "2025-06-08T00:00Z"),
        ("30 2 * * *", "Europe/Paris", "2025-03-30T00:00Z", "2025-03-30T03:00+02:00"),
        ("30 2 * * *", "Europe/Paris", "2025-10-26T00:00Z", "2025-10-26T02:30+02:00"),
        ("30 2 * * *", "Europe/Paris", "2025-10-26T02:10+01:00", "2025-10-27T02:30+01:00"),
    ],
)
def test_a_run_is_due_once_a_day_even_when_clocks_change(cron, zone, after, expected):
    due = next_run(Schedule(cron, zone), datetime.fromisoformat(after))
    assert due.timestamp() == datetime.fromisoformat(expected).timestamp()


@pytest.mark.parametrize(
    "cron",
    [
        "0 4 * * *",
        "*/20 9-10 * * mon-fri",
        "0 4 1,15 * 5",
        "0 4 */2 * 0",
        "0 4 1-31 * 7",
        "0 4 13 * 0-6",
        "5/25 0 29 feb *",
        "0 0 1,L * *",
        "0 0 * * 5L",
        "0 0 10 1-6 2#2,sun#5",
        "*/15 0 4 * * *",
    ],
)
def test_systemd_fires_at_the_same_moments_as_cron(cron):
    schedule, moment = Schedule(cron, "Asia/Tehran"), datetime(2025, 1, 1, tzinfo=UTC)
    command = [
        need("systemd-analyze", "systemd"),
        "calendar",
        "--iterations=12",
        f"--base-time=@{moment.timestamp():.0f}",
    ]
    printed = subprocess.check_output([*command, *calendar_events(schedule)], text=True, env=os.environ | {"TZ": "UTC"})
    by_systemd = sorted(set(re.findall(r"(?:elapse|#\d+): \w+ (\S+ \S+) UTC", printed)))[:12]
    by_cron = [moment := next_run(schedule, moment) for _ in range(12)]
    assert by_systemd == [f"{due.astimezone(UTC):%F %T}" for due in by_cron]


def test_days_that_systemd_cannot_express_are_refused():
    with pytest.raises(UsageError, match="watch"):
        calendar_events(Schedule("0 0 LW * *"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"schedule": {"cron": "0 25 * * *"}}, "schedule: cron .* bad hour"),
        ({"schedule": {"cron": "nightly"}}, "wrong number of fields"),
        ({"schedule": {"cron": "0 0 */31 * 1#2"}}, "never comes"),
        ({"schedule": {"timezone": "Europe/Pariss"}}, "'Europe/Paris'"),
        ({"schedule": {"timezone": "../etc"}}, "unknown"),
        ({"notify": {"urls_env": "json://user:hunter2@example.org"}}, "name of an environment variable"),
    ],
)
def test_a_wrong_schedule_is_refused_when_the_config_is_read(table, message):
    with pytest.raises(ConfigError, match=message) as refusal:
        parse_config(table)
    assert "hunter2" not in str(refusal.value)
