import pytest

from portal_extract.config import parse_config
from portal_extract.errors import LoginError
from portal_extract.operate.notify import notify
from portal_extract.publish.report import Amendment, RunReport
from portal_extract.reasons import Reason
from portal_extract.store.records import Case, Counts

PORTAL = "https://intranet.example"
TABLE = {"start_urls": [PORTAL], "rule": [{"match": "/hr/*", "access_level": "RH"}]}
CONFIG = parse_config(TABLE | {"notify": {"urls_env": "PORTAL_NOTIFY"}})


@pytest.fixture
def inbox(httpserver, monkeypatch):
    httpserver.expect_request("/hook").respond_with_data("")
    monkeypatch.setenv("PORTAL_NOTIFY", f"json://127.0.0.1:{httpserver.port}/hook")
    return lambda: [request.get_json() for request, _ in httpserver.log]


def report(outcome="complete", **fields):
    return RunReport(7, outcome, Counts(), "", **fields)


def case(path, since_run):
    return Case(PORTAL + path, Reason.EXPECTATION_FAILED, "lacks: quoted clause", since_run, None, None)


def test_changes_and_new_cases_are_told_and_restricted_documents_only_counted(inbox):
    amendments = [
        Amendment(f"{PORTAL}/%D9%84%D8%A7%D8%A6%D8%AD%D8%A9", "changed", "portal", "Loans\n<!here> @all", "internal"),
        Amendment(f"{PORTAL}/fees", "changed", "rule", None, "internal"),
        Amendment(f"{PORTAL}/files/layoffs.pdf", "new", "portal", "Layoffs", "RH"),
        Amendment(f"{PORTAL}/old.pdf?token=hunter2", "removed", "portal", "Old", "internal"),
    ]
    cases = [case("/known", 6), case("/leave", 7), case("/files/pay.pdf", 7)]
    notify(CONFIG, report(news=amendments, cases=cases, restricted={f"{PORTAL}/files/pay.pdf": "RH"}))
    (message,) = inbox()
    assert message["title"] == "portal-extract: intranet.example, run 7: 1 new, 2 changed, 1 removed, 2 to review"
    assert message["message"].splitlines() == [
        *("New:", "- 1 labelled RH", ""),
        *("Changed:", f"- Loans ‹!here› ＠all {PORTAL}/لائحة", f"- {PORTAL}/fees (by a changed rule)", ""),
        *("Removed:", f"- Old {PORTAL}/old.pdf?token=***", ""),
        *("To review:", f"- {PORTAL}/leave (expectation_failed)", "- 1 labelled RH"),
    ]


def test_a_long_list_is_cut_with_a_count_of_the_rest(inbox):
    notify(CONFIG, report(news=[Amendment(f"{PORTAL}/{n}", "new", None, None, "internal") for n in range(500)]))
    assert inbox()[0]["message"].endswith("and 485 more")


def test_a_run_with_no_news_is_silent(inbox):
    notify(CONFIG, report(cases=[case("/known", 6)]))
    assert inbox() == []


@pytest.mark.parametrize("outcome", [LoginError("sign-in refused"), report("aborted", message="sign-in refused")])
def test_a_failed_run_is_told(inbox, outcome):
    notify(CONFIG, outcome)
    assert [(m["type"], "failed" in m["title"], m["message"]) for m in inbox()] == [
        ("failure", True, "sign-in refused")
    ]


def test_urls_may_come_from_a_file_saved_on_windows(inbox, httpserver, tmp_path):
    hook = f"json://127.0.0.1:{httpserver.port}/hook"
    (tmp_path / "urls.txt").write_bytes(f"# team\r\n{hook}\r\n\r\n{hook}?:copy=1\r\n".encode("utf-16"))
    notify(parse_config(TABLE | {"notify": {"urls_file": "urls.txt"}}, tmp_path), LoginError("refused"))
    assert len(inbox()) == 2


@pytest.mark.parametrize(
    ("url", "warning"),
    [("json://u:hunter2@127.0.0.1:{port}/down", "not delivered"), ("hunter2", "not a valid"), ("", "PORTAL_NOTIFY")],
)
def test_a_notifier_that_fails_is_a_warning_without_its_secret(httpserver, monkeypatch, caplog, url, warning):
    httpserver.expect_request("/down").respond_with_data("", 500)
    monkeypatch.setenv("PORTAL_NOTIFY", url.format(port=httpserver.port))
    notify(CONFIG, LoginError("refused"))
    assert warning in caplog.text
    assert "hunter2" not in caplog.text
