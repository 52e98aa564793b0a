"""Office Math as one line of text, such as (a+b)/2."""

from collections.abc import Iterator

from portal_extract.readers.office.ooxml.characters import scripted
from portal_extract.readers.office.ooxml.findings import STRUCK
from portal_extract.readers.office.ooxml.markup import M, Node, W, all_text, attribute, is_false, is_on, local_name
from portal_extract.text.numerals import as_one_term


def equation(node: Node | None) -> str:
    if node is None or _why_unshown(node) or local_name(node).endswith("Pr"):
        return ""
    if local_name(node) == "t":
        return node.text or ""
    if (text := _structure(node)) is not None:
        return text
    text = ""
    for child in node:
        piece = equation(child)
        # Beside other terms a fraction needs brackets: 2 and 1/2 are not 21/2.
        text += f"({piece})" if child.tag == M + "f" and _touches_term(text, child) else piece
    return text


def _structure(node: Node) -> str | None:
    """A fraction, a root and the like (ECMA-376 part 1, 22.1.2). None for what only sets its parts in a row."""

    def part(name: str) -> str:
        return equation(node.find(M + name))

    def setting(name: str, default: str) -> str:
        return attribute(node, f"{node.tag!s}Pr/{M}{name}", M + "val", default)

    match local_name(node):
        case "f":
            return f"{as_one_term(part('num'))}/{as_one_term(part('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            return as_one_term(part("e")) + _scripts(part("sub"), part("sup"))
        case "sPre":
            return _scripts(part("sub"), part("sup")) + part("e")
        case "limLow":
            return part("e") + _scripts(part("lim"), "")
        case "limUpp":
            return part("e") + _scripts("", part("lim"))
        case "rad":
            return f"{_scripts('', part('deg'))}√{as_one_term(part('e'))}"
        case "nary":
            return f"{setting('chr', '∫')}{_scripts(part('sub'), part('sup'))} {part('e')}"
        case "d":
            inside = setting("sepChr", "|").join(map(equation, node.findall(M + "e")))
            return setting("begChr", "(") + inside + setting("endChr", ")")
        case "func":
            return f"{part('fName')} {part('e')}"
        case "acc":
            return part("e") + setting("chr", "\u0302")
        case "bar":
            return as_one_term(part("e")) + ("\u0305" if setting("pos", "bot") == "top" else "\u0332")
        case "phant" if is_false(setting("show", "1")):
            return ""
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(filter(None, map(equation, node)))
        case "mr":
            return ", ".join(map(equation, node))
    return None


def unshown_terms(node: Node) -> Iterator[tuple[str, str]]:
    """What `equation` leaves out, each with the reason."""
    for child in node:
        yield from [(why, all_text(child))] if (why := _why_unshown(child)) else unshown_terms(child)


def _why_unshown(node: Node) -> str:
    switches = {local_name(switch) for switch in node.iterfind(f"{W}rPr/*") if is_on(switch)}
    if node.tag in (W + "del", W + "moveFrom") or (local_name(node) == "r" and "vanish" in switches):
        return "deleted or hidden part of an equation"
    return STRUCK if local_name(node) == "r" and switches & {"strike", "dstrike"} else ""


def _touches_term(before: str, fraction: Node) -> bool:
    following = fraction.getnext()
    start = "" if following is None else "".join(following.itertext())[:1]
    return before[-1:].isalnum() or start.isalnum()


def _scripts(lower: str, upper: str) -> str:
    return scripted(lower, "subscript") + scripted(upper, "superscript")
