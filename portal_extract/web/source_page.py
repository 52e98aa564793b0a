"""A stored page whose marks point to its stored elements and removals. This runs in the workers."""

import re

from rapidfuzz.distance import Indel

from portal_extract.audit.history import Evidence
from portal_extract.extraction.cache_key import extractor_version
from portal_extract.extraction.extract import extract_source
from portal_extract.model import Options, Source
from portal_extract.readers import formats
from portal_extract.readers.html.evidence.marked_page import annotate

_START_TAG = re.compile(r"<[^<>]* data-pe=[^<>]*>")  # in a marked page, no text or value holds a bare < or >
_MARK = re.compile(r' data-pe="(\w+)" data-pe-(element|removal)="(\d+)"')
_CUT_LATER = ("teaser", "volatile")
_NO_REMOVAL = -1  # the attribute must stay, since it makes the dropped text visible


def marked_page(source: Source, options: Options, evidence: Evidence) -> str:
    """The reader numbers its marks by today's reading. The stored one differs if lines were cut from it later, or if
    another release made it. Each mark then gets the number of the same stored text, or none."""
    page, extracted = annotate(source, options), evidence.extracted
    teasers = {removal.text: index for index, removal in enumerate(evidence.removed) if removal.kind in _CUT_LATER}
    if not extracted or (not teasers and extracted.extractor == extractor_version(evidence.snapshot.media_type)):
        return page
    today = extract_source(source, formats.HTML, options)
    texts, stored = [each.text for each in today.content.elements], [each.text for each in evidence.content.elements]
    in_store = set(stored)
    uncut = ["\n".join(line for line in text.split("\n") if text in in_store or line not in teasers) for text in texts]
    elements = _paired(uncut, stored)
    removals = _paired([each.text for each in today.removed], [each.text for each in evidence.removed])

    def renumbered(mark: re.Match[str]) -> str:
        kind, target, index = mark[1], mark[2], int(mark[3])
        if target == "removal":
            return f' data-pe="{kind}" data-pe-removal="{removals.get(index, _NO_REMOVAL)}"'
        if index in elements:
            return f' data-pe="{kind}" data-pe-element="{elements[index]}"'
        if (teaser := teasers.get(texts[index].partition("\n")[0])) is not None:
            return f' data-pe="rule" data-pe-removal="{teaser}"'
        return f' data-pe="{kind}"'

    return _START_TAG.sub(lambda tag: _MARK.sub(renumbered, tag[0]), page)


def _paired(today: list[str], stored: list[str]) -> dict[int, int]:
    """Equal texts, in the same order on both sides."""
    blocks = Indel.opcodes(today, stored).as_matching_blocks()
    return {start + step: stored_start + step for start, stored_start, size in blocks for step in range(size)}
