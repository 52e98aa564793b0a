"""Nothing that a user can type or meet is undocumented."""

import re
from pathlib import Path
from typing import get_args

import msgspec
import pytest

import portal_extract
from portal_extract.cli import COMMANDS, build_parser
from portal_extract.config import Config
from portal_extract.presets import preset_names
from portal_extract.reasons import Reason

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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
    (row,) = re.findall(rf"^\| `{name}\b.*", doc("commands.md"), re.M)
    assert not [option for option in re.findall(r"--[\w-]+", usage) if option not in f"{row} --config --store"]


def test_each_config_key_is_documented():
    text = "".join(doc(name) for name in ("configuration.md", "sign-in.md", "scheduling.md"))
    assert not [key for key in keys_of(Config) if not re.search(rf"`\[*{key}\]*`|\b{key} = ", text, re.M)]


def test_each_reason_is_documented():
    assert not [reason for reason in Reason if f"| `{reason}` |" not in doc("reasons.md")]


def test_each_preset_is_documented():
    assert not [name for name in preset_names() if f"`{name}`" not in doc("platforms.md")]


def test_each_public_name_is_documented():
    assert not [name for name in portal_extract.__all__ if not re.search(rf"\b{name}\b", doc("python.md"))]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_each_page_is_listed_and_its_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text("utf-8"), flags=re.S)
    assert not [link for link in re.findall(r"\]\((?!https?:)([^)#]+)", prose) if not (path.parent / link).exists()]
    assert path == PAGES[0] or f"(docs/{path.name})" in PAGES[0].read_text("utf-8")
