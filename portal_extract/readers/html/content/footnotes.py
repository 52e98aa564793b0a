"""Footnotes: known by the link from their mark and the link back, and placed after the paragraph that has the mark."""

import re
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.model import Element
from portal_extract.readers.html.dom.tree import ancestors, elements_after, is_inside, next_element, previous_element
from portal_extract.readers.html.style import roles
from portal_extract.readers.html.style.style_cache import StyleCache
from portal_extract.text.openers import read_opener

_MARK = r"\d{1,4}[a-z]?|[*†‡§#]{1,3}\d{0,3}|[ivxlc]{1,6}|[^\W\d_]|(?:note|n|fn)\.? ?\d{1,3}"
_WHOLE_MARK = re.compile(rf"[\[(]? ?({_MARK}) ?[\])]?[.:]?", re.I)
_LONGEST_MARK = 12  # characters, with its brackets
_HEADINGS = "h1,h2,h3,h4,h5,h6"
_NOTE_BOXES = ("div", "li", "aside", "blockquote", "dd", "tr", "table", "tbody", "td")


class NoteMark(NamedTuple):
    """A mark that has been read."""

    written: str
    note: LexborNode
    position: int  # the number of elements that were complete before it


def bare_mark(text: str) -> str:
    if len(text) > _LONGEST_MARK and len("".join(text.split())) > _LONGEST_MARK:
        return ""
    match = _WHOLE_MARK.fullmatch(" ".join(text.split()))
    return match[1] if match else ""


def find_notes(tree: LexborHTMLParser, main: LexborNode, styles: StyleCache) -> dict[int, LexborNode]:
    """The note of each mark in the main, by the mark's identity. Sets the Part of each mark, note and link back."""
    if not (links := list(filter(_may_be_mark, main.css('a[href*="#"]')))):
        return {}
    targets = {name: node for node in reversed(tree.css("[id],a[name]")) for name in _names(node)}
    marks: dict[int, LexborNode] = {}
    backlinks: set[int] = set()
    crowded: dict[int, bool] = {}
    for link in links:
        target = targets.get(_fragment(link))
        if link.mem_id in backlinks or target is None or (block := _block_of(target, styles)) is None:
            continue
        if block.mem_id not in crowded:
            crowded[block.mem_id] = _holds_several_notes(block)
        if crowded[block.mem_id] and block.mem_id != target.mem_id:
            note, part, back = target, "line of a note", _links_back(link, _start_of_line(target, block))
        elif block.mem_id != main.mem_id and not is_inside(link, block) and block.css_first(_HEADINGS) is None:
            note = _with_its_box(block, target, link, styles)
            part, back = "note", _links_back(link, [note])
        else:
            continue
        if (back and not _opens_its_block(link, styles)) or (part == "note" and _is_named_note(note, styles)):
            marks[link.mem_id] = note
            backlinks.update(each.mem_id for each in back)
            _set_parts(link, note, part, back)
    if marks:
        styles.forget()
    return marks


def _may_be_mark(link: LexborNode) -> bool:
    return bool(bare_mark(link.text())) and not _numbers_article(link)


def _start_of_line(target: LexborNode, block: LexborNode) -> list[LexborNode]:
    return [target, *islice(elements_after(target), 1)] if _starts_line(target, block) else []


def _links_back(mark: LexborNode, holders: list[LexborNode]) -> list[LexborNode]:
    names = _names_around(mark)
    return [link for holder in holders for link in holder.css('a[href*="#"]') if _fragment(link) in names]


def _numbers_article(link: LexborNode) -> bool:
    """Legal databases link the number of each article to the next article, which links back."""
    before, number = link.prev, link.text().strip()
    if before is None or not before.is_text_node or not number.isdigit() or link.css_first("sup") is not None:
        return False
    words = before.text()
    opener = read_opener(f"{words.split()[-1]} {number}") if words.strip() and words[-1].isspace() else None
    return opener is not None and bool(opener.number)


def _set_parts(link: LexborNode, note: LexborNode, part: str, backlinks: list[LexborNode]) -> None:
    link.attrs[roles.PART] = "mark"
    if roles.PART not in note.attrs:
        note.attrs[roles.PART] = part
        if part == "note":
            roles.exempt_from_furniture(note)
    for each in backlinks:
        if roles.PART not in each.attrs:
            each.attrs[roles.PART] = "backlink"


