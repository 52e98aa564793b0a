"""Layouts and masters, from which a slide inherits positions, bullets and colours."""

from functools import cached_property

from portal_extract.readers.office.ooxml.colours import theme_colours
from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.markup import Node, P, all_text, contains
from portal_extract.readers.office.ooxml.package import Part

TITLES = ("title", "ctrTitle")
MARGINALS = {"dt": "date", "ftr": "running footer", "hdr": "running header", "sldNum": "slide number"}
_PLACEHOLDER = f"*/{P}nvPr/{P}ph"


def placeholder_type(shape: Node) -> str:
    """The empty string for a shape that is no placeholder."""
    node = shape.find(_PLACEHOLDER)
    return "" if node is None else node.get("type", "obj")


def _index(shape: Node) -> str:
    return "".join(node.get("idx", "0") for node in shape.iterfind(_PLACEHOLDER))


def _family(kind: str) -> str:
    return "title" if kind in TITLES else kind if kind in MARGINALS else "body"


def _matches(layer: Node, family: str, index: str) -> list[Node]:
    shapes = layer.iterfind(f"{P}cSld/{P}spTree/{P}sp")
    kin = [shape for shape in shapes if (kind := placeholder_type(shape)) and _family(kind) == family]
    return [shape for shape in kin if _index(shape) == index] or kin


class Template:
    def __init__(self, layers: list[Node], theme: dict[str, str], default_styles: list[Node]) -> None:
        self.layers = layers  # the layout, then the master
        self.theme = theme
        self._default_styles = default_styles
        self._ancestors: dict[tuple[str, str], list[Node]] = {}

    @cached_property
    def decor(self) -> list[list[Node]]:
        """For each layer, the shapes that it draws itself."""
        members = [layer.findall(f"{P}cSld/{P}spTree/*") for layer in self.layers]
        return [[shape for shape in shapes if not placeholder_type(shape)] for shapes in members]

    def ancestors(self, shape: Node) -> list[Node]:
        """The placeholders that a shape inherits from, the nearest first."""
        if not (kind := placeholder_type(shape)):
            return []
        key = _family(kind), _index(shape)
        if key not in self._ancestors:
            self._ancestors[key] = [found for layer in self.layers for found in _matches(layer, *key)[:1]]
        return self._ancestors[key]

    def list_styles(self, shape: Node, ancestors: list[Node]) -> list[Node]:
        if not (kind := placeholder_type(shape)):
            return self._default_styles
        name = {"title": "titleStyle", "body": "bodyStyle"}.get(_family(kind), "otherStyle")
        inherited = [style for ancestor in ancestors for style in ancestor.iterfind(f"{P}txBody/{{*}}lstStyle")]
        return inherited + [style for layer in self.layers for style in layer.iterfind(f"{P}txStyles/{P}{name}")]


class Templates:
    def __init__(self, presentation: Node, findings: Findings) -> None:
        self._default_styles = presentation.findall(P + "defaultTextStyle")
        self._findings = findings
        self._roots: dict[str, Node] = {}
        self._templates: dict[str, Template] = {}

    def of(self, slide: Part) -> Template:
        layouts = slide.related("slideLayout")[:1]
        name = "".join(layout.name for layout in layouts)
        if name not in self._templates:
            self._templates[name] = self._load(layouts)
        return self._templates[name]

    def _load(self, layouts: list[Part]) -> Template:
        masters = [master for layout in layouts for master in layout.related("slideMaster")[:1]]
        themes = [self._root(theme) for master in masters for theme in master.related("theme")[:1]]
        theme = theme_colours(themes[0]) if themes else {}
        return Template(list(map(self._root, layouts + masters)), theme, self._default_styles)

    def _root(self, part: Part) -> Node:
        if part.name not in self._roots:
            self._roots[part.name] = part.xml()
            for shape in self._roots[part.name].iter(P + "sp"):
                if not placeholder_type(shape):
                    self._findings.furniture(part.name, "text of a slide master or layout", all_text(shape))
            if contains(self._roots[part.name], P + "pic"):
                self._findings.drop("ornament", part.name, "picture of a slide master or layout", "")
        return self._roots[part.name]
