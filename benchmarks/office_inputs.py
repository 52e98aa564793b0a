"""Large Office files for the benchmark, the same on every run, with the markup that Word and Excel write."""

import random
import zipfile
from pathlib import Path

_SCHEMAS = "http://schemas.openxmlformats.org"
_OFFICE = "application/vnd.openxmlformats-officedocument"
_ARABIC = "يقدم الموظف الطلب إلى الإدارة خلال عشرة أيام عمل من تاريخ الإشعار وفق أحكام هذه اللائحة"
_FRENCH = "le salarié remet sa demande au service dans un délai de dix jours ouvrés selon le présent règlement"
_ENGLISH = "the employee shall submit a request to the office within ten working days under these rules"
_WORD_STYLES = (
    '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/></w:style>'
    '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/><w:basedOn w:val="Normal"/>'
    '<w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style>'
)
_WORD_NUMBERING = (
    '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/>'
    '<w:lvlText w:val="%1."/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
)
_EXCEL_STYLES = (
    '<numFmts><numFmt numFmtId="164" formatCode="dd/mm/yyyy"/></numFmts><fonts><font/></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill></fills><borders><border/></borders>'
    '<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="4"/>'
    '<xf numFmtId="10"/></cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
)


def large_docx(path: Path, paragraphs: int = 9000) -> None:
    """Headings, numbered items and paragraphs of three runs, in Arabic, French and English."""
    chance = random.Random(1)
    body = "".join(_paragraph(index, chance) for index in range(paragraphs))
    namespace = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"'
    parts = {
        "document": ("document.main", f"<w:document {namespace}><w:body>{body}<w:sectPr/></w:body></w:document>"),
        "styles": ("styles", f"<w:styles {namespace}>{_WORD_STYLES}</w:styles>"),
        "numbering": ("numbering", f"<w:numbering {namespace}>{_WORD_NUMBERING}</w:numbering>"),
    }
    _write(path, "word", "wordprocessingml", parts)


def large_xlsx(path: Path, rows: int = 50_000) -> None:
    """Eight columns: a number, three of text, a date, an amount, a percentage and a count."""
    chance = random.Random(1)
    strings: dict[str, int] = {}

    def text(value: str) -> str:
        return f't="s"><v>{strings.setdefault(value, len(strings))}'

    lines = [[text(name) for name in ("Id", "Name", "Unit", "Rule", "Date", "Amount", "Rate", "Days")]]
    for index in range(1, rows + 1):
        words = [f"Employee {index}", _words(_ARABIC, 2, chance), _words(_FRENCH, 4, chance)]
        figures = [chance.randrange(44_000, 47_000), chance.randrange(10**7) / 100, chance.randrange(1000) / 1000]
        styled = [f's="{style}"><v>{value}' for style, value in enumerate(figures, 1)]
        lines.append([f"><v>{index}", *map(text, words), *styled, f"><v>{chance.randrange(60)}"])
    data = "".join(_row(number, cells) for number, cells in enumerate(lines, 1))
    namespace = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_SCHEMAS}/officeDocument/2006/relationships"'
    sheets = '<sheets><sheet name="Allowances" sheetId="1" r:id="sheet1"/></sheets>'
    items = "".join(f"<si><t>{value}</t></si>" for value in strings)
    sheet = f'<dimension ref="A1:H{rows + 1}"/><sheetData>{data}</sheetData>'
    parts = {
        "workbook": ("sheet.main", f"<workbook {namespace}>{sheets}</workbook>"),
        "sheet1": ("worksheet", f"<worksheet {namespace}>{sheet}</worksheet>"),
        "sharedStrings": ("sharedStrings", f"<sst {namespace}>{items}</sst>"),
        "styles": ("styles", f"<styleSheet {namespace}>{_EXCEL_STYLES}</styleSheet>"),
    }
    _write(path, "xl", "spreadsheetml", parts)


def _words(sentence: str, count: int, chance: random.Random) -> str:
    return " ".join(chance.choices(sentence.split(), k=count))


def _paragraph(index: int, chance: random.Random) -> str:
    sentence = (_ARABIC, _FRENCH, _ENGLISH)[index // 30 % 3]
    if index % 30 == 0:
        title = f"Article {index // 30 + 1} — {_words(sentence, 3, chance)}"
        return f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>{title}</w:t></w:r></w:p>'
    numbered = '<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>' * (index % 30 > 24)
    runs = "".join(
        f'<w:r>{look}<w:t xml:space="preserve">{_words(sentence, count, chance)} </w:t></w:r>'
        for look, count in (("", 14), ("<w:rPr><w:b/></w:rPr>", 3), ("", 12))
    )
    return f"<w:p>{numbered}{runs}</w:p>"


def _row(number: int, cells: list[str]) -> str:
    written = "".join(f'<c r="{letter}{number}" {cell}</v></c>' for letter, cell in zip("ABCDEFGH", cells, strict=True))
    return f'<row r="{number}">{written}</row>'


def _relationships(links: list[tuple[str, str, str]]) -> str:
    items = "".join(
        f'<Relationship Id="{name}" Type="{_SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
        for name, kind, target in links
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{items}</Relationships>'


def _write(path: Path, folder: str, family: str, parts: dict[str, tuple[str, str]]) -> None:
    """`parts` has the kind and the XML of each by its name, the main one first."""
    main, *others = parts
    types = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    for name, (kind, _) in parts.items():
        types += f'<Override PartName="/{folder}/{name}.xml" ContentType="{_OFFICE}.{family}.{kind}+xml"/>'
    entries = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{types}</Types>',
        "_rels/.rels": _relationships([("main", "officeDocument", f"{folder}/{main}.xml")]),
        f"{folder}/_rels/{main}.xml.rels": _relationships([(name, parts[name][0], f"{name}.xml") for name in others]),
        **{f"{folder}/{name}.xml": xml for name, (_, xml) in parts.items()},
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in entries.items():
            archive.writestr(
                zipfile.ZipInfo(name), '<?xml version="1.0" encoding="UTF-8"?>' + xml, zipfile.ZIP_DEFLATED
            )
