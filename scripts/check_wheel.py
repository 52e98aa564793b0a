"""Build the wheel, install it with no extras into a clean environment outside the checkout, and use it there."""

import re
import subprocess
import sys
import tempfile
import urllib.parse
import urllib.request
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def uv(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def check_attribution(wheel: Path) -> None:
    """The word list may be passed on only with its credit."""
    with zipfile.ZipFile(wheel) as archive:
        (table,) = (name for name in archive.namelist() if name.endswith("/lexicon.npz"))
        credit = archive.read(table.removesuffix("npz") + "license").decode()
    assert "Robyn Speer" in credit and "CC BY-SA 4.0" in credit, "the wheel lacks the credit for its word list"


def check_serve(program: Path, folder: Path) -> None:
    command = [program, "serve", "--store", "demo-store", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            assert server.stdout
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(), urllib.request.ProxyHandler({}))
            page = opener.open(address, timeout=30).read().decode()
            sheet = re.search(r'href="(/[^"]+\.css[^"]*)"', page)
            assert sheet, "the audit site's first page names no stylesheet"
            assert opener.open(urllib.parse.urljoin(address, sheet[1]), timeout=30).read()
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT)
        uv("venv", "--python", sys.executable, folder / "env")
        wheel = next(folder.glob("*.whl"))
        check_attribution(wheel)
        uv("pip", "install", "--python", folder / "env", "--constraint", ROOT / "requirements.lock", wheel)
        program = next((folder / "env").glob("*/portal-extract*"))
        for command in (["demo"], ["verify", "--store", "demo-store"]):
            subprocess.run([program, *command], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        check_serve(program, folder)
    print("The wheel works.")


if __name__ == "__main__":
    main()
