"""Office files written out in XML, and a way to read them."""

import io
import subprocess
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

from portal_extract.extraction.extract import extract_source
from portal_extract.model import Limits, Options, Source
from portal_extract.readers import formats
from portal_extract.text.render import plain_text
from tests.support.programs import need

FIXTURES = Path(__file__).parents[3] / "fixtures" / "office"
SCHEMAS = "http://schemas.openxmlformats.org"
_PREFIXES = {
    "w": f"{SCHEMAS}/wordprocessingml/2006/main",
    "p": f"{SCHEMAS}/presentationml/2006/main",
    "a": f"{SCHEMAS}/drawingml/2006/main",
    "c": f"{SCHEMAS}/drawingml/2006/chart",
    "dgm": f"{SCHEMAS}/drawingml/2006/diagram",
    "wp": f"{SCHEMAS}/drawingml/2006/wordprocessingDrawing",
    "xdr": f"{SCHEMAS}/drawingml/2006/spreadsheetDrawing",
    "m": f"{SCHEMAS}/officeDocument/2006/math",
    "r": f"{SCHEMAS}/officeDocument/2006/relationships",
    "mc": f"{SCHEMAS}/markup-compatibility/2006",
    "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
}
_ODF_PREFIXES = {name: name for name in ("office", "text", "style", "table", "presentation", "manifest")}
_ODF_PREFIXES |= {"draw": "drawing", "svg": "svg-compatible"}
_CONTENT_TYPES = {
    "word": "wordprocessingml.document",
    "xl": "spreadsheetml.sheet",
    "ppt": "presentationml.presentation",
}


class Read:
    """The outcome of extracting some bytes."""

    def __init__(self, data, name="file", content_type="", languages=(), **limits):
        source = Source(f"file:///{name}", data, content_type)
        options = Options(languages=languages, limits=Limits(**limits))
        extraction = extract_source(source, formats.media_type(data, content_type, source.url), options)
        self.content, self.removed = extraction.content, extraction.removed
        self.reason = extraction.problem and extraction.problem.reason
        self.message = extraction.problem and extraction.problem.message

    @property
    def elements(self):
        assert not self.reason, self.message
        return self.content.elements

    @property
    def lines(self):
        return plain_text(self.elements).split("\n")

    @property
    def tables(self):
        return [element.rows for element in self.elements if element.type == "Table"]

    @property
    def dropped(self):
        return {removal.text: removal.why for removal in self.removed}


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in entries.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_STORED if name == "mimetype" else method)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def root(tag, content, attributes=""):
    prefixes = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _PREFIXES.items())
    return f'<{tag} xmlns="{SCHEMAS}/spreadsheetml/2006/main" {prefixes} {attributes}>{content}</{tag}>'


def package(folder, main, links, title=""):
    """`links` has each related part by its name, which is its id and its kind, then a number if need be.

    A part is its data, or a pair of its data and its own links.
    """
    entries = {}

    def add(name, data, related):
        entries[f"{folder}/{name}.xml"] = data
        entries[f"{folder}/_rels/{name}.xml.rels"] = _relationships({key: f"{key}.xml" for key in related})
        for key, part in related.items():
            add(key, *(part if isinstance(part, tuple) else (part, {})))

    add("main", main, links)
    kind = f"application/vnd.openxmlformats-officedocument.{_CONTENT_TYPES[folder]}.main+xml"
    types = f'<Override PartName="/{folder}/main.xml" ContentType="{kind}"/>'
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">{types}</Types>',
            "_rels/.rels": _relationships({"officeDocument": f"{folder}/main.xml", "core-properties": "core.xml"}),
            "core.xml": f"<coreProperties><title>{title}</title></coreProperties>",
            **entries,
        }
    )


def _relationships(targets):
    links = "".join(
        f'<Relationship Id="{name}" Type="{_PREFIXES["r"]}/{name.rstrip("0123456789")}" Target="{target}"/>'
        for name, target in targets.items()
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def docx(*blocks, links=None, title="", **parts):
    """`parts` has the content of styles, numbering, footnotes and the like."""
    related = {name: root(f"w:{name}", content) for name, content in parts.items()}
    return package("word", root("w:document", f"<w:body>{''.join(blocks)}</w:body>"), related | (links or {}), title)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*pieces, look=""):
    """A piece is markup, or the text of a plain run."""
    content = "".join(piece if piece.startswith("<") else run(piece) for piece in pieces)
    return f"<w:p><w:pPr>{look}</w:pPr>{content}</w:p>"


def cell(value, style=0):
    if isinstance(value, str):
        return f'<c s="{style}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return "<c/>" if value is None else f'<c s="{style}"><v>{value}</v></c>'


def row(values, attributes=""):
    """A value is markup, text, a number or None."""
    cells = "".join(value if str(value).startswith("<") else cell(value) for value in values)
    return f"<row {attributes}>{cells}</row>"


def worksheet(*rows, before="", after=""):
    data = "".join(item if isinstance(item, str) else row(item) for item in rows)
    return root("worksheet", f"{before}<sheetData>{data}</sheetData>{after}")


def xlsx(*sheets, styles="", strings="", settings="", tabs=()):
    """`tabs` has the attributes of the first sheets."""
    tabs = [*tabs, *(f'name="Sheet{index + 1}"' for index in range(len(tabs), len(sheets)))]
    listed = "".join(f'<sheet {tab} sheetId="{index + 1}" r:id="worksheet{index}"/>' for index, tab in enumerate(tabs))
    links = {f"worksheet{index}": sheet for index, sheet in enumerate(sheets)}
    links |= {"styles": root("styleSheet", styles), "sharedStrings": root("sst", strings)}
    return package("xl", root("workbook", f"{settings}<sheets>{listed}</sheets>"), links)


def slide(*shapes, attributes="", before="", after=""):
    return root("p:sld", f"<p:cSld>{before}<p:spTree>{''.join(shapes)}</p:spTree></p:cSld>{after}", attributes)


def pptx(*slides, size=1000, **parts):
    """On a square screen. The parts are named against the order of the show."""
    links = {f"slide{9 - index}": one for index, one in enumerate(slides)}
    listed = "".join(f'<p:sldId r:id="{name}"/>' for name in links)
    return package(
        "ppt",
        root("p:presentation", f'<p:sldIdLst>{listed}</p:sldIdLst><p:sldSz cx="{size}" cy="{size}"/>'),
        links | parts,
    )


def opendocument(kind, body, manifest="", styles=""):
    names = " ".join(f'xmlns:{p}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for p, n in _ODF_PREFIXES.items())
    names += ' xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2"'
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    entries = f'<manifest:file-entry manifest:full-path="/" manifest:media-type="{media_type}"/>'
    entries += '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml">'
    entries += f"{manifest}</manifest:file-entry>"
    return zipped(
        {
            "mimetype": media_type,
            "content.xml": f'<office:document-content {names} office:version="1.2">{content}</office:document-content>',
            "META-INF/manifest.xml": f'<manifest:manifest {names} manifest:version="1.2">{entries}</manifest:manifest>',
        }
    )


def need_libreoffice():
    return need("soffice", "libreoffice-writer libreoffice-calc libreoffice-impress")


def saved_by_libreoffice(path, form, folder):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [need_libreoffice(), profile, "--headless", "--convert-to", form, "--outdir", folder / "saved", path]
    subprocess.run(command, check=True, capture_output=True)
    return (folder / "saved" / f"{path.stem}.{form.partition(':')[0]}").read_bytes()
