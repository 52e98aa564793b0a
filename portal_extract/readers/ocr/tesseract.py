"""Tesseract in this process: where its language data is, and one line of text from it."""

import os
import shutil
import sys
import threading
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from portal_extract.errors import refusal
from portal_extract.readers.ocr.result import RecognisedWord
from portal_extract.reasons import Reason

if TYPE_CHECKING:
    from portal_extract.readers.ocr.blobs import Pixels

USUAL_LANGUAGES = ("ar", "fa", "fr", "en")
_MODELS = {
    "ar": "ara", "fa": "fas", "fr": "fra", "en": "eng", "ur": "urd", "ps": "pus", "de": "deu", "es": "spa", "it": "ita",
    "pt": "por", "nl": "nld", "tr": "tur", "ca": "cat", "id": "ind", "ms": "msa", "pl": "pol", "ro": "ron", "sv": "swe",
    "az": "aze", "ku": "kmr", "ru": "rus", "el": "ell",
}  # fmt: skip
READ_BY_NETWORK = frozenset({"ara", "fas"})  # these need no data
_MODULES = ("cv2", "onnxruntime")  # all that the network needs
_PREFIXES = ("/usr", "/usr/local", "/opt/homebrew", "/opt/local")
_UNDER_PREFIX = (
    "share/tessdata",
    "share/tesseract-ocr/*/tessdata",
    "share/tesseract/tessdata",
    "Library/share/tessdata",
)
_MARKS_OF_DIRECTION = dict.fromkeys([0x200E, 0x200F])


def model_name(language: str) -> str:
    """Tesseract's name for a language tag such as "fa-IR". Its own names pass unchanged."""
    code = language.partition("-")[0].lower()
    return _MODELS.get(code, code)


def _folders() -> list[Path]:
    if named := os.environ.get("TESSDATA_PREFIX"):
        return [Path(named), Path(named, "tessdata")]
    homes = [Path(os.environ[name], "Tesseract-OCR") for name in ("PROGRAMFILES",) if name in os.environ]
    prefixes = [Path(sys.prefix), *map(Path, _PREFIXES)]
    if program := shutil.which("tesseract"):
        homes.append(Path(program).parent)
        prefixes.append(Path(program).parent.parent)
    found = (sorted(prefix.glob(pattern), reverse=True) for prefix in prefixes for pattern in _UNDER_PREFIX)
    return [*(folder for folders in found for folder in folders), *(home / "tessdata" for home in homes)]


def _data() -> dict[str, Path]:
    """The folder of each model; the first that has it wins."""
    return {file.stem: folder for folder in reversed(_folders()) for file in folder.glob("*.traineddata")}


def model_files() -> list[Path]:
    return [folder / f"{model}.traineddata" for model, folder in _data().items()]


def is_installed() -> bool:
    """Whether scans can be read. Arabic and Persian need no Tesseract."""
    return all(find_spec(module) for module in _MODULES)


def _usable_data() -> dict[str, Path]:
    return _data() if find_spec("tesserocr") else {}


def installed_languages() -> set[str]:
    """Tesseract's names of the languages that can be read; none without the engine."""
    return (set(_usable_data()) | READ_BY_NETWORK) - {"osd"} if is_installed() else set()


def install_line(languages: Iterable[str]) -> str:
    """The command that makes these languages readable, given by tag or by Tesseract's name."""
    needed = {model_name(language) for language in languages} - READ_BY_NETWORK
    missing = sorted(needed - set(_data()))
    commands = []
    if not is_installed() or (needed and not find_spec("tesserocr")):
        commands.append('pip install "portal-extract[ocr]"')
    if not missing:
        return " && ".join(commands)
    if (folder := os.environ.get("TESSDATA_PREFIX")) or sys.platform == "win32":
        files = (f"https://github.com/tesseract-ocr/tessdata_fast/raw/main/{name}.traineddata" for name in missing)
        folder = folder or str(Path(sys.prefix, "share", "tessdata"))
        commands.append(f'curl -L --create-dirs --output-dir "{folder}" --remote-name-all {" ".join(files)}')
    elif sys.platform == "darwin":
        commands.append("brew install tesseract tesseract-lang")
    elif shutil.which("dnf"):
        commands.append("sudo dnf install " + " ".join(f"tesseract-langpack-{name}" for name in missing))
    else:
        commands.append("sudo apt-get install " + " ".join(f"tesseract-ocr-{name}" for name in missing))
    return " && ".join(commands).replace("ocr-chi_", "ocr-chi-")


def require(languages: Iterable[str]) -> None:
    """Refuse, with the install line, unless all of these can be read."""
    models = {model_name(language) for language in languages}
    if missing := sorted(models - installed_languages()):
        has_engine = is_installed() and find_spec("tesserocr")
        what = f"the OCR data for {', '.join(missing)}" if has_engine else "the OCR engine"
        raise refusal(Reason.OCR_UNAVAILABLE, f"reading this needs {what}: {install_line(missing)}")


def require_engine(configured: tuple[str, ...]) -> None:
    """Which languages a page needs is known only once it has been looked at, and looking needs the libraries."""
    if not is_installed():
        require(configured or USUAL_LANGUAGES)


@cache
def _engine(model: str, folder: Path, thread: int) -> Any:
    """Each thread has engines of its own, since they hold the image that they are reading."""
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # on one line, OpenMP's threads only slow it down
    import tesserocr

    settings = {"tessedit_do_invert": "0", "debug_file": os.devnull}
    try:
        return tesserocr.PyTessBaseAPI(
            str(folder), model, tesserocr.PSM.RAW_LINE, oem=tesserocr.OEM.LSTM_ONLY, variables=settings
        )
    except RuntimeError:
        message = f"the OCR data for {model} in {folder} is damaged or too old: install it again"
        raise refusal(Reason.OCR_UNAVAILABLE, message) from None


class Tesseract:
    """Reads single lines with whichever models are installed."""

    def __init__(self) -> None:
        self.folders = _usable_data()

    def read(self, ink: "Pixels", model: str) -> list[RecognisedWord]:
        """The words of light ink on black, in reading order and with loose edges. A model may be "fra+eng"."""
        if not self.folders.keys() >= set(names := model.split("+")):
            require(names)
        inked = ink.max(0).nonzero()[0]
        if not len(inked):
            return []
        # Tesseract finds letters in a wide blank margin, and loses the outer ones without any.
        start, margin = int(inked[0]), len(ink) // 8
        ink = ink[:, start : inked[-1] + 1]
        rows = (b"\xff" * margin + row.tobytes() + b"\xff" * margin for row in 255 - ink)
        engine = _engine(model, self.folders[names[0]], threading.get_ident())
        width = ink.shape[1] + 2 * margin
        engine.SetImageBytes(b"".join(rows), width, len(ink), 1, width)
        # The word iterator gives Arabic reversed; the table does not.
        table = (row.split("\t") for row in engine.GetTSVText(0).split("\n"))
        return [word for row in table if row[0] == "5" and (word := _word(row, start - margin)).text]


def _word(row: list[str], shift: int) -> RecognisedWord:
    left, text = int(row[6]) + shift, row[11].translate(_MARKS_OF_DIRECTION).strip()
    return RecognisedWord(text, left, left + int(row[8]), float(row[10]) / 100)
