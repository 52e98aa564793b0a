"""Nothing that a user can type or meet is undocumented."""

import re
from pathlib import Path
from typing import get_args

import msgspec
import pytest

import portal_extract
from portal_extract.audit.rows import ChunkRow, ElementRow
from portal_extract.cli import COMMANDS, build_parser
from portal_extract.config import Config
from portal_extract.model import Document, Element
from portal_extract.presets import preset_names
from portal_extract.reasons import Reason

ROOT = Path(__file__).parents[2]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "training" / "README.md", *MANUAL]


def doc(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def keys_of(table):
    for field in msgspec.structs.fields(table):
        yield field.encode_name
        for inner in (field.type, *get_args(field.type)):
            if isinstance(inner, type) and issubclass(inner, msgspec.Struct):
                yield from keys_of(inner)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_and_option_is_documented(name, capsys):
    with pytest.raises(SystemExit):
        build_parser(name).parse_args([name, "--help"])
    usage, _, rest = capsys.readouterr().out.partition("\n\n")
    assert f"portal-extract {name}" in rest.partition("example:")[2]
    (row,) = re.findall(rf"^\| `{name}\b.*", doc("commands.md").partition("## Python")[0], re.M)
    assert not [option for option in re.findall(r"--[\w-]+", usage) if option not in f"{row} --config --store"]


def test_each_config_key_is_documented():
    text = "".join(doc(name) for name in ("configuration.md", "access.md", "nightly.md"))
    assert not [key for key in keys_of(Config) if not re.search(rf"`\[*{key}\]*`|\b{key} = ", text, re.M)]


def test_each_reason_is_documented():
    first_cells = " ".join(re.findall(r"^\| [^|]*", doc("troubleshooting.md"), re.M))
    assert not [reason for reason in Reason if f"`{reason}`" not in first_cells]


def test_each_preset_is_documented():
    assert not [name for name in preset_names() if f"`{name}`" not in doc("setup.md")]


def test_each_public_name_is_documented():
    assert not [name for name in portal_extract.__all__ if not re.search(rf"\b{name}\b", doc("commands.md"))]


@pytest.mark.parametrize("record", [Document, Element, ChunkRow, ElementRow])
def test_each_field_is_documented(record):
    written = [field.name for field in msgspec.structs.fields(record) if field.default is not msgspec.UNSET]
    assert not [name for name in written if f"`{name}`" not in doc("formats.md")]


def test_each_page_is_listed():
    assert not [path.name for path in MANUAL if f"(docs/{path.name})" not in (ROOT / "README.md").read_text("utf-8")]


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_each_link_leads_to_a_file_and_a_heading(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text("utf-8"), flags=re.S)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = path.parent / (name or path.name)
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"


def test_each_file_on_the_map_of_the_code_exists():
    package = ROOT / "portal_extract"
    the_map = doc("architecture.md").partition("## How a crawl works")[2].partition("## Use it as")[0]
    names = re.findall(r"`([\w/]+(?:\.py|\.sql|/))`", the_map)
    assert names
    assert not [name for name in names if name != "portal_extract/" and not any(package.rglob(name.rstrip("/")))]
