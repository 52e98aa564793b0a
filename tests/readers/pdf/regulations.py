"""Invented regulations, drawn at random, whose text and structure are therefore known."""

import random
import re
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from portal_extract.model import Element, Limits
from portal_extract.text.cells import Cell
from portal_extract.text.tables import build_table

FIXTURES = Path(__file__).parents[3] / "fixtures" / "pdf"
_WORDS = {  # chapter, article, page
    "ar": ("الفصل", "المادة", "صفحة"),
    "fa": ("فصل", "ماده", "صفحه"),
    "fr": ("Chapitre", "Article", "Page"),
    "en": ("Chapter", "Article", "Page"),
}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_DIGITS = {"ar": ("0123456789", "٠١٢٣٤٥٦٧٨٩"), "fa": ("۰۱۲۳۴۵۶۷۸۹",)}


@dataclass
class Block:
    type: str
    text: str = ""
    level: int = 0
    marker: str = ""
    note: str = ""  # the footnote that hangs on its end
    rows: list[list[Cell]] = field(default_factory=list)


@dataclass
class Regulation:
    language: str
    header: str
    page_word: str
    blocks: list[Block]

    @property
    def right_to_left(self):
        return self.language in ("ar", "fa")

    def elements(self):
        """What a reader should get."""
        found, numbers = [], count(1)
        for block in self.blocks:
            number = str(next(numbers)) if block.note else ""
            text = f"{block.marker} {block.text}{number.translate(_RAISED)}".strip()
            found.append(build_table(block.rows, Limits()) if block.rows else Element(block.type, text))
            if block.note:
                found.append(Element("Footnote", f"{number} {block.note}"))
        return found


class Author:
    """Writes from the fixture's sentences, and from any `others` given."""

    def __init__(self, language, seed, others=()):
        self._language = language
        self._random = random.Random(seed)
        self._own = (FIXTURES / "sentences" / f"{language}.txt").read_text(encoding="utf-8").splitlines()
        self._others = others
        self._digits = str.maketrans("0123456789", self._random.choice(_DIGITS.get(language, ["0123456789"])))

    def regulation(self, articles, *, tables=False, merged=False, notes=False):
        chapter, article, page = _WORDS[self._language]
        blocks = [Block("Title", self._phrase(3, 5), 1)]
        for index in range(articles):
            if index % 4 == 0:
                blocks.append(Block("Title", f"{chapter} {self._digit(index // 4 + 1)}: {self._phrase(1, 3)}", 2))
            blocks.append(Block("Title", f"{article} {self._digit(index + 1)} — {self._phrase(1, 2)}", 3))
            for _ in range(self._random.randint(1, 3)):
                note = self._sentences(1, 2) if notes and self._random.random() < 0.3 else ""
                blocks.append(Block("NarrativeText", self._sentences(1, 4), note=note))
            if self._random.random() < 0.35:
                blocks += self._list()
            elif tables and index % 2:
                blocks += [self._table(merged), Block("NarrativeText", self._sentences(1, 2))]
        return Regulation(self._language, self._phrase(4, 5), page, blocks)

    def _digit(self, value):
        return str(value).translate(self._digits)

    def _number(self, low, high):
        return self._digit(self._random.randint(low, high))

    def _date(self):
        return f"{self._number(1990, 2030)}/{self._number(10, 12)}/{self._number(10, 28)}"

    def _sentences(self, fewest, most):
        values = {"n": lambda: self._number(2, 95), "year": lambda: self._number(1990, 2030), "date": self._date}
        banks = [self._own, self._others or self._own]
        chosen = [self._random.choice(self._random.choice(banks)) for _ in range(self._random.randint(fewest, most))]
        return re.sub(r"\{(n|year|date)\}", lambda slot: values[slot[1]](), " ".join(chosen))

    def _phrase(self, fewest, most):
        words = [word for word in self._random.choice(self._own).split() if re.fullmatch(r"[^\W\dA-Z]{4,}", word)]
        phrase = " ".join(self._random.sample(words, min(self._random.randint(fewest, most), len(words))))
        return phrase.capitalize()

    def _list(self):
        style = self._random.choice(["•", "{}.", "{})", "({})"])
        return [
            Block("ListItem", self._sentences(1, 2), marker=style.format(self._digit(index + 1)))
            for index in range(self._random.randint(2, 5))
        ]

    def _table(self, merged):
        kinds = [
            lambda: self._number(1, 900),
            lambda: self._number(1, 99) + "%",
            self._date,
            lambda: self._phrase(1, 2),
        ]
        columns = [lambda: self._phrase(1, 2), *self._random.sample(kinds, self._random.randint(1, 3))]
        if self._random.random() < 0.6:
            columns.insert(self._random.randint(1, len(columns)), lambda: self._sentences(1, 1))
        rows = [[Cell(self._phrase(1, 1)) for _ in columns]]
        rows += [[Cell(write()) for write in columns] for _ in range(self._random.choice([3, 5, 8, 30]))]
        if merged:
            rows[1][0].rowspan = 2
            del rows[2][0]
            if len(columns) > 2:
                rows[-1][:2] = [Cell(self._phrase(2, 2), colspan=2)]
        return Block("Table", rows=rows)
