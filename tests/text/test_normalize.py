import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from portal_extract.text.normalize import normalize


@pytest.mark.parametrize(
    ("folded", "spellings"),
    [
        ("الاجازه السنويه", ["الإجازةُ السَّنويّة", "الاجـــازة  السنوية", "ﺍﻹﺟﺎﺯﺓ ﺍﻟﺴﻨﻮﻳﺔ", "ٱلإجازه\xa0السنویه"]),
        ("علي مسوول", ["على مسؤول", "علی مسوول", "على مَسْئُول", "علی مسئول"]),
        ("كارشناسي", ["کارشناسی", "كارشناسي", "كارشناسى"]),
        ("ميشود", ["می\u200cشود", "میشود", "می شود", "مي\u200c شود"]),
        ("درخواستهاي", ["درخواست\u200cهای", "درخواست های", "درخواستهای"]),
        ("ثبت نام", ["ثبت\u200cنام", "ثبت نام", "ثبت\u200c\u200cنام"]),
        ("نامه", ["نامۀ", "نامهٔ", "نامە"]),
        ("12.5% 1403", ["١٢٫٥٪ ١٤٠٣", "۱۲٫۵٪ ۱۴۰۳", "１２.５％ १४०३"]),
        ("l'oeuvre a ete fixee", ["L’Œuvre a été ﬁxée", "l'oeuvre a e\u0301te\u0301 FIXÉE"]),
        ("by tuesday", ["By\tTUES\xadDAY\n", "by \u202etuesday\u202c\U000e0041", "by\x00 tuesday"]),
        ("が 한국 किताब", ["が 한국 किताब"]),
    ],
)
def test_spellings_of_one_phrase_fold_together(folded, spellings):
    assert [normalize(spelling) for spelling in spellings] == [folded] * len(spellings)


@pytest.mark.parametrize(("one", "other"), [("پدر", "بدر"), ("گل", "کل"), ("1.5", "15"), ("علمی است", "علمیاست")])
def test_different_words_stay_different(one, other):
    assert normalize(one) != normalize(other)


@pytest.mark.parametrize("between", ["", " ", "ب\u200c", "e"])
def test_folding_twice_changes_nothing_for_any_character(between):
    planes = [*range(0x20000), *range(0x2F800, 0x2FA20), *range(0xE0000, 0xE0200)]  # the rest has no mappings
    once = normalize(between.join(map(chr, planes)))
    assert normalize(once) == once


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*"ن \u200c\u200dـٔ\u0345İẞ\u3099か\u05b4\u094d", "می", "ها", "ی"]) | st.characters()))
def test_folding_twice_changes_nothing_for_any_mixture(pieces):
    once = normalize("".join(pieces))
    assert normalize(once) == once


@pytest.mark.parametrize(
    ("arguments", "stdin", "expected"),
    [
        (["Congé", "٣٠"], b"", ["conge 30"]),
        ([], "Été\r\nإجازة\r\n".encode(), ["ete", "اجازه"]),
        ([], "Été\r\nإجازة\r\n".encode("utf-16"), ["ete", "اجازه"]),
    ],
)
def test_the_command_folds_arguments_or_each_line_of_input(arguments, stdin, expected):
    command = [sys.executable, "-m", "portal_extract", "normalize", *arguments]
    assert (
        subprocess.run(command, input=stdin, capture_output=True, check=True).stdout.decode().splitlines() == expected
    )
