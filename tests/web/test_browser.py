"""The real `serve`, in the system's Chromium."""

import subprocess
import sys

import pytest

from tests.support.portal import command, css, page
from tests.web.browsers import served

playwright = pytest.importorskip("playwright.sync_api", reason="needs the extra render")
expect = playwright.expect


@pytest.fixture
def serving(own_store):
    options = ["--store", str(own_store), "--config", str(own_store / "portal.toml")]
    program = [sys.executable, "-m", "portal_extract", "serve", *options]
    with subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip(), options
        process.terminate()
        assert len(process.stderr.readlines()) == 1  # its greeting, and no warning
    assert process.returncode == 0


def link(tab, name):
    return tab.get_by_role("link", name=name)


def test_from_a_failed_page_to_its_fix(tab, serving, own_store):
    address, options = serving
    assert address.startswith("http://127.0.0.1:")
    tab.goto(address)
    link(tab, "multiple_main").click()
    expect(tab.locator(".paste")).to_contain_text("[[rule]]")
    link(tab, "الانتداب").click()
    tab.frame_locator("iframe").locator("#announcements").click()
    expect(tab.locator(".texts")).to_contain_text("900 درهم")

    selector = tab.get_by_label("Main")
    selector.fill("#regulation[")
    expect(tab.locator("#outcome")).to_contain_text("left open")
    selector.fill("#regulation")
    expect(tab.locator(".texts")).to_contain_text("600 درهم")
    expect(tab.locator(".texts")).not_to_contain_text("900 درهم")
    expect(tab.frame_locator("iframe").locator("#regulation")).to_have_attribute("data-pe", "main")
    expect(selector).to_be_focused()
    previewed = tab.locator(".block").all_inner_texts()

    tab.get_by_role("button", name="Copy").click()
    expect(tab.get_by_role("button", name="Copied")).to_be_visible()
    config, rule = own_store / "portal.toml", tab.evaluate("navigator.clipboard.readText()")
    config.write_text(config.read_text("utf-8").replace("[[rule]]", f"{rule}\n[[rule]]", 1), "utf-8")
    assert command("replay", "--apply", *options).returncode == 3  # the other case is still open
    link(tab, "Documents").click()
    tab.get_by_role("row", name="لائحة الانتداب").get_by_role("link", name="Evidence").click()
    expect(tab.locator(".block")).to_have_text(previewed)

    link(tab, "Review").click()
    link(tab, "teletravail").click()
    tab.get_by_placeholder("Note for the log").fill("صفحة قديمة")
    tab.keyboard.press("Enter")  # which must decide nothing
    tab.get_by_role("button", name="Dismiss").click()
    expect(tab.get_by_role("status")).to_contain_text("صفحة قديمة")
    expect(tab.locator("#groups")).to_contain_text("Nothing needs a person")


def test_from_a_change_to_its_evidence(tab, site):
    with served(site) as address:
        tab.goto(address)
        link(tab, "لائحة-الإجازات").click()
        before, after = tab.locator(".side del"), tab.locator(".side ins")
        expect(before).to_have_text("21")
        expect(after).to_have_text("30")
        assert before.bounding_box()["x"] < after.bounding_box()["x"]

        link(tab, "Evidence, before").click()
        source = tab.frame_locator("iframe")
        expect(source.locator("[data-pe-linked]")).to_have_text("المادة الأولى — الإجازة السنوية")
        tab.keyboard.press("j")
        expect(tab.locator(".item[aria-current]")).to_contain_text("21 يومًا")
        expect(source.locator("[data-pe-linked]")).to_contain_text("21 يومًا")
        expect(tab.locator(".item[aria-current]")).to_have_css("direction", "rtl")

        source.locator("[data-pe=hidden]").click()
        expect(tab.locator(".drop[aria-current]")).to_contain_text("display: none, from .superseded")


def test_a_stored_page_runs_nothing_and_loads_nothing(tab, portal, visit):
    home = portal.origin
    markup = f"""<p>Shown &lt;img src={home}/escaped&gt;</p><p hidden><img src="{home}/hidden.png">Old</p>
        <script>document.title = top.document.title = "ran"; fetch("{home}/script")</script>
        <img src="{home}/a.png" onerror="top.document.title = 'ran'"><a href="{home}/" ping="{home}/ping">Away</a>
        <svg><image href="{home}/b.png"/></svg><video poster="{home}/c.png"></video>"""
    head = f'<link rel=stylesheet href=/s.css><link rel=prefetch href="{home}/next"><base href="{home}/">'
    portal["/"] = page(markup, head=head, title="&lt;img src=/title.png&gt;")
    portal["/s.css"] = css(
        f"p {{ background: url({home}/d.png); font-family: f }} @font-face {{ font-family: f; src: url({home}/f) }}"
    )
    portal.crawl()
    portal.requests.clear()
    with served(visit(portal.store)) as address:
        tab.goto(f"{address}evidence?url=/")
        source = tab.frame_locator("iframe")
        source.get_by_text("Away").click()
        expect(tab.locator(".item[aria-current]")).to_have_text("Away")
        expect(source.locator("[data-pe=hidden]")).to_be_visible()
        assert tab.title() == "<img src=/title.png> · portal-extract"
        tab.goto(tab.frames[1].url, wait_until="networkidle")  # as when the frame is opened in a tab of its own
        assert tab.title() != "ran"
    assert portal.requests == []
