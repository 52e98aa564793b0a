"""Unknown words are doubtful only where they show that a font's letters are wrong."""

import pytest

from portal_extract.readers.pdf.layout import checks
from tests.readers.pdf.test_checks import PROSE
from tests.readers.pdf.test_font_repair import doubts
from tests.readers.pdf.writing import lines, write

ENGLISH = [
    *PROSE,
    "Every request goes first through our front desk",
    "where staff check each card before any work begins",
]
DUTCH = [
    "leden mogen het gereedschap van de werkplaats lenen",
    "gedurende een week en brengen alles schoon terug",
    "naar de beheerder die hun toestand opschrijft",
    "hij mag weigeren wanneer iemand vaak te laat komt",
    "elke aanvraag gaat eerst langs ons kantoor waar",
    "medewerkers iedere kaart zorgvuldig controleren",
    "voordat zij beginnen met hun dagelijkse werkzaamheden",
]


@pytest.mark.parametrize("text", [[*ENGLISH, "with their qzxvork"], DUTCH], ids=["one odd word", "another language"])
def test_a_sound_font_has_no_doubts(text, monkeypatch):
    monkeypatch.setattr(checks, "are_names", lambda _: False)  # it would excuse these words too
    assert not doubts(write(lines(text)))


def test_a_latin_font_with_a_wrong_letter_has_its_wrong_words_marked():
    found = doubts(write(lines([line.replace("o", "q") for line in ENGLISH])))
    assert ("wqrkshqp" in found, "keeper" in found) == (True, False)
