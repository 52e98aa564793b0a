import subprocess
import sys
from hashlib import md5

import pytest
from playa.arcfour import Arcfour
from playa.security import PASSWORD_PADDING

from portal_extract.extraction.workers import progress_listener
from portal_extract.readers.pdf import parallel
from tests.readers.pdf.regulations import FIXTURES
from tests.readers.pdf.writing import extract, shown, stream, text, write
from tests.support.programs import need

SOUND = write(text("Loans last a week."))


def refusal(data, **limits):
    problem = extract(data, **limits).problem
    return problem.reason, problem.message


def encrypt(folder, *passwords):
    (folder / "plain.pdf").write_bytes(SOUND)
    options = ["-q", "-sDEVICE=pdfwrite", "-dEncryptionR=3", "-dKeyLength=128", "-sOwnerPassword=owner", *passwords]
    subprocess.run([need("gs", "ghostscript"), *options, "-o", "locked.pdf", "plain.pdf"], cwd=folder, check=True)
    return (folder / "locked.pdf").read_bytes()


def test_a_password_to_open(tmp_path):
    assert refusal(encrypt(tmp_path, "-sUserPassword=reader"))[0] == "encrypted"


def test_a_password_that_only_limits_editing(tmp_path):
    assert shown(encrypt(tmp_path)) == "Loans last a week."


def test_permissions_of_zero():
    """ISO 32000-1, 7.6.3: the first revision, with an empty user password."""
    owner = b"o" * 32
    key = md5(PASSWORD_PADDING + owner + bytes(4)).digest()[:5]
    user = Arcfour(key).process(PASSWORD_PADDING)
    content = Arcfour(md5(key + bytes([4, 0, 0, 0, 0])).digest()[:10]).process(text("Loans last a week.").encode())
    settings = f"/Filter /Standard /V 1 /R 2 /P 0 /O <{owner.hex()}> /U <{user.hex()}>"
    assert shown(write(stream(content), trailer=f"/Encrypt << {settings} >>")) == "Loans last a week."


@pytest.mark.parametrize("share", [0.01, 0.5, 0.99])
def test_a_cut_file(share):
    data = (FIXTURES / "ar-text-reportlab.pdf").read_bytes()
    assert refusal(data[: int(len(data) * share)])[0] == "truncated"


def test_a_cut_revision_is_not_read_as_the_earlier_one():
    assert refusal(SOUND + b"4 0 obj\n<< /Length 90 >>\nstream\nBT")[0] == "truncated"


def test_a_wrong_index_and_trailing_bytes_are_harmless():
    assert shown(SOUND.replace(b"%PDF-1.7\n", b"%PDF-1.7\n% moved\n") + b"\0" * 2000) == "Loans last a week."


def test_a_damaged_page_is_never_left_out():
    packed = stream(text("Except on Mondays.") * 20, packed=True)
    damaged = packed[:-20] + b"!!" + packed[-18:]
    assert refusal(write(text("Loans last a week."), damaged))[0] == "corrupt"


def test_a_missing_font_is_refused():
    assert refusal(write(text("Loans", font="Gone")))[0] == "corrupt"


@pytest.mark.parametrize("catalog", ["/NeedsRendering true", "/Collection << >>"])
def test_a_page_that_stands_in_for_the_content(catalog):
    assert refusal(write(text("Please wait..."), catalog=catalog))[0] == "unreadable_content"


def test_text_at_infinity():
    assert refusal(write(f"{'9' * 400} Ts {text('Loans')}"))[0] == "corrupt"


def test_a_blank_file():
    assert refusal(write(""))[0] == "empty_document"


def forms(count, calls):
    entries = "/Subtype /Form /BBox [0 0 600 800] /Resources << /XObject << /X {} 0 R >> >>"
    objects = [stream("/X Do " * calls * (index < count - 1), entries.format(index + 4)) for index in range(count)]
    return write("/X Do", resources="/XObject << /X 3 0 R >>", objects=objects)


@pytest.mark.parametrize(
    ("data", "limits", "key"),
    [
        (write(*[""] * 11), {"pdf_pages": 10}, "pdf_pages"),
        (write(stream(b" " * 3_000_000, packed=True)), {"unzipped_mb": 2}, "unzipped_mb"),
        (forms(30, 2), {"unzipped_mb": 2}, "unzipped_mb"),
        (forms(30, 1), {"nesting": 20}, "nesting"),
        (write(text("word ") * 300), {"page_objects": 200}, "page_objects"),
        (write("0 0 m 9 9 l S " * 300), {"page_objects": 200}, "page_objects"),
    ],
    ids=["pages", "bomb", "forms that multiply", "deep forms", "text", "paths"],
)
def test_limits(data, limits, key):
    reason, message = refusal(data, **limits)
    assert reason == "limit_exceeded"
    assert key in message


def test_ranges_of_billions_of_codes_in_a_font():
    mapping = stream("1 beginbfrange <00000000> <7fffffff> <00000041> endbfrange")
    font = "/Subtype /Type0 /Encoding /Identity-H /DescendantFonts [<< /W [0 2000000000 500] >>]"
    for entries in (font, f"{font} /ToUnicode 3 0 R"):
        data = write(text("AB", font="X"), fonts=f"/X << {entries} >>", objects=[mapping])
        assert refusal(data)[0] in ("corrupt", "broken_font_map")


def test_pages_shared_among_processes_read_the_same_and_report_progress(monkeypatch):
    data = write(*(text(f"The fee of class {n * n} is due.") for n in range(400)))
    monkeypatch.setattr(parallel, "cores", lambda: 1)
    alone = extract(data)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(parallel, "_WORTH_SHARING", 1e-6)
    reports = []
    token = progress_listener.set(lambda *report: reports.append(report))
    try:
        assert extract(data) == alone
    finally:
        progress_listener.reset(token)
    assert reports == [(done + 1, 400) for done in range(400)]


def test_reading_does_not_change_what_counts_as_a_mapping():
    script = """from collections.abc import Mapping
from tests.readers.pdf.writing import shown, text, write
isinstance({}, Mapping)
assert shown(write(text("Loans"))) == "Loans" and isinstance({}, Mapping)"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=FIXTURES.parents[1])
