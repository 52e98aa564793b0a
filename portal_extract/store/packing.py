"""Turning an extraction into what the store keeps. This runs in the workers, to spare the crawling process."""

import sys
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import msgspec

from portal_extract.extraction.cache_key import extractor_version, options_text
from portal_extract.extraction.extract import extract_source, sha256
from portal_extract.model import Content, Options, Passage, Problem, Removal, Source
from portal_extract.store.records import Extracted
from portal_extract.text.fingerprint import fingerprint, tokens
from portal_extract.text.normalize import normalize
from portal_extract.text.render import plain_text
from portal_extract.text.repeal import is_repealed_article, notice_of
from portal_extract.text.sections import SEPARATOR, article_of, split_sections
from portal_extract.text.stems import WORD, stem

if TYPE_CHECKING:
    from portal_extract.readers.html.dom.landmarks import ParsedPage

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SECTION_BITS = 24
_MOST_TOKENS_KEPT = 1 << 17  # about 20 MB, and more than the vocabulary of a portal
_EXCEPTION = "!"  # at the end of the token of a passage
REPEALED_KEY = "_repealed"
BARE_KEY = "_bare"  # of a section that is only its heading
# Of a section: its words; those of their stems that differ from them; and its title, its headings and its keys.
SearchTexts = tuple[str, str, str]
ZstdError = zstd.ZstdError


class Blob(msgspec.Struct, frozen=True):
    sha256: str
    compressed: bytes


class Packed(msgspec.Struct):
    record: Extracted
    content: Blob | None = None
    removed: Blob | None = None
    search_texts: list[SearchTexts] = []  # one for each section


class LeftOut(msgspec.Struct, frozen=True, gc=False):
    """What the store keeps of a Passage. It has none of the text, so an erasure has nothing more to remove."""

    key: str  # its fingerprint, which a date or a counter in it does not move
    exact: str  # the start of its hash
    words: int
    kind: str
    is_exception: bool


class _ElementText(msgspec.Struct, gc=False):
    text: str


class _ContentText(msgspec.Struct, gc=False):
    elements: list[_ElementText]


def text_in(content: bytes) -> str:
    """The plain text of a stored Content. Leaving its other fields unread makes this several times quicker."""
    return "\n".join([element.text for element in msgspec.json.decode(content, type=_ContentText).elements])


def compress(data: bytes) -> bytes:
    return zstd.compress(data, 3)


def decompress(data: bytes) -> bytes:
    return zstd.decompress(data)


def search_rowid(content_blob_id: int, section_number: int) -> int:
    return content_blob_id << SECTION_BITS | section_number


def _json_blob(value: object) -> Blob:
    data = msgspec.json.encode(value)
    return Blob(sha256(data), compress(data))


def identity(content: Content) -> str:
    # Generated anchors and metadata dates can differ on every request.
    seen = [(e.type, e.text, e.page, e.section, e.level, e.rows) for e in content.elements]
    return sha256(msgspec.json.encode([content.title, seen]))


def article_key(number: str) -> str:
    """A token for the index. No word of a text has an underscore."""
    return "_".join(["", *WORD.findall(normalize(number))])


def search_texts(content: Content) -> list[SearchTexts]:
    @cache
    def with_stems(headings: str) -> str:
        return " ".join(_words_and_stems(headings))

    title, rows = content.title or "", []
    for section in split_sections(content.elements):
        above, _, heading = section[0].section.rpartition(SEPARATOR)
        context = [with_stems(title), with_stems(above.removeprefix(title)), with_stems(heading.removeprefix(title))]
        if article := article_of(section[0]):
            context.append(article_key(article))
        if is_repealed_article(section):
            context.append(REPEALED_KEY)
        elif len(section) == 1 and section[0].type == "Title":
            context.append(BARE_KEY)
        rows.append((*_words_and_stems(plain_text(section)), " ".join(context)))
    return rows


def _words_and_stems(text: str) -> tuple[str, str]:
    words = normalize(text).replace("_", " ")
    return words, "".join(map(_OTHER_STEMS.__getitem__, tokens(words)))


class _OtherStems(dict[str, str]):
    """The stems of a token's words that differ from them. For every word of a text, `lru_cache` is too slow."""

    def __missing__(self, token: str) -> str:
        if len(self) >= _MOST_TOKENS_KEPT:
            self.clear()
        self[token] = "".join([f"{each} " for word in WORD.findall(token) if (each := stem(word)) != word])
        return self[token]


_OTHER_STEMS = _OtherStems()


def exact_hash(text: str) -> str:
    return sha256(text.encode())[:8]


@lru_cache(maxsize=1024)  # every page has the site's footer
def _token(passage: Passage) -> str:
    text, kind = passage.text, passage.kind + (_EXCEPTION if passage.is_exception else "")
    return f"{fingerprint(text)}:{exact_hash(text)}:{len(text.split())}:{kind}"


def left_out_in(asides: str) -> list[LeftOut]:
    """From `Extracted.asides`. Formats 1 and 2 have bare fingerprints there, which tell too little."""
    tokens = (token.split(":") for token in asides.split() if ":" in token)
    return [
        LeftOut(key, exact, int(words), kind.removesuffix(_EXCEPTION), kind.endswith(_EXCEPTION))
        for key, exact, words, kind in tokens
    ]


def pack_failure(key: str, media_type: str, options: Options, problem: Problem) -> Packed:
    """The record of an extraction that gave nothing at all."""
    settings = options_text(media_type, options)
    return Packed(Extracted(key, extractor_version(media_type), settings, problem.reason, problem.message))


def repack(record: Extracted, content: Content, removed: list[Removal]) -> Packed:
    """An extraction with some of its text dropped. It keeps its identity, so the next fetch is still no change."""
    blob, removed_blob, text = _json_blob(content), _json_blob(removed), plain_text(content.elements)
    record = msgspec.structs.replace(
        record, title=content.title, text_sha256=sha256(text.encode()), content=blob.sha256, removed=removed_blob.sha256
    )
    return Packed(record, blob, removed_blob, search_texts(content))


def extract_and_pack(
    key: str, extractor: str, source: Source, media_type: str, options: Options, parsed: "ParsedPage | None" = None
) -> Packed:
    extraction = extract_source(source, media_type, options, parsed)
    content, problem = extraction.content, extraction.problem
    text = plain_text(content.elements)
    content_blob = _json_blob(content) if content.elements else None
    removed_blob = _json_blob(extraction.removed) if extraction.removed else None
    hidden = sum(len(removal.text) for removal in extraction.removed if removal.kind == "hidden")
    record = Extracted(
        key=key,
        extractor=extractor,
        options=options_text(media_type, options),
        reason=problem.reason if problem else None,
        message=problem.message if problem else None,
        selector=extraction.selector,
        title=content.title,
        text_sha256=sha256(text.encode()) if content_blob else None,
        identity=identity(content) if content_blob else None,
        fingerprint=fingerprint(text) if content_blob else None,
        content=content_blob.sha256 if content_blob else None,
        removed=removed_blob.sha256 if removed_blob else None,
        hidden_links=tuple(extraction.hidden_links),
        hidden_percent=100 * hidden // (hidden + len(text) or 1),
        asides=" ".join(map(_token, extraction.left_out)),
        words=text.count(" ") + len(content.elements),
        gaps=len(content.gaps),
        obsolete=notice[0] if (notice := notice_of(content)) else None,
    )
    return Packed(record, content_blob, removed_blob, search_texts(content))
