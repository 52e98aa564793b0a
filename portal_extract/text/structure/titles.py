"""The title that a document shows: of the blocks of its front matter, the one with the most points."""

import re

from msgspec import Struct

from portal_extract.model import Element
from portal_extract.text.cleaning import clean_line
from portal_extract.text.markers import starts_item
from portal_extract.text.normalize import normalize
from portal_extract.text.openers import heading_label, read_opener
from portal_extract.text.repeal import in_name
from portal_extract.text.sentences import ends_sentence
from portal_extract.text.structure.candidates import CLEARLY_LARGER, PLAIN, Heading
from portal_extract.text.structure.front_matter import (
    FRONT_LINES,
    LONGEST_TITLE,
    WORDS,
    Block,
    FrontMatter,
    may_be_subtitle,
)
from portal_extract.text.structure.paragraphs import Lines
from portal_extract.text.structure.title_words import (
    CONTACT,
    NOT_TITLE,
    STARTS_WITH_INSTRUMENT,
    SUBJECT,
    names_instrument,
)

_SITE_SEPARATOR = re.compile(r"\s+(?:[|–—»«·•/-]|::)\s+")
_FILE_NAME = re.compile(
    r"(?i)\.(?:docx?|pdf|xlsx?|pptx?|xml|rtf|odt|indd|html?)\b|^microsoft \w+ -|^(?=\S*+$).*(?:[_\\]|\d{4})"
)
_INNER_STOP = re.compile(r"[^\W\d]{4}\. [^\W\d]")  # after a word that is too long for an abbreviation
_REMARK = re.compile(r"[(\[].*[)\]]")
_NOTE = re.compile(r"^[(\[]|\d{4}")  # under a title: a remark, or the date of a version

_TITLE_WORDS = 15
_LAW_TITLE_WORDS = 45  # it may name the laws that it amends
_SHORT_TITLE_WORDS = 4  # "Circular of the Secretary General" needs the subtitle under it
_KIND_WORDS = 3  # "PROJET DE LOI" names only a kind of text
_LETTERHEAD_ROWS = 6
_PROSE_PER_POINT = 150  # characters of sentences above a block

_ENOUGH = 2.0
_CONFIRMED_DECLARATION = 3.5  # beats a first line and one heading among many, and loses to a top heading


class _Points:
    """What each kind of evidence adds to a block."""

    ONLY_H1 = 10.5
    TOP_HEADING = 3  # one of several h1, or the only one of the highest level
    LOWER_HEADING = 0.5
    FIRST = 2
    LARGEST = 3  # a smaller block gets its share
    EMPHASISED = 1
    CENTRED = 1
    CAPITALS = 0.5
    DECLARED_TOO = 3
    INSTRUMENT = 3.5  # for naming a law, a policy or the like
    NUMBERED = 1.5  # for giving its number too
    PUBLISHER = -2.5  # for naming a ministry, a university or a series instead
    SENTENCE = -4
    ONE_WORD = -1
    TOO_LONG = -3
    ITEM_OR_REMARK = -2
    LATER_PAGE = -1
    AFTER_RECITALS = -2.5  # some countries put the title there; elsewhere a line there names an attached text
    MOST_FOR_PROSE_ABOVE = -3


class ShownTitle(Struct, frozen=True):
    text: str
    first: int = -1  # its lines; none for a declared title that only the text's words confirm
    last: int = -1


def choose_title(lines: Lines, candidates: list[Heading], declared: str | None) -> ShownTitle | None:
    """What a file declares is often a site's name or a template's title, so it counts as far as the text agrees."""
    front = FrontMatter(lines, candidates)
    if len(front.blocks) == 1 and front.blocks[0].first.level == 1 == front.levels[1]:  # most web pages, quickly
        return _whole_title(front, 0, [])
    names = [] if not declared or _FILE_NAME.search(declared) else _declared_names(clean_line(declared))
    folded_names = [normalize(name) for name in names]
    scores = [_score(block, front, folded_names) for block in front.blocks]
    best = max(scores, default=0)
    if names and best <= _CONFIRMED_DECLARATION and (confirmed := _confirmed(names, lines, front)):
        return confirmed
    if best < _ENOUGH:
        return _subject(front) or _in_letterhead(lines)
    block = front.blocks[place := scores.index(best)]
    may_be_letterhead = not (block.names_instrument or block.first.is_authored)
    return (_subject(front) if may_be_letterhead else None) or _whole_title(front, place, names)


def _score(block: Block, front: FrontMatter, declared: list[str]) -> float:
    look = _for_heading_style(block, front) if block.first.is_authored else _for_look(block, front) + _for_form(block)
    confirmation = _Points.DECLARED_TOO if any(_agree(name, block) for name in declared) else 0
    return look + _for_wording(block, front) + _for_place(block, front) + confirmation


def _is_issuer(block: Block, front: FrontMatter) -> bool:
    """A body's name is the title where no other heading has its rank, as on a committee's own page."""
    return block.names_publisher and not (block.first.is_authored and front.is_alone(block))


