"""The walk through the main, which parts what a reader sees from what is dropped."""

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from portal_extract.model import Element, ElementType, Gap, Reading, RemovalKind
from portal_extract.readers.html.content.blocks import BREAK, EDGE, GAP, Blocks, Item, joined
from portal_extract.readers.html.content.drop_causes import DropCauses
from portal_extract.readers.html.content.footnotes import NoteMark, bare_mark
from portal_extract.readers.html.content.inline import chosen_options, field_value, formula, is_drop_cap, raised_number
from portal_extract.readers.html.content.numbering import GeneratedContent, says_something
from portal_extract.readers.html.content.pictures import Pictures, shows_fallback
from portal_extract.readers.html.content.removals import Drop, text_of
from portal_extract.readers.html.content.tables import Rows
from portal_extract.readers.html.content.text_nodes import TextNodes
from portal_extract.readers.html.content.trace import Trace
from portal_extract.readers.html.dom.parsing import nested_too_deep
from portal_extract.readers.html.dom.tree import children
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.style import roles
from portal_extract.readers.html.style.collapsed_columns import collapsed_cells
from portal_extract.readers.html.style.computed_style import Attributes
from portal_extract.readers.html.style.style_cache import Style
from portal_extract.text.cells import Cell, all_bold
from portal_extract.text.table_headers import SAMPLE_ROWS


