"""Excel workbooks: the visible cells of the visible sheets, as they are displayed."""

import re

from portal_extract.model import Element
from portal_extract.readers.office.excel.cells import Workbook, Worksheet
from portal_extract.readers.office.excel.drawings import Drawings
from portal_extract.readers.office.excel.sheet import read_cells
from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.markup import R, S
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.transcript import SourceDivider, SourcePiece

_STOCK_NAME = re.compile(r"(?:sheet|feuille|feuil|ورقة|الورقة|برگه|کاربرگ) ?\d*", re.I)


def read_workbook(main: Part, findings: Findings) -> None:
    root = main.xml()
    book = Workbook(main, root, findings)
    cell_less = {part.name for part in main.related("chartsheet", "dialogsheet")}
    tabs = []
    for index, node in enumerate(root.iterfind(f"{S}sheets/{S}sheet")):
        part = main.target(node.get(R + "id"))
        sheet = Worksheet(part, node.get("name", ""), index, node.get("state", "visible") != "visible")
        if sheet.is_hidden and not part.exists:  # old macro modules are listed as hidden sheets with no part
            continue
        start, tab = len(findings.elements), SourceDivider(sheet.name, sheet.is_hidden)
        findings.transcript.add(tab)
        drawings = Drawings(sheet, book.palette, findings)
        cells = [] if part.name in cell_less else read_cells(sheet, book, drawings)
        findings.elements += drawings.read_among(cells)
        findings.furniture_parts(part, "comment", "threadedComment" if part.related("threadedComment") else "comments")
        if len(findings.elements) > start:
            tabs.append((start, tab))
    if len(tabs) > 1 or (tabs and not _STOCK_NAME.fullmatch(tabs[0][1].name)):
        for start, tab in reversed(tabs):
            _head_sheet(start, tab, findings.elements)


def _head_sheet(start: int, tab: SourceDivider, elements: list[Element]) -> None:
    """The name on a sheet's tab is its heading, unless its first line says the same."""
    first, where = elements[start], f"tab {tab.name}"
    if first.text == tab.name and first.type != "Table":
        first.type, first.level = "Title", 1
    else:
        elements.insert(start, Element("Title", tab.name, level=1, where=where))
        tab.pieces.append(SourcePiece(tab.name, "kept", where))
