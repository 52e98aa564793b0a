"""Which URLs belong to the crawl, and under what name each is stored."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from portal_extract.config import Config, rule_for
from portal_extract.crawl.filters.link_policy import STATE_CHANGING, LinkPolicy, without_cache_buster
from portal_extract.model import Problem
from portal_extract.presets import load_preset
from portal_extract.readers.html.links.postbacks import BUTTON_MARK
from portal_extract.reasons import Reason
from portal_extract.utils import urls


class Address(NamedTuple):
    key: str  # for the store and the log: tokens are masked, and a cache-buster is left out
    url: str  # to ask for


class Scope:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.links = LinkPolicy(load_preset(config.preset))
        self._secrets: list[str] = []
        self.address = lru_cache(maxsize=32_768)(self._address)
        self._kind_of_action = lru_cache(maxsize=4096)(self.links.refusal)
        self.admits = lru_cache(maxsize=65_536)(lambda url: self.refusal(url) is None)
        self.starts = [Address(urls.masked(url), url) for url in dict.fromkeys(config.start_urls)]
        self._tokens = dict(self.starts)  # the URL to ask for, where it is not the key
        self.actions: dict[str, str] = {}  # known by their label, or by the platform of their page
        self._buttons: dict[str, str] = {}
        self.upgraded: dict[str, str] = {}  # http origins, and the https ones that their start URLs led to
        self._origins = {urls.origin(url) for url in config.start_urls}
        self._start_keys = {start.key for start in self.starts}
        self._start_targets = set(self._start_keys)  # start URLs and where they redirect

    def _address(self, url: str) -> Address:
        """Raises ValueError for a malformed URL."""
        route, url = urls.route_of(url), urls.canonical(url)
        if not self.is_portal(url):
            return Address(self._masked(url), url)
        url = self.links.clean(url)
        if route and rule_for(self.config, routed := f"{url}#{urls.normal_escapes(route[1:])}").render:
            return Address(self._masked(routed), routed)
        # The request keeps a cache-buster, or a cache might answer with an old file.
        return Address(self._masked(without_cache_buster(url)), url)

    def _masked(self, url: str) -> str:
        for secret in self._secrets:
            url = url.replace(f"={secret}", f"={urls.MASK}")
        return urls.masked(url)

    def mask_secrets(self, secrets: list[str]) -> None:
        """From now on these are masked in keys, whatever their parameter is called."""
        self._secrets = secrets
        self.address.cache_clear()

    def keys(self, links: Iterable[str]) -> list[str]:
        """The names under which these links are stored, each once."""
        links = list(links)
        buttons = [self._buttons[link] for link in links if link in self._buttons]
        return [*self._addresses(link for link in links if BUTTON_MARK not in link), *buttons]

    def name_button(self, link: str, key: str) -> None:
        """The reader of a page knows a download button by its control, and the store by its row."""
        self._buttons[link] = key

    def register(self, links: Iterable[str]) -> list[str]:
        """The keys of links that may be fetched later. The tokens that a key masks are remembered for `address_of`."""
        found = self._addresses(links)
        self._tokens |= {key: url for key, url in found.items() if key != url}
        return list(found)

    def register_as_written(self, pictures: Iterable[str]) -> list[str]:
        """Only their tokens are masked, since a page's reader looks them up by the page's own spelling."""
        found = {urls.masked(url): url for url in pictures}
        self._tokens |= {key: url for key, url in found.items() if key != url}
        return list(found)

    def register_redirect(self, source_key: str, target: str) -> str:
        """The key of a redirect's target."""
        key, url = self.address(target)
        # A portal may insist on a parameter that is stripped from links, so a redirect to the same key keeps it.
        self._tokens[key] = target if key == source_key else url
        return key

    def address_of(self, key: str) -> Address:
        return Address(key, self._tokens.get(key, key))

    def _addresses(self, links: Iterable[str]) -> dict[str, str]:
        found = {}
        for link in links:
            try:
                key, url = self.address(link)
            except ValueError:  # no browser could follow it either
                continue
            if key != url or key not in found:
                found[key] = url
        return found

    def add_origin(self, url: str) -> None:
        self._origins.add(urls.origin(url))
        self.address.cache_clear()
        self.admits.cache_clear()

    def is_portal(self, url: str) -> bool:
        return urls.origin(url) in self._origins

    def is_action(self, url: str) -> bool:
        return self._action(url) is not None

    def changes_state(self, url: str) -> bool:
        """For a rendered page's scripts, which may ask for anything that only reads."""
        if urls.matches(self.config.allow, url):
            return False
        return self.actions.get(urls.masked(url)) in STATE_CHANGING or self.links.changes_state(url)

    def _action(self, url: str) -> str | None:
        if urls.matches(self.config.allow, url):
            return None
        if route := urls.route_of(url):  # an application has its #/logout too
            return self._kind_of_action(f"{urls.origin(url)}/{route.lstrip('#!/')}") or self._kind_of_action(url)
        return self.actions.get(urls.masked(url)) or self._kind_of_action(url)

    def origin_refusal(self, url: str) -> Problem | None:
        return None if self.is_portal(url) else Problem(Reason.OTHER_ORIGIN, "")

    def refusal(self, url: str) -> Problem | None:
        """Why a link is not followed."""
        if problem := self.origin_refusal(url):
            return problem
        config, key = self.config, urls.masked(url)
        if len(url) > config.limits.url_length:
            return Problem(Reason.URL_TOO_LONG, f"it has {len(url):,} characters; raise url_length under [limits]")
        if key in self._start_keys:
            return None
        if action := self._action(url):
            return Problem(Reason.ACTION_LINK, action)
        if self.is_start_target(key):
            return None
        if self.is_excluded(url):
            return Problem(Reason.EXCLUDED, "exclude matches it")
        if config.include and not urls.matches(config.include + load_preset(config.preset).by_id, url):
            return Problem(Reason.EXCLUDED, "include does not match it")
        return None

    def is_included(self, url: str) -> bool:
        return not self.is_excluded(url) and (not self.config.include or urls.matches(self.config.include, url))

    def is_start_target(self, key: str) -> bool:
        return key in self._start_targets

    def is_excluded(self, url: str) -> bool:
        return urls.matches(self.config.exclude, url)

    def note_redirect(self, url: str, target: str) -> None:
        """Where a start URL leads counts as a start URL, also after a move from http to https on the same host."""
        if urls.masked(url) not in self._start_targets:
            return
        before, after = urlsplit(url), urlsplit(target)
        if (before.scheme, after.scheme) == ("http", "https") and before.hostname == after.hostname:
            self.upgraded[urls.origin(url)] = urls.origin(target)
            self.add_origin(target)
        self._start_targets |= {urls.masked(target), self.address(target).key}
