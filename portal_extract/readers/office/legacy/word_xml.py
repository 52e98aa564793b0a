"""Word's two single-file XML formats, repacked as DOCX.

Word 2003 XML differs from DOCX mostly in names, and in holding notes, headers and pictures inline. Renaming is
enough, so it needs no LibreOffice.
"""

import base64
from collections.abc import Iterator

from lxml import etree

from portal_extract.errors import refusal
from portal_extract.readers.office.ooxml.budget import Budget
from portal_extract.readers.office.ooxml.markup import OFFICE, VML, Node, R, W, integer, local_name
from portal_extract.readers.office.ooxml.package import zipped
from portal_extract.readers.office.ooxml.parsing import XmlStream
from portal_extract.reasons import Reason

_W2003 = "{http://schemas.microsoft.com/office/word/2003/wordml}"
_AML = "{http://schemas.microsoft.com/aml/2001/core}"
_HINTS = "{http://schemas.microsoft.com/office/word/2003/auxHint}"
_FLAT = "{http://schemas.microsoft.com/office/2006/xmlPackage}"
_CHUNK = 1 << 20
_RENAMED = {
    "listPr": "numPr",
    "ilfo": "numId",
    "listDef": "abstractNum",
    "list": "num",
    "ilst": "abstractNumId",
    "listStyleLink": "numStyleLink",
    "nfc": "numFmt",
    "vmerge": "vMerge",
    "hmerge": "hMerge",
    "sz-cs": "szCs",
    "b-cs": "bCs",
    "bgPict": "background",
}
_RENAMED_ATTRIBUTES = {"listDefId": "abstractNumId", "ilfo": "numId", "drop-cap": "dropCap"}
_ANNOTATIONS = {"Deletion": "del", "Insertion": "ins", "Bookmark.Start": "bookmarkStart", "Comment": "comment"}
# MSONFC values, [MS-OSHARED] 2.2.1.3. Any other gives an unknown format, which becomes a gap.
_NUMBER_FORMATS = {
    0: "decimal",
    1: "upperRoman",
    2: "lowerRoman",
    3: "upperLetter",
    4: "lowerLetter",
    5: "ordinal",
    6: "cardinalText",
    7: "ordinalText",
    22: "decimalZero",
    23: "bullet",
    46: "arabicAlpha",
    47: "hebrew2",
    48: "arabicAbjad",
    255: "none",
}
_HYPHENATED_VALUES = ("numFmt", "numRestart", "type")  # such as lower-roman, which DOCX spells lowerRoman


def as_docx(data: bytes, budget: Budget) -> bytes:
    chunks = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
    root = XmlStream("the file", chunks, None, budget).finish()
    return zipped(dict(_flat_parts(root) if root.tag == _FLAT + "package" else _parts_2003(root)).items())


def _decoded(node: Node) -> bytes:
    try:
        return base64.b64decode(node.text or "")
    except ValueError:
        raise refusal(Reason.CORRUPT, "a picture in the file is not valid base64") from None


def _flat_parts(root: Node) -> Iterator[tuple[str, Node | bytes]]:
    """What Word 2007 and later save as "Word XML Document": the parts of a DOCX, one after another."""
    for part in root.iterfind(_FLAT + "part"):
        name = part.get(_FLAT + "name", "").lstrip("/") or "unnamed"
        yield from ((name, node) for node in part.iterfind(f"{_FLAT}xmlData/*"))
        yield from ((name, _decoded(node)) for node in part.iterfind(_FLAT + "binaryData"))


def _parts_2003(root: Node) -> Iterator[tuple[str, Node | bytes]]:
    _rename(root)
    etree.strip_tags(root, _HINTS + "sect", _HINTS + "sub-section", _HINTS + "pBdrGroup", _AML + "content")
    body = root.find(W + "body")
    if body is None:
        raise refusal(Reason.CORRUPT, "the file has no body")
    pictures = {f"image{index}": node for index, node in enumerate(body.iter(W + "binData"))}
    by_name = {node.get(W + "name"): name for name, node in pictures.items()}
    for image in body.iter(VML + "imagedata"):
        image.set(R + "id", by_name.get(image.get("src"), ""))
    parts: dict[str, Node | bytes] = {name: _decoded(node) for name, node in pictures.items()}
    etree.strip_elements(body, W + "binData")
    parts |= _inline_parts(body)
    for name, tag in (("styles", "styles"), ("numbering", "lists")):
        if (node := root.find(W + tag)) is not None:
            parts[name] = node
    document = etree.Element(W + "document")
    document.extend([*root.findall(W + "background"), body])
    links = _relationships({name: name.rstrip("0123456789") for name in parts})
    yield from parts.items()
    yield from ((f"_rels/{name}.rels", links) for name in ("document", "footnotes", "endnotes"))
    yield "document", document
    yield "core", _core_properties(root)
    yield "_rels/.rels", _relationships({"document": "officeDocument", "core": "core-properties"})


def _rename(root: Node) -> None:
    for node in root.iter(_W2003 + "*", _AML + "annotation"):
        attributes = {key.removeprefix(_W2003): value for key, value in node.items() if key.startswith(_W2003)}
        for key, value in attributes.items():
            del node.attrib[_W2003 + key]
            node.set(W + _RENAMED_ATTRIBUTES.get(key, key), value)
        name = local_name(node)
        if name == "annotation":
            name = _ANNOTATIONS.get(attributes.get("type", "").removeprefix("Word."), name)
        elif name == "nfc":
            node.set(W + "val", _NUMBER_FORMATS.get(integer(attributes.get("val")), "unknown"))
        elif name in _HYPHENATED_VALUES:
            first, *others = attributes.get("val", "").split("-")
            node.set(W + "val", first + "".join(map(str.capitalize, others)))
        elif name == "suff":
            node.set(W + "val", attributes.get("val", "").lower())
        node.tag = W + _RENAMED.get(name, name)


def _inline_parts(body: Node) -> dict[str, Node]:
    """Move the notes, comments, headers and footers out of the body."""
    parts = {name: etree.Element(W + name) for name in ("footnotes", "endnotes", "comments")}
    for index, node in enumerate(list(body.iter(*(W + n for n in ("footnote", "endnote", "comment", "hdr", "ftr"))))):
        name, parent = local_name(node), node.getparent()
        assert parent is not None
        if name in ("hdr", "ftr"):
            parent.remove(node)
            parts[f"{'header' if name == 'hdr' else 'footer'}{index}"] = node
            continue
        reference = {W + "id": str(index), W + "customMarkFollows": node.get(W + "suppressRef", "off")}
        node.addprevious(etree.Element(f"{W}{name}Reference", reference))
        node.attrib.clear()
        node.set(W + "id", str(index))
        parts[name + "s"].append(node)
    return parts


def _core_properties(root: Node) -> Node:
    core = etree.Element("{core}coreProperties")
    for name, old_name in (("title", "Title"), ("modified", "LastSaved")):
        if text := root.findtext(f"{OFFICE}DocumentProperties/{OFFICE}{old_name}"):
            etree.SubElement(core, "{core}" + name).text = text
    return core


def _relationships(kinds: dict[str, str]) -> Node:
    """Each part's name is also the id of the link to it."""
    root = etree.Element("Relationships")
    for name, kind in kinds.items():
        etree.SubElement(root, "Relationship", Id=name, Type=kind, Target=name)
    return root