def _for_wording(block: Block, front: FrontMatter) -> float:
    if block.names_instrument:
        return _Points.INSTRUMENT + (_Points.NUMBERED if block.is_numbered else 0)
    return _Points.PUBLISHER if _is_issuer(block, front) else 0


def _for_heading_style(block: Block, front: FrontMatter) -> float:
    level, is_alone = block.first.level, front.is_alone(block)
    if not is_alone and block.first.text.endswith(":"):  # it leads into a part of a form
        return _Points.LOWER_HEADING
    if level == 1:
        return _Points.ONLY_H1 if is_alone else _Points.TOP_HEADING
    return _Points.TOP_HEADING if is_alone and level == min(front.levels) else _Points.LOWER_HEADING


def _for_look(block: Block, front: FrontMatter) -> float:
    larger, is_centred, is_emphasised = block.prominence
    score = _Points.LARGEST * min(larger / max(front.largest, CLEARLY_LARGER), 1)
    if is_emphasised or block.first.level:
        score += _Points.EMPHASISED
    if is_centred:
        score += _Points.CENTRED
    if block.first.text.isupper():
        score += _Points.CAPITALS
    return score


def _for_form(block: Block) -> float:
    is_large = block.prominence.larger >= CLEARLY_LARGER
    most_words = _LAW_TITLE_WORDS if block.names_instrument or block.prominence != PLAIN else _TITLE_WORDS
    score = 0.0
    if not is_large and _reads_as_sentence(block):
        score += _Points.SENTENCE
    if block.first.folded.partition("(")[0].count(" ") > most_words:
        score += _Points.TOO_LONG
    if " " not in block.folded:
        score += _Points.ONE_WORD
    if (starts_item(block.first.text) and not block.first.opens_excerpt) or _REMARK.fullmatch(block.first.text):
        score += _Points.ITEM_OR_REMARK
    return score


def _reads_as_sentence(block: Block) -> bool:
    """A title may end in a full stop or a colon after a number, or where it is short and stands out."""
    text = block.first.text
    if text.lstrip(" -")[:1].islower() or (text[-1] in ",،" and not block.names_instrument):
        return True
    if text.count(" ") > _TITLE_WORDS and _INNER_STOP.search(text) and not STARTS_WITH_INSTRUMENT.match(block.folded):
        return True
    is_numbered = block.is_numbered or block.first.opens_excerpt
    is_display = block.prominence.centred and block.prominence.emphasised and text[-1] != ":"
    return ends_sentence(text) and not (is_numbered or is_display)


def _for_place(block: Block, front: FrontMatter) -> float:
    """The first block may be a page's header. Then the next one stands out more."""
    if block.first.index > front.recitals:
        return _Points.AFTER_RECITALS
    if block.opens_text and not _is_issuer(block, front):
        following = front.blocks[front.blocks.index(block) + 1 :][:1]
        is_outdone = any(below.is_attached and below.prominence > block.prominence for below in following)
        return 0 if is_outdone and not block.first.is_authored else _Points.FIRST
    if block.first.prose_above and block.prominence == PLAIN and not (block.first.level or block.is_numbered):
        return _Points.MOST_FOR_PROSE_ABOVE  # it is a line of the text, or a link to another
    score = max(-block.first.prose_above / _PROSE_PER_POINT, _Points.MOST_FOR_PROSE_ABOVE)
    return score + (0 if block.first.element.page == front.blocks[0].first.element.page else _Points.LATER_PAGE)


def _agree(declared: str, block: Block) -> bool:
    if declared in (block.folded, block.first.folded):
        return True
    if block.opens_text and block.first.is_authored and block.folded.startswith(declared) and in_name(block.first.text):
        return True  # the heading adds a status to the declared name
    is_start = declared.startswith(block.folded) or (" " in declared and block.folded.startswith(declared))
    return is_start and block.names_instrument and " " in block.folded


def _whole_title(front: FrontMatter, best: int, declared: list[str]) -> ShownTitle:
    """A cover often sets the kind of text apart from its subject: "Harbour Club", and under it "Bylaws"."""
    blocks, block = front.blocks, front.blocks[best]
    pairs = [blocks[start : start + 2] for start in (best - 1, best) if 0 <= start < len(blocks) - 1]
    pair = next((pair for pair in pairs if _are_one_title(pair[0], pair[1], front)), [block])
    lines = [line for each in pair for line in each.lines]
    text = " ".join(_label(line.text) for line in lines).rstrip(" ,،")
    if block.names_instrument and not block.first.is_authored and text.count(" ") < _KIND_WORDS:
        text = _fuller_title(text, blocks[best:], declared)
    # Lines that were passed over, such as a date, stay outside the heading.
    first = last = lines[0].index
    while any(line.index == last + 1 for line in lines):
        last += 1
    return ShownTitle(text if len(text) <= LONGEST_TITLE else text[:LONGEST_TITLE] + "…", first, last)


