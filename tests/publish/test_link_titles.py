"""The portal's own name for a file, against the title that the file shows."""

import pytest

from tests.readers.pdf.writing import lines, text, write
from tests.support.portal import page

BODY = lines(["These mooring rules apply to every vessel in the harbour, and to", "the owner of each."])


@pytest.mark.parametrize(
    ("shown", "link", "title"),
    [
        ("Harbour Board", "Mooring rules", "Mooring rules"),
        ("Harbour Board", "The new rules", "Harbour Board"),
        ("Harbour Board", "Every vessel", "Harbour Board"),
        ("Harbour Regulations", "Mooring rules", "Harbour Regulations"),
    ],
)
def test_a_link_beats_a_weak_title_if_the_file_confirms_it(portal, shown, link, title):
    portal["/"] = page(f'<p>Read <a href="/a.pdf">{link}</a> before you apply for a berth.</p>')
    portal["/a.pdf"] = write(text(shown, y=120, size=20) + BODY)
    portal.crawl()
    assert portal.documents()["/a.pdf"].title == title


def test_a_link_in_the_main_names_a_file_before_one_outside_it_however_the_role_is_spelled(portal):
    main = '<div role="Main"><p>Read <a href="/a.pdf">Mooring rules</a> before you apply for a berth.</p></div>'
    portal["/"] = f'<div><a href="/a.pdf">Latest circular</a></div>{main}'
    portal["/a.pdf"] = write(BODY)
    portal.crawl()
    assert portal.documents()["/a.pdf"].title == "Mooring rules"
