"""Circulars that are pictures."""

import base64
import io
import zipfile
from functools import cache

import numpy as np
from bs4 import BeautifulSoup
from PIL import Image, ImageDraw, ImageFont

import portal_extract
from portal_extract.extraction.extract import sha256
from portal_extract.model import Options
from portal_extract.readers.html.evidence.marked_page import annotate
from portal_extract.store.database import Database
from tests.support.portal import Answer, command, page


def saved(image, kind):
    image.save(file := io.BytesIO(), kind)
    return file.getvalue()


@cache
def circular(topic, kind="JPEG"):
    image = Image.new("L", (900, 260), "white")
    text = f"Requests about {topic} must reach the registry\n"
    text += "in writing, at least twelve working days before\nthe date concerned."
    ImageDraw.Draw(image).text((40, 40), text, font=ImageFont.load_default(32), spacing=18)
    return saved(image, kind)


def photograph():
    blobs = np.random.default_rng(1).integers(0, 255, (12, 16, 3), np.uint8)
    return saved(Image.fromarray(blobs).resize((800, 600), Image.Resampling.BICUBIC), "JPEG")


def test_a_circular_is_read_linked_in_a_page_and_behind_a_thumbnail(portal):
    portal["/"] = page("Welcome", "/file?id=1", "/campus.jpg", "/in", "/thumbnail")
    portal["/file"], portal["/campus.jpg"] = circular("travel", "PNG"), photograph()
    portal["/in"] = page(
        "<p>Before.</p><img src=/scan.jpg><p>After.</p><img src=/view.jpg><img hidden src=/old.jpg><img src=/logo.jpg>"
    )
    portal["/thumbnail"] = page("<h1>Housing</h1><a href=/full.jpg><img src=/small.jpg width=90></a>")
    portal["/scan.jpg"], portal["/view.jpg"] = circular("parking"), photograph()
    portal["/full.jpg"] = portal["/old.jpg"] = circular("housing")
    assert not portal.crawl().cases
    documents = portal.documents()
    assert documents.keys() == {"/", "/file?id=1", "/in", "/thumbnail"}
    assert "about travel must" in documents["/file?id=1"].text
    assert "about housing must" in documents["/thumbnail"].text
    before, recognised, after = documents["/in"].elements
    assert (before.text, after.text, recognised.confidence > 0.8) == ("Before.", "After.", True)
    assert "about parking must" in recognised.text
    assert not {"/logo.jpg", "/small.jpg"} & set(portal.paths)
    assert not is_stored(portal, photograph())

    assert not portal.crawl().amendments
    assert {status for path, status in portal.answered if path.endswith(".jpg")} == {304}
    portal["/scan.jpg"] = 503
    assert not portal.crawl().amendments
    portal["/scan.jpg"] = circular("lockers")
    (change,) = portal.crawl().amendments
    assert (portal.path(change.url), change.cause) == ("/in", "portal")

    bundle = portal.store / "proof.zip"
    assert command("evidence", "/in", "--output", bundle, "--store", portal.store).returncode == 0
    with zipfile.ZipFile(bundle) as proof:
        assert proof.read(f"pictures/{sha256(circular('lockers'))}.jpeg") == circular("lockers")

    with portal_extract.Store(portal.store) as store:
        store.erase("/in", note="It names a person.")
        portal.crawl()
        assert not is_stored(portal, circular("lockers"))
        assert is_stored(portal, circular("housing"))
    assert command("verify", "--store", portal.store).returncode == 0


def is_stored(portal, data):
    with Database(portal.store) as store:
        return store.has_blob(sha256(data))


def test_a_picture_behind_a_token_that_expires_stays_in_its_page(portal):
    portal["/scan.jpg"] = lambda request: circular("parking") if request.args["token"] == token else 403
    for token in ("first-night", "second-night"):
        portal["/"] = Answer(page(f"<p>Before.</p><img src=/scan.jpg?token={token}>"), headers={"ETag": '"1"'})
        assert not portal.crawl().cases
        assert "parking" in portal.documents()["/"].text
        assert token not in " ".join(portal.log())


def test_a_picture_that_fails_is_a_gap(portal):
    text = "".join(f"<p>Paragraph {word} of the rule.</p>" for word in ("one", "two", "three"))
    portal["/"], portal["/scan.jpg"] = page(f"{text}<img src=/scan.jpg>"), 503
    portal.crawl()
    assert [gap.reason for gap in portal.documents()["/"].gaps] == ["a picture that could not be fetched"]


def test_extract_reads_a_pasted_picture_and_one_beside_the_page(tmp_path):
    (tmp_path / "a.jpg").write_bytes(circular("parking"))
    pasted = base64.b64encode(circular("travel", "PNG")).decode()
    (tmp_path / "page.html").write_text(page(f"<img src=a.jpg><img src='data:image/png;base64,{pasted}'>"))
    first, second = portal_extract.extract(tmp_path / "page.html").elements
    assert ("parking" in first.text, "travel" in second.text) == (True, True)


def test_the_evidence_and_the_proof_show_the_picture_itself(portal):
    portal["/"], portal["/scan.jpg"] = page("<p>Before.</p><img src=/scan.jpg>"), circular("parking")
    portal.crawl()
    with portal_extract.Store(portal.store) as store:
        samples = {each.is_recognised: each for each in store.sample(2)}
        marked = BeautifulSoup(annotate(store.source(samples[True].snapshot), Options()), "lxml")
        proof = zipfile.ZipFile(io.BytesIO(store.bundle("/").data))
    assert (samples[True].excerpt, samples[False].excerpt) == (None, "Before.")
    shown = marked.select_one("[data-pe=kept][data-pe-element='1'] img")["src"]
    assert base64.b64decode(shown.removeprefix("data:image/jpeg;base64,")) == circular("parking")
    assert not marked.select("[data-pe=gap]")
    assert f"the picture {portal.origin}/scan.jpg" in proof.read("index.html").decode()


def test_an_open_page_does_not_take_the_text_of_a_restricted_picture(portal):
    portal["/"] = page("<p>The latest circular.</p><img src=/hr/bonuses.jpg>", "/hr/pay")
    portal["/hr/pay"] = page("<p>Pay is monthly.</p><img src=/hr/grades.jpg>")
    portal["/hr/bonuses.jpg"], portal["/hr/grades.jpg"] = circular("bonuses"), circular("grades")
    portal.crawl(rule=[{"match": "/hr/*", "access_level": "HR"}])
    documents = portal.documents()
    assert ("registry" in documents["/"].text, "about grades" in documents["/hr/pay"].text) == (False, True)