def _are_one_title(above: Block, below: Block, front: FrontMatter) -> bool:
    if not below.is_attached or below.first.is_authored or PLAIN in (above.prominence, below.prominence):
        return False
    if above.first.is_authored:
        return above.names_publisher and (below.is_bare_kind or (below.is_numbered and front.is_alone(above)))
    if below.names_instrument:  # its subject is the larger line above it; its publisher is that only of a bare kind
        is_subject = above.prominence.larger > below.prominence.larger and not above.names_publisher
        is_short = below.folded.count(" ") < _TITLE_WORDS and not CONTACT.search(below.folded)
        return not above.names_instrument and is_short and (below.is_bare_kind or is_subject)
    return _is_subtitle_of(above, below, front)


def _is_subtitle_of(above: Block, below: Block, front: FrontMatter) -> bool:
    is_short = above.names_instrument and above.folded.count(" ") < _SHORT_TITLE_WORDS and not above.is_numbered
    is_subtitle = may_be_subtitle(below.first) and not below.names_publisher and above.lines[-1].is_near(below.first)
    return is_short and is_subtitle and not _NOTE.search(below.folded) and front.has_own_look(below)


def _fuller_title(kind: str, blocks: list[Block], declared: list[str]) -> str:
    """A cover may show only "PROJET DE LOI" at its largest size, and the whole title further down."""
    shown = " ".join(block.folded for block in blocks)
    names = [name for name in declared if all(word in shown for word in WORDS.findall(normalize(name)))]
    names += [_label(block.first.text) for block in blocks if not ends_sentence(block.first.text)]
    return next((name for name in names if normalize(name).startswith(normalize(kind) + " ")), kind)


def _subject(front: FrontMatter) -> ShownTitle | None:
    """A circular in the form of a letter has no title, but says what it is about."""
    above_text = (block.first for block in front.blocks if block.first.prose_above < _PROSE_PER_POINT)
    found = (SUBJECT.match(line.folded) and line.text.partition(":")[2] for line in above_text)
    return next((ShownTitle(_label(subject)[:LONGEST_TITLE]) for subject in found if subject), None)


def _in_letterhead(lines: Lines) -> ShownTitle | None:
    """A letterhead is often a small table, with the title in one of its cells."""
    tables = [element.rows for element in lines.elements[:2] if element.rows and len(element.rows) <= _LETTERHEAD_ROWS]
    for cell in (cell for rows in tables for row in rows for cell in row):
        is_name = 0 < cell.count(" ") < _TITLE_WORDS and not ends_sentence(cell)
        if is_name and STARTS_WITH_INSTRUMENT.match(normalize(cell)):
            return ShownTitle(_label(cell))
    return None


def _declared_names(declared: str) -> list[str]:
    """A window's title joins the page's name to the site's. A status, as in "Leave - repealed", stays with the name."""
    parts = [name for name in _SITE_SEPARATOR.split(declared) if name]
    if len(parts) > 1 and not in_name(parts[0]) and in_name(named := " - ".join(parts[:2])) and not in_name(parts[1]):
        parts[:2] = [named]
    return [*parts, declared] if len(parts) > 1 else parts


def _confirmed(names: list[str], lines: Lines, front: FrontMatter) -> ShownTitle | None:
    """The first name that has most of its words in the text, or names a law. An excerpt declares its whole code."""
    text, is_excerpt = _opening(lines.elements), any(block.first.opens_excerpt for block in front.blocks[:1])
    for name in names[: max(len(names) - 2, 1)]:  # without the site's name, and the whole that holds it
        words = WORDS.findall(folded := normalize(name))
        is_shown = 2 * sum(word.removesuffix("s") in text for word in words) >= len(words) > 0
        is_enough = is_shown or (not is_excerpt and len(words) > 1 and names_instrument(folded))
        if is_enough and not NOT_TITLE.match(folded) and not read_opener(name):
            return ShownTitle(name)
    return None


def is_weak_title(title: str | None) -> bool:
    """One that names no law, policy or the like may be a letterhead's line or the first heading."""
    return not title or not names_instrument(normalize(title))


def is_better_title(name: str, title: str, elements: list[Element]) -> bool:
    """Whether the name that a portal gives to a file beats the weak title that was found in it.

    A link may say anything, such as "the new rules". So it must name a kind of text that the file's opening confirms.
    """
    words = WORDS.findall(folded := normalize(name))
    if len(words) < 2 or not names_instrument(folded) or all(word in normalize(title) for word in words):
        return False
    opening = _opening(elements)
    return all(word.removesuffix("s") in opening for word in words)


def _opening(elements: list[Element]) -> str:
    return normalize(" ".join([element.text[:LONGEST_TITLE] for element in elements[:FRONT_LINES]]))


def _label(text: str) -> str:
    label = heading_label(text)
    return f"{label}." if text.endswith(("Inc.", "Ltd.", "No.")) else label
