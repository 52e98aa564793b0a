import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from portal_extract.readers.pdf.tables.agreement import DIAGRAM, UNSURE_CELLS
from tests.readers.pdf.fuzzing import mutant, survives
from tests.readers.pdf.writing import extract, rule, text, write


def test_mutants_are_read_or_refused():
    outcomes = Counter(survives(mutant(seed)) for seed in range(40))
    assert min(outcomes[True], outcomes[False]) > 5


places = st.tuples(st.integers(1, 11), st.integers(2, 50))
words = st.sampled_from(["Fee", "12", "1.", "a b c", "Part 2", "-", "due.", "7%"])
styles = st.tuples(st.sampled_from([7, 10]), st.sampled_from("FBM"))
pages = st.tuples(st.dictionaries(places, st.tuples(words, styles), min_size=1, max_size=40), st.lists(places))


@settings(max_examples=150)
@given(st.lists(pages, min_size=1, max_size=3))
def test_layout_delivers_or_logs_every_character_once(layouts):
    contents, drawn = [], ""
    for texts, corners in layouts:
        content = "".join(text(what, 50 * x - 20, 15 * y, *style) for (x, y), (what, style) in texts.items())
        for x, y in corners:
            content += rule(0, 15 * y + 4, 50 * x - 22, 15 * y + 4) + rule(50 * x - 22, 15 * y + 4, 50 * x - 22, 800)
        contents.append(content)
        drawn += "".join(what for what, _ in texts.values())
    extraction = extract(write(*contents))
    found = "".join(item.text for item in [*extraction.content.elements, *extraction.removed])
    found = re.sub(rf"\[unread: (?:{UNSURE_CELLS}|{DIAGRAM}), page \d\]", "", found)  # no other gap has a cause here
    assert sorted("".join(found.split())) == sorted(drawn.replace(" ", ""))
