"""The numbers and bullets that Word draws before paragraphs."""

import re

from msgspec import Struct

from portal_extract.readers.office.ooxml.characters import bullet
from portal_extract.readers.office.ooxml.counters import counter
from portal_extract.readers.office.ooxml.markup import Node, W, attribute, integer, is_on, is_true
from portal_extract.readers.office.word.styles import VAL, ParagraphLook, WordStyles, properties
from portal_extract.text.symbols import BULLET, UNKNOWN

_LEVELS = 9
_LOST_LETTERS = re.compile(r"\?\?|(?<![^\s(])\?")  # as LibreOffice saves a list's Arabic words in RTF
_PLACEHOLDER = re.compile(r"%([1-9])")


class Label(Struct, gc=False):
    text: str
    depth: int
    is_bullet: bool
    is_joined: bool  # no tab or space follows
    is_hidden: bool


class _Level(Struct):
    start: int
    style: str
    template: str
    restart_after: int  # levels above this index restart the count
    paragraph_style: str
    language: str
    is_legal: bool
    is_joined: bool
    is_hidden: bool


class _List(Struct):
    """A w:num. Those of one w:abstractNum go on with the same count, unless they override its start."""

    levels: dict[int, _Level]
    counts: dict[int, int]
    restarts: dict[int, int]  # used up by the first paragraph at that level


def number_style(parent: Node | None, default: str, stand_ins: dict[str, str]) -> str:
    """The w:numFmt under `parent`, as `counter` takes it."""
    style = attribute(parent, W + "numFmt", VAL, default)
    return attribute(parent, W + "numFmt", W + "format") if style == "custom" else stand_ins.get(style, style)


class Numbering:
    def __init__(self, root: Node, styles: WordStyles, stand_ins: dict[str, str]) -> None:
        self._stand_ins = stand_ins
        self._styles = styles
        self._abstracts = {node.get(W + "abstractNumId", ""): node for node in root.iterfind(W + "abstractNum")}
        self._instances = {node.get(W + "numId", ""): node for node in root.iterfind(W + "num")}
        self._instances.pop("0", None)  # stands for no numbering
        self._lists: dict[str, _List] = {}
        self._counts: dict[str, dict[int, int]] = {}

    def next_label(self, paragraph: ParagraphLook, mark: Node | None) -> Label | None:
        """Count a paragraph; `mark` is the w:rPr of its paragraph mark."""
        if paragraph.list_id not in self._instances:
            return None
        items = self._lists.get(paragraph.list_id) or self._load(paragraph.list_id)
        depth = self._linked_level(items, paragraph.style) if paragraph.list_level is None else paragraph.list_level
        if depth not in items.levels:
            return None
        level = items.levels[depth]
        self._advance(items, depth)

        def number(placeholder: re.Match[str]) -> str:
            index = int(placeholder[1]) - 1
            if index > depth or index not in items.levels:
                return ""
            style = items.levels[index].style
            if level.is_legal and style not in ("decimalZero", "none"):
                style = "decimal"
            if style not in ("ordinal", "ordinalText", "cardinalText"):
                return counter(items.counts[index], style)
            language = level.language or attribute(mark, W + "lang", VAL) or self._styles.language_of(paragraph.style)
            return counter(items.counts[index], style, language[:2].lower())

        text = _PLACEHOLDER.sub(number, level.template)
        is_joined = level.is_joined and not text[-1:].isspace()
        return Label(" ".join(text.split()), depth + 1, level.style == "bullet", is_joined, level.is_hidden)

    def _linked_level(self, items: _List, style: str) -> int:
        linked = {level.paragraph_style: depth for depth, level in items.levels.items()}
        return next((linked[name] for name in self._styles.lineage(style) if name in linked), 0)

    @staticmethod
    def _advance(items: _List, depth: int) -> None:
        counts = items.counts
        for index, level in items.levels.items():
            if index > depth:
                if depth < level.restart_after:
                    counts.pop(index, None)
            elif index not in counts:  # a level that was skipped counts as begun
                counts[index] = items.restarts.pop(index, level.start)
            elif index == depth:
                counts[index] = items.restarts.pop(index, counts[index] + 1)

    def _load(self, list_id: str) -> _List:
        instance = self._instances[list_id]
        abstract_id = attribute(instance, W + "abstractNumId", VAL)
        if link := attribute(self._abstracts.get(abstract_id), W + "numStyleLink", VAL):
            abstract_id = attribute(self._instances.get(self._styles.list_of(link)), W + "abstractNumId", VAL)
        definitions = self._abstracts[abstract_id].findall(W + "lvl") if abstract_id in self._abstracts else []
        nodes = {integer(node.get(W + "ilvl")): node for node in definitions}
        restarts = {}
        for override in instance.iterfind(W + "lvlOverride"):
            depth = integer(override.get(W + "ilvl"))
            if (own := override.find(W + "lvl")) is not None:
                nodes[depth] = own
            if start := attribute(override, W + "startOverride", VAL):
                restarts[depth] = integer(start)
        levels = {depth: _level(node, depth, self._stand_ins) for depth, node in nodes.items() if 0 <= depth < _LEVELS}
        for depth in restarts.keys() & levels.keys():
            levels[depth].start = restarts[depth]
        self._lists[list_id] = _List(levels, self._counts.setdefault(abstract_id, {}), restarts)
        return self._lists[list_id]


def _level(node: Node, depth: int, stand_ins: dict[str, str]) -> _Level:
    run = properties(node.find(W + "rPr"))
    style, template = number_style(node, "decimal", stand_ins), attribute(node, W + "lvlText", VAL)
    if style == "bullet":
        template = BULLET if node.find(W + "lvlPicBulletId") is not None else bullet(template, run.get("font", ""))
    else:
        template = _LOST_LETTERS.sub(UNKNOWN, template)
    return _Level(
        start=integer(attribute(node, W + "start", VAL)),
        style=style,
        template=template,
        restart_after=integer(attribute(node, W + "lvlRestart", VAL), depth),
        paragraph_style=attribute(node, W + "pStyle", VAL),
        language=attribute(node, f"{W}rPr/{W}lang", VAL),
        is_legal=is_on(node.find(W + "isLgl")),
        is_joined=attribute(node, W + "suff", VAL) == "nothing",
        is_hidden=is_true(run.get("vanish")),
    )
