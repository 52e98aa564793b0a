"""What on a page may be clicked to open something."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.dom.tree import children, distinct
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.widgets.declared import NAMING_ATTRIBUTES
from portal_extract.readers.html.widgets.scripts import Scripts

_HANDLERS = ("onclick", "onmousedown", "@click", "@click.prevent", "x-on:click", "v-on:click", "ng-click", "(click)")
_STATES = ("aria-expanded", "aria-selected", "data-toggle", "data-bs-toggle")
_CONTROL_NAMES = re.compile(r"toggl|trigger|expander|(?<![a-z])tab(?![a-z])|tab-?(?:link|title|btn|button)|clickable")
_BODY_NAME = re.compile(r"\S*(?:pane|panel|content|body)s?(?!\S)")  # `tab-pane` names what a tab opens
_TO_TOP = re.compile(r"(?<![a-z])top(?:\W*$| of)|haut de (?:la )?page|en haut|remonter|[أا]على|بالا")
_NOWHERE = re.compile(r"\s*(?:#|javascript:|$)", re.I)
_OTHER_ACTION = re.compile(
    r"print|imprim|submit|postback|location|\.open\(|history\.|download|clipboard|copy|share|close|dismiss|delete"
    r"|remove|cart|login|subscribe|search|طباعة|چاپ"
)
_ACTION_LABEL = re.compile(
    r"print|download|copy|share|close|delete|remove|send|submit|save|imprimer|télécharger|partager|fermer|supprimer"
    r"|envoyer|طباعة|چاپ|تحميل|دانلود|حذف|إرسال|ارسال"
)
_CLICKABLE = 'button,[onclick],[role=tab],[role=button],[data-tab],a:not([href]),a[href^="#"],a[href^="javascript" i]'
_WORDS = re.compile(r"[\w-]+")
_QUOTED_NAME = re.compile(r"""["']#?([\w:.-]+)["']|\(\s*([\w-]+)\s*[,)]""")
LONGEST_LABEL = 250  # characters
_LONGEST_PLAIN_LABEL = 40
_BADGE = 10  # characters that may stand beside a tab's control, such as a count
_MOST_PARTS = 30  # elements in one control, or in what holds a row of them for each control


class Controls:
    def __init__(self, page: HtmlPage, scripts: Scripts) -> None:
        self._page = page
        self._scripts = scripts

    def is_control(self, node: LexborNode) -> bool:
        """Whether it looks clickable, and neither leads to another page nor says that it does something else."""
        attributes, tag = node.attributes, node.tag
        handler = handler_of(node)
        if not attributes.keys().isdisjoint(_STATES) or attributes.get("role") == "tab":
            return True
        if _OTHER_ACTION.search(f"{handler} {attributes.get('class')} {attributes.get('type')}".lower()):
            return False
        if tag in ("a", "button") and (_leads_away(node) or _ACTION_LABEL.fullmatch(node.text().strip().lower())):
            return False
        if handler or tag == "button" or attributes.get("role") == "button" or (tag == "a" and "href" in attributes):
            return True
        if tag in ("input", "label", "select", "summary", "details", "form"):
            return tag == "input" and attributes.get("type") == "button"
        classes = (attributes.get("class") or "").lower()
        if _CONTROL_NAMES.search(classes) and _CONTROL_NAMES.search(_BODY_NAME.sub("", classes)):
            return True
        if attributes.get("tabindex") == "0" and attributes.get("role") not in ("tabpanel", "region"):
            return True
        return node.mem_id in self._scripts.clickable or self._page.states.has_pointer(node)

    def only_scrolls(self, control: LexborNode) -> bool:
        """Whether it is a plain link to the top of the page, to a named anchor or to itself."""
        if control.tag != "a" or not set(control.attributes) <= {"href", "name", "id", "class", "title"}:
            return False
        if control.mem_id in self._scripts.clickable or _CONTROL_NAMES.search(control.attrs.sget("class").lower()):
            return False
        fragment = _fragment(control)
        is_to_anchor = fragment in ("top", control.id) or fragment in self._anchors
        return is_to_anchor or _TO_TOP.search(control.text().lower()) is not None

    def within(self, node: LexborNode) -> LexborNode | None:
        """The element itself or the first one inside it that is a visible control."""
        inside = islice((each for each in node.traverse() if each.is_element_node), _MOST_PARTS)
        return next((each for each in inside if self.is_control(each) and self.is_visible(each)), None)

    def row_in(self, node: LexborNode, depth: int = 4) -> list[LexborNode]:
        """The two or more controls that make up this element, hidden ones too, as the items of a tab list do."""
        items = [child for child in children(node) if child.tag not in ("script", "style", "input", "br")]
        with_text = [item for item in items if item.text().strip()] or items
        if len(with_text) == 1:
            return self.row_in(with_text[0], depth - 1) if depth else []
        row = []
        for item in with_text:
            inside = islice((each for each in item.traverse() if each.is_element_node), _MOST_PARTS)
            found = [each for each in inside if self.is_control(each)]
            if not found or _text_size(item) > min(2 * _text_size(found[0]) + _BADGE, LONGEST_LABEL):
                return []
            row.append(next((each for each in found if each.tag in ("a", "button")), found[0]))
        return row

    def plain_row_in(self, node: LexborNode) -> list[LexborNode]:
        """The items of a list of short labels, which a script in another file may make clickable."""
        items = children(node) if node.tag in ("ul", "ol") and node.css_first("a[href]") is None else []
        return items if all(0 < _text_size(item) <= _LONGEST_PLAIN_LABEL for item in items) else []

    def is_visible(self, node: LexborNode) -> bool:
        return not self._page.styles.of(node).look.hidden

    def naming(self, node: LexborNode) -> list[LexborNode]:
        """The controls whose handler or attributes give this element's id."""
        found = self._by_name.get(node.id, []) if node.id else []
        labels = node.attrs.sget("aria-labelledby").split() if node.attrs.get("role") == "tabpanel" else []
        return found + [self._by_id[name] for name in labels if name in self._by_id]

    def linking_to(self, node: LexborNode) -> list[LexborNode]:
        """The plain links to this element. By itself such a link opens nothing."""
        return self._by_fragment.get(node.id, []) if node.id else []

    def names_another(self, control: LexborNode, panel: LexborNode) -> bool:
        """Whether the control says what it opens, and that is neither this panel nor anything in it."""
        attributes = control.attributes
        if any(name in attributes for name in NAMING_ATTRIBUTES):
            names = {word for name in NAMING_ATTRIBUTES for word in _WORDS.findall(attributes.get(name) or "")}
            is_dangling = bool(names) and names.isdisjoint(self._by_id) and "aria-controls" in attributes
            return not is_dangling and names.isdisjoint(each.id for each in panel.css("[id]"))
        names = {name for name in (*_names_in(control), _fragment(control)) if name in self._by_id} - {control.id}
        return bool(names) and names.isdisjoint(each.id for each in panel.css("[id]"))

    def label_of(self, box: LexborNode) -> LexborNode | None:
        """What a reader clicks to tick a check box or a radio button."""
        named = self._by_for.get(box.id or "", [])
        around = [box.parent] if box.parent and box.parent.tag == "label" else []
        return next(filter(self.is_visible, (*named, *around, box)), None)

    @cached_property
    def _by_id(self) -> dict[str | None, LexborNode]:
        return {node.id: node for node in reversed(self._page.tree.css("[id]"))}

    @cached_property
    def _anchors(self) -> set[str]:
        return {node.attrs.sget("name") for node in self._page.tree.css("a[name]")} - {""}

    @cached_property
    def _by_for(self) -> dict[str, list[LexborNode]]:
        index = defaultdict(list)
        for label in self._page.tree.css("label[for]"):
            index[label.attrs.sget("for")].append(label)
        return index

    @cached_property
    def _by_fragment(self) -> dict[str, list[LexborNode]]:
        index = defaultdict(list)
        for link in self._page.tree.css('a[href^="#"]'):
            index[_fragment(link)].append(link)
        return index

    @cached_property
    def _by_name(self) -> dict[str, list[LexborNode]]:
        index = defaultdict(list)
        for node in distinct(self._page.tree.css(_CLICKABLE)):
            if (names := set(_names_in(node))) and not _OTHER_ACTION.search(handler_of(node).lower()):
                for name in names - {node.id}:
                    index[name].append(node)
        return index


def _leads_away(node: LexborNode) -> bool:
    return node.tag == "a" and (node.attrs.get("target") == "_blank" or not _NOWHERE.match(node.attrs.sget("href")))


def _text_size(node: LexborNode) -> int:
    return len(" ".join(node.text().split()))


def handler_of(node: LexborNode) -> str:
    """The code that a click runs, as far as the markup gives it."""
    attributes = node.attributes
    href = (attributes.get("href") or "").strip()
    code = href[11:] if href[:11].lower() == "javascript:" and not href[11:].strip().startswith(("void", ";")) else ""
    return next(filter(None, map(attributes.get, _HANDLERS)), code)


def _fragment(link: LexborNode) -> str:
    href = link.attrs.sget("href")
    return href[1:] if href.startswith("#") else ""


def _names_in(control: LexborNode) -> Iterator[str]:
    for quoted, bare in _QUOTED_NAME.findall(handler_of(control)):
        yield quoted or bare
    for name, value in control.attributes.items():
        if value and (name.startswith("data-") or name == "rel") and not name.endswith(("parent", "dismiss")):
            yield value.removeprefix("#")
