import os
import socket
from pathlib import Path

import pytest

from tests.support.portal import Answer, command, json_lines, page

BASIC = 'auth = { kind = "basic", username = "reader", password_env = "%s" }'


@pytest.fixture
def doctor(portal, cli):
    portal["/"] = page("Thirty days.")

    def run(*lines, code=1, url=portal.origin):
        Path("portal.toml").write_text("\n".join([f'start_urls = ["{url}/"]', *lines]))
        output = cli("doctor", "--format", "jsonl", code=code)
        checks = {check["step"]: (check["status"], check["detail"]) for check in json_lines(output.out)}
        failed = [step for step, (status, _) in checks.items() if status == "failed"]
        assert all(f"the {step} step failed" in output.err for step in failed)
        return checks, failed

    return run


def test_a_sound_setup_passes_every_step_and_leaves_no_store(doctor):
    checks, _ = doctor(code=0)
    steps = ["name lookup", "connection", "sign-in", "robots", "start page", "store", "OCR", "LibreOffice", "browser"]
    assert list(checks) == steps
    assert checks["start page"][1].endswith("gives 2 words")
    assert not Path("portal-store").exists()


def test_an_unknown_name_ends_the_route_but_the_machine_is_still_checked(doctor, monkeypatch):
    def unknown(*_):
        raise socket.gaierror("Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    checks, failed = doctor()
    assert failed == ["name lookup"]
    assert "connection" not in checks and "OCR" in checks


def test_a_server_that_is_down_fails_the_connection(doctor, portal):
    portal.close()
    assert doctor()[1] == ["connection"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("", 'kind = "basic"'), (BASIC % "PORTAL_PASSWORD", "was rejected"), (BASIC % "UNSET", "UNSET")],
)
def test_a_sign_in_fails_with_its_cause_and_a_password_is_tried_once_at_most(doctor, portal, line, cause):
    portal["*"] = portal["/"] = Answer(status=401, headers={"WWW-Authenticate": "Basic"})
    checks, failed = doctor(line)
    assert failed == ["sign-in"]
    assert cause in checks["sign-in"][1]
    assert sum(bool(request.authorization) for request in portal.requests) <= 1


def test_a_password_that_no_page_asks_for_is_not_called_good(doctor):
    checks, _ = doctor(BASIC % "PORTAL_PASSWORD", code=0)
    assert checks["sign-in"][0] == "warning"


def test_robots_fails_with_the_line_that_mends_it(doctor, portal):
    portal["/robots.txt"] = Answer("User-agent: *\nDisallow: /", content_type="text/plain")
    checks, failed = doctor()
    assert failed == ["robots"]
    assert "obey_robots = false" in checks["robots"][1]
    doctor("fetch.obey_robots = false", code=0)


def test_a_start_page_in_review_and_a_missing_preset_are_warnings(doctor, portal):
    portal["/"] = "<meta name=generator content=DokuWiki><p>Thirty days."
    checks, _ = doctor(code=0)
    assert "no_main" in checks["start page"][1]
    assert checks["preset"] == ("warning", 'the portal looks like dokuwiki: set preset = "dokuwiki"')


def test_missing_programs_fail_only_where_the_config_relies_on_them(doctor, monkeypatch, tmp_path):
    for variable in ("PATH", "TESSDATA_PREFIX", "PORTAL_EXTRACT_BROWSER"):
        monkeypatch.setenv(variable, str(tmp_path))
    checks, _ = doctor(code=0)
    assert [checks[step][0] for step in ("OCR", "LibreOffice", "browser")] == ["warning"] * 3
    checks, failed = doctor('languages = ["fa", "fr"]', 'rule = [{ match = "/app/*", render = true }]')
    assert failed == ["rendering", "OCR", "browser"]
    assert "no data for fra:" in checks["OCR"][1]


def test_a_foreign_file_in_place_of_the_store_fails(doctor):
    Path("portal-store").mkdir()
    Path("portal-store/portal.sqlite").write_text("These are somebody's notes, and no database." * 20)
    assert doctor()[1] == ["store"]


def test_a_program_that_is_there_but_does_not_work_is_found_out(tmp_path):
    (tmp_path / "cv2.py").write_text("raise ImportError('numpy.core.multiarray failed to import')")
    (tmp_path / "soffice").write_text("#!/bin/sh\nexit 1")
    (tmp_path / "soffice").chmod(0o755)
    broken = os.environ | {"PYTHONPATH": str(tmp_path), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = command("doctor", "--format", "jsonl", cwd=tmp_path, env=broken)
    checks = {check["step"]: check for check in json_lines(done.stdout)}
    assert (done.returncode, checks["OCR"]["status"], checks["LibreOffice"]["status"]) == (1, "failed", "warning")
    assert "multiarray" in checks["OCR"]["detail"] and "did not convert" in checks["LibreOffice"]["detail"]
