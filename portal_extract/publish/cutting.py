"""Taking lines, or parts of lines, out of a document's content."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import zip_longest

from msgspec.structs import replace

from portal_extract.model import Content, Element
from portal_extract.publish.wording import flat, lines_of
from portal_extract.text.sections import SEPARATOR


def with_lines_replaced(content: Content, new: Mapping[int, str]) -> Content:
    """`new` has what is left of each line, by its number. The title and the sections' names follow their lines."""
    if not new:
        return content
    lines = lines_of(content)
    texts: defaultdict[int, list[str]] = defaultdict(list)
    for number, line in enumerate(lines):
        texts[line.element].append(new.get(number, line.text))
    names = {flat(lines[number].text): text for number, text in new.items()}  # names lose their punctuation

    def renamed(path: str) -> str:
        return SEPARATOR.join(filter(None, (names.get(flat(name), name) for name in path.split(SEPARATOR) if name)))

    elements = [_with_lines(each, texts[index]) for index, each in enumerate(content.elements) if any(texts[index])]
    return replace(
        content,
        elements=[replace(each, section=renamed(each.section)) for each in elements],
        title=renamed(content.title or "") or None,
        section_keys={path: key for path, key in content.section_keys.items() if renamed(path) == path},
    )


def _with_lines(element: Element, lines: list[str]) -> Element:
    """A table has one line of text for each row."""
    old, rows = element.text.split("\n"), element.rows
    if lines == old:
        return element
    if rows:
        rows = [_cells(row, was, now) for row, was, now in zip(rows, old, lines, strict=False) if now]
    header_rows = sum(map(bool, lines[: element.header_rows]))
    return replace(element, text="\n".join(filter(None, lines)), rows=rows, header_rows=header_rows)


def _cells(row: list[str], old_line: str, new_line: str) -> list[str]:
    """A row also has the text of merged cells, which its line does not repeat."""
    cells = list(zip_longest(row, old_line.split("\t"), new_line.split("\t"), fillvalue=""))
    changed = {old: new for _, old, new in cells if old != new}
    result = []
    for cell, old, new in cells:
        if old:
            result.append(cell if old == new else new)
        else:  # it is empty, or repeats a merged cell
            result.append(changed.get(cell, cell))
    return result