class ContentWalker:
    def __init__(self, page: HtmlPage, main: LexborNode, trace: Trace | None = None) -> None:
        self.drops: list[Drop] = []
        self.partly_kept: list[Drop] = []  # in `drops` are their other children
        self.gaps: list[Gap] = []
        self.unread_characters = 0  # as far as the gaps tell
        self.covers: list[LexborNode] = []
        self.note_marks: list[NoteMark] = []
        self.notes: dict[int, Element] = {}  # by the identity of their nodes
        self.labels_read: set[int] = set()
        self.trace = trace
        self._page = page
        self._styles = page.styles
        self._limits = page.options.limits
        self._numbering = GeneratedContent(page.root, page.styles)
        self._pictures = Pictures(main, page)
        self._blocks = Blocks(trace)
        self._runs = self._blocks.runs
        self._text_nodes = TextNodes(page.styles, self._blocks, self.drops)
        self._elements: list[Element] = []  # those outside table cells
        self._rows: Rows | None = None  # of the table that is open, unless a cell of it is
        self._causes = DropCauses(page.styles, self._limits)
        self._list_depth = 0
        # Each note that is a line of a block, with where its element will be once that line has ended.
        self._note_lines: list[tuple[int, list[Element], int]] = []

    def read(self, node: LexborNode) -> list[Element]:
        """The content of an element that was chosen by name, and so is no furniture."""
        self._elements = self._blocks.elements = []
        style, room = self._styles.of(node), self._limits.nesting
        if style.role.part == "note":
            self._note(node, style, room)
        elif style.role.part == "shadow host":
            self._element(node, style, node.attributes, room)
        else:
            self.covers += [node] if style.covers else []
            self._shown(node, style, node.attributes, room)
        self._blocks.boundary()
        for identity, elements, index in self._note_lines:
            for note in elements[index : index + 1]:
                note.type, self.notes[identity] = "Footnote", note
        return self._elements

    def _children(self, parent: LexborNode, style: Style, room: int) -> None:
        """Runs for every node of the page, so the common cases are handled in place. `room` is the depth left."""
        if not room:
            raise nested_too_deep(self._limits)
        blocks, runs, known = self._blocks, self._runs, style.known
        room -= 1
        node = parent.first_child
        while node is not None:
            text = node.text_content
            if text is not None:
                if style.plain_text:
                    if runs or not text.isspace():
                        if style.font is not blocks.font:
                            blocks.set_font(style.font, text, node)
                        runs.append(text)
                elif style.verbatim_text:
                    if style.font is not blocks.font:
                        blocks.set_font(style.font, text, node)
                    runs.append(text.replace("\n", BREAK))
                else:
                    self._text_nodes.read(node, text, parent, style)
            elif tag := node.tag:
                # The same as `style_cache.key_for`, without the cost of a call.
                if not (attributes := node.attributes):
                    own = known.get(tag)
                elif len(attributes) == 1 and "class" in attributes:
                    own = known.get((tag, attributes["class"]))
                else:
                    own = known.get((tag, attributes.get("class"), *attributes))
                if own is None:
                    if node.is_comment_node:
                        node = node.next
                        continue
                    own = self._unfamiliar(node, style, attributes)
                route = own.route
                if route == "inline":
                    self._children(node, own, room)
                elif route == "block":
                    if runs:
                        blocks.boundary()
                    self._children(node, own, room)
                    if runs:
                        blocks.boundary()
                elif route == "cell" and self._rows is not None and not self._causes.collapsed:
                    self._cell(node, own, attributes, room, self._rows)
                elif route == "item" and not blocks.whole:
                    self._item(node, own, room)
                elif route == "shown":
                    self._shown(node, own, attributes, room)
                else:
                    self._element(node, own, attributes, room)
            node = node.next

    def _unfamiliar(self, node: LexborNode, parent: Style, attributes: Attributes) -> Style:
        style = self._styles.work_out(parent, node, attributes)
        name = attributes.get("id") or (attributes.get("name") if node.tag == "a" else None)
        if name and not (style.look.hidden or style.role.furniture or style.role.rule or style.role.part == "mark"):
            self._set_anchor(name, style)
        return style

    def _set_anchor(self, name: str, style: Style) -> None:
        blocks = self._blocks
        if style.look.block and not style.look.box.floats and style.role.kind not in ("row", "cell"):
            blocks.boundary()
            blocks.anchor = name
        else:
            blocks.anchor = blocks.anchor or name

    def _element(self, node: LexborNode, style: Style, attributes: Attributes, room: int) -> None:
        role = style.role
        if role.part == "label":
            return  # it is read with its panel
        if cause := self._causes.why(node, style, room):
            self._drop(node, style, *cause, room)
        elif role.part == "shadow host":
            self._gap(node, "a shadow tree, which only render = true reads")
            self.unread_characters += len(text_of(node))
            self._drop(node, style, "hidden", "its shadow tree decides what is shown of it", room)
        elif role.part:
            self._part(node, style, attributes, room)
        elif role.kind in ("picture", "embed") and not shows_fallback(node):
            self._picture(node, style)
        elif role.kind == "select":
            self._select(node, style, room)
        else:
            if style.covers:
                self.covers.append(node)
            self._shown(node, style, attributes, room)

    def _drop(self, node: LexborNode, style: Style, kind: RemovalKind, why: str, room: int) -> None:
        look = style.look
        takes_room = look.block and not look.box.out_of_flow and not look.box.floats
        if takes_room and self._runs:
            self._blocks.boundary()
        holds = node.attrs.get(roles.HOLDS_EXEMPT)
        if holds == roles.KEEP or (holds and kind == "furniture"):
            self.partly_kept.append(Drop(node, kind, why))
            self._drop_around_exempt(node, style, kind, why, room)
            if takes_room:
                self._blocks.boundary()
            return
        self.drops.append(Drop(node, kind, why))
        if look.display == "inline" and kind in ("hidden", "struck") and " " in node.text():
            self._runs.append(GAP)  # unseen words still take up their room
        if style.role.kind == "cell" and self._rows and look.display != "none":
            self._rows[-1].add(Cell(""), node.attributes)

    def _drop_around_exempt(self, node: LexborNode, style: Style, kind: RemovalKind, why: str, room: int) -> None:
        if not room:
            raise nested_too_deep(self._limits)
        for child in node.iter(include_text=True):
            if child.is_text_node:
                self.drops.append(Drop(child, kind, why))
            elif child.is_element_node:
                own = self._styles.child(style, child)
                if roles.KEEP in child.attrs:
                    self._runs.append(" ")
                    self._shown(child, own, child.attributes, room - 1)
                    self._runs.append(" ")
                elif kind == "furniture" and own.role.part in ("note", "label"):
                    self._element(child, own, child.attributes, room - 1)
                elif kind == "furniture" and own.role.rule:
                    self._drop(child, own, "rule", f"dropped by the rule's `{own.role.rule}`", room - 1)
                else:
                    self._drop(child, own, kind, why, room - 1)

    def _part(self, node: LexborNode, style: Style, attributes: Attributes, room: int) -> None:
        blocks, part = self._blocks, style.role.part
        if part == "mark":
            self._mark(node, style, room)
        elif part == "note" and not blocks.whole:
            self._note(node, style, room)
        elif part == "line of a note" and not blocks.whole:
            blocks.boundary()
            self._note_lines.append((node.mem_id, blocks.elements, len(blocks.elements)))
            self._content(node, style, room)
            self._runs.append(GAP)
        elif part == "backlink" and not bare_mark(node.text()):
            self._drop(node, style, "furniture", "a link back from a note is not content", room)
        elif part == "backlink":
            self._content(node, style, room)
            self._runs.append(GAP)
        else:
            if part == "panel":
                self._label(self._page.labels[node.mem_id], room)
            self._shown(node, style, attributes, room)

    def _label(self, label: LexborNode, room: int) -> None:
        blocks, style = self._blocks, self._styles.of(label)
        self.labels_read.add(label.mem_id)
        blocks.boundary()
        if blocks.whole:
            self._content(label, style, room)
        else:
            self._whole(label, style, room, "NarrativeText")
        blocks.boundary()

    def _mark(self, node: LexborNode, style: Style, room: int) -> None:
        """A note's mark is written in brackets, so that it cannot be taken for a digit or a power."""
        runs = self._runs
        is_bare = not node.text().strip().startswith(("[", "(")) and not "".join(runs[-3:]).endswith(("[", "("))
        self._blocks.write("[" * is_bare, style.font)
        start = len(runs) - 1
        self._content(node, style, room)
        self._blocks.write("]" * is_bare, style.font)
        if written := " ".join(joined(runs[start:]).split()):
            self.note_marks.append(NoteMark(written, self._page.notes[node.mem_id], len(self._elements)))

    def _note(self, node: LexborNode, style: Style, room: int) -> None:
        blocks = self._blocks
        blocks.boundary()
        count, outer = len(blocks.elements), blocks.item
        blocks.item = Item(0, self._numbering.marker(node, style))
        self._whole(node, style, room, "Footnote")
        blocks.item = outer
        if len(blocks.elements) > count:
            self.notes[node.mem_id] = blocks.elements[-1]

    def _picture(self, node: LexborNode, style: Style) -> None:
        blocks = self._blocks
        if style.look.block and not style.look.box.out_of_flow and not style.look.box.floats:
            blocks.boundary()
        self._runs.append(GAP)
        use = self._pictures.judge(node, style.look, self._elements, joined(self._runs[-8:]))
        if use and use.reading:
            self._recognised(node, use.reading)
        elif use and use.kind == "gap" and not blocks.whole:
            self._gap(node, use.why)
        elif use:
            kind: RemovalKind = "furniture" if use.kind == "furniture" else "ornament"
            self.drops.append(Drop(node, kind, use.why, use.label))
        for child in node.iter(include_text=True):
            if not child.is_comment_node:
                self.drops.append(Drop(child, "hidden", f"the fallback content of <{node.tag}> is not shown"))

    def _recognised(self, node: LexborNode, reading: Reading) -> None:
        """A picture's text stands in its place."""
        where = self._page.paths.of(node)
        self.drops += (
            Drop(node, each.kind, f"in its picture: {each.why}", each.text) for each in reading.removed if each.text
        )
        for element in reading.elements:
            if element.type == "Gap":
                self._gap(node, "a part of a picture")
            else:
                self._blocks.add_element(replace(element, page=None, box=None, boxes=(), where=where), node)

    def _gap(self, node: LexborNode, reason: str) -> None:
        self.gaps.append(gap := Gap(reason, where=self._page.paths.of(node)))
        self._blocks.add_element(gap.element(), node)

    def _select(self, node: LexborNode, style: Style, room: int) -> None:
        chosen = {option.mem_id for option in chosen_options(node)}
        for option in node.css("option"):
            if option.mem_id in chosen:
                self._runs.append(" ")
                self._children(option, self._styles.of(option), room)
                self._runs.append(" ")
            else:
                self.drops.append(Drop(option, "furniture", "an option that is not chosen is not shown"))

    def _shown(self, node: LexborNode, style: Style, attributes: Attributes, room: int) -> None:
        look, kind, blocks = style.look, style.role.kind, self._blocks
        if kind == "break":
            self._runs.append(BREAK)
        elif kind == "cell" and self._rows is not None:
            self._cell(node, style, attributes, room, self._rows)
        elif kind == "row" and self._rows is not None:
            self._row(node, style, room, self._rows)
        elif (not look.block and kind not in ("heading", "table")) or (not kind and is_drop_cap(node, style)):
            self._inline(node, style, attributes, room)
        else:
            if self._runs:
                blocks.boundary()
            if blocks.whole:
                self._content(node, style, room)
            elif look.display == "list-item" or kind == "item":
                self._item(node, style, room)
            else:
                self._block(node, style, room)
            if self._runs:
                blocks.boundary()

    def _inline(self, node: LexborNode, style: Style, attributes: Attributes, room: int) -> None:
        runs, kind = self._runs, style.role.kind
        if style.look.gap_before or kind == "cell":
            runs.append(GAP)
        if kind == "field":
            self._blocks.write("" if style.look.unseen else field_value(attributes), style.font)
        elif kind in ("raised", "lowered"):
            self._set_apart(node, style, room)
        elif kind == "formula":
            self._formula(node, style, room)
        else:
            self._content(node, style, room)
        if style.look.gap_after:
            runs.append(GAP)

    def _set_apart(self, node: LexborNode, style: Style, room: int) -> None:
        """30 with a raised or lowered 2 must not read as 302."""
        runs = self._runs
        after_digit = bool(runs) and runs[-1][-1:].isdigit()
        runs.append(EDGE)
        start = len(runs)
        self._content(node, style, room)
        if after_digit and style.role.kind == "raised" and (power := raised_number(node, joined(runs[start:]))):
            runs[start:] = [power]
        runs.append(EDGE)

    def _formula(self, node: LexborNode, style: Style, room: int) -> None:
        if not room:
            raise nested_too_deep(self._limits)
        runs, terms = self._runs, []
        for child in children(node):
            start = len(runs)
            self._element(child, self._styles.child(style, child), child.attributes, room - 1)
            terms.append(" ".join(joined(runs[start:]).split()))
            del runs[start:]
        runs.append(EDGE + formula(node.tag or "", terms) + EDGE)

    def _block(self, node: LexborNode, style: Style, room: int) -> None:
        blocks, role = self._blocks, style.role
        if role.kind == "heading":
            self._whole(node, style, room, "Title")
        elif role.kind == "code" and style.look.inherited.white_space == "preserve":
            blocks.write_marker()
            self._whole(node, style, room, "CodeSnippet")
        elif role.kind == "table":
            self._table(node, style, room)
        elif role.notes:
            outer, blocks.type = blocks.type, "Footnote"
            self._content(node, style, room)
            blocks.boundary()
            blocks.type = outer
        else:
            self._content(node, style, room)

    def _content(self, node: LexborNode, style: Style, room: int) -> None:
        if not style.pseudo:
            self._children(node, style, room)
            return
        self._generated(node, style, "before")
        self._children(node, style, room)
        self._generated(node, style, "after")

    def _generated(self, node: LexborNode, style: Style, name: str) -> None:
        if (look := style.pseudo.get(name)) is None:
            return
        text = self._numbering.generated(node, name, look)
        if not says_something(text):
            # Punctuation counts only where it parts words, as the commas of an inline list do.
            parts_words = not style.look.block and not look.block and text != text.strip()
            self._runs.append(text if parts_words else GAP if text or look.gap_before or look.gap_after else "")
            return
        item = self._blocks.item
        opens_item = name == "before" and (style.look.display == "list-item" or style.role.kind == "item")
        if opens_item and item and not item.started and not item.marker:
            item.marker = " ".join(text.split())
        elif look.display != "inline":
            self._blocks.write(f" {text} ", style.font)
        else:
            self._blocks.write(GAP * look.gap_before + text + GAP * look.gap_after, style.font)

    def _whole(self, node: LexborNode, style: Style, room: int, kind: ElementType) -> None:
        blocks = self._blocks
        outer = blocks.type, blocks.level, self._rows
        blocks.type, blocks.level, blocks.whole, self._rows = kind, style.role.level, True, None
        self._content(node, style, room)
        blocks.end_whole()
        blocks.type, blocks.level, self._rows = outer

    def _item(self, node: LexborNode, style: Style, room: int) -> None:
        blocks = self._blocks
        if self._runs:
            blocks.boundary()
        outer = blocks.item
        if outer and outer.marker:
            blocks.write_marker()
        self._list_depth += 1
        blocks.item = item = Item(self._list_depth, self._numbering.marker(node, style))
        if style.route == "item":
            self._children(node, style, room)
        else:
            self._block(node, style, room)
        if self._runs:
            blocks.boundary()
        if item.marker:
            blocks.write_marker()
        self._list_depth -= 1
        blocks.item = outer

    def _table(self, node: LexborNode, style: Style, room: int) -> None:
        blocks = self._blocks
        blocks.write_marker()
        outer, rows = self._rows, Rows(blocks, self._limits, layout=style.role.layout)
        self._causes.collapsed |= collapsed_cells(node, self._styles, self._limits)
        self._rows = rows
        start, where = len(blocks.elements), blocks.trace.position() if blocks.trace else None
        self._content(node, style, room)
        rows.write()
        for element in blocks.elements[start:] if where else ():
            where = element.where = element.where or where
        self._rows = outer

    def _row(self, node: LexborNode, style: Style, room: int, rows: Rows) -> None:
        group = node.parent or node
        same = rows and rows[-1].group == group.mem_id
        rows.start(group.mem_id, rows[-1].display if same else self._styles.of(group).look.display)
        self._children(node, style, room)

    def _cell(self, node: LexborNode, style: Style, attributes: Attributes, room: int, rows: Rows) -> None:
        blocks, runs = self._blocks, self._runs
        if runs:
            blocks.boundary()
        if not rows or len(blocks.elements) > rows[0].place:
            rows.start(0, "")
        row = rows[-1]
        row.header_cells += style.role.header
        only = node.first_child
        if style.plain_text and not style.pseudo and only is not None and only.next is None:
            text = only.text_content
            if text is not None and not attributes:  # the usual cell of a large table
                row.cells.append(Cell(text, 1, 1, (), style.font.bold, style.shade))
                if blocks.trace:
                    blocks.trace.add(only, text)
                    blocks.clear()
                return
        outer = blocks.elements, blocks.item
        inside: list[Element] = []
        blocks.elements, blocks.item, self._rows = inside, None, None
        self._content(node, style, room)
        text = joined(runs)
        cell = Cell(text, 1, 1, inside, shade=style.shade)
        if inside or BREAK in text:
            blocks.boundary()
            cell.text = " ".join([element.text for element in inside])
        if len(rows) <= SAMPLE_ROWS:
            cell.bold = all_bold(inside) if inside else blocks.is_bold()
        blocks.clear()
        row.add(cell, attributes)
        blocks.elements, blocks.item = outer
        blocks.anchor, self._rows = None, rows
