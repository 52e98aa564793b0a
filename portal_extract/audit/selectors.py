"""Stored or fetched pages as the material of a suggested rule."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from portal_extract.config import Config, rule_for
from portal_extract.errors import DocumentError
from portal_extract.extraction.extract import extract_despite_sheets
from portal_extract.model import Options, Source
from portal_extract.readers.html.css.css_path import escaped
from portal_extract.readers.html.dom.tree import class_names
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.suggestion.blocks import BlockPage
from portal_extract.readers.html.suggestion.rule import SuggestedRule, templates
from portal_extract.readers.html.suggestion.weights import Site
from portal_extract.text.render import plain_text


class TriedRule(NamedTuple):
    rule: SuggestedRule
    settled: int  # how many of the pages it suits
    sample: str  # the text of the first of them


def block_page(source: Source, options: Options) -> BlockPage | None:
    with suppress(DocumentError):  # past a limit that has been lowered since
        return BlockPage(HtmlPage(source, options))
    return None


def text_under(source: Source, options: Options, rule: SuggestedRule) -> str:
    """What the page would give. A missing stylesheet is another case, which no main settles."""
    options = replace(options, main=rule.main, drop=options.drop + rule.drop, title=rule.title or options.title)
    return plain_text(extract_despite_sheets(source, options).content.elements)


def suggest_rule(sources: Sequence[Source], config: Config) -> TriedRule | None:
    """The rule for the commonest template of these pages."""
    read = ((block_page(source, rule_for(config, source.url).options), source) for source in sources)
    pages = {page: source for page, source in read if page}
    if not (found := templates(list(pages), Site(list(pages)))):
        return None
    rule, members = found[0]
    return TriedRule(rule, len(members), text_under(pages[members[0]], members[0].options, rule))


def mark_of(
    members: Sequence[BlockPage], others: Sequence[BlockPage], main: str | None, rivals: Iterable[str]
) -> str | None:
    """A selector for `when`, that all the members match and none of the others. `rivals` are the others' mains."""
    by_class = [f"body.{escaped(name)}" for name in class_names(members[0].body.node.attrs.sget("class"))]
    for mark in [main, *by_class, f"html:not(:has({', '.join(dict.fromkeys(rivals))}))"] if main else by_class:
        if all(page.matches(mark) for page in members) and not any(page.matches(mark) for page in others):
            return mark
    return None
