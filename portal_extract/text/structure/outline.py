"""Nesting the headings, and giving each element its path."""

from collections import Counter
from functools import lru_cache

from msgspec import Struct

from portal_extract.text.markers import starts_item
from portal_extract.text.openers import ARTICLE_KINDS, DivisionKind
from portal_extract.text.ordinals import Number
from portal_extract.text.sections import SEPARATOR
from portal_extract.text.structure.candidates import CLEARLY_LARGER, Heading, is_exception, is_sentence, is_small_print
from portal_extract.text.structure.listings import CONTENTS
from portal_extract.text.structure.paragraphs import Lines
from portal_extract.text.structure.series import is_large, is_latin, name_of, opener_of
from portal_extract.text.structure.series_order import SeriesOrder

_RULES = (DivisionKind.ARTICLE, DivisionKind.PARAGRAPH, DivisionKind.CLAUSE)
_HOLD_NO_ARTICLES = (DivisionKind.PREAMBLE, DivisionKind.PROVISO)
_DEEPEST = 24  # headings in a path; real documents have up to 8


class _OpenSection(Struct, gc=False):
    heading: Heading
    path: str
    key: str
    level: int
    anchor: str | None
    article: str | None


def assign_sections(headings: list[Heading], lines: Lines) -> dict[str, str]:
    """Fill `section`, hand down anchors, and make Titles of the headings. Gives each path's key: see `Content`."""
    outline = _Outline(headings, lines)
    elements, done = lines.elements, 0
    path, anchor, article = "", None, None
    for heading in [*headings, None]:
        section = outline.open(heading) if heading else None
        if heading and (section is None or heading.is_side_heading):
            continue  # a side heading takes the path of its article
        end = heading.index if heading else len(elements)
        if section and len(outline.stack) > 1 and (side := outline.stack[-2].heading).heads is heading:
            end = side.index if side.is_side_heading else end
        for element in elements[done:end]:
            element.section, element.article = path, article
            if element.anchor is None:
                element.anchor = anchor
        if section:
            path, anchor, article, done = section.path, section.anchor, section.article, end
    return outline.keys


