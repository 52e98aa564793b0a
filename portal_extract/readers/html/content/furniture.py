"""Furniture that no tag or role marks, and asides that may be no furniture."""

import re

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.content.removals import Drop, text_of
from portal_extract.readers.html.dom.tree import distinct
from portal_extract.readers.html.style import roles
from portal_extract.readers.html.style.style_cache import Style
from portal_extract.text.sentences import opens_exception

# Classes such as `share-capital` or `social-security` are on content, so a name counts only if the content fits it.
_LONGEST_NOTICE = 3000  # characters; a whole page may float too
_LONGEST_BAR = 400  # characters
_MOST_UNLINKED_WORDS = {"breadcrumb": 25, "share": 6}  # the page's own name ends a trail; "Share this:" starts a bar
_CONTROLS = "a,button,[role=button],[onclick]"
_SITE_PAGE = re.compile(r"(?!#|//|[a-z-]+:)[^?]+")  # an address that is relative and has no query
_SHARING = re.compile(
    r"share|sharing|partage|diffuse|facebook|twitter|linkedin|whatsapp|telegram|instagram|youtube|pinterest|//x\.com"
    r"|mailto:\?|شارك|مشاركة|اشتراک|هم.?رسانی"
)
_INVITATION = re.compile(r"share (?:this|on|via)\b|partage[rz] (?:cet|sur)|شارك هذ|هم.?رسانی|اشتراک.?گذاری", re.I)
_CONSENT = re.compile(r"cookie|traceur|تعريف الارتباط|کوکی|كوكيز")
_WHY = {"breadcrumb": "a breadcrumb trail", "share": "a bar of sharing links", "consent": "a cookie notice"}
_ASIDES = ("<aside>", 'role="complementary"', "<footer>", 'role="contentinfo"')


def why_furniture(node: LexborNode, style: Style) -> str:
    """For an element whose class or id names a purpose: why it is dropped, or "" if its content does not fit."""
    purpose = style.role.purpose
    if purpose == "consent":
        floats = style.look.box.position in ("fixed", "sticky") or "dialog" in f"{node.tag} {node.attrs.get('role')}"
        text = text_of(node).lower() if floats and node.css_first("h1") is None else ""
        is_read_only = style.look.box.position == "sticky" and node.css_first(_CONTROLS) is None
        fits = len(text) <= _LONGEST_NOTICE and _CONSENT.search(text) is not None and not is_read_only
    else:
        fits = _is_bar_of_links(node, purpose)
    return f"{_WHY[purpose]} is not content" if fits else ""


def _is_bar_of_links(node: LexborNode, purpose: str) -> bool:
    if node.css_first("h1,table") is not None or len(text := text_of(node)) > _LONGEST_BAR:
        return False
    controls = distinct(node.css(_CONTROLS))
    unlinked = len(text.split()) - sum(len(text_of(control).split()) for control in controls)
    if not controls or unlinked > _MOST_UNLINKED_WORDS[purpose]:
        return False
    if purpose == "breadcrumb":
        has_sentence = any(each.text().rstrip().endswith(".") and not each.css_first("a") for each in node.css("p"))
        return node.css_first("h2,h3") is None and not has_sentence
    names_pages = any(_SITE_PAGE.fullmatch(c.attrs.sget("href")) and len(text_of(c).split()) > 1 for c in controls)
    if names_pages and not _INVITATION.match(text):
        return False  # it lists pages about shares or social benefits
    said = " ".join(control.html or "" for control in controls)
    return _SHARING.search(f"{text} {said}".lower()) is not None and not re.search(r"\.(?:pdf|docx?|xlsx?)\b", said)


def exception_in_aside(drops: list[Drop]) -> Drop | None:
    """The first dropped aside that opens like an exception to the rule beside it."""
    for drop in drops:
        if drop.kind == "furniture" and drop.why.startswith(_ASIDES) and drop.node.is_element_node:
            if roles.DROP in drop.node.attrs:
                continue
            first = drop.node.css_first("p")  # it may come after a heading such as "Good to know"
            for text in (text_of(drop.node), text_of(first) if first is not None else ""):
                if opens_exception(text):
                    return drop
    return None
