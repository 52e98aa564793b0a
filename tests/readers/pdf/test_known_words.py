"""Unknown words are doubtful only where they show that a font's letters are wrong."""

import pytest

from tests.readers.pdf.test_checks import PROSE
from tests.readers.pdf.test_font_repair import doubts
from tests.readers.pdf.writing import lines, write

ENGLISH = [
    *PROSE,
    "Every request goes first through our front desk",
    "where staff check each card before any work begins",
]
SPANISH = [
    "los socios pueden tomar prestadas las herramientas",
    "del taller durante una semana y deben devolverlas",
    "limpias al encargado quien anota su estado en un libro",
    "tampoco puede prestar nada cuando alguien llega tarde",
    "cada solicitud pasa primero por nuestra oficina donde",
    "los empleados revisan todas las tarjetas antes del trabajo",
]


@pytest.mark.parametrize("text", [[*ENGLISH, "with their qzxvork"], SPANISH], ids=["one odd word", "another language"])
def test_a_sound_font_has_no_doubts(text):
    assert not doubts(write(lines(text)))


def test_a_latin_font_with_a_wrong_letter_has_its_wrong_words_marked():
    found = doubts(write(lines([line.replace("o", "q") for line in ENGLISH])))
    assert ("wqrkshqp" in found, "keeper" in found) == (True, False)
