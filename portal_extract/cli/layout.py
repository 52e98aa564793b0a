"""Audit records as text for people."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from portal_extract.cli.common import show
from portal_extract.text.cleaning import printable
from portal_extract.utils import urls

if TYPE_CHECKING:
    from portal_extract.audit.diff import SectionDiff
    from portal_extract.audit.words import DiffSpan

_COLOURS = {"bold": "1", "removed": "31", "added": "32"}
_BRACKETS = {"removed": "[-{}-]", "added": "{{+{}+}}"}
_CONTEXT_WORDS = 12


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def abridged(lines: Sequence[str], most: int, remedy: str) -> list[str]:
    """The first lines of a listing. `remedy` follows the number of the others, and says how to see them."""
    return [*lines[:most], f"  and {len(lines) - most:,} more{remedy}"] if len(lines) > most else list(lines)


def one_line(text: str) -> str:
    """Portal text must not be able to forge a line of a listing."""
    return " ".join(text.split())


def indented(text: str, margin: str = "    ") -> str:
    return "\n".join(margin + line for line in text.splitlines())


def styled(text: str, style: str) -> str:
    """Text that is safe to print, in colour on a terminal."""
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_COLOURS[style]}m{printable(text)}\x1b[0m" if has_colour else printable(text)


def place(section: str, page: int | None) -> str:
    return ", ".join(filter(None, (f"page {page}" if page else "", one_line(section)))) or "the opening"


def show_fields(fields: Iterable[tuple[str, object]]) -> None:
    for name, value in fields:
        if value is not None:
            show(f"{name + ':':<13} {one_line(str(value))}")


def show_changes(heading: str, url: str, notes: list[str], sections: "list[SectionDiff]") -> None:
    print(styled(f"{urls.readable(url)}: {one_line(heading)}", "bold"))
    for note in notes:
        show(f"  {one_line(note)}")
    for section in sections:
        was = f" (was: {one_line(section.old_section)})" if section.old_section else ""
        show(f"  {section.change}: {place(section.section, section.page)}{was}")
        if section.change != "moved":
            print(indented("".join(_marked(section.spans))))
        for before, after in section.figures:
            # On lines of their own, since an arrow between right-to-left texts points either way.
            print(f"    ! number or date was: {styled(one_line(before) or '(none)', 'removed')}")
            print(f"    ! number or date now: {styled(one_line(after) or '(none)', 'added')}")
    show()


def _marked(spans: "list[DiffSpan]") -> Iterator[str]:
    for index, span in enumerate(spans):
        if span.kind != "same":
            text = span.text.strip("\n") or "¶"
            before, _, after = span.text.partition(text) if text != "¶" else ("", "", "\n")
            yield before + styled(_BRACKETS[span.kind].format(text), span.kind) + after
            continue
        words = span.text.split(" ")
        head, tail = _CONTEXT_WORDS * (index > 0), _CONTEXT_WORDS * (index < len(spans) - 1)
        if len(words) > head + tail + _CONTEXT_WORDS:
            words = [*words[:head], "…", *words[len(words) - tail :]]
        yield printable(" ".join(words))
