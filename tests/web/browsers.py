"""One small interface to a real Chromium and a real Firefox, which no single driver can open here."""

import socket
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest
from werkzeug.serving import make_server

from tests.support.programs import need

WIDTH, HEIGHT = 1300, 800
_PATIENCE = 40  # seconds
# `$` finds a node of the page, and `$source` one of the frame. `shows` is whether a node lies in what its pane shows.
_HELPERS = """const $ = (s) => document.querySelector(s);
    const $source = (s) => $("iframe").contentDocument.querySelector(s);
    const shows = (node) => {
        const box = node.getBoundingClientRect(), pane = node.closest(".scrolled, .source");
        const view = pane ? pane.getBoundingClientRect() : {top: 0, bottom: node.ownerDocument.defaultView.innerHeight};
        return box.bottom > view.top && box.top < view.bottom;
    };"""


class Tab:
    def value(self, expression):
        return self._run(f"{_HELPERS} try {{ return {expression}; }} catch (error) {{ return null; }}")

    def wait(self, expression):
        """The value of a script's expression, once it is true."""
        deadline = time.monotonic() + _PATIENCE
        while not (value := self._value_or_none(expression)):
            assert time.monotonic() < deadline, f"never true: {expression}"
            time.sleep(0.05)
        return value

    def _value_or_none(self, expression):
        try:
            return self.value(expression)
        except self.unloaded:  # the page is being replaced
            return None

    def follow(self, text):
        self.wait(f"document.readyState == 'complete' && [...document.links].some((a) => a.text.includes({text!r}))")
        self.goto(self.value(f"[...document.links].find((a) => a.text.includes({text!r})).href"))


class ChromiumTab(Tab):
    def __init__(self, page, error):
        self.page, self.unloaded = page, error

    def _run(self, body):
        return self.page.evaluate(f"() => {{ {body} }}")

    def goto(self, address):
        self.page.goto(address)

    def click(self, selector, *, in_source=False, times=1):
        (self.page.frame_locator("iframe") if in_source else self.page).locator(selector).first.click(click_count=times)

    def type(self, keys):
        self.page.keyboard.type(keys)

    def screenshot(self):
        return self.page.screenshot()


class FirefoxTab(Tab):
    def __init__(self, client):
        from marionette_driver.errors import MarionetteException

        self.client, self.unloaded = client, MarionetteException

    def _run(self, body):
        return self.client.execute_script(body, sandbox=None)

    def goto(self, address):
        self.client.navigate(address)

    def click(self, selector, *, in_source=False, times=1):
        # Unlike Playwright, Marionette does not wait until a node stands still: a stylesheet that arrives late moves it
        # from under the click. One script asks all three, or the page before could answer that it is complete.
        is_there = f"!!{'$source' if in_source else '$'}({selector!r})"
        self.wait(f"{is_there} && document.readyState == 'complete' && !$('[aria-busy]')")
        if in_source:
            self.client.switch_to_frame(0)
        node = self.client.find_element("css selector", selector)
        if times == 1:
            node.click()
        else:
            self.client.actions.sequence("pointer", "mouse").click(node).click().perform()
        self.client.switch_to_frame()

    def type(self, keys):
        self.client.actions.sequence("key", "keyboard").send_keys(keys.replace("\n", "\ue007")).perform()

    def screenshot(self):
        return self.client.screenshot(format="binary", full=False)


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the extra render")
    program = need("chromium", "chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        yield ChromiumTab(browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}), playwright.Error)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def firefox(profile):
    marionette = pytest.importorskip("marionette_driver.marionette")
    program, port = need("firefox-esr", "firefox-esr"), _free_port()
    # Firefox's own calls home go to a proxy that is not there. Loopback addresses bypass it.
    settings = {"marionette.port": port, "network.proxy.type": 1, "network.proxy.failover_direct": "false"}
    settings |= {"network.proxy.allow_bypass": "false", "network.dns.disabled": "true"}
    for scheme in ("http", "ssl"):
        settings |= {f"network.proxy.{scheme}": '"127.0.0.1"', f"network.proxy.{scheme}_port": _free_port()}
    (profile / "user.js").write_text("".join(f'user_pref("{name}", {value});\n' for name, value in settings.items()))
    command = [program, "--marionette", "--headless", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            client = marionette.Marionette("127.0.0.1", port=port)
            client.start_session(timeout=120)
            client.set_window_rect(width=WIDTH, height=HEIGHT + 85)
            yield FirefoxTab(client)
            client.delete_session()
        finally:
            process.terminate()


@contextmanager
def served(visitor):
    """A visitor's site over HTTP, which spares a test the start of a process."""
    server = make_server("127.0.0.1", 0, visitor.client.application, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}/{visitor.token}/"
    finally:
        server.shutdown()
