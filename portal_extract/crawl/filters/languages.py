"""Links that switch the portal's language. Following one must not change what any other address gives."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from portal_extract.readers import formats
from portal_extract.store.records import Page

# ar, fr-FR or fa_IR; a name; or the Windows locale ids of English, French, Arabic and Persian.
_CODE = r"([a-z]{2}(?:[-_][a-z]{2})?|ara|eng|fra|fre|fas|per|english|french|francais|arabic|persian|farsi|10[2-6]\d)"
SETTING = r"(?:lang(?:uage|ue)?|locale|culture|lcid|lng)"
_IN_QUERY = re.compile(rf"[?&](?:hl|[\w.-]*{SETTING}(?:[_-]?(?:id|code))?)={_CODE}(?:&|$)", re.I)
# /lang/fr, /Home/SetCulture?c=fr, /toggle-language
_SWITCH = re.compile(
    rf"/(?:set|change|switch|toggle|update)[_-]?{SETTING}(?![a-z])(?:.*?[/=]{_CODE}(?:[/&?]|$))?"
    rf"|/{SETTING}/(?:\w+/)?{_CODE}/?(?:\?|$)",
    re.I,
)
_FIRST_FOLDER = re.compile(r"https?://[^/]+/[a-z]{2}(?:[-_][a-z]{2})?(?:[/?]|$)", re.I)
_HINT = re.compile("lang|locale|culture|lcid|lng|hl=", re.I)


def language_chosen_by(url: str) -> str | None:
    """The language that a link asks the portal to use; "other" if it only toggles. None for any other link."""
    if not _HINT.search(url):
        return None
    address = unquote(url[url.find("/", len("https://")) :])
    match = _IN_QUERY.search(address) or _SWITCH.search(address)
    return (match[match.lastindex].lower() if match.lastindex else "other") if match else None


def names_a_language(url: str) -> bool:
    return bool(_FIRST_FOLDER.match(url) or language_chosen_by(url))


class LanguageLinks:
    """They wait until all else is fetched, one language at a time, as a server may keep the choice in a session."""

    def __init__(self) -> None:
        self._waiting: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._current: str | None = None
        self._followed: defaultdict[str, list[str]] = defaultdict(list)
        self._plain_links: defaultdict[str, set[str]] = defaultdict(set)

    def holds_back(self, key: str) -> bool:
        language = language_chosen_by(key)
        if language is None or language == self._current:
            return False
        self._waiting[language][key] = None
        return True

    def release(self) -> list[str]:
        """The links of the next language; none once all are fetched."""
        self._current = min(self._waiting, default=None)
        return list(self._waiting.pop(self._current)) if self._current else []

    def note_page(self, key: str, links: Iterable[str]) -> None:
        if self._current and language_chosen_by(key) == self._current:
            self._followed[self._current].append(key)
            self._plain_links[self._current].update(link for link in links if not names_a_language(link))

    def left_uncrawled(self, pages: Mapping[str, Page], set_a_cookie: set[str]) -> list[str]:
        """The links to a language whose pages have no addresses of their own."""
        found: list[str] = []
        for language, keys in self._followed.items():
            answers = [pages[key] for key in keys if key in pages]
            found += (page.url for page in answers if _sends_back(page, has_cookie=page.url in set_a_cookie))
            # Or it shows one page in its language, whose links lead to plain addresses.
            shown = [page.url for page in answers if not page.target and page.url in set_a_cookie]
            plain = [pages[link] for link in self._plain_links[language] if link in pages]
            if 2 * len(shown) < sum(page.media_type == formats.HTML for page in plain):
                found += shown
        return found


def _sends_back(link: Page, *, has_cookie: bool) -> bool:
    """Whether it took note of the language, and redirected to a plain address. A download script does only the last."""
    if not link.target or names_a_language(link.target):
        return False
    is_same_page = link.target.partition("?")[0] == link.url.partition("?")[0]
    return has_cookie or is_same_page or bool(_SWITCH.search(link.url))
