"""Trials of what a crawl needs of this machine. A missing optional program fails only if the config relies on it."""

import io
import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw

from portal_extract.audit.store import Store
from portal_extract.config import Config
from portal_extract.crawl.render import BROWSER_VARIABLE, find_browser
from portal_extract.diagnose.checks import Check
from portal_extract.errors import StoreError
from portal_extract.extraction.batch import document_alone, extract_all
from portal_extract.extraction.inputs import from_bytes
from portal_extract.model import Document, Source
from portal_extract.readers.ocr import tesseract
from portal_extract.readers.office.legacy.convert import find_libreoffice
from portal_extract.reasons import Status
from portal_extract.store.database import FILE_NAME, Database
from portal_extract.store.writer import Writer

OLDEST_SQLITE = "3.26"
_TRIAL_TEXT = "Return the tools within 30 days"


def check_machine(config: Config, store: Path) -> Iterator[Check]:
    yield _store(store)
    yield _ocr(config.languages)
    yield _libreoffice()
    yield _browser(needed=any(rule.render for rule in config.rule))


def _store(folder: Path) -> Check:
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return Check("store", "failed", f"cannot write in {nearest}; name another folder with --store")
    if fault := _sqlite():
        return Check("store", "failed", fault)
    if not (folder / FILE_NAME).exists():
        return Check("store", "ok", f"the first crawl will create {folder}")
    try:
        Database(folder).close()
    except StoreError as error:
        return Check("store", "failed", str(error))
    return Check("store", "ok", f"{folder} opens")


def _sqlite() -> str | None:
    """Why this machine's SQLite cannot keep a store, if it cannot. Some builds lack FTS5 or the JSON functions."""
    try:
        with TemporaryDirectory() as folder:
            Writer(folder).close()
            with Store(folder, Config()) as store:
                store.search("trial")
    except StoreError as error:
        return f"a store needs SQLite {OLDEST_SQLITE} or later, with FTS5 and JSON: {error.__cause__ or error}"
    return None


def _read(data: bytes, config: Config) -> Document:
    """In a worker, as in a crawl, so that a library which crashes is reported too."""
    (document,) = extract_all(iter([from_bytes(Source("file:///trial", data), config, {})]), config, document_alone)
    return document


def _scan() -> bytes:
    picture, saved = Image.new("L", (1200, 400), "white"), io.BytesIO()
    ImageDraw.Draw(picture).multiline_text((60, 60), "\n".join([_TRIAL_TEXT] * 4), font_size=48, spacing=24)
    picture.save(saved, "TIFF")
    return saved.getvalue()


def _ocr(configured: tuple[str, ...]) -> Check:
    models = [tesseract.model_name(language) for language in configured or tesseract.USUAL_LANGUAGES]
    if not tesseract.is_installed():
        return Check("OCR", "warning", f"no engine, so scans will go to review: {tesseract.install_line(models)}")
    missing = sorted(set(models) - tesseract.installed_languages())
    # The trial is in English. Without its data, a refusal still shows that the libraries load and run.
    trial = _read(_scan(), Config())
    if trial.status == Status.FAILED or ("eng" in tesseract.installed_languages() and _TRIAL_TEXT not in trial.text):
        remedy = 'pip install --upgrade --upgrade-strategy eager "portal-extract[ocr]"'
        return Check("OCR", "failed", f"a trial scan was not read ({trial.message or 'wrong words'}): {remedy}")
    if missing:
        detail = f"no data for {', '.join(missing)}: {tesseract.install_line(missing)}"
        return Check("OCR", "failed" if configured else "warning", detail)
    return Check("OCR", "ok", f"read a trial scan, and has data for {', '.join(models)}")


def _libreoffice() -> Check:
    consequence = "so DOC, XLS, PPT, RTF and OpenDocument files will not be read"
    if not (program := find_libreoffice()):
        return Check("LibreOffice", "warning", f"not found, {consequence}")
    trial = _read(rb"{\rtf1\ansi %b\par}" % _TRIAL_TEXT.encode(), Config())
    if trial.text != _TRIAL_TEXT:
        return Check("LibreOffice", "warning", f"it did not convert a trial file, {consequence}: {trial.message}")
    return Check("LibreOffice", "ok", f"{program} converted a trial file")


def _browser(*, needed: bool) -> Check:
    """Where a rule needs it, the step "rendering" has tried it on the portal."""
    program = find_browser()
    if not find_spec("playwright"):
        remedy = 'pip install "portal-extract[render]"'
    elif program is None:
        remedy = f"install Chromium, Chrome or Edge, or set {BROWSER_VARIABLE} to its path"
    else:
        return Check("browser", "ok", f"found {program}")
    if needed:
        return Check("browser", "failed", f"a rule sets render = true: {remedy}")
    return Check("browser", "warning", f"none, which matters only with render = true: {remedy}")
