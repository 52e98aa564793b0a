"""Sets a regulation as HTML for Chromium, or as OpenDocument for LibreOffice, and prints it."""

import subprocess
from dataclasses import dataclass
from html import escape
from tempfile import TemporaryDirectory

from tests.support.programs import need

_NAMESPACES = {
    "office": "office",
    "style": "style",
    "text": "text",
    "table": "table",
    "fo": "xsl-fo-compatible",
}


@dataclass
class Style:
    font: str
    size: float = 11
    columns: int = 1
    justified: bool = False
    indented: bool = False  # paragraphs are parted by a first-line indent, not by space
    table: str = "grid"
    centred_cells: bool = False
    tagged: bool = False
    landscape: bool = False


def as_html(regulation, style):
    borders = {
        "grid": "td, th {border: 1px solid}",
        "lines": "td, th {border-bottom: 1px solid}",
        "striped": "tbody tr:nth-child(odd) {background: #e4e8f0}",
        "bare": "",
    }
    title, *blocks = map(_html_block, regulation.blocks)
    margin_font = f'font: 8pt "{style.font}"'
    return f"""<!doctype html><html lang={regulation.language} dir={"rtl" if regulation.right_to_left else "ltr"}>
<meta charset=utf-8><style>
@page {{size: A4 {"landscape" * style.landscape}; margin: 24mm 18mm;
  @top-center {{content: "{regulation.header}"; {margin_font}}}
  @bottom-center {{content: "{regulation.page_word} " counter(page); {margin_font}}}}}
body {{font: {style.size}pt/1.5 "{style.font}"; margin: 0; text-align: {"justify" if style.justified else "start"}}}
article {{{f"columns: {style.columns}; column-gap: 8mm" * (style.columns > 1)}}}
h1 {{text-align: center}} h2, h3 {{text-align: start; break-after: avoid}}
p {{{"margin: 0; text-indent: 1.5em" if style.indented else "margin: 0 0 .6em"}}} ul {{margin: 0}}
table {{border-collapse: collapse; width: 100%; margin: 1em 0}} tr {{break-inside: avoid}}
td, th {{padding: 3pt 7pt; text-align: start; vertical-align: {"middle" if style.centred_cells else "top"}}}
{borders[style.table]}
</style><main>{title}<article>{"".join(blocks)}</article></main>"""


def _html_block(block):
    text = escape(block.text)
    if block.type == "Title":
        return f"<h{block.level}>{text}</h{block.level}>"
    if block.type == "ListItem":
        return f"<ul><li style='list-style-type: \"{block.marker} \"'>{text}</ul>"
    if block.type != "Table":
        return f"<p>{text}</p>"
    head = "".join(f"<th>{escape(cell.text)}" for cell in block.rows[0])
    body = "".join(
        "<tr>" + "".join(f"<td colspan={cell.colspan} rowspan={cell.rowspan}>{escape(cell.text)}" for cell in row)
        for row in block.rows[1:]
    )
    return f"<table><thead><tr>{head}<tbody>{body}</table>"


def as_fodt(regulation, style):
    direction = "rl-tb" if regulation.right_to_left else "lr-tb"
    width, height = (297, 210) if style.landscape else (210, 297)
    namespaces = (
        f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in _NAMESPACES.items()
    )
    title, *blocks = (_fodt_block(block) for block in regulation.blocks)
    border = {"grid": 'fo:border="0.5pt solid #000000"', "lines": 'fo:border-bottom="0.5pt solid #000000"'}
    cell = f'fo:padding="3pt" fo:padding-left="7pt" fo:padding-right="7pt" {border.get(style.table, "")}'
    cell += ' style:vertical-align="middle"' * style.centred_cells
    stripe = ' fo:background-color="#e4e8f0"' * (style.table == "striped")
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {" ".join(namespaces)} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles>{_paragraph_styles(regulation, style, direction)}</office:styles>
<office:automatic-styles>
<style:page-layout style:name="page"><style:page-layout-properties fo:page-width="{width}mm" fo:page-height="{height}mm"
 fo:margin="18mm" style:writing-mode="{direction}"/>
<style:header-style><style:header-footer-properties fo:margin-bottom="5mm"/></style:header-style>
<style:footer-style><style:header-footer-properties fo:margin-top="5mm"/></style:footer-style></style:page-layout>
<style:style style:name="columns" style:family="section"><style:section-properties>
<style:columns fo:column-count="{style.columns}" fo:column-gap="8mm"/></style:section-properties></style:style>
<style:style style:name="table" style:family="table"><style:table-properties table:align="margins" fo:margin-top="4mm"
 fo:margin-bottom="4mm" table:border-model="collapsing" style:writing-mode="{direction}"/></style:style>
