"""A chart as its titles, then a table of the values that it plots."""

from itertools import chain

from portal_extract.model import Element
from portal_extract.readers.office.number_formats import number_format
from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.markup import CX, A, C, Node, all_text, attribute, integer, is_true
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.text.cells import Cell
from portal_extract.text.tables import build_table

Points = dict[int, str]


def read_chart(part: Part, findings: Findings) -> list[Element]:
    root = part.xml()
    from_1904 = is_true(attribute(root, C + "date1904"))
    elements = []
    for title in root.iter(C + "title", CX + "title"):
        text = all_text(title) or " ".join(_values(title))
        if any(is_true(attribute(axis, C + "delete")) for axis in title.iterancestors()):
            findings.hide(part.name, "title of a deleted axis", text)
        else:
            elements.append(Element("NarrativeText", text))
    for filtered in root.iterfind(f".//{C}ext/*/{{*}}ser"):
        findings.hide(part.name, "series filtered out of the chart", " ".join(_values(filtered)))
    for group in root.iterfind(f"{C}chart/{C}plotArea/*[{C}ser]"):
        elements.append(_table(group.findall(C + "ser"), from_1904, findings))
    for label in root.iterfind(f".//{C}dLbl/{C}tx/{C}rich"):
        typed = [all_text(run) for run in label.iter(A + "r")]  # its fields repeat what the table holds
        elements.append(Element("NarrativeText", " ".join(filter(None, typed))))
    for overlay in part.related("chartUserShapes"):
        elements += [Element("NarrativeText", all_text(body)) for body in overlay.xml().iter("{*}txBody")]
    return [element for element in elements if element.text]


def _values(node: Node) -> list[str]:
    return [value.text or "" for value in node.iter(C + "v", CX + "v")]


def _table(series: list[Node], from_1904: bool, findings: Findings) -> Element:
    """A row for each category, and a column for each series. The points of a scatter chart have a column more."""
    names, columns = [""], [_points(series[0], "cat", from_1904) or _points(series[0], "xVal", from_1904)]
    for one in series:
        if (across := _points(one, "xVal", from_1904)) and across != columns[0]:
            names.append("")
            columns.append(across)
        names.append(" ".join(text for name in one.iterfind(C + "tx") for text in _values(name)))
        columns.append(_points(one, "val", from_1904) or _points(one, "yVal", from_1904))
    if not columns[0]:
        del names[0], columns[0]
    indexes = sorted({index for column in columns for index in column})
    rows = ([Cell(column.get(index, "")) for column in columns] for index in indexes)
    return build_table(chain([list(map(Cell, names))], rows), findings.limits, header_rows=1)


def _points(series: Node, role: str, from_1904: bool) -> Points:
    """The values that the chart has stored, by position. Those of hidden rows are not among them."""
    points: Points = {}
    for cache in series.iterfind(f"{C}{role}//*[{C}pt]"):
        is_numeric = cache.tag in (C + "numCache", C + "numLit")
        code = cache.findtext(C + "formatCode") or "General"
        for point in cache.iterfind(C + "pt"):
            text, index = point.findtext(C + "v", ""), integer(point.get("idx"))
            if is_numeric:
                text = number_format(point.get("formatCode", code), from_1904).stored(text)
            points[index] = f"{text} {points.get(index, '')}".strip()  # the outer level of categories comes last
    return points
