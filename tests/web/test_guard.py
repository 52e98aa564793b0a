import socket

import pytest

from portal_extract import Store
from portal_extract.cli import main


@pytest.mark.parametrize("path", ["/", "/log", "/toke/", "/token2/log", "/توکن/", "/static/site.css", "/?token=token"])
def test_nothing_is_served_without_the_token(site, path):
    response = site.client.get(path)
    assert (response.status_code, "portal-extract serve" in response.text) == (403, True)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("127.0.0.1:8765", "localhost:9000", "[::1]:80")),
        *((host, 403) for host in ("rebound.example", "localhost.example:80", "127.0.0.1.example", "a@localhost")),
    ],
)
def test_only_loopback_names_are_answered(site, host, status):
    assert site.client.get("/token/log", headers={"Host": host}).status_code == status


def test_a_decision_is_taken_only_from_the_site_itself(visit, own_store):
    site = visit(own_store)
    case = site.page("review").select_one(".rows a")["href"]
    form = site.page(case).select_one("form[method=post]")
    for origin in (None, "null", "http://localhost:3000", "https://portal.example"):
        assert site.submit(form, "dismiss", origin).status_code == 403
    assert site.get(form["action"]).status_code == 405
    with Store(own_store) as store:
        assert len(store.cases()) == 2
        assert site.submit(form, "dismiss").status_code == 303
        assert len(store.cases()) == 1


def test_a_stored_page_is_never_served_as_one_that_could_run(site):
    evidence = site.page("evidence", url="/en/equipment-loans")
    assert "allow-scripts" not in evidence.iframe["sandbox"]
    policy = site.get(evidence.iframe["src"]).headers["Content-Security-Policy"]
    assert policy.startswith("sandbox allow-same-origin; default-src 'none';")
    saved = site.get(evidence.find("a", string="Download")["href"])
    assert saved.headers["Content-Disposition"] == "attachment; filename=equipment-loans.txt"
    assert (saved.mimetype, saved.headers["Cache-Control"]) == ("application/octet-stream", "no-store")
    assert b'<p class="superseded">' in saved.data


def test_a_missing_store_or_a_busy_port_is_told_at_the_start(demo_store, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert main(["serve", "--store", str(tmp_path)]) == 1
    assert "there is no store" in capsys.readouterr().err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--store", str(demo_store), "--port", str(taken.getsockname()[1])]) == 1
    assert "choose another with --port" in capsys.readouterr().err
