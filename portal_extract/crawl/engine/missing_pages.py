"""Learning, once for each origin, what it shows for a page that cannot exist."""

import asyncio
from contextlib import suppress
from urllib.parse import urljoin

from portal_extract.crawl.engine.client import Fetcher, tree_of
from portal_extract.crawl.engine.responses import is_page
from portal_extract.crawl.filters.soft_404 import PROBE, Soft404Detector
from portal_extract.errors import DocumentError
from portal_extract.presets import load_preset
from portal_extract.utils import urls


class MissingPages:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._probes: dict[str, asyncio.Task[None]] = {}
        self.detector = Soft404Detector(
            load_preset(fetcher.config.preset).main, {key for key, _ in fetcher.scope.starts}
        )

    def close(self) -> None:
        for task in self._probes.values():
            task.cancel()

    async def probe(self, url: str) -> None:
        """Returns once the detector knows this URL's origin."""
        origin = urls.origin(url)
        if origin not in self._probes:
            self._probes[origin] = asyncio.create_task(self._ask(url))
        if not self._probes[origin].done():
            await asyncio.shield(self._probes[origin])

    async def _ask(self, beside: str) -> None:
        with suppress(DocumentError):
            response = await self._fetcher.get(urljoin(beside, PROBE))
            self.detector.learn(response.url, response.status, tree_of(response) if is_page(response) else None)