def _fragment(link: LexborNode) -> str:
    return unquote(link.attrs.sget("href").partition("#")[2])


def _names(node: LexborNode) -> list[str]:
    return [name for name in (node.id, node.attrs.get("name") if node.tag == "a" else None) if name]


def _names_around(link: LexborNode) -> set[str]:
    """What a link back may name: the mark, what holds only the mark, or an empty anchor beside it."""
    names = set(_names(link)).union(*map(_names, link.css("[id]")))
    text = link.text().strip()
    for node in (link, *ancestors(link)):
        if node.mem_id != link.mem_id and node.tag not in ("sup", "span", "small"):
            break
        if node.tag == "sup" or node.text().strip() == text:
            names.update(_names(node))
        for beside in (previous_element(node), next_element(node)):
            if beside is not None and beside.first_child is None:
                names.update(_names(beside))
    return names


def _block_of(node: LexborNode, styles: StyleCache) -> LexborNode | None:
    return next((each for each in chain([node], ancestors(node)) if styles.of(each).look.block), None)


def _holds_several_notes(block: LexborNode) -> bool:
    """Older pages part their notes by line breaks alone."""
    starts = (each for each in block.css("a[name],a[id],sup[id],span[id]") if _starts_line(each, block))
    return block.css_first("br") is not None and len(list(islice(starts, 2))) > 1


def _starts_line(node: LexborNode, block: LexborNode) -> bool:
    while node.mem_id != block.mem_id:
        before = node.prev
        while before is not None and before.tag not in ("br", "hr") and not before.text().strip():
            before = before.prev
        if before is not None:
            return before.tag in ("br", "hr")
        node = node.parent or block
    return True


def _with_its_box(block: LexborNode, target: LexborNode, link: LexborNode, styles: StyleCache) -> LexborNode:
    """Where the link leads to the start of a paragraph, the note is the box that holds its later paragraphs too."""
    if block.mem_id == target.mem_id and block.tag != "td":
        return block
    while (box := block.parent) is not None and _is_box_of(box, block, link, styles):
        block = box
    return block


def _is_box_of(box: LexborNode, first: LexborNode, link: LexborNode, styles: StyleCache) -> bool:
    if box.tag not in _NOTE_BOXES or previous_element(first) is not None or is_inside(link, box):
        return False
    if next_element(first) is None or box.tag in ("tr", "li"):
        return True
    is_own = box.id is not None or styles.of(box).role.notes
    return is_own and len([each for each in box.css('a[href*="#"]') if bare_mark(each.text())]) < 2


def _is_named_note(note: LexborNode, styles: StyleCache) -> bool:
    if styles.of(note).role.notes:
        return True
    return note.tag == "li" and any(styles.of(each).role.notes for each in ancestors(note))


def _opens_its_block(link: LexborNode, styles: StyleCache) -> bool:
    """A mark follows some text. A number that opens its block is an entry of a contents list, or a link back."""
    node = link
    while True:
        before = node.prev
        while before is not None:
            if not before.is_comment_node and before.text().strip("[( \t\r\n\xa0"):
                return False
            before = before.prev
        if node.parent is None or styles.of(node := node.parent).look.block:
            return True


def with_notes_placed(elements: list[Element], note_marks: list[NoteMark], notes: dict[int, Element]) -> list[Element]:
    """Move each note to just after the element that first cites it. `notes` is by the identity of their nodes."""
    after: dict[int, list[Element]] = {}
    moved: set[int] = set()
    index, movable = 0, set(map(id, elements))  # a note in a table's cell has become a part of the table
    for mark in note_marks:
        if (note := notes.get(mark.note.mem_id)) is None or id(note) in moved or id(note) not in movable:
            continue
        index = max(index, mark.position - 1)
        # One block or table may give several elements, so the first of them that has the mark is looked for.
        holding = (n for n in range(index, len(elements)) if mark.written in elements[n].text)
        later = next((n for n in holding if n >= mark.position or elements[n].type == "ListItem"), None)
        if later is not None and elements[later] is not note:
            index = later
            after.setdefault(id(elements[index]), []).append(note)
            moved.add(id(note))
    placed = []
    waiting = [element for element in reversed(elements) if id(element) not in moved]
    while waiting:
        placed.append(element := waiting.pop())
        waiting += reversed(after.pop(id(element), ()))  # a note may cite another
    return placed + [note for cited in after.values() for note in cited]  # notes that only cite each other
