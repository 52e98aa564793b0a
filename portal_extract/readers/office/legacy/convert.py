"""Turning older and OpenDocument files into OOXML, with LibreOffice."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from portal_extract.errors import refusal
from portal_extract.extraction.workers import report_progress
from portal_extract.readers import containers
from portal_extract.readers.office.legacy.damage import check_container, encrypted, is_locked_workbook, is_word_6
from portal_extract.readers.office.legacy.list_digits import TRUE_DIGITS
from portal_extract.readers.office.legacy.opendocument import as_last_shown
from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.package import Package
from portal_extract.reasons import Reason


class _Route(NamedTuple):
    suffix: str
    reader: str  # LibreOffice's import filter; naming it stops LibreOffice from guessing another type
    target: str


_ROUTES = {
    containers.DOC: _Route("doc", "MS Word 97", containers.DOCX),
    containers.RTF: _Route("rtf", "Rich Text Format", containers.DOCX),
    containers.ODT: _Route("odt", "writer8", containers.DOCX),
    containers.XLS: _Route("xls", "MS Excel 97", containers.XLSX),
    containers.XLSB: _Route("xlsb", "Calc MS Excel 2007 Binary", containers.XLSX),
    containers.XLSX: _Route("xlsx", "Calc MS Excel 2007 XML", containers.XLSX),
    containers.ODS: _Route("ods", "calc8", containers.XLSX),
    containers.PPT: _Route("ppt", "MS PowerPoint 97", containers.PPTX),
    containers.ODP: _Route("odp", "impress8", containers.PPTX),
}
_WORD_6 = _Route("doc", "MS WinWord 6.0", containers.DOCX)  # this filter reads Word 95 too
_TARGET_SUFFIXES = {containers.DOCX: "docx", containers.XLSX: "xlsx", containers.PPTX: "pptx"}
_USUAL_PLACES = (
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.com",
)
_NEVER, _ALWAYS = 1, 0
_SETTINGS: dict[str, dict[str, object]] = {
    "Office.Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "MacroSecurityLevel": 3,
        "BlockUntrustedRefererLinks": "true",
        "DisableActiveContent": "true",
    },
    "Office.Common/Misc": {"UseLocking": "false"},
    "Office.Writer/Content/Update": {"Link": 2},  # never
    "Office.Calc/Content/Update": {"Link": _NEVER},
    "Office.Calc/Formula/Load": {"ODFRecalcMode": _NEVER},
    "Setup/L10N": {"ooSetupSystemLocale": "en-US"},  # the same file gives the same text on every machine
}
# Impress fetches linked pictures whatever the settings above, so the handlers of network addresses are taken out.
_PROVIDERS = "ucb.Configuration/ContentProviders/Local/SecondaryKeys/Office/ProviderData"
_NETWORK_PROVIDERS = ("3", "4", "4a", "12", "12a", "12b", "6", "43")  # http(s), WebDAV, FTP and CMIS
_PASSED_ON = ("PATH", "SYSTEMROOT", "WINDIR", "LD_LIBRARY_PATH")
_SHARE_OF_TIME = 0.9  # it must end before its worker is stopped, which would leave it running


def find_libreoffice() -> str | None:
    """The path of its command, if it is installed."""
    return next(filter(None, map(shutil.which, ("soffice", "libreoffice", *_USUAL_PLACES))), None)


def convert(data: bytes, media_type: str, findings: Findings, need: str = "") -> tuple[bytes, str]:
    """The file as OOXML, and its new type. An XLSX comes back with its formulas calculated."""
    check_container(data, media_type)
    route = _WORD_6 if media_type == containers.DOC and is_word_6(data) else _ROUTES.get(media_type)
    if route is None:
        raise refusal(Reason.CORRUPT, "the file is damaged, and does not say what kind of document it is")
    if media_type == containers.ODT:
        findings.number_styles = TRUE_DIGITS
    if data.startswith(containers.ZIP_SIGNATURE):
        package = Package(data, findings.budget)
        data = as_last_shown(package, findings) if route.suffix.startswith("od") else data
    program = find_libreoffice()
    if program is None:
        need = need or f"a .{route.suffix} file is read through LibreOffice"
        raise refusal(Reason.CONVERTER_UNAVAILABLE, f"{need}, which is not installed")
    with tempfile.TemporaryDirectory(prefix="portal-extract-", ignore_cleanup_errors=True) as name:
        folder, suffix = Path(name), _TARGET_SUFFIXES[route.target]
        source, result = folder / f"document.{route.suffix}", folder / "out" / f"document.{suffix}"
        source.write_bytes(data)
        profile = _write_profile(folder / "profile", recalculate=media_type == containers.XLSX)
        options = [
            f"-env:UserInstallation={profile.as_uri()}",
            "--headless",
            "--norestore",
            f"--infilter={route.reader}",
        ]
        _run([program, *options, "--convert-to", suffix, "--outdir", str(result.parent), str(source)], folder, findings)
        if result.exists():
            findings.budget.spend(result.stat().st_size, "converted, the file")
            return result.read_bytes(), route.target
    if media_type == containers.XLS and is_locked_workbook(data):
        raise encrypted()
    raise refusal(Reason.CORRUPT, f"LibreOffice cannot open it as a .{route.suffix} file")


def _write_profile(folder: Path, *, recalculate: bool) -> Path:
    """A profile of its own keeps the user's settings out, and lets conversions run side by side."""
    settings = [(path, name, value) for path, values in _SETTINGS.items() for name, value in values.items()]
    settings.append(("Office.Calc/Formula/Load", "OOXMLRecalcMode", _ALWAYS if recalculate else _NEVER))
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, name, value in settings
    )
    removals = "".join(f'<node oor:name="Provider{name}" oor:op="remove"/>' for name in _NETWORK_PROVIDERS)
    items += f'<item oor:path="/org.openoffice.{_PROVIDERS}">{removals}</item>'
    (folder / "user").mkdir(parents=True)
    (folder / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>', encoding="utf-8"
    )
    return folder


def _run(command: list[str], folder: Path, findings: Findings) -> None:
    seconds = findings.limits.seconds
    # It gets none of the crawl's passwords, and its scratch files go with the folder.
    environment = {name: value for name, value in os.environ.items() if name.upper() in _PASSED_ON}
    environment |= dict.fromkeys(("HOME", "TMPDIR", "TMP", "TEMP"), str(folder))
    report_progress(0, 1)
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment, start_new_session=True
    ) as process:
        try:
            process.wait(seconds * _SHARE_OF_TIME)
        except subprocess.TimeoutExpired:
            message = f"LibreOffice did not convert it in {seconds:g} s; raise seconds under [limits]"
            raise refusal(Reason.TIMEOUT, message) from None
        finally:
            if process.returncode is None:
                _stop_with_children(process.pid)
    report_progress(1, 1)


def _stop_with_children(process_id: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process_id)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError):
            os.killpg(process_id, signal.SIGKILL)
