"""Links that work by script: `onclick`, `javascript:` addresses and jump menus. No script is run."""

import re
from typing import Literal
from urllib.parse import unquote, urlencode

from selectolax.lexbor import LexborNode

from portal_extract.readers.formats import DOWNLOAD_SUFFIXES
from portal_extract.readers.html.dom.tree import enclosing
from portal_extract.readers.html.links.pagers import NEXT_PAGE
from portal_extract.text.fingerprint import fold

ControlKind = Literal["pager", "download", "postback", "script"]

SCRIPTING_ATTRIBUTES = frozenset(("onclick", "ondblclick", "data-href", "data-url"))
_CONTROLS = ("select", "button", "input[type=submit]", 'a[href^="javascript:" i]')
SCRIPTED = (*(f"[{name}]" for name in SCRIPTING_ATTRIBUTES), *_CONTROLS)
_STRING = re.compile(r"""'((?:\\.|[^'\\])*+)'|"((?:\\.|[^"\\])*+)\"""", re.S)
_PLAIN_TEMPLATE = re.compile(r"`([^`$'\"]*)`")
_JOINED_STRINGS = re.compile(r"""(?<=[^\s(+])(['"])\s*\+\s*\1(?=[^\s)+])""")  # '/files/' + 'a.pdf'
_OPENS_DOCUMENT = re.compile(
    r"\b(?:open|show|view|get|download)_?(?:doc|file|pdf|attach|circular)\w*\s*\(\s*['\"\d]", re.I
)
_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))", re.S)
_NAVIGATES = re.compile(
    r"(?:location(?:\.href)?\s*=|(?:location\.(?:assign|replace)|\bopen|\bnavigate)\s*\()\s*(?:encodeURI\(\s*)?$"
)
_OPENING_CALL = re.compile(r"(?:open|show|view|popup|window|download|goto|navigate|redirect|page|link)\w*\s*\(", re.I)
# A handler that asks "are you sure?" or talks to the server does more than open a page.
_CHANGES_STATE = re.compile(r"(?:confirm|fetch|ajax|\.post|delete|remove|log_?out)\w*\s*\(", re.I)
_ADDRESS = re.compile(
    r"(?:https?://|\.{0,2}/[^/\s]|\?\w+=)[^<>\n]*|[^<>\s]+\.(?:s?html?|aspx?|php|jsp)(?:\?\S*)?", re.I
)
_FILE = re.compile(rf"[^<>\n]+\.(?:{DOWNLOAD_SUFFIXES})(?:[?#].*)?", re.I)
_CHOSEN_VALUE = re.compile(r"\s*\+\s*(?:encodeURIComponent\(\s*)?this\.(?:options\[[^]]*\]\.)?value")
_CONTEXT = 60  # characters before a string that show what is done with it

_POSTBACK = re.compile(r"doPostBack|jsfcljs|submitForm|PrimeFaces\.a", re.I)  # ASP.NET Web Forms and JavaServer Faces
_ASKS_SERVER = re.compile(rf"{_POSTBACK.pattern}|submit|pag(?:e|ing)|download|file|doc|location|open", re.I)
_PAGER_LABEL = re.compile(rf"\d{{1,4}}|{NEXT_PAGE}|[>»›]+|…|\.{{3}}")
_LOAD_MORE = re.compile(fold("load more|more results|charger plus|plus de résultats|تحميل المزيد|بارگذاری بیشتر"))
_DOWNLOAD_LABEL = re.compile(fold(r"\b(?:download|télécharger|تحميل|تنزيل|دانلود|دریافت فایل|pdf|docx?|xlsx?)\b"))


def is_plain_link(node: LexborNode) -> bool:
    href = node.attrs.sget("href").strip()
    return bool(href) and not href.lower().startswith(("#", "javascript:"))


def scripted_targets(node: LexborNode) -> list[str]:
    """The addresses, as written, to which an element that SCRIPTED matches sends a reader."""
    if node.tag == "select":
        return _jump_menu(node)
    script, is_plain = _handler(node), is_plain_link(node)
    if _CHANGES_STATE.search(script) or "data-method" in node.attrs or "data-confirm" in node.attrs:
        return []
    # Beside a real href, other strings are for visitor counters.
    may_guess, has_opening_call = not is_plain, bool(_OPENING_CALL.search(script))
    found = []
    for match in _STRING.finditer(script):
        before, text = script[max(match.start() - _CONTEXT, 0) : match.start()], _text(match)
        if before.rstrip().endswith("+") or script[match.end() : match.end() + _CONTEXT].lstrip().startswith("+"):
            continue
        is_likely = _FILE.fullmatch(text) or (has_opening_call and _ADDRESS.fullmatch(text))
        if _NAVIGATES.search(before) or (may_guess and is_likely):
            found.append(text)
    row_link, data = node.attrs.sget("data-href"), node.attrs.sget("data-url")
    if node.tag != "button" and _ADDRESS.fullmatch(row_link):
        found.append(row_link)
    # Scripts also keep the addresses of their services in data attributes, so only a file is taken from the others.
    return [*filter(None, found), *filter(_FILE.fullmatch, (row_link, data, _form_action(node)))]


