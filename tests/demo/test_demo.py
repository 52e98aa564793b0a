import os
import shlex
import sysconfig
from pathlib import Path

import pytest

from portal_extract import Store
from portal_extract.cli import main
from tests.support.portal import command, page


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The real command, with no program on the PATH and a proxy that must not be used."""
    folder = tmp_path_factory.mktemp("a newcomer's folder")
    done = command("demo", cwd=folder, env=os.environ | {"PATH": "", "http_proxy": "http://", "no_proxy": ""})
    assert (done.returncode, done.stderr) == (0, "")
    return folder, done.stdout


def test_it_delivers_the_rule_with_its_exception_and_shows_why_the_old_one_went(demo):
    delivered, dropped = demo[1].split("Dropped")
    assert "by Tuesday.\n  | Exception: reserved tools must be returned by Monday." in delivered
    assert "Friday" not in delivered
    assert 'by Friday."\n      hidden: display: none, from `.superseded`' in dropped


def test_it_shows_the_amendments_and_not_the_counter(demo):
    assert all(words in demo[1] for words in ("[-3-]{+5+} items", "[-21-]{+30+} يومًا", "2 changed, 3 unchanged"))


def test_the_store_holds_what_a_reader_sees_of_each_format(demo):
    with Store(demo[0] / "demo-store") as store:
        documents = list(store.export())
        groups = store.review()
    assert [document.language for document in documents] == ["ar", "en", "fa", "ar", "fr"]
    text = "\n".join(document.text for document in documents)
    assert all(words in text for words in ("مدة الإشعار 7 أيام", "Article 1 — Délai", "dans les trente", "تبصره- کتاب"))
    assert not any(words in text for words in ("60 يومًا", "quatre-vingt-dix", "پیش‌نویس", "للاستعمال الداخلي"))
    assert {group.reason: group.suggestion.main for group in groups if not group.hint} == {
        "multiple_main": "#regulation",
        "no_main": "#contenu",
    }


def test_the_commands_that_it_suggests_work_as_typed(demo, monkeypatch, capsys):
    monkeypatch.chdir(demo[0])
    lines = [shlex.split(line) for line in demo[1].partition("Next")[2].splitlines() if line.startswith("  ")]
    assert {Path(line[0]) for line in lines} == {Path(sysconfig.get_path("scripts"), "portal-extract")}
    typed = {line[1]: line[1:] for line in lines}
    assert [main(typed[name]) for name in ("review", "export", "verify")] == [3, 0, 0]
    capsys.readouterr()
    assert main(typed["search"]) == 0
    assert "by Monday" in capsys.readouterr().out


def test_a_second_demo_starts_afresh(demo, monkeypatch, capsys):
    monkeypatch.chdir(demo[0])
    assert main(["demo"]) == 0
    assert "5 documents delivered" in capsys.readouterr().out
    with Store("demo-store") as store:
        assert store.status().run == 2


def test_it_never_clears_a_store_or_a_config_of_another_portal(demo, portal, tmp_path, capsys):
    portal["/"] = page("A real regulation")
    portal.crawl()
    assert main(["demo", "--store", str(portal.store)]) == 2
    (portal.store / "portal.toml").write_bytes((demo[0] / "demo-store/portal.toml").read_bytes())
    assert main(["demo", "--store", str(portal.store)]) == 2
    assert portal.documents()["/"].text == "A real regulation"

    (tmp_path / "portal.toml").write_text("# mine\n")
    assert main(["demo", "--store", str(tmp_path)]) == 2
    assert (tmp_path / "portal.toml").read_text() == "# mine\n"
    assert capsys.readouterr().err.count("holds more than an earlier demo") == 3
