"""The browser's own stylesheet, and the attributes that act as styles."""

import re
from collections.abc import Iterator, Mapping

from portal_extract.readers.html.css.declarations import Declaration, parse_declarations
from portal_extract.readers.html.dom.tree import integer

NAME = "the browser's defaults"
# The last rule replaces the Material icon sheet, which is never fetched.
SHEET = """
html,body,address,blockquote,center,dialog,div,figure,figcaption,footer,form,header,hr,legend,listing,main,p,plaintext,
pre,search,xmp,article,aside,h1,h2,h3,h4,h5,h6,hgroup,nav,section,dir,dd,dl,dt,menu,ol,ul,fieldset,details,summary,
optgroup,option,frameset,frame,text,tspan[x][y],tspan[x][dy],foreignobject,mtr { display: block }
area,base,basefont,datalist,head,link,meta,noembed,noframes,param,rp,script,style,template,title,dialog:not([open]),
desc,metadata,defs,symbol,clippath,mask,pattern,marker,annotation,annotation-xml,
semantics > :not(:first-child),maction > :not(:first-child),[popover]:not(dialog[open]) { display: none }
s,strike,del { text-decoration: line-through }
h1,h2,h3,h4,h5,h6,b,strong,th { font-weight: bold }
h1 { font-size: 2em }
h2 { font-size: 1.5em }
h3 { font-size: 1.17em }
h5 { font-size: .83em }
h6 { font-size: .67em }
big { font-size: larger }
small { font-size: smaller }
center,caption,th { text-align: center }
mphantom { visibility: hidden }
slot { display: contents }
li { display: list-item }
table { display: table; text-indent: 0; text-align: start }
caption { display: table-caption }
colgroup { display: table-column-group }
col { display: table-column }
thead { display: table-header-group }
tbody { display: table-row-group }
tfoot { display: table-footer-group }
tr { display: table-row }
td,th { display: table-cell }
marquee,meter,progress { display: inline-block }
button,select,textarea,input {
  display: inline-block; font-size: 13px; text-indent: 0; color: black; background-color: field; padding: 0 6px
}
mtd { margin: 0 6px }
pre,listing,plaintext,xmp,textarea { white-space: pre }
ol { list-style-type: decimal }
ul,menu,dir { list-style-type: disc }
a[href] { color: #00e }
mark { color: black; background-color: yellow }
dialog { color: black; background-color: white }
svg { -webkit-text-fill-color: canvastext }
.material-icons,.material-icons-outlined,.material-icons-round,.material-icons-sharp,.material-icons-two-tone,
.material-symbols-outlined,.material-symbols-rounded,.material-symbols-sharp { font-family: "Material Icons" }
"""
QUIRKS_SHEET = "table { font-size: medium; white-space: normal; color: canvastext }"

_SVG = ("svg", "g", "text", "tspan", "textpath", "foreignobject", "switch")
_SVG_STYLES = ("display", "visibility", "opacity", "font-size")
_PAINTED = ("body", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "marquee")
_LIST_TYPES = {"1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_OWN_ATTRIBUTES = {
    **dict.fromkeys(_SVG, _SVG_STYLES),
    **dict.fromkeys(_PAINTED, ("bgcolor", "background", "text")),
    **dict.fromkeys(("tr", "td", "th"), ("bgcolor", "background", "align")),
    **dict.fromkeys(("p", "div", "h1", "h2", "h3", "h4", "h5", "h6"), ("align",)),
    **dict.fromkeys(("ol", "ul", "li"), ("type",)),
    "font": ("color", "size", "face"),
}
_FONT_ELEMENT_SIZES = ("x-small", "small", "medium", "large", "x-large", "xx-large", "xxx-large")
_HEX = re.compile(r"[0-9a-fA-F]{6}")


def styling_attributes(tag: str) -> tuple[str, ...]:
    return ("hidden", "dir", *_OWN_ATTRIBUTES.get(tag, ()))


def hints(tag: str, attributes: Mapping[str, str | None]) -> list[Declaration]:
    """What an element's attributes say about its style. Any stylesheet overrides them."""
    found = []
    for name in styling_attributes(tag):
        if name in attributes:
            texts = _meaning(tag, name, (attributes[name] or "").strip())
            found += parse_declarations(texts, f"the {name} attribute", quirks=True)
    return found


def _font_size(value: str) -> str:
    """The size of a font element: from 1 to 7, or with a sign, counted from 3."""
    number = integer(value)
    size = 3 if number is None else number + 3 if value[0] in "+-" else number
    return _FONT_ELEMENT_SIZES[min(max(size, 1), 7) - 1]


def _colour(name: str, value: str) -> Iterator[str]:
    if value and value.lower() != "transparent":
        yield f"{name}: canvastext"  # browsers make some colour of any word
        if "(" not in value and (not value.startswith("#") or len(value) in (4, 7)):
            yield f"{name}: #{value}" if _HEX.fullmatch(value) else f"{name}: {value}"


def _meaning(tag: str, name: str, value: str) -> Iterator[str]:
    match name:
        case "hidden":
            if value.lower() != "until-found" and tag not in _SVG:
                yield "display: none"
        case "dir":
            yield f"direction: {value}"
        case "type":
            if value in _LIST_TYPES or value.lower() in ("disc", "circle", "square", "none"):
                yield f"list-style-type: {_LIST_TYPES.get(value, value)}"
        case "size":
            yield f"font-size: {_font_size(value)}"
        case "align":
            yield f"text-align: {'center' if value.lower() in ('center', 'middle') else 'start'}"
        case "face":
            yield f"font-family: {value}"
        case "background":
            yield "background-image: url(image)"
        case "bgcolor" | "color" | "text":
            if name != "text" or tag == "body":
                yield from _colour("background-color" if name == "bgcolor" else "color", value)
        case _:
            if value.isprintable() and "(" not in value:
                yield f"{name}: {value}"