def _form_action(node: LexborNode) -> str:
    """The address of a button's form, if that sends a GET."""
    form = enclosing(node, "form") if _submits(node) else None
    if form is None or (node.attrs.sget("formmethod") or form.attrs.sget("method")).lower() not in ("", "get"):
        return ""
    return node.attrs.sget("formaction") or form.attrs.sget("action")


def control_kind(node: LexborNode) -> ControlKind | None:
    """What an element with no address may lead to, if that may be documents."""
    if is_plain_link(node):
        return None
    script = _handler(node)
    if node.tag == "select":
        return "postback" if _POSTBACK.search(script) and "lang" not in script.lower() else None
    label = fold(" ".join((node.text() or node.attrs.sget("value") or node.attrs.sget("title")).split()))
    if "Page$" in script or _LOAD_MORE.fullmatch(label):
        return "pager"
    if _OPENS_DOCUMENT.search(script) and not _CHANGES_STATE.search(script):
        return "download" if _DOWNLOAD_LABEL.search(label) else "script"
    if _CHANGES_STATE.search(script) or "Sort$" in script or not (_ASKS_SERVER.search(script) or _submits(node)):
        return None
    if _PAGER_LABEL.fullmatch(label):
        return "pager" if script else None  # a plain "Next" button belongs to a form with several steps
    if _DOWNLOAD_LABEL.search(label) or _DOWNLOAD_LABEL.search(fold(script.partition("(")[0])):
        return "download"
    # A title in a table row. Menus and language switches post back too, but not from rows.
    is_in_row = node.tag == "a" and enclosing(node, "tr") is not None
    return "postback" if is_in_row and _POSTBACK.search(script) and len(label.split()) > 1 else None


def _handler(node: LexborNode) -> str:
    href = node.attrs.sget("href").strip()
    in_href = unquote(href[len("javascript:") :]) if href.lower().startswith("javascript:") else ""
    events = ("onchange",) if node.tag == "select" else ("onclick", "ondblclick")
    script = ";".join(filter(None, (*map(node.attrs.sget, events), in_href)))
    return script and _JOINED_STRINGS.sub("", _PLAIN_TEMPLATE.sub(r"'\1'", script))


def _text(string: re.Match[str]) -> str:
    def character(escape: re.Match[str]) -> str:
        return escape[3] or chr(int(escape[1] or escape[2], 16))

    return _ESCAPE.sub(character, string[1] or string[2] or "").strip()


def _submits(node: LexborNode) -> bool:
    is_submit = node.tag in ("input", "button") and node.attrs.sget("type").lower() in ("submit", "")
    return is_submit and enclosing(node, "form") is not None


def _jump_menu(select: LexborNode) -> list[str]:
    script = _handler(select)
    if _CHANGES_STATE.search(script) or _POSTBACK.search(script):
        return []
    values = [value for option in select.css("option") if (value := option.attrs.sget("value").strip())]
    for match in _STRING.finditer(script):  # location = 'view?id=' + this.value
        if _NAVIGATES.search(script[: match.start()][-_CONTEXT:]) and _CHOSEN_VALUE.match(script, match.end()):
            after = _STRING.search(script, match.end())
            is_suffix = after and script[: after.start()].rstrip().endswith("+")
            return [_text(match) + value + (_text(after) if after and is_suffix else "") for value in values]
    form, name = enclosing(select, "form"), select.attrs.sget("name")
    if form and name and ".submit(" in script and form.attrs.sget("method").lower() in ("", "get"):
        fixed = [(each.attrs.sget("name"), each.attrs.sget("value")) for each in form.css("input[type=hidden][name]")]
        action = form.attrs.sget("action").partition("?")[0]
        return [f"{action}?{urlencode([*fixed, (name, value)])}" for value in values]
    return [value for value in values if _ADDRESS.fullmatch(value) or _FILE.fullmatch(value)]