class _Outline:
    def __init__(self, headings: list[Heading], lines: Lines) -> None:
        self.stack: list[_OpenSection] = []
        self.keys: dict[str, str] = {}
        self._lines = lines
        self._order = SeriesOrder(headings)
        self._numbers = Counter(name_of(heading) for heading in headings if heading.opener)
        self._article_kind = _article_kind(headings)
        self._last_kind: DivisionKind | None = None
        self._has_articles = False  # so far. A title after them is that of a further text.

    def open(self, heading: Heading) -> _OpenSection | None:
        """Open its section, unless it belongs to the one that is open."""
        if self._is_next_article(heading):
            self.stack.pop()
        elif self._stays(heading):
            return None
        else:
            del self.stack[min(self._depth_of(heading), _DEEPEST) :]
        parent = self.stack[-1] if self.stack else None
        outermost = 1 if heading.is_title or heading.level else 2
        level = heading.level if heading.authored else parent.level + 1 if parent else outermost
        anchor = self._lines.elements[heading.index].anchor or (parent.anchor if parent else None)
        path = parent.path + SEPARATOR + heading.label if parent else heading.label
        article = parent.article if parent else None
        if heading.opener and heading.opener.number:
            first = self._lines.elements[heading.index]
            first.division = heading.opener.kind.name.lower() if heading.has_keyword else "numbered"
            first.number = heading.opener.plain_number
            if heading.kind is self._article_kind:
                first.division, article = "article", first.number
        section = _OpenSection(heading, path, self._key(heading, parent), level, anchor, article)
        self.stack.append(section)
        self.keys.setdefault(path, section.key)
        self._mark(heading, level)
        self._last_kind = heading.kind
        self._has_articles |= article is not None
        return section

    def _is_next_article(self, new: Heading) -> bool:
        """The commonest case by far, decided quickly."""
        if new.kind is not DivisionKind.ARTICLE or new.restarts or not self.stack:
            return False
        top, number = self.stack[-1].heading, opener_of(new).number
        is_under_side_heading = len(self.stack) > 1 and self.stack[-2].heading.is_side_heading
        is_sibling = top.kind is new.kind and top.level == new.level and not is_under_side_heading
        return is_sibling and len(number) == 1 and number > opener_of(top).number

    def _key(self, heading: Heading, parent: _OpenSection | None) -> str:
        """What stays the same when a heading is reworded: its number, under its parents if that is not unique."""
        above = parent.key if parent else ""
        if heading.is_side_heading or (heading.is_title and not self._has_articles):
            return above
        if heading.opener is None or not heading.opener.number:
            return f"{above}{SEPARATOR}{heading.label}"
        own = _key_of(*(name := name_of(heading)))
        return own if self._numbers[name] == 1 and heading.has_keyword else f"{above}{SEPARATOR}{own}"

    def _mark(self, heading: Heading, level: int) -> None:
        lines = self._lines
        lines.continuing.discard(heading.index)
        if heading.runs_on:
            return
        lines.continuing.discard(heading.last + 1)
        for element in lines.elements[heading.index : heading.last + 1]:
            if element.type not in ("Footnote", "Gap") and not (element.type == "Title" and element.authored):
                element.type, element.level = "Title", level

    def _stays(self, new: Heading) -> bool:
        """An exception belongs with the rule that it qualifies, and so does whatever else is inside an article."""
        if new.is_title:
            return False
        top = self.stack[-1].heading if self.stack else None
        if new.kind is DivisionKind.PROVISO:
            return _proviso_stays(top, new)
        if top is None:
            return False
        if is_exception(new) and not new.heads:
            is_styled_under = _is_in_division(top) and new.level > self.stack[-1].level
            if is_styled_under or not new.authored:
                return True
        if not new.authored and _is_repeat(top, new):
            return True
        rule = self._open_rule()
        return rule is not None and not new.heads and self._is_part_of(rule, new)

    def _open_rule(self) -> Heading | None:
        return next((section.heading for section in reversed(self.stack) if section.heading.kind in _RULES), None)

    def _is_part_of(self, rule: Heading, new: Heading) -> bool:
        if new.kind in _RULES:
            is_section_of_code = new.is_display and len(opener_of(new).number) > 1  # "§ 40-120. Removal."
            is_lesser = new.kind not in (rule.kind, DivisionKind.ARTICLE) and not is_section_of_code
            is_paragraph = new.runs_on and rule.kind is DivisionKind.ARTICLE  # only a name can head articles
            return is_lesser and (is_paragraph or self._order.contains(rule, new))
        if new.authored:
            return not new.opener and rule.continued and is_sentence(self._lines.elements[new.index].text)
        if new.has_keyword:
            is_subject = new.kind is DivisionKind.ANNEX and rule.continued and not opener_of(new).number
            return is_subject or new.kind is DivisionKind.PREAMBLE  # "Annex" between two articles opens none
        return not self._ends_articles(rule, new)

    def _ends_articles(self, last: Heading, new: Heading) -> bool:
        """Whether a heading with no keyword opens what is attached after the last article, such as a table of fines.

        It does if it is larger than the article's own heading, or stands out at the top of a page or over a table.
        """
        if last.continued or new.authored or new.has_keyword or new.heads:
            return False
        elements, lines = self._lines.elements, self._lines
        before, after = lines.before(new.index), lines.after(new.last)
        page = elements[new.index].page
        opens_page = page is not None and before is not None and (elements[before].page or page) < page
        is_over_table = after is not None and elements[after].type == "Table"
        is_apart = new.is_display and new.restarts and (opens_page or is_over_table)
        return is_apart or new.prominence.larger > last.prominence.larger

    def _depth_of(self, new: Heading) -> int:
        """How many of the open sections stay open."""
        stack = self.stack
        if new.is_title:
            return 0
        depth = len(stack)
        if (rule := self._open_rule()) and self._ends_articles(rule, new):
            is_body = [s.heading.has_keyword and s.heading.kind is not DivisionKind.ANNEX for s in stack]
            depth = is_body.index(True)
        sibling = self._sibling(new)
        if sibling is None and new.heads and not new.authored:
            sibling = self._sibling(new.heads)
        if sibling is not None:
            depth = min(depth, sibling)
        while depth and not self._contains(stack[depth - 1], new):
            depth -= 1
        return depth

    def _sibling(self, new: Heading) -> int | None:
        """The place of the open section that the new one comes after, in the same series."""
        for place in range(len(self.stack) - 1, -1, -1):
            above = self.stack[place].heading
            if new.series and above.series == new.series and (new.has_keyword or is_large(above) == is_large(new)):
                return None if _is_parent_number(above, new) else place
            if new.series and new.restarts and above.authored and not above.series and not new.authored:
                return None  # the numbering starts again under this heading, as in a compilation
        return None

    def _contains(self, section: _OpenSection, new: Heading) -> bool:
        above = section.heading
        if above.is_title or (above.heads and new.index <= above.heads.index):
            return True
        if above.is_side_heading or CONTENTS.fullmatch(above.label):
            return False
        if above.kind in _HOLD_NO_ARTICLES or new.kind is DivisionKind.PREAMBLE:
            return _preamble_contains(above, new)
        if above.series and new.series:
            return self._numbered_contains(above, new)
        if new.authored:
            return section.level < new.level
        if above.authored and not above.has_keyword:  # a heading style on small, plain text is a slip
            is_small = is_small_print(self._lines.elements[above.index].style, self._lines.body_style)
            return not is_small or above.prominence >= new.prominence
        if numbered := new.heads or (new if new.has_keyword else None):
            return self._holds_numbered(above, numbered, new)
        return _contains_by_look(above, new)

    def _numbered_contains(self, above: Heading, new: Heading) -> bool:
        if above.series == new.series and not new.has_keyword and is_large(above) != is_large(new):
            return is_large(above)
        if (is_large(above) and _is_parent_number(above, new)) or self._is_list_under(above, new):
            return True
        if above.series == new.series:
            return _is_parent_number(above, new) or (above.authored and new.authored and above.level < new.level)
        if new.has_keyword and not above.has_keyword and not above.authored:
            return above.heads is not None and self._holds_numbered(above, new, new)
        if new.kind is DivisionKind.ARTICLE and self._starts_another_text(above, new):
            return False
        return self._order.contains(above, new)

    def _is_list_under(self, above: Heading, new: Heading) -> bool:
        """Under a large "9" and its "9.3", a small "1." numbers a list, and does not end "9.3"."""
        if above.kind is not DivisionKind.DECIMAL or new.kind is not above.kind or is_large(new) or new.authored:
            return False
        return any(
            top.series == new.series and is_large(top) and _is_parent_number(top, above)
            for top in (section.heading for section in self.stack)
        )

    def _holds_numbered(self, above: Heading, numbered: Heading, new: Heading) -> bool:
        """Whether an inferred heading holds a numbered one, or the caption over it."""
        if above.has_keyword:
            if above.series == numbered.series or self._starts_another_text(above, numbered):
                return False
            return self._order.contains(above, numbered)
        if above.heads is None:
            return False  # it is part of the front matter, or of the article before
        if above.heads.series == numbered.series:
            is_lesser = starts_item(above.label) and not starts_item(new.label)  # a label under a numbered caption
            return (new is numbered or is_lesser) and not numbered.restarts
        return self._order.contains(above.heads, numbered)

    def _starts_another_text(self, division: Heading, article: Heading) -> bool:
        """Article 1 again, with no new chapter, is not in the last chapter of the text before."""
        starts_again = article.kind is DivisionKind.ARTICLE and article.restarts and opener_of(article).number == (1,)
        has_ended = not (division.continued or division.authored or division.kind is DivisionKind.ANNEX)
        return starts_again and has_ended and self._last_kind is DivisionKind.ARTICLE


