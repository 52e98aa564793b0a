"""Pages that say at their top that they are an old revision."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.dom.tree import ancestors, previous_element
from portal_extract.readers.html.links.page_content import fold_line
from portal_extract.text.fingerprint import fold

_BANNER_CHARACTERS = 500  # from the top of the content
_BANNER_WITH_INDENTS = 4 * _BANNER_CHARACTERS
_BANNER_WORDS = _BANNER_CHARACTERS // 2  # no more fit in those
_BANNER_NODES = 80  # enough for a title, a toolbar and a notice; it keeps the check cheap on a long page
_BANNER_DEPTH = 2  # the elements around a word of the notice that may hold all of it
_BLOCKS_BEFORE = 3  # a notice outside the content stands next to it

_NUMBERED = re.compile(r"=\d|/\d+/?$|[\da-f]{8}|(?:rev|vers)\w*/\d", re.I)
_NAMED_HASH = re.compile(r"\b(?:artifact|commit|revision|check-?in|changeset|blob)(?: id| hash)?:? \[?([\da-f]{7})")
_NOTICE = re.compile(
    fold(
        r"(?:this is|you are (?:viewing|looking at|reading))"
        r" an (?:old|older|archived|earlier|outdated) (?:revision|version)"
        r"|you are not (?:viewing|looking at|reading) the (?:latest|current) (?:revision|version)"
        r"|this (?:version|revision) (?:has been|is|was) (?:superseded|replaced)"
        r"|(?:ceci est|vous (?:consultez|regardez)) une (?:ancienne (?:révision|version)"
        r"|version (?:archivée|antérieure))"
        r"|هذه (?:نسخة|مراجعة) قديمة|این (?:یک )?نسخه[ٔ ی]* قدیمی"
    )
)
_BANNER = re.compile(rf"\W*(?:\w+ ?[:!] ?)?(?:{_NOTICE.pattern})")  # it may begin with "Warning:"
_UNQUOTED_NOTICE = re.compile(rf"""(?<!["'“«])(?<!« )(?:{_NOTICE.pattern})""")
_VERSION_WORD = re.compile("ersion|vision|نسخ|مراجع")  # a quick test, before any folding
# A wiki's stamp has a time of day. A regulation's own "Revision 3 as of 1 March" has none.
_STAMP = re.compile(r"\brevision \w+ as of .{0,25}\d:\d\d|\bversion \d+ \(modified by")
# Redmine heads /wiki/Leave/3 with "Leave » History » Version 3".
_TRAIL = re.compile(
    fold(
        r"(?:history|historique|التاريخ|السجل|تاریخچه) ?[»›>/] ?(?:revision|version|نسخة|الإصدار|مراجعة|بازبینی) (\d+)"
    )
)
_COMPARISON = re.compile(r"(?:changes|differences?) between (?:version|revision)")
_COMPARING_ADDRESS = re.compile(r"diff|compar|(?:version|rev\w*|from)=", re.I)


def is_old_revision(content: LexborNode, url: str) -> bool:
    """Whether the page says so, or is addressed by the hash that it shows as its revision."""
    if has_numbered_address(url):
        address = unquote(url.split("/", 3)[-1])
        top = fold_line(content.text(separator=" ")[:_BANNER_WITH_INDENTS])[:_BANNER_CHARACTERS]
        if (
            _UNQUOTED_NOTICE.search(top)
            or _STAMP.search(top)
            or any(found in address for found in _NAMED_HASH.findall(top))
        ):
            return True
        if (trail := _TRAIL.search(top)) and trail[1] in re.findall(r"\d+", address):
            return True
        if _COMPARISON.search(top) and _COMPARING_ADDRESS.search(address):
            return True
    return any(_is_banner(node) for node in _first_texts(content))


def has_numbered_address(url: str) -> bool:
    return bool(_NUMBERED.search(unquote(url.split("/", 3)[-1])))


def _first_texts(content: LexborNode) -> Iterator[LexborNode]:
    """The first text nodes of the content, and of the blocks just before it."""
    blocks, node = [content], content
    while len(blocks) <= _BLOCKS_BEFORE and node.tag != "body" and node.parent is not None:
        before = previous_element(node)
        node = before or node.parent
        if before is not None and before.tag not in ("nav", "script", "style", "template"):
            blocks.append(before)
    for block in blocks:
        yield from (each for each in islice(block.traverse(include_text=True), _BANNER_NODES) if each.is_text_node)


def _is_banner(text: LexborNode) -> bool:
    """A block that begins with the notice, and links elsewhere. Themes also keep such a notice hidden on every page."""
    if not _VERSION_WORD.search(text.text_content or ""):
        return False
    around = list(ancestors(text))
    if any(
        "hidden" in each.attrs or "none" in each.attrs.sget("style") or "hid" in each.attrs.sget("class")
        for each in around
    ):
        return False
    # Words are counted first, since the element may be a whole chapter, which is slow to fold.
    short = (each for each in around[:_BANNER_DEPTH] if not each.text().split(maxsplit=_BANNER_WORDS)[_BANNER_WORDS:])
    near = [(each, line) for each in short if len(line := fold_line(each.text())) < _BANNER_CHARACTERS]
    return any(_BANNER.match(line) for _, line in near) and any(each.css_first("a[href]") for each, _ in near)
