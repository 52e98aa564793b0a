"""Which lines stand beside a link. They are the only ones that can be dropped as its teaser."""

import pytest

from portal_extract.publish.link_places import LinkPlaces, Place
from portal_extract.publish.wording import lines_of
from tests.publish.test_guards import text


@pytest.mark.parametrize(
    ("lines", "near"),
    [
        (["Before", "Pay", "After"], {0: Place.CITING, 2: Place.FOLLOWING}),
        (["Pay", "After"], {1: Place.FOLLOWING}),
        (["#News", "Pay"], {}),
        (["Author", "Pay"], {}),
        (["Before", "See Pay first"], {1: Place.CITING}),
        (["Pay is monthly", "After"], {0: Place.FOLLOWING}),
        (["#Pay, 3 May", "After"], {1: Place.HEADED}),
        (["#Pay", "#Canteen", "After"], {}),
        (["#Pay", "#Article 1", "After"], {2: Place.HEADED}),
        (["#Pay", "Article 1", "After"], {1: Place.HEADED, 2: Place.HEADED}),
        (["#Pay", "Author", "After"], {2: Place.HEADED}),
    ],
)
def test_the_lines_beside_a_link(lines, near):
    assert LinkPlaces(lines_of(text(*lines)), [("/author", "Author"), ("/pay", "Pay")]).near("/pay") == near