def _is_in_division(top: Heading | None) -> bool:
    return top is not None and top.has_keyword and top.kind not in _HOLD_NO_ARTICLES


def _proviso_stays(top: Heading | None, proviso: Heading) -> bool:
    """Outside any division it stays with the text above it, unless it is styled or one of a series of provisos."""
    if _is_in_division(top) or proviso.level or (proviso.is_display and opener_of(proviso).number):
        return _is_in_division(top)
    return proviso.index > top.last + 1 and top.kind is not DivisionKind.PROVISO if top else proviso.index > 0


def _preamble_contains(above: Heading, new: Heading) -> bool:
    """Where one of them is a preamble or the upper one a proviso, only their styles nest them."""
    if not above.authored:
        is_name = above.opener is None and above.label[-1].isalpha()  # not the year on a cover
        return is_name and above.prominence.larger >= new.prominence.larger + CLEARLY_LARGER
    return above.level < new.level if new.authored else not (new.has_keyword and above.opener)


def _contains_by_look(above: Heading, new: Heading) -> bool:
    if above.series:
        is_as_high = above.has_keyword and above.prominence == new.prominence
        is_between = above.continued and above.prominence.larger >= new.prominence.larger
        return is_between or is_as_high or above.prominence > new.prominence
    if above.prominence != new.prominence:
        return above.prominence > new.prominence
    return new.series is not None  # a numbered list of subheadings is under it


def _article_kind(headings: list[Heading]) -> DivisionKind | None:
    """Which kind of division the document uses for its articles."""
    openers = [heading.opener for heading in headings if heading.opener and heading.opener.may_be_article]
    kinds = {opener.kind for opener in openers}
    # Where الفصل is a chapter, its number is in words. Where it is an article, only the first one's is.
    chapters = [opener for opener in openers if opener.kind is DivisionKind.CHAPTER]
    in_figures = [each for each in chapters if each.label.startswith("ال") and any(map(str.isdecimal, each.label))]
    if DivisionKind.ARTICLE not in kinds and 2 * len(in_figures) >= len(chapters) > 1:
        return DivisionKind.CHAPTER
    return next((kind for kind in ARTICLE_KINDS if kind in kinds), None)


@lru_cache(maxsize=4096)
def _key_of(kind: DivisionKind, number: Number, inserted: str) -> str:
    return f"{kind.name.lower()} {'.'.join(map(str, number))} {inserted}".rstrip()


def _is_repeat(above: Heading, new: Heading) -> bool:
    """The same number again: a page header, or a note of an amendment. Another name makes it a numbering mistake."""
    if not (above.opener and new.opener and new.opener.number):
        return False
    if name_of(above) != name_of(new) or is_latin(above.opener) != is_latin(new.opener):
        return False
    return not new.opener.rest or new.opener.rest == above.opener.rest or (new.runs_on and not above.runs_on)


def _is_parent_number(above: Heading, new: Heading) -> bool:
    """Article 4.2 is part of Article 4. Article 4-2 was inserted after it."""
    outer, inner = opener_of(above).number, opener_of(new).number
    is_dotted = f".{inner[-1]}" in opener_of(new).label[-len(".9999)") :] if inner else False
    return is_dotted and len(inner) > len(outer) > 0 and inner[: len(outer)] == outer
