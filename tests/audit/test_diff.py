import pytest
from hypothesis import given
from hypothesis import strategies as st

from portal_extract import Store
from portal_extract.audit.diff import section_diffs
from portal_extract.audit.words import compare
from portal_extract.model import Element, Reading
from portal_extract.text.compose import compose
from tests.support.portal import page


def test_the_last_two_versions_by_section_and_word(cli, store):
    out = cli("diff", "/loans").out
    assert "changed on the portal; run 1" in out
    assert "changed: Equipment loans > Article 1 — Return" in out
    assert "Return tools by [-Tuesday-]{+Wednesday+}, within [-30-]{+45+} days" in out
    assert "! number or date was: 30\n    ! number or date now: 45" in out
    assert "Fees" not in out


def test_everything_since_a_run(cli, store, story):
    diffs = {story.path(diff["url"]): diff for diff in cli("diff", "--since", 1, "--format", "jsonl").records}
    assert {path: (diff["change"], diff["notes"]) for path, diff in diffs.items()} == {
        "/loans": ("changed", []),
        "/old": ("removed", []),
        "/travel": ("unchanged", ["access_level went from internal to HR"]),
        "/files/fees.pdf": ("unchanged", ["stale went from False to True"]),
    }
    assert "[-A repealed circular about typewriters.-]" in cli("diff", "--since", 1, "--until", 2).out
    assert cli("diff", "--since", 3).err == "nothing changed after run 3\n"
    assert ": new; run 1" in cli("diff", "/hr/pay").out
    assert [cli("diff", *wrong).code for wrong in ((), ("/broken",), ("/loans", "--since", 9))] == [2, 2, 2]


@pytest.mark.parametrize(
    ("old", "new", "figures"),
    [
        ("a fee of 1,500.00 dinars", "a fee of 1,600.00 dinars", [("1,500.00", "1,600.00")]),
        ("قبل ٣٠ يومًا", "قبل ٤٥ يومًا", [("٣٠", "٤٥")]),
        ("خلال ثلاثين يوما", "خلال ستين يوما", [("ثلاثين", "ستين")]),
        ("تا ۱۴۰۳/۰۱/۱۵ معتبر", "تا ۱۴۰۴/۰۱/۱۵ معتبر", [("۱۴۰۳/۰۱/۱۵", "۱۴۰۴/۰۱/۱۵")]),
        ("avant le 3 mars 2026", "avant le 4 avril 2026", [("3 mars", "4 avril")]),
        ("Drill\t12.5%\t3", "Drill\t12.5\t3", [("12.5%", "12.5")]),
        ("store at -20 degrees", "store at 20 degrees", [("-20", "20")]),
        ("a margin of +5 %", "a margin of −5 %", [("+5 %", "−5 %")]),
        ("aged < 18", "aged ≤ 18", [("< 18", "≤ 18")]),
        ("see form A-20", "see form B-20", []),
        ("Fees apply.", "Fees apply.\nA late return costs 12 dinars from 3 March 2026.", [("", "12 · 3 March 2026")]),
        ("Staff shall return tools", "Staff must return tools", []),
    ],
)
def test_changed_numbers_and_dates_are_singled_out(old, new, figures):
    assert compare(old, new)[1] == figures


@given(*[st.lists(st.sampled_from(["a", "bé", "يومًا", "1,5", " ", " ", "\n", "\t", "."])).map("".join)] * 2)
def test_spans_spell_both_texts(old, new):
    spans, _ = compare(old, new)
    assert "".join(span.text for span in spans if span.kind != "added") == old
    assert "".join(span.text for span in spans if span.kind != "removed") == new
    assert all(span.text for span in spans)


def test_a_very_long_paragraph_shows_just_its_changes():
    words = [f"w{chr(97 + number % 26)}{chr(97 + number % 23)}" for number in range(20_000)]
    old, new = (" ".join([first, *words, last]) for first, last in (("30", "may"), ("45", "must")))
    assert [span.text for span in compare(old, new)[0] if span.kind != "same"] == ["30", "45", "may", "must"]


def changes(old, new):
    def content(outline):
        lines = outline.split("|")
        return compose(Reading([Element("Title" if x[0].isupper() else "NarrativeText", x, level=2) for x in lines]))

    diffs = section_diffs(content(old), content(new), "https://intranet.example/", "text/html")
    return [(diff.change, diff.old_section, diff.section) for diff in diffs]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("A|loans|B|fees|C|leave", "A|loans|C|leave", [("removed", None, "B")]),
        ("A|loans|B|fees|C|leave", "B|fees|C|leave|A|loans", [("moved", None, "A")]),
        ("A|loans|A|fees", "A|loans|A|fines", [("changed", None, "A")]),
        (
            "Article 1|loans|Article 2|fees",
            "Article 1|scope|Article 2|loans|Article 3|fees",
            [
                ("added", None, "Article 1"),
                ("changed", "Article 1", "Article 2"),
                ("changed", "Article 2", "Article 3"),
            ],
        ),
        ("Fees|a drill costs 5 dinars a day", "Charges|a drill costs 6 dinars a day", [("changed", "Fees", "Charges")]),
        ("Fees|a drill costs 5", "Leave|thirty in summer", [("removed", None, "Fees"), ("added", None, "Leave")]),
    ],
)
def test_sections_are_followed_through_renumbering_and_moves(old, new, expected):
    assert changes(old, new) == expected


def test_a_held_version_is_compared_with_the_text_that_stays(portal):
    portal["/"], portal["/loans"] = page("Contents", "/loans"), page(f"<p>{'Tools are lent for one week. ' * 9}</p>")
    portal.crawl()
    portal["/loans"] = page("An error occurred. Please try again later.")
    portal.crawl()
    with Store(portal.store) as store:
        assert store.held_diff("/loans", 1) is None
        diff, fetch = store.held_diff("/loans")
    added = "".join(span.text for section in diff.sections for span in section.spans if span.kind != "removed")
    assert (diff.old.stale, fetch.run, added) == (True, 2, "An error occurred. Please try again later.")
