"""Pages that only ask their reader to sign in."""

import re
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.publish.error_pages import is_login_notice, is_sign_in_label
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.dom.tree import ancestors, enclosing

_PASSWORD_INPUT = 'input[type="password" i]'
SAML_REQUEST = 'form input[name="SAMLRequest"]'  # to a single sign-on service
_CHROME = frozenset(("nav", "aside", "header", "footer", "dialog", "template"))
_CHROME_ROLES = frozenset(("navigation", "complementary", "banner", "contentinfo", "dialog"))
_CHROME_NAMES = re.compile(r"(?:^|[\s_-])(?:side-?bar|modal|dropdown|widget|navbar)(?:$|\s)", re.I)
_NOT_PROSE = frozenset(("script", "style", "noscript", "a", "label", "button", "select", "legend"))
_SMALL_PAGE = 8192  # bytes
NOTICE_LENGTH = 400  # characters of prose that a login page may hold
_HEADED_NOTICE_LENGTH = 2000  # the same, under a heading that says "Sign in"


PageLogin = Literal["signed in", "login page", "neither"]


def login_shown_by(tree: LexborHTMLParser, marker: str | None) -> PageLogin:
    """`marker` is a selector that matches only for the signed-in, if one is known."""
    if marker and tree.css_first(marker) is not None:
        return "signed in"
    return "login page" if asks_to_sign_in(tree) else "neither"


def asks_to_sign_in(tree: LexborHTMLParser) -> bool:
    """Whether the page is plainly a request to sign in and no more. A login box beside an article is not."""
    if b"SAMLRequest" in tree.raw_html[:_SMALL_PAGE] and tree.css_first(SAML_REQUEST):
        return len(prose(tree.body)) <= NOTICE_LENGTH
    form, heading = login_form(tree), tree.css_first("h1") or tree.css_first("title")
    words = heading.text().strip() if heading else ""
    if form is None and not is_login_notice(words):
        return False
    main = tree.css_first(MAINS)
    if form is None or (is_sign_in_label(words) and not _is_beside_content(form, main)):
        return len(prose(main or tree.body)) <= (_HEADED_NOTICE_LENGTH if form else NOTICE_LENGTH)
    return not _is_beside_content(form, main) and len(prose(main or tree.body)) <= NOTICE_LENGTH


def login_form(tree: LexborHTMLParser) -> LexborNode | None:
    """The password field of a form that signs in. One that changes a password or makes an account asks twice."""
    found = None
    for password in tree.css(_PASSWORD_INPUT):
        form = enclosing(password, "form") or tree.body
        is_new = password.attributes.get("autocomplete") == "new-password"
        if form and len(form.css(_PASSWORD_INPUT)) == 1 and not is_new:
            if not _is_beside_content(password, tree.css_first(MAINS)):
                return password
            found = password
    return found


def _is_chrome(node: LexborNode) -> bool:
    attributes = node.attributes
    names = f"{attributes.get('id') or ''} {attributes.get('class') or ''}"
    return node.tag in _CHROME or attributes.get("role") in _CHROME_ROLES or bool(_CHROME_NAMES.search(names))


def _is_beside_content(field: LexborNode, main: LexborNode | None) -> bool:
    for node in ancestors(field):
        if node.tag == "body":
            break
        if main is not None and node.mem_id == main.mem_id:
            return False
        if _is_chrome(node) or "hidden" in node.attributes:
            return True
    return main is not None and bool(prose(main))


def prose(root: LexborNode | None) -> str:
    """What there is to read, besides links, form controls and the site's frame; of a long page, only a part."""
    text, pending = "", [root] if root else []
    while pending and len(text) <= _HEADED_NOTICE_LENGTH:
        for node in pending.pop().iter(include_text=True):
            if node.is_text_node:
                text += node.text().strip()
            elif node.is_element_node and node.tag not in _NOT_PROSE and not _is_chrome(node):
                pending.append(node)
    return text
