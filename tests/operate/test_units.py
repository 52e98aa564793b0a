import os
import subprocess
import sys

import pytest

from portal_extract.cli import main
from portal_extract.config.schedule import Schedule
from portal_extract.operate.units import crontab_line
from tests.support.programs import need

AWKWARD = "لوائح 100%n 'a' \"b\" $HOME;"
CONFIG = 'start_urls = ["http://127.0.0.1/"]\n[notify]\nurls_env = "PORTAL_NOTIFY"\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / AWKWARD
    folder.mkdir()
    (folder / "portal.toml").write_text(CONFIG)
    monkeypatch.chdir(folder)
    return folder


def test_systemd_accepts_the_units_and_reads_the_paths_as_meant(folder, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PORTAL_NOTIFY", "json://hunter2")
    assert main(["schedule", "--cron", "0 4 1 * 5", "--timezone", "Asia/Riyadh", "--output", str(tmp_path)]) == 0
    assert "PORTAL_NOTIFY" in capsys.readouterr().err
    service, timer = tmp_path / "portal-extract.service", tmp_path / "portal-extract.timer"
    verify = [need("systemd-analyze", "systemd"), "verify", service, timer]
    checked = subprocess.run(verify, capture_output=True, text=True)
    assert (checked.returncode, "portal-extract" in checked.stderr) == (0, False)

    debug = os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}
    parsed = subprocess.run(verify, capture_output=True, text=True, env=debug).stdout
    assert f"EnvironmentFile: {folder}/portal.env" in parsed
    assert r"""100%n 'a' \"b\" \$\$HOME;/portal-store""" in parsed  # $$ becomes $ when the service starts
    assert "SuccessExitStatus=3" in service.read_text()
    assert "hunter2" not in service.read_text()
    assert timer.read_text().count("Asia/Riyadh") == 2


def test_without_a_folder_both_units_are_printed(folder, capsys):
    assert main(["schedule", "--user", "--name", "hr"]) == 0
    printed = capsys.readouterr().out
    assert all(line in printed.splitlines() for line in ("# hr.service", "# hr.timer", "OnCalendar=*-*-* 04:00:00"))
    assert "User=" not in printed


def test_the_crontab_line_hands_its_paths_and_secrets_over_unchanged(folder):
    (folder / "portal.env").write_text("PORTAL_NOTIFY='a b'\n")
    echo = [sys.executable, "-c", "import os, sys; print(sys.argv[1], os.environ['PORTAL_NOTIFY'])", str(folder)]
    *fields, script = crontab_line(Schedule("@daily"), echo, folder / "portal.env").split(" ", 5)
    assert fields == ["0", "0", "*", "*", "*"]
    assert script.count("%") == script.count("\\%")
    assert subprocess.check_output(["sh", "-c", script.replace("\\%", "%")], text=True) == f"{folder} a b\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--cron", "61 * * * *"], "bad minute"),
        (["--format", "cron", "--cron", "0 0 L * *"], "cron does not understand"),
        (["--format", "cron", "--timezone", "Pacific/Chatham"], "this machine's time"),
        (["--store", "a\nExecStartPost=x"], "control character"),
        (["--name", "../x"], "--name"),
        (["--config", "missing.toml"], "cannot read"),
    ],
)
def test_what_would_not_run_as_asked_is_refused(folder, capsys, arguments, message):
    assert main(["schedule", *arguments]) == 2
    printed = capsys.readouterr()
    assert (printed.out, message in printed.err) == ("", True)
