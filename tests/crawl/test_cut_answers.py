"""An answer that stops early is never a version."""

import gzip
import random
import zlib

import brotli
import pytest
from scrapy.exceptions import DownloadCancelledError

from portal_extract.crawl.middlewares import httpcompression
from portal_extract.store.packing import compress
from tests.support.portal import Answer, page

FINES = "".join(f"<h2>Article {n}</h2><p>The fine for offence {n} is 15000 dinars a day.</p>" for n in range(1, 41))
PAGE = f"<!doctype html><html><body><main><h1>Fines</h1>{FINES}</main></body></html>"
TEXT = "".join(f"Article {n}\nThe fine is 15000 dinars.\n" for n in range(1, 41))


def raw_deflate(data):
    return zlib.compress(data, wbits=-15)


def in_two_members(data):
    return gzip.compress(data[:100]) + gzip.compress(data[100:])


CODINGS = [
    *(("gzip", gzip.compress), ("gzip", in_two_members), ("deflate", zlib.compress), ("deflate", raw_deflate)),
    *(("br", brotli.compress), ("zstd", compress)),
]


@pytest.mark.parametrize(("name", "encode"), CODINGS)
def test_no_cut_of_a_stream_passes_for_the_whole(name, encode):
    data = random.Random(1).randbytes(300).hex().encode() * 4000
    stream = encode(data)
    assert httpcompression._decode(name, stream, 0) == (data, True)
    for cut in random.Random(2).sample(range(150, len(stream) - 9), 8):
        assert not httpcompression._decode(name, stream[:cut], 0)[1]


@pytest.mark.parametrize(("name", "encode"), CODINGS)
def test_a_stream_may_fill_the_limit_but_not_pass_it(name, encode):
    stream = encode(data := b"The fine is 15000 dinars. " * 40_000)
    assert httpcompression._decode(name, stream, len(data)) == (data, True)
    for limit in (100, len(data) - 1):
        with pytest.raises(DownloadCancelledError):
            httpcompression._decode(name, stream, limit)


def test_a_cut_stream_keeps_the_last_text_and_its_etag_pins_nothing(portal):
    def served(share):
        stream = gzip.compress(TEXT.encode())
        headers = {"Content-Encoding": "gzip", "ETag": '"1"'}
        return Answer(stream[: int(len(stream) * share)], headers=headers, content_type="text/plain")

    portal.etags, portal["/"] = False, page("Home", "/fines.txt")
    for share, is_stale in ((0.7, None), (1, False), (0.7, True)):
        portal["/fines.txt"] = served(share)
        portal.crawl()
        document = portal.documents().get("/fines.txt")
        assert (document and document.stale) == is_stale
        assert document is None or "Article 40" in document.text


def test_a_page_or_text_that_stops_where_it_went_on_is_held(portal):
    whole = {"/": page("Home", "/page", "/text"), "/page": PAGE, "/text": Answer(TEXT, content_type="text/plain")}
    portal.pages = whole
    portal.crawl()
    for end in ("39 is 15000 dinars a day.</p>", "40 is 15"):  # too little is lost for the size alone to show it
        portal.pages = whole | {"/page": PAGE[: PAGE.rindex(end) + len(end)]}
        assert [case.reason for case in portal.crawl().cases] == ["cut_short"]
        assert portal.documents()["/page"].text.endswith("offence 40 is 15000 dinars a day.")
    portal.pages = whole | {
        "/text": Answer(TEXT[:-12], content_type="text/plain"),
        "/": page("Home", "/page", "/new", "/text"),
    }
    portal["/new"] = PAGE[: PAGE.rindex("15000") + 2]
    assert {portal.path(case.url): case.reason for case in portal.crawl().cases} == dict.fromkeys(
        ["/new", "/text"], "cut_short"
    )


def test_a_page_that_merely_stops_writing_optional_end_tags_is_amended(portal):
    portal["/"] = PAGE
    portal.crawl()
    portal["/"] = PAGE.replace("</body></html>", "").replace("</p>", "").replace("15000", "900")
    assert portal.crawl().counts.changed == 1