<style:style style:name="row" style:family="table-row"><style:table-row-properties fo:keep-together="always"/>
</style:style>
<style:style style:name="cell0" style:family="table-cell"><style:table-cell-properties {cell}/></style:style>
<style:style style:name="cell1" style:family="table-cell"><style:table-cell-properties {cell}{stripe}/></style:style>
</office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">
<style:header><text:p text:style-name="margin">{regulation.header}</text:p></style:header>
<style:footer><text:p text:style-name="margin">{regulation.page_word} <text:page-number/></text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>{title}
<text:section text:name="body" text:style-name="columns">{"".join(blocks)}</text:section>
</office:text></office:body></office:document>"""


def _paragraph_styles(regulation, style, direction):
    start = f'fo:text-align="{"end" if regulation.right_to_left else "start"}"'
    flush = 'fo:text-align="justify"' if style.justified else start
    heading = 'fo:margin-top="10pt" fo:margin-bottom="6pt" fo:keep-with-next="always"'
    parting = 'fo:text-indent="6mm"' if style.indented else 'fo:margin-bottom="6pt"'
    styles = {  # scale, weight, properties
        "h1": (1.8, "bold", f'{heading} fo:text-align="center"'),
        "h2": (1.4, "bold", f"{heading} {start}"),
        "h3": (1.15, "bold", f"{heading} {start}"),
        "body": (1, "normal", f"{flush} {parting}"),
        "item": (1, "normal", f'{flush} fo:margin-left="12mm" fo:text-indent="-9mm"'),
        "head": (1, "bold", start),
        "cell": (1, "normal", start),
        "note": (0.8, "normal", start),
        "margin": (0.75, "normal", 'fo:text-align="center"'),
    }
    return "".join(
        f"""<style:style style:name="{name}" style:family="paragraph">
<style:paragraph-properties style:writing-mode="{direction}" {properties}/>
<style:text-properties fo:font-family="{style.font}" style:font-family-complex="{style.font}"
 fo:font-size="{style.size * scale:.1f}pt" style:font-size-complex="{style.size * scale:.1f}pt"
 fo:font-weight="{weight}" style:font-weight-complex="{weight}"/></style:style>"""
        for name, (scale, weight, properties) in styles.items()
    )


def _fodt_block(block):
    text = escape(block.text)
    if block.type == "Title":
        return f'<text:h text:style-name="h{block.level}" text:outline-level="{block.level}">{text}</text:h>'
    if block.type == "ListItem":
        return f'<text:p text:style-name="item">{block.marker}<text:tab/>{text}</text:p>'
    if block.note:
        body = f'<text:note-body><text:p text:style-name="note"><text:s/>{escape(block.note)}</text:p></text:note-body>'
        text += f'<text:note text:note-class="footnote"><text:note-citation/>{body}</text:note>'
    if block.type != "Table":
        return f'<text:p text:style-name="body">{text}</text:p>'
    head, *rows = (_fodt_row(block.rows, index) for index in range(len(block.rows)))
    return f"""<table:table table:style-name="table">
<table:table-column table:number-columns-repeated="{len(block.rows[0])}"/>
<table:table-header-rows>{head}</table:table-header-rows>{"".join(rows)}</table:table>"""


def _fodt_row(rows, index):
    covered = "<table:covered-table-cell/>"
    cells = [
        f'<table:table-cell table:style-name="cell{index % 2}" table:number-columns-spanned="{cell.colspan}"'
        f' table:number-rows-spanned="{cell.rowspan}"><text:p text:style-name="{"cell" if index else "head"}">'
        f"{escape(cell.text)}</text:p></table:table-cell>{covered * (cell.colspan - 1)}"
        for cell in rows[index]
    ]
    hanging = covered * (index > 0 and rows[index - 1][0].rowspan > 1)
    return f'<table:table-row table:style-name="row">{hanging}{"".join(cells)}</table:table-row>'


def print_with_chromium(jobs):
    """Each job is a regulation, its style and the path of the PDF."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=need("chromium", "chromium")).new_page()
        for regulation, style, path in jobs:
            page.set_content(as_html(regulation, style))
            page.pdf(path=path, prefer_css_page_size=True, print_background=True, tagged=style.tagged)


def print_with_libreoffice(jobs):
    """As above; the paths share one folder."""
    for regulation, style, path in jobs:
        path.with_suffix(".fodt").write_text(as_fodt(regulation, style), encoding="utf-8")
    for tagged in {style.tagged for _, style, _ in jobs}:
        option = f'{{"UseTaggedPDF": {{"type": "boolean", "value": "{str(tagged).lower()}"}}}}'
        sources = [path.with_suffix(".fodt") for _, style, path in jobs if style.tagged == tagged]
        convert(sources, f"pdf:writer_pdf_Export:{option}")


def convert(sources, target):
    with TemporaryDirectory() as profile:
        command = [need("soffice", "libreoffice-writer"), f"-env:UserInstallation=file://{profile}", "--headless"]
        arguments = ["--convert-to", target, "--outdir", sources[0].parent, *sources]
        subprocess.run([*command, *arguments], check=True, capture_output=True, timeout=200)
