import pytest

from portal_extract.text.sentences import ends_sentence, names_exceptions, opens_exception, qualifies


@pytest.mark.parametrize("ending", [".", "…", "۔", "؟", "؛", ":", ".»", ". [12]", ".³", ":—"])
def test_the_end_of_a_sentence(ending):
    assert ends_sentence(f"Leave is paid{ending}")


@pytest.mark.parametrize("text", ["", "Leave is paid,", "Article 2.5", "Leave (paid)"])
def test_no_end_of_a_sentence(text):
    assert not ends_sentence(text)


@pytest.mark.parametrize(
    "text",
    [
        "Néanmoins, le délai est de dix jours.",
        "HORMIS les stagiaires",
        "⚠️ Note: except on Mondays",
        "ويُستثنى من ذلك المتدربون",
        "واستثناءً من ذلك",
        "تبصره ۱- مهلت ده روز است",
        "به‌جز کارآموزان",
    ],
)
def test_the_words_of_an_exception(text):
    assert opens_exception(text)
    assert qualifies(text)


def test_a_note_stays_with_its_rule_and_is_no_exception():
    assert qualifies("Note: forms are at the desk.")
    assert not opens_exception("Note: forms are at the desk.")
    assert not any(map(qualifies, ["Exceptional leave is unpaid.", "Notebooks are lent.", "Provided by the desk"]))
    assert names_exceptions("الاستثناءات:")
    assert not names_exceptions("Exceptions to the dress code")
