import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pytest

from portal_extract.cli import main
from tests.support.programs import need
from tests.support.servers import free_ports

HERE = Path(__file__).parent
PASSWORD = "tuesday-not-friday"


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder, checks its exit code, and gives its `out` and `err`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PORTAL_PASSWORD", PASSWORD)

    def run(*arguments, code=0):
        exit_code, output = main(arguments), capsys.readouterr()
        assert exit_code == code, output.out + output.err
        return output

    return run


@dataclass
class Wiki:
    preset: str
    origin: str
    control: Path
    expected: dict
    _seen: int = 0

    def requests(self):
        """Those since the last call, from the server's own log."""
        lines = re.findall(r"\[\d{3}\]: (\w+ \S+)", (self.control / "server.log").read_text())
        new, self._seen = lines[self._seen :], len(lines)
        return list(map(unquote, new))

    def expire_login_in(self, requests):
        (self.control / "countdown").write_text(str(requests))


@pytest.fixture(params=["mediawiki", "dokuwiki"])
def wiki(request, tmp_path_factory):
    name, folder, port = request.param, tmp_path_factory.mktemp(request.param), free_ports(1)[0]
    need(f"/usr/share/{name}", f"{name} php-cli php-sqlite3")
    (folder / "prepend.ini").write_text(f'auto_prepend_file = "{HERE / "expire_login.php"}"\n')
    environment = {"WIKI_PASSWORD": PASSWORD, "WIKI_CONTROL": str(folder), "PHP_INI_SCAN_DIR": f":{folder}"}
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            ["bash", HERE / f"{name}.sh", folder / "wiki", str(port)], env=os.environ | environment, stderr=output
        )
    try:
        while "started" not in log.read_text():
            assert server.poll() is None, log.read_text()
            time.sleep(0.05)
        yield Wiki(name, f"http://127.0.0.1:{port}", folder, json.loads((HERE / f"{name}.expect.json").read_bytes()))
    finally:
        server.terminate()
        server.wait()
