"""Preparing an OpenDocument file for conversion, which would show some hidden text and work stored values out anew."""

import posixpath

from lxml import etree

from portal_extract.readers.office.legacy.damage import encrypted
from portal_extract.readers.office.legacy.list_digits import disguise_digits
from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.markup import Node, is_true
from portal_extract.readers.office.ooxml.package import Package, Part, zipped

_TEXT, _TABLE, _DRAW, _OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "table", "drawing", "office")
)
_LINK = "{http://www.w3.org/1999/xlink}href"
_OFF_SCREEN = ("none", "printer")
# Fields that hold the text last shown, which conversion would lose or replace.
_FIELDS = tuple(
    _TEXT + name for name in ("date", "time", "file-name", "author-name", "hidden-text", "conditional-text")
)
# Fields that repeat the number of a paragraph or a note.
_REFERENCES = tuple(
    _TEXT + name for name in ("bookmark-ref", "reference-ref", "note-ref", "sequence-ref", "sequence", "chapter")
)


def as_last_shown(package: Package, findings: Findings) -> bytes:
    manifest = Part(package, "META-INF/manifest.xml")
    if manifest.exists and manifest.xml().find(".//{*}encryption-data") is not None:
        raise encrypted()
    styles = Part(package, "styles.xml")
    trees = {"styles.xml": styles.xml()} if styles.exists else {}
    layers = [layer for tree in trees.values() for layer in tree.iter(_DRAW + "layer")]
    hidden_layers = {layer.get(_DRAW + "name", "") for layer in layers if layer.get(_DRAW + "display") in _OFF_SCREEN}
    content = trees["content.xml"] = Part(package, "content.xml").xml()
    _mark_hidden(content, hidden_layers, findings)
    etree.strip_elements(content, "hidden", with_tail=False)
    _keep_stored_values(content, package)
    if content.find(f"{_OFFICE}body/{_OFFICE}text") is not None and sum(map(disguise_digits, trees.values())):
        _freeze(content, _REFERENCES)
    parts = {entry.filename: trees.get(key) for key, entry in package.entries.items()}
    return zipped((name, Part(package, name).data() if tree is None else tree) for name, tree in parts.items())


def _mark_hidden(parent: Node, hidden_layers: set[str], findings: Findings) -> None:
    for node in list(parent):
        if why := _why_hidden(node, hidden_layers):
            where = node.get(_TEXT + "name") or node.get(_DRAW + "name") or "content.xml"
            lines = ["".join(line.itertext()) for line in node.iter(_TEXT + "p", _TEXT + "h")]
            findings.hide(where, why, " ".join(lines) or node.get(_TEXT + "string-value", ""))
            node.tag = "hidden"
        else:
            _mark_hidden(node, hidden_layers, findings)


def _why_hidden(node: Node, hidden_layers: set[str]) -> str:
    """For a condition, the file records how it came out when it was saved."""
    is_hidden = is_true(node.get(_TEXT + "is-hidden"))
    if node.tag == _TEXT + "section":
        display = node.get(_TEXT + "display")
        return "hidden section" if display == "none" or (display == "condition" and is_hidden) else ""
    if node.tag in (_TEXT + "p", _TEXT + "h"):
        fields = (field for path in ("", f"{_TEXT}span/") for field in node.iterfind(f"{path}{_TEXT}hidden-paragraph"))
        return "hidden paragraph" if any(is_true(field.get(_TEXT + "is-hidden")) for field in fields) else ""
    if node.tag == _TEXT + "hidden-text":
        return "hidden text" if is_hidden else ""
    is_off_screen = node.get(_DRAW + "display") in _OFF_SCREEN or node.get(_DRAW + "layer") in hidden_layers
    return "hidden shape" if is_off_screen else ""


def _freeze(content: Node, fields: tuple[str, ...]) -> None:
    for field in content.iter(*fields):
        field.tag = _TEXT + "span"
        field.attrib.clear()


def _keep_stored_values(content: Node, package: Package) -> None:
    _freeze(content, _FIELDS)
    for cell in content.iterfind(f".//*[@{_TABLE}formula][@{_OFFICE}value-type]"):
        del cell.attrib[_TABLE + "formula"]
        shown = cell.findtext(_TEXT + "p", "")
        if shown in ("TRUE", "FALSE") or cell.get(_OFFICE + "string-value") == "":  # only the paragraph names an error
            for name in [name for name in cell.attrib if "value" in name]:
                del cell.attrib[name]
    for image in content.iter(_DRAW + "image"):  # one that is linked may be any file of this machine
        if not Part(package, posixpath.normpath(image.get(_LINK, ""))).exists:
            image.attrib.pop(_LINK, "")
