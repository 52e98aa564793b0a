"""Conditional formats and table styles, which can hide a value or bring it out."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import asdict, replace

from portal_extract.readers.office.excel.references import LAST_COLUMN, LAST_ROW, Area, areas
from portal_extract.readers.office.excel.styles import CellStyle, Overlay, WorkbookStyles
from portal_extract.readers.office.number_formats import COMPARISONS, number_format
from portal_extract.readers.office.ooxml.colours import UNKNOWN_FILL, WHITE
from portal_extract.readers.office.ooxml.markup import Node, S, integer, is_true, real

_OPERATORS = {
    "lessThan": "<",
    "lessThanOrEqual": "<=",
    "greaterThan": ">",
    "greaterThanOrEqual": ">=",
    "equal": "=",
    "notEqual": "<>",
}
_CONSTANT = r'-?[0-9]+(?:\.[0-9]+)?|"[^"]*"'
_OWN_COMPARISON = re.compile(rf"([A-Z]{{1,3}}[0-9]+) ?(<=|>=|<>|[<>=]) ?({_CONSTANT})")
_OWN_ERROR = re.compile(r"ISERROR\(([A-Z]{1,3}[0-9]+)\)")
_PAINTED = Overlay(fill=UNKNOWN_FILL)

Value = float | str


class ConditionalFormat(Struct):
    areas: list[Area]
    overlay: Overlay
    kind: str
    operator: str = ""
    operands: list[str] = []
    stops: bool = False

    def holds(self, value: Value) -> bool | None:
        """None where only Excel could tell."""
        if self.kind == "always":
            return True
        if self.kind in ("containsErrors", "notContainsErrors"):
            return bool(re.fullmatch(r"#[A-Z/0_]+[!?]?", str(value))) == (self.kind == "containsErrors")
        if self.kind in ("containsBlanks", "notContainsBlanks"):
            return self.kind == "notContainsBlanks"
        if self.kind in ("containsText", "notContainsText"):
            return (self.operands[0].lower() in str(value).lower()) == (self.kind == "containsText")
        if self.kind != "cellIs" or not self.operands or not all(re.fullmatch(_CONSTANT, c) for c in self.operands):
            return None
        orders = [_order(value, operand) for operand in self.operands]
        if self.operator in ("between", "notBetween"):
            return (orders[0] * orders[-1] <= 0) == (self.operator == "between")
        return COMPARISONS[self.operator](orders[0], 0) if self.operator in COMPARISONS else None


def _order(value: Value, constant: str) -> int:
    """As Excel sorts: any text comes after any number, and case does not count."""
    mine = (1, 0.0, value.lower()) if isinstance(value, str) else (0, value, "")
    other = (1, 0.0, constant[1:-1].lower()) if constant.startswith('"') else (0, real(constant), "")
    return (mine > other) - (mine < other)


def conditional_rules(sheet: Node, styles: WorkbookStyles) -> list[ConditionalFormat]:
    """By priority."""
    nodes = sorted(sheet.iterfind(".//{*}conditionalFormatting/{*}cfRule"), key=lambda n: integer(n.get("priority")))
    return [_rule(node, styles) for node in nodes]


def backdrops(sheet: Node, tables: list[Area]) -> list[ConditionalFormat]:
    """A table's style, or a picture behind the sheet, paints the cells that have no fill of their own."""
    painted = tables if sheet.find(S + "picture") is None else [Area(1, 1, LAST_ROW, LAST_COLUMN)]
    return [ConditionalFormat(painted, _PAINTED, "backdrop")] if painted else []


def _rule(node: Node, styles: WorkbookStyles) -> ConditionalFormat:
    group = next(node.iterancestors())
    where = areas(group.get("sqref") or group.findtext("{*}sqref"))
    kind, own = node.get("type", ""), node.find("{*}dxf")
    if kind in ("dataBar", "iconSet") and any(child.get("showValue") in ("0", "false") for child in node):
        return ConditionalFormat(where, Overlay(format=number_format(";;;@")), "always")
    if kind in ("colorScale", "dataBar"):
        return ConditionalFormat(where, _PAINTED, "always")
    overlay = styles.overlay(integer(node.get("dxfId"), -1) if own is None else own)
    formulas = [formula.text or "" for formula in node.iterchildren(S + "formula", "{*}f")]
    operands = [node.get("text", "")] if kind.endswith("ontainsText") else formulas
    operator = node.get("operator", "")
    rule = ConditionalFormat(
        where, overlay, kind, _OPERATORS.get(operator, operator), operands, is_true(node.get("stopIfTrue"))
    )
    return _simplified(rule, formulas[0]) if kind == "expression" and formulas and where else rule


def _simplified(rule: ConditionalFormat, formula: str) -> ConditionalFormat:
    """A formula that looks at nothing but its own cell is a rule of a simpler kind."""
    if formula.upper() in ("TRUE", "TRUE()", "1"):
        return replace(rule, kind="always")
    found = _OWN_COMPARISON.fullmatch(formula) or _OWN_ERROR.fullmatch(formula)
    if not found or areas(found[1])[0][:2] != rule.areas[0][:2]:
        return rule
    if found.re is _OWN_ERROR:
        return replace(rule, kind="containsErrors")
    return replace(rule, kind="cellIs", operator=found[2], operands=[found[3]])


class ConditionalFormatIndex:
    """Finds the rules of a cell, going down the sheet. Years of copying and pasting leave thousands of them."""

    def __init__(self, rules: list[ConditionalFormat]) -> None:
        self._rules = rules
        self._areas = sorted((area, rank) for rank, rule in enumerate(rules) for area in rule.areas)
        self._row = self._begun = 0
        self._current: list[tuple[Area, int]] = []

    def at(self, row: int, column: int) -> list[ConditionalFormat]:
        if row != self._row:
            if row < self._row:
                self._begun, self._current = 0, []
            end = bisect_right(self._areas, row, key=lambda item: item[0].top)
            self._current = [item for item in self._current + self._areas[self._begun : end] if item[0].bottom >= row]
            self._row, self._begun = row, end
        ranks = {rank for area, rank in self._current if area.left <= column <= area.right}
        return [self._rules[rank] for rank in sorted(ranks)]


def possible_looks(look: CellStyle, rules: list[ConditionalFormat], value: Value) -> Iterator[CellStyle]:
    """The look if no rule that is in doubt holds, then the look if each of them does."""
    verdicts = [rule.kind == "backdrop" or rule.holds(value) for rule in rules]
    for assumed in (None, *(rule for rule, verdict in zip(rules, verdicts, strict=True) if verdict is None)):
        active = [rule for rule, verdict in zip(rules, verdicts, strict=True) if verdict or rule is assumed]
        yield _painted(look, active)


def _painted(look: CellStyle, rules: list[ConditionalFormat]) -> CellStyle:
    end = next((place for place, rule in enumerate(rules, 1) if rule.stops), len(rules))
    if look.fill == WHITE and any(rule.kind == "backdrop" for rule in rules):
        look = replace(look, fill=UNKNOWN_FILL)
    for overlay in reversed([rule.overlay for rule in rules[:end] if rule.kind != "backdrop"]):
        changes = {name: value for name, value in asdict(overlay).items() if value not in (None, "")}
        look = replace(look, **changes)
    return look
