"""What a user is told when the engine or its language data is missing."""

import json
import os
import subprocess
import sys

import pytest

from portal_extract.readers.ocr import tesseract
from portal_extract.reasons import Reason
from tests.readers.ocr import spoiling
from tests.readers.ocr.samples import FIXTURES, LANGUAGES, needs_ocr, pdf, read, text_of

pytestmark = needs_ocr


@pytest.fixture
def only(tmp_path, monkeypatch):
    """Leaves only the named models installed."""

    def install(*models):
        for model in models:
            name = f"{model}.traineddata"
            (tmp_path / name).symlink_to(tesseract.Tesseract().folders[model] / name)
        monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))

    return install


def test_a_page_in_a_language_without_data_names_what_to_install(only):
    only("eng")
    problem = read(spoiling.scan(pdf("fr"))).problem
    assert problem.reason == Reason.OCR_UNAVAILABLE
    assert "/fra.traineddata" in problem.message


def test_data_that_a_page_does_not_need_may_be_missing(only):
    only("eng")
    assert "written consent" in text_of(read(spoiling.scan(pdf("en"))))


def test_arabic_script_needs_no_data(only):
    only()
    assert "Oracle Fusion" in text_of(read(spoiling.scan(pdf("ar"))))


def test_damaged_data_is_named(only, tmp_path):
    only()
    (tmp_path / "eng.traineddata").write_bytes(b"\0" * 100)
    problem = read(spoiling.scan(pdf("en"))).problem
    assert problem.reason == Reason.OCR_UNAVAILABLE
    assert "damaged" in problem.message


def test_the_install_line_names_only_what_is_missing():
    assert tesseract.install_line(["ar-MA", "fra"]) == ""
    assert "xyz" in (line := tesseract.install_line(["ar", "xyz"]))
    assert "ara" not in line


def problems_without(modules, paths):
    script = f"""
import json, sys
sys.modules.update(dict.fromkeys({modules}))
from pathlib import Path
from tests.readers.ocr.samples import read
problems = (read(Path(path).read_bytes()).problem for path in sys.argv[1:])
print(json.dumps([problem and [problem.reason, problem.message] for problem in problems]))
"""
    run = subprocess.run(
        [sys.executable, "-c", script, *paths], cwd=FIXTURES.parents[1], capture_output=True, check=True
    )
    return json.loads(run.stdout)


def test_arabic_and_persian_need_no_tesseract(tmp_path):
    paths = [tmp_path / f"{language}.pdf" for language in ("ar", "fa", "fr")]
    for path in paths:
        path.write_bytes(spoiling.scan(pdf(path.stem), dpi=200))
    arabic, persian, (reason, message) = problems_without(["tesserocr"], paths)
    assert (arabic, persian, reason) == (None, None, "ocr_unavailable")
    assert "[ocr]" in message


def test_the_runtime_is_loaded_only_for_a_scan_and_never_reports_to_its_maker(tmp_path):
    (tmp_path / "scan.pdf").write_bytes(spoiling.scan(pdf("fa"), dpi=200))
    script = """
import os, sys
from pathlib import Path
from tests.readers.ocr.samples import pdf, read
for data in pdf("en"), Path(sys.argv[1]).read_bytes():
    read(data)
    print("onnxruntime" in sys.modules, os.environ["ORT_DISABLE_TELEMETRY"])
"""
    command, environment = [sys.executable, "-c", script, tmp_path / "scan.pdf"], {"ORT_DISABLE_TELEMETRY": "0"}
    run = subprocess.run(command, cwd=FIXTURES.parents[1], env=os.environ | environment, capture_output=True, text=True)
    assert run.stdout.split() == ["False", "0", "True", "1"]


def test_without_the_extra_only_sound_files_are_read(tmp_path):
    (tmp_path / "scan.pdf").write_bytes(spoiling.scan(pdf("en")))
    (tmp_path / "scan.tif").write_bytes(spoiling.scan(pdf("en"), kind="TIFF"))
    paths = [*(FIXTURES / f"{language}.pdf" for language in LANGUAGES), *tmp_path.iterdir()]
    problems = problems_without(["tesserocr", "cv2", "onnxruntime"], paths)
    assert problems[:4] == [None] * 4
    assert [(reason, "[ocr]" in message) for reason, message in problems[4:]] == [("ocr_unavailable", True)] * 2
