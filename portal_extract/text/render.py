"""Elements as plain text and as Markdown."""

from collections.abc import Iterable

from portal_extract.model import Element


def plain_text(elements: Iterable[Element]) -> str:
    return "\n".join([element.text for element in elements])


def markdown(elements: Iterable[Element]) -> str:
    return "\n\n".join([element.text for element in elements])
