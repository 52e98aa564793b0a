import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import portal_extract
from portal_extract.extraction.cache_key import code_alone

PACKAGE = Path(portal_extract.__file__).parent
VERSIONS = """
from portal_extract.extraction.cache_key import extractor_version
print(*map(extractor_version, ("text/html", "application/pdf", "application/msword")))
"""


def statements(source):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(getattr(node, "body", None), list):
            node.body = [s for s in node.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
    return ast.dump(tree)


def test_only_comments_and_docstrings_are_left_out():
    source = b'"""Module."""\n\nA = "#fff"  # white\n\n\ndef f():\n'
    source += b'    """It\'s\n    long."""\n    # why\n    return """#1"""\n'
    assert code_alone(source) == b'A = "#fff"\ndef f():\n    return """#1"""'
    for path in sorted((PACKAGE / "text").glob("*.py")):
        assert statements(code_alone(path.read_bytes())) == statements(path.read_bytes()), path


def test_each_format_is_keyed_on_what_can_change_its_result(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "portal_extract")
    (tmp_path / "tessdata").mkdir()

    def versions():
        environment = os.environ | {"TESSDATA_PREFIX": str(tmp_path / "tessdata")}
        return subprocess.check_output([sys.executable, "-c", VERSIONS], cwd=tmp_path, env=environment).split()

    def changed_by(path, addition):
        before = versions()
        with path.open("a") as file:
            file.write(addition)
        return [old != new for old, new in zip(before, versions(), strict=True)]

    assert changed_by(copy / "readers/pdf/reader.py", "\n# A comment.\n") == [False, False, False]
    assert changed_by(copy / "readers/html/reader.py", "\nLIMIT = 1\n") == [True, False, True]
    assert changed_by(tmp_path / "tessdata/ara.traineddata", "model") == [False, True, True]
    (library := tmp_path / "playa_pdf-99.dist-info").mkdir()
    (library / "METADATA").write_text("Name: playa-pdf\nVersion: 99")
    assert changed_by(library / "METADATA", ".1") == [False, True, True]
    before = versions()
    for name in ("numpy", "pillow"):
        (library := tmp_path / f"{name}-99.dist-info").mkdir()
        (library / "METADATA").write_text(f"Name: {name}\nVersion: 99")
    assert versions() == before
