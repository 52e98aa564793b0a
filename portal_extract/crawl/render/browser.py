"""One Chromium for the run. It has no network: a Relay answers all that its pages ask for."""

import asyncio
import os
import sys
from contextlib import AsyncExitStack, suppress

import playwright.async_api as playwright
from scrapy.http import Response

from portal_extract.crawl.engine.client import Fetcher
from portal_extract.crawl.render.relay import Relay
from portal_extract.crawl.render.supply import Supply
from portal_extract.crawl.render.tab import Tab
from portal_extract.errors import DocumentError, refusal
from portal_extract.extraction.workers import cores
from portal_extract.model import MEGABYTE
from portal_extract.reasons import Reason
from portal_extract.utils.urls import masked

# WebSockets, WebRTC and preconnections pass by request interception. With these they have nowhere to go.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
# The address bar's own pages take half the time of a render. This list replaces Playwright's, so it repeats the
# features that would change a page's address, hold back its frames or search the local network.
_NO_EXTRAS = (
    "--disable-gpu",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,"
    "SpareRendererForSitePerProcess,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,MediaRouter,"
    "DialMediaRouteProvider,GlobalMediaControls,OptimizationHints,Translate",
)
_SCREEN: playwright.ViewportSize = {"width": 1280, "height": 4000}  # tall, so that few pages need scrolling


class Browser:
    def __init__(self, program: str, fetcher: Fetcher) -> None:
        self._program = program
        self._config = fetcher.config
        self._supply = Supply(fetcher)
        self._exits = AsyncExitStack()
        self._chromium: playwright.Browser | None = None
        self._launching = asyncio.Lock()
        self._tabs = asyncio.Semaphore(cores())

    async def render(self, shell: Response) -> Response:
        """What the page's scripts make of it, or a redirect if they lead elsewhere."""
        async with self._tabs:
            relay = Relay(shell, self._supply)
            try:
                return await self._render_in_new_profile(relay)
            except playwright.Error as error:
                raise _failure("the browser failed", error) from None

    async def close(self) -> None:
        with suppress(playwright.Error):
            await self._exits.aclose()

    async def _render_in_new_profile(self, relay: Relay) -> Response:
        """A page never sees what another has stored, so the order of the crawl does not matter."""
        context = await (await self._running()).new_context(
            viewport=_SCREEN,
            locale=next(iter(self._config.languages), None),
            service_workers="block",
            accept_downloads=False,
            bypass_csp=True,  # for the snapshot's own parsing
        )
        context.set_default_timeout(0)
        seconds = self._config.limits.seconds
        try:
            async with asyncio.timeout(seconds) as limit:
                clock = asyncio.get_running_loop().time
                tab = Tab(context, relay, lambda: limit.reschedule(clock() + seconds))
                return await tab.render(self._config.limits.html_mb * MEGABYTE)
        except TimeoutError:
            raise relay.overdue(seconds) from None
        finally:
            relay.close()
            with suppress(playwright.Error):
                await context.close()

    async def _running(self) -> playwright.Browser:
        async with self._launching:
            if self._chromium is None or not self._chromium.is_connected():
                await self.close()
                self._chromium = await self._launch()
            return self._chromium

    async def _launch(self) -> playwright.Browser:
        driver = await self._exits.enter_async_context(playwright.async_playwright())
        try:
            chromium = await driver.chromium.launch(
                executable_path=self._program,
                args=_NO_NETWORK + _NO_EXTRAS,
                chromium_sandbox=sys.platform != "linux" or os.geteuid() != 0,  # it refuses to sandbox root
                handle_sigint=False,
            )
        except playwright.Error as error:
            if "sandbox" in error.message.lower().replace("--no-sandbox", ""):
                cause = f"{self._program} cannot start its sandbox: sudo apt-get install chromium-sandbox"
                raise refusal(Reason.RENDER_FAILED, cause) from None
            raise _failure(f"{self._program} does not start", error) from None
        self._exits.push_async_callback(chromium.close)
        return chromium


def _failure(what: str, error: playwright.Error) -> DocumentError:
    cause = error.message.partition("\n")[0]
    return refusal(Reason.RENDER_FAILED, f"{what} ({masked(cause)})")
