"""Pages that are no documents, told by what they hold: listings, activity streams, forms and old revisions.

A page with a sentence of its own is a document. Where the signs are mixed, it is a document too.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal
from urllib.parse import quote, unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.readers.formats import named_like_a_file
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.dom.tree import enclosing, integer, is_inside
from portal_extract.readers.html.links.old_revisions import is_old_revision
from portal_extract.readers.html.links.page_content import (
    MIN_ENTRIES,
    MIN_SENTENCE_WORDS,
    ListEntry,
    SortedContent,
    fold_line,
    is_sentence,
    without_details,
)
from portal_extract.text.fingerprint import fold, wording, words
from portal_extract.text.sentences import EXCEPT

# "summaries" is a listing only if the documents that it links to have all its text. Publishing decides that.
PageKind = Literal[
    "listing", "summaries", "activity", "history", "form", "password prompt", "file page", "old revision"
]

_MAX_LABEL_WORDS = 15  # distinct words of a listing's column titles, pager and counts
_LARGE_PICTURE = 500  # pixels each way: a banner is lower
_MAX_PROMPT_WORDS = 25  # of the sentence that asks for a password

# Text with one of these words is a rule, also under a title such as "Register" or "Activity".
_OBLIGATIONS = frozenset(
    words(
        """must shall mandatory forbidden prohibited doit doivent obligatoire obligatoires interdit interdits
        يجب إلزامي يحظر باید الزامی ممنوع"""
    )
)
# With one of these words, a list of links and dates may itself be the rule.
RULE_WORDS = _OBLIGATIONS.union(
    words(
        """deadline deadlines due required until before limite délai délais échéance requis requises avant
        موعد المواعيد مواعيد مهلة المطلوبة مهلت لازم"""
    ),
    words(EXCEPT),
)
_HISTORY_TITLE = re.compile(
    fold(r"\b(?:history|revisions|changes to|historique|révisions|تاريخ الصفحة|سجل التعديلات|تاریخچه)\b")
)
_STREAM_TITLE = re.compile(
    fold(
        r"\b(?:recent (?:changes|activity)|timeline|activity|modifications récentes|activité"
        r"|أحدث التغييرات|تغییرات اخیر)\b"
    )
)
_ACCOUNT_TITLE = re.compile(
    fold(
        r"(?:(?:my|your|user|mon|mes) )?(?:preferences|settings|account|profile|paramètres|compte|profil)|register"
        r"|sign up|create (?:an )?account|(?:lost|forgot|reset|change)(?: your)? password|mot de passe (?:oublié|perdu)"
        r"|créer un compte|upload(?: a file)?|التفضيلات|تفضيلات|الإعدادات|حسابي|إنشاء حساب|ترجیحات|تنظیمات|حساب کاربری"
    )
)
_PROMPT = re.compile(fold("password.protected|protected by|enter (?:a|the|your) password|protégée? par|محمي|محافظت"))
_TITLE_PARTS = re.compile("[|–—:]| - ")
_DATE_IN_QUERY = re.compile(r"=\d{4}-\d\d(?:-\d\d)?(?:&|$)|[?&](?:month|week|day|mois|jour)=\d")


def page_kind(
    tree: LexborHTMLParser, url: str, main: str | None = None, drop: Sequence[str] = (), links: Sequence[str] = ()
) -> PageKind | None:
    """None for a document. `main` and `drop` are the selectors of the page's rule; `links` are its URLs."""
    named = tree.css_first(main or MAINS)
    root = named or tree.body
    if root is None:
        return None
    if is_old_revision(root, url):
        return "old revision"
    if named_like_a_file(url) and _offers_its_file(root, url):
        return "file page"
    heading, window = (node.text() if node else "" for node in (root.css_first("h1,h2,h3"), tree.css_first("title")))
    title, name = fold_line(f"{heading} | {window}"), _TITLE_PARTS.split(fold_line(window))[0].strip()
    is_file_page = named_like_a_file(f"/{quote(name)}") and _links_to(links, name)
    # Any other page is a document at its first sentence, which keeps this check cheap.
    may_have_help_text = is_file_page or _has_tool_title(title) or root.css_first("input[type=password]") is not None

    def kind_of(content: SortedContent) -> PageKind | None:
        if content.is_long:
            return None
        return "file page" if is_file_page else _kind_of(content, title, url) or _empty_view(content, title, url, links)

    dropped = {node.mem_id for node in root.css(",".join(drop))} if drop else set()
    kind = kind_of(content := SortedContent(root, dropped, allows_sentences=may_have_help_text))
    if (
        kind is None and dropped and not (content.is_long or content.blocks or content.rows)
    ):  # the list itself is dropped
        kind = kind_of(SortedContent(root, set(), allows_sentences=may_have_help_text))
    if kind is None:
        return None
    if kind == "listing" and any(map(_may_be_the_document, root.css("img[width][height]"))):
        return "summaries"
    # A page that scripts fill in looks like a bare menu, and one of two mains may be a menu. Both need a person.
    is_uncertain = tree.css_first("script") is not None if named is None else _has_other_main(tree, named, main)
    is_bare_login = kind == "password prompt" and named is None  # such pages hide a login form beside their content
    return None if is_bare_login or (is_uncertain and kind in ("listing", "form")) else kind


def _may_be_the_document(picture: LexborNode) -> bool:
    """A scan or a calendar under its title has no text either, and the links of a byline beside it."""
    is_large = all((integer(picture.attrs.get(side)) or 0) >= _LARGE_PICTURE for side in ("width", "height"))
    return is_large and enclosing(picture, "a") is None


