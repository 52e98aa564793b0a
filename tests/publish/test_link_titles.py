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
