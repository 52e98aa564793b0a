"""Damaged, encrypted and oversized files get a reason, and nothing of them is delivered."""

import struct
import zipfile

import pytest

from tests.readers.office.files import FIXTURES, Read, docx, opendocument, paragraph, unzipped, worksheet, xlsx, zipped

SOUND = docx(paragraph("Rule"))
LEGACY = (FIXTURES / "legacy.doc").read_bytes()


def with_main(change):
    parts = unzipped(SOUND)
    return zipped(parts | {"word/main.xml": change(parts["word/main.xml"])})


def understated(data):
    """The directory claims ten bytes for the main part."""
    entry = data.rindex(b"word/main.xml") - 46
    return data[: entry + 24] + struct.pack("<I", 10) + data[entry + 28 :]


def with_password(data):
    flags = data.index(b"\xec\xa5") + 11
    return data[:flags] + bytes([data[flags] | 1]) + data[flags + 1 :]


def spanning(columns):
    cells = f'<w:tc><w:tcPr><w:gridSpan w:val="{columns}"/></w:tcPr>{paragraph("a")}</w:tc>'
    return docx(f"<w:tbl><w:tr>{cells}<w:tc>{paragraph('b')}</w:tc></w:tr></w:tbl>")


def nested_files(depth):
    return docx('<w:altChunk r:id="aFChunk"/>', links={"aFChunk": nested_files(depth - 1)}) if depth else SOUND


ENTITIES = b'<!DOCTYPE d [<!ENTITY a "aaaaaaaa"><!ENTITY b "&a;&a;&a;&a;">]>'
FILES = {
    "cut zip": (SOUND[:-40], "truncated"),
    "cut doc": (LEGACY[:6000], "truncated"),
    "cut rtf": (rb"{\rtf1 {\b Rule} \} and its exc", "truncated"),
    "cut xml": (with_main(lambda xml: xml[:-20]), "corrupt"),
    "entities": (with_main(lambda xml: ENTITIES + xml.replace(b"Rule", b"&b;")), "corrupt"),
    "false size": (understated(SOUND), "corrupt"),
    "twin parts": (zipped(unzipped(SOUND) | {"WORD/main.xml": "<a/>"}), "corrupt"),
    "bzip2": (zipped(unzipped(SOUND), zipfile.ZIP_BZIP2), "corrupt"),
    "missing part": (zipped({n: d for n, d in unzipped(xlsx(worksheet([1]))).items() if "sheet0" not in n}), "corrupt"),
    "missing string": (xlsx(worksheet(['<c t="s"><v>7</v></c>'])), "corrupt"),
    "locked xlsx": ((FIXTURES / "password.xlsx").read_bytes(), "encrypted"),
    "locked doc": (with_password(LEGACY), "encrypted"),
    "locked odt": (opendocument("text", "", manifest="<manifest:encryption-data/>"), "encrypted"),
    "drawing": (opendocument("graphics", ""), "unsupported_format"),
    "no text": (docx(paragraph(" ")), "empty_document"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_bad_file_gets_its_reason(name):
    data, reason = FILES[name]
    assert Read(data).reason == reason


def one_string_everywhere():
    return xlsx(worksheet(*[['<c t="s"><v>0</v></c>']] * 200), strings=f"<si><t>{'a' * 30_000}</t></si>")


def diagonal():
    return xlsx(worksheet(*([None] * n + [1, 2] for n in range(100))))


@pytest.mark.parametrize(
    ("make", "limits", "key"),
    [
        (lambda: with_main(lambda xml: xml + b" " * 3_000_000), {"unzipped_mb": 2}, "unzipped_mb"),
        (lambda: docx(paragraph("<w:r/>" * 100_000)), {"unzipped_mb": 2}, "unzipped_mb"),
        (one_string_everywhere, {"unzipped_mb": 2}, "unzipped_mb"),
        (lambda: docx("<w:sdt>" * 500 + "</w:sdt>" * 500), {}, "nesting"),
        (lambda: docx("<w:sdt>" * 50_000 + "</w:sdt>" * 50_000), {}, "nesting"),
        (lambda: nested_files(12), {}, "nesting"),
        (lambda: spanning(2_000_000_000), {}, "table_span"),
        (diagonal, {"table_cells": 5000}, "table_cells"),
    ],
)
def test_a_file_past_a_limit_names_the_key(make, limits, key):
    read = Read(make(), **limits)
    assert read.reason == "limit_exceeded"
    assert f"raise {key} under [limits]" in read.message


def test_nesting_just_under_the_limit_is_read():
    start, end = "<w:tbl><w:tr><w:tc>", "</w:tc></w:tr></w:tbl>"
    assert Read(docx(start * 130 + paragraph("Rule") + end * 130)).lines == ["Rule"]


def test_a_sheet_costs_what_it_holds_however_far_it_reaches():
    corners = '<row r="1"><c r="A1"><v>1</v></c></row>', '<row r="1048576"><c r="XFD1048576"><v>2</v></c></row>'
    assert Read(xlsx(worksheet(*corners, after='<mergeCells><mergeCell ref="A1:XFD999999"/></mergeCells>'))).lines == [
        "1",
        "2",
    ]
