"""What one page alone suggests for its main. With other pages to compare, `review` does better."""

import json

from portal_extract.model import Options, Source
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.suggestion.blocks import BlockPage
from portal_extract.readers.html.suggestion.guess import Guess, guess_content
from portal_extract.readers.html.suggestion.rule import candidate_mains, templates
from portal_extract.readers.html.suggestion.weights import Site


def advice(source: Source, options: Options, *, has_several: bool) -> str:
    """The end of a message. `has_several` says that the page has several mains, and not none."""
    page = BlockPage(HtmlPage(source, options))
    among = (options.main or MAINS) if has_several else None
    if not (found := templates([page], Site([page]), among)):
        return ""
    keys = (
        f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in found[0].rule._asdict().items() if value
    )
    named = "" if has_several else f"; candidates: {', '.join(f'`{main}`' for main in candidate_mains(page))}"
    return f"{named}; suggested rule: {', '.join(keys)}"


def guess_and_candidates(page: HtmlPage) -> tuple[Guess | None, list[str]]:
    """For a person who looks at a page with no main. trafilatura's choice is one of the candidates."""
    guess = guess_content(blocks := BlockPage(page))
    return guess, candidate_mains(blocks, [guess.main] if guess else [])