def _has_tool_title(title: str) -> bool:
    return bool(_HISTORY_TITLE.search(title) or _STREAM_TITLE.search(title)) or _is_account_title(title)


def _is_account_title(title: str) -> bool:
    return any(_ACCOUNT_TITLE.fullmatch(part.strip()) for part in _TITLE_PARTS.split(title))


def _has_other_main(tree: LexborHTMLParser, first: LexborNode, selector: str | None) -> bool:
    return any(node.mem_id != first.mem_id and not is_inside(node, first) for node in tree.css(selector or MAINS))


def _kind_of(content: SortedContent, title: str, url: str) -> PageKind | None:
    has_stream_title = bool(_HISTORY_TITLE.search(title) or _STREAM_TITLE.search(title))
    kinds = ("event", "dated") if has_stream_title else ("event",)
    events = _largest_group([entry for entry in content.entries if entry.kind in kinds])
    teasers = _largest_group([entry for entry in content.entries if entry.kind == "teaser"])
    listed = events if len(events) >= len(teasers) else teasers
    own = [*content.blocks, *(entry.text for entry in content.entries if not listed or entry.group != listed[0].group)]
    has_sentence = any(map(is_sentence, own))
    states_a_rule = has_sentence and not _OBLIGATIONS.isdisjoint(words(" ".join(own)))
    # Beside a sentence, times alone under a title such as "Sports activity" are a timetable.
    is_stream = not has_sentence or (has_stream_title and any(entry.kind == "event" for entry in events))
    if len(events) >= MIN_ENTRIES and is_stream and not states_a_rule:
        return "history" if _HISTORY_TITLE.search(title) else "activity"
    beside_login = [*content.blocks_outside_login, *content.rows, *(entry.text for entry in content.entries)]
    is_bare = len(wording(" ".join(beside_login))) <= _MAX_PROMPT_WORDS  # every page may have a box to sign in
    if content.password is not None and is_bare and not any(map(_says_more_than_sign_in, beside_login)):
        return "password prompt"
    if content.fields > 1 and _is_account_title(title) and not states_a_rule:
        return "form"
    kinds_listed = [entry.kind for entry in content.entries if entry.kind in ("summary", "teaser")]
    if "summary" in kinds_listed and len(kinds_listed) > 1 and not any(map(is_sentence, content.blocks)):
        return "summaries"
    if has_sentence or not RULE_WORDS.isdisjoint(words(" ".join([*own, *content.headings]))):
        return None
    # One teaser and a pager is a listing's last page. One teaser alone may be the page's own article.
    is_list = len(teasers) > (not content.has_pager) or (not listed and len(_own_targets(content, url)) >= MIN_ENTRIES)
    # A few headings group the links. Many are what the page says, such as the members of a board.
    if not _only_labels(own, content.rows) or len(wording(" ".join([*own, *content.names[1:]]))) > _MAX_LABEL_WORDS:
        return None
    return "listing" if is_list else None


def _own_targets(content: SortedContent, url: str) -> set[str]:
    """What a link to another site's page says is in no other document."""
    own, pages = f"//{urlsplit(url).netloc}/", {link for link in content.links if not url.endswith(f"/{link}")}
    return {link for link in pages if "//" not in link or own in link or named_like_a_file(link)}


def _empty_view(content: SortedContent, title: str, url: str, links: Iterable[str]) -> PageKind | None:
    """A stream or a calendar with few entries or none, known by its links to other views of itself."""
    path = f"{url.partition('?')[0]}?"
    views = [link for link in links if link.startswith(path) and link != url]
    if len(views) > 1 and any(_STREAM_TITLE.fullmatch(part.strip()) for part in _TITLE_PARTS.split(title)):
        return "activity"
    is_calendar = _DATE_IN_QUERY.search(url) and any(map(_DATE_IN_QUERY.search, views))
    own = " ".join([*content.blocks, *content.rows, *(entry.text for entry in content.entries)])
    is_empty = len(wording(own)) < MIN_SENTENCE_WORDS
    return "listing" if is_calendar and is_empty else None


def _largest_group(entries: list[ListEntry]) -> list[ListEntry]:
    groups = Counter(entry.group for entry in entries).most_common(1)
    return [entry for entry in entries if entry.group == groups[0][0]]


def _only_labels(blocks: list[str], rows: list[str]) -> bool:
    """Whether the text beside the links says nothing that the linked documents could lack."""
    left = {word for block in blocks if not block.strip().isdigit() for word in without_details(block)}
    in_rows = {tuple(found) for row in rows if (found := without_details(row))}
    has_numbers = any(not word.isalpha() for word in left.union(*in_rows))
    return len(left) <= _MAX_LABEL_WORDS and len(in_rows) <= 1 and not has_numbers and not any(map(is_sentence, rows))


def _says_more_than_sign_in(text: str) -> bool:
    return is_sentence(text) and not (len(text.split()) <= _MAX_PROMPT_WORDS and _PROMPT.search(fold_line(text)))


def _offers_its_file(root: LexborNode, url: str) -> bool:
    """Whether a page that is named like a file links to that file at another address, as a preview does."""
    path = unquote(urlsplit(url).path)
    name = path.rpartition("/")[2]
    others = (unquote(node.attrs.sget("href")).partition("#")[0].partition("?")[0] for node in root.css("a[href]"))
    return any(other.endswith(f"/{name}") and not other.endswith(path) for other in others)


def _links_to(links: Iterable[str], file_name: str) -> bool:
    return any(fold(unquote(urlsplit(link).path)).endswith(f"/{file_name}") for link in links)
