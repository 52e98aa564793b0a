"""Plain text, and tables saved as text."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from urllib.parse import urlsplit

from portal_extract.errors import refusal
from portal_extract.model import Element, Limits, Options, Problem, Reading, Source
from portal_extract.readers.office.excel.grid import SheetGrid, SheetRow
from portal_extract.readers.office.excel.regions import lay_out
from portal_extract.readers.office.excel.transcribe import sheet_table
from portal_extract.readers.office.transcript import Transcript
from portal_extract.reasons import Reason
from portal_extract.text.decoding import decode

_TABLE_TYPES = ("text/csv", "text/tab-separated-values")
_DELIMITERS = "\t;؛,،|"  # of two that fit equally the first wins: a comma may be a decimal one
_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?\n', re.I)  # Excel's own first line
_SAMPLE_ROWS = 200
_BLANK_LINES = re.compile(r"(\n\s*\n)")
_LINE_END = re.compile(r"\r+\n|\r")


def read_plain(source: Source, options: Options, transcript: Transcript | None = None) -> Reading:
    transcript = transcript or Transcript(enabled=False)
    text = _LINE_END.sub("\n", decode(source.data, source.content_type)).rstrip("\x1a\0")
    is_table = source.content_type.lower().startswith(_TABLE_TYPES)
    if is_table or urlsplit(source.url).path.lower().endswith((".csv", ".tsv")):
        reading = Reading(_tables(text, options.limits, transcript))
    else:
        reading = Reading(_paragraphs(text))
        for element in reading.elements if transcript.enabled else ():
            transcript.keep(element.text, element.where or "")
    if (place := text.find("\ufffd")) >= 0:
        line = text.count("\n", 0, place) + 1
        message = f"line {line} has a character that cannot be decoded; save the file as UTF-8"
        reading.problem = Problem(Reason.UNREADABLE_CONTENT, message)
    return reading


def _paragraphs(text: str) -> list[Element]:
    """Blank lines separate paragraphs, and form feeds separate pages."""
    pages, elements, number = text.split("\f"), [], 1
    for page, content in enumerate(pages, 1):
        for block in _BLANK_LINES.split(content):
            if shown := "\n".join(" ".join(line.split()) for line in block.strip().split("\n")):
                first = number + block[: len(block) - len(block.lstrip())].count("\n")
                elements.append(
                    Element("NarrativeText", shown, page if len(pages) > 1 else None, where=f"line {first}")
                )
            number += block.count("\n")
    return elements


def _tables(text: str, limits: Limits, transcript: Transcript) -> list[Element]:
    if named := _NAMED_DELIMITER.match(text):
        text, delimiter = text[named.end() :], named[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda delimiter: _fit(text, delimiter))
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    # One more line is added: if it does not come back as an empty row, a quotation mark has swallowed it.
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=delimiter, skipinitialspace=True)
    grid, fields, first_line, lines = SheetGrid(limits, is_transcribed=transcript.enabled), list[str](), 0, 0
    for index, fields in enumerate(reader):
        first_line, lines = lines + 1, reader.line_num
        if cells := {column: shown for column, field in enumerate(fields, 1) if (shown := " ".join(field.split()))}:
            grid.add(SheetRow(index, cells, index + 1))
    if fields:
        raise refusal(Reason.UNREADABLE_CONTENT, f"line {first_line + bool(named)} opens a quotation that never closes")
    elements = lay_out(grid)
    if grid.pieces:
        transcript.add(sheet_table(grid, set(), set()))
    return elements


def _fit(text: str, delimiter: str) -> int:
    """How many of the first rows it cuts into the same number of fields."""
    rows = csv.reader(io.StringIO(text[: csv.field_size_limit()]), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)
