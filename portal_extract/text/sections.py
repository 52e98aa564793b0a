"""Heading paths."""

from collections.abc import Iterable
from itertools import groupby

from portal_extract.model import Element


def split_sections(elements: Iterable[Element]) -> list[list[Element]]:
    return [list(group) for _, group in groupby(elements, lambda element: element.section)]
