"""Whether a new text may replace the last good one. Only the texts are compared here; versions.py has the rest."""

from collections import Counter
from functools import cached_property
from itertools import pairwise

from portal_extract.model import Content, Problem
from portal_extract.publish import error_pages
from portal_extract.publish.wording import TextLine, body_of, flat, lines_of, word_count
from portal_extract.reasons import Reason
from portal_extract.text.cleaning import quoted
from portal_extract.text.openers import is_article_heading

# Sizes are in words.
_SENTENCE = 12  # a smaller loss says nothing: one clause of a two-clause notice may be repealed
SHORT_PAGE = 150  # error and login pages are shorter than this
_MESSAGE_SHARE = 0.4  # of such a page; the rest is a heading, an apology or an address to write to
_SIGNS = 3  # different words of error pages, such as "server" and "sorry"
_SUBSTANTIAL = 40  # a text of this size is not replaced whole, title and all, by an amendment
# Unrelated texts in one language share under a tenth of their word pairs, and a rewritten regulation about a third.
_UNRELATED = 0.2
_LARGE_SHARE = 0.25  # of a text
_LOST_PER_GAINED = 3  # an edit puts back about as many words as it takes
_SHORT_RULE = 6  # the fewest that make a rule of their own
_NOTICE_LINES = 4  # with the heading
_STEM = 4  # letters; shorter words are mostly articles and prepositions


class TextChange:
    """What a new text lost and gained. Headings are not counted as text, since an outage often keeps them."""

    def __init__(self, old: Content, new: Content, struck_words: int = 0) -> None:
        """`struck_words` are newly struck out. A reader still sees them, so they are not lost."""
        self._old, self._new, self._struck = old, new, struck_words
        self._old_lines, self._new_lines = lines_of(old), lines_of(new)
        old_texts, new_texts = {line.text for line in self._old_lines}, {line.text for line in self._new_lines}
        self.added = [line for line in self._new_lines if line.text not in old_texts]
        self.removed = [line for line in self._old_lines if line.text not in new_texts]
        self._old_body, self._new_body = _body(self._old_lines), _body(self._new_lines)

    @cached_property
    def lost(self) -> int:
        """How many words of the old text are nowhere in the new one."""
        return max(0, (Counter(self._old_body) - Counter(self._new_body)).total() - self._struck)

    @cached_property
    def is_replaced(self) -> bool:
        """Whether the new text is no edit of the old: most of it is gone, or a large part gave way to a few words."""
        gained = len(_body(self.added))
        large_part = max(_SENTENCE, _LOST_PER_GAINED * gained, len(self._old_body) * _LARGE_SHARE)
        return self.lost * 2 > len(self._old_body) or self.lost >= large_part

    def doubt(self, *, is_other_type: bool = False) -> Problem | None:
        """Why the new text is not credible. `is_other_type` means that a page took a file's place, or the like."""
        if quote := self._message():
            return Problem(Reason.ERROR_PAGE, f"it now reads like an error or a login page: {quote}")
        old, new = len(self._old_body), len(self._new_body) + self._struck
        if old and not new:
            return Problem(Reason.CONTENT_LOST, "only its headings are left")
        if new * 2 < old and old - new >= _SENTENCE:
            return Problem(Reason.CONTENT_LOST, f"its text has shrunk from {old:,} words to {new:,}")
        if is_other_type and new <= SHORT_PAGE and self.is_replaced:
            return Problem(Reason.ERROR_PAGE, "a short text of another type has taken the document's place")
        is_reshaped = is_other_type or self._is_retitled() or self._has_become_a_notice()
        if old >= _SUBSTANTIAL and is_reshaped and new <= 2 * old and self._is_unrelated():
            return Problem(Reason.CONTENT_LOST, "another document, with none of its wording, has taken its place")
        # A short rule that is rewritten keeps its subject or gives a figure. A notice in any language does neither.
        text = " ".join(self._new_body)
        is_few_words = old >= _SHORT_RULE and new < min(old, _SENTENCE)
        if is_few_words and not (self._keeps_subject(text) or any(map(str.isdigit, text))):
            return Problem(Reason.CONTENT_LOST, f"a few words on another subject have taken its place: {quoted(text)}")
        return None

    def _message(self) -> str | None:
        """The new line that makes the text read as a program's message."""
        prose = [line.text for line in self.added if line.type != "CodeSnippet"]
        if not self._may_be_a_message(prose):
            return None
        # Words that the document had before are its subject, as in a regulation on maintenance.
        known = error_pages.signs(flat(" ".join(line.text for line in self._old_lines)))
        for text in prose:
            is_news = error_pages.signs(flat(text)) - known
            if error_pages.message_words([text]):
                if self.is_replaced or self.lost >= _SENTENCE or (is_news and not self._edits_a_line(text)):
                    return quoted(text)
            elif is_news and self.is_replaced and not self._is_rewritten_rule(text):
                return quoted(text)
        return None

    def _may_be_a_message(self, prose: list[str]) -> bool:
        gained = sum(word_count(flat(text)) for text in prose)
        # A help page about error messages is longer, and a program adds no article.
        if gained > SHORT_PAGE or any(is_article_heading(line.text) for line in self.added):
            return False
        least = max(1, gained * _MESSAGE_SHARE)
        # A list or table that gains a line such as "Service unavailable" describes an error; it does not report one.
        if error_pages.failure_words(line.text for line in self.added if line.type == "NarrativeText") >= least:
            return True
        return self.is_replaced or (self.lost >= _SENTENCE and error_pages.message_words(prose) >= least)

    def _edits_a_line(self, text: str) -> bool:
        """Whether a line starts with the same two words as one that is gone: "The shuttle is now unavailable"."""
        return any(flat(line.text).split()[:2] == flat(text).split()[:2] for line in self.removed)

    def _is_rewritten_rule(self, text: str) -> bool:
        """A short rule may gain one word such as "maintenance" or "password", and still be about the same thing."""
        is_short_rule = len(self._old_body) < _SUBSTANTIAL and len(error_pages.signs(flat(text))) == 1
        return is_short_rule and not _stems(self._old_body).isdisjoint(_stems(flat(text).split()))

    def _keeps_subject(self, flat_text: str) -> bool:
        old = flat(" ".join(line.text for line in self._old_lines))
        return not _stems(old.split()).isdisjoint(_stems(flat_text.split()))

    def _is_retitled(self) -> bool:
        old, new = (_stems(flat(content.title or "").split()) for content in (self._old, self._new))
        return bool(old and new) and old.isdisjoint(new)

    def _has_become_a_notice(self) -> bool:
        """Whether a few lines stand where there were articles."""
        had, has = (any(is_article_heading(line.text) for line in each) for each in (self._old_lines, self._new_lines))
        return had and not has and len(self._new_lines) <= _NOTICE_LINES

    def _is_unrelated(self) -> bool:
        pairs = set(pairwise(self._old_body))
        return len(pairs.intersection(pairwise(self._new_body))) < _UNRELATED * len(pairs)


def is_short(content: Content) -> bool:
    """Whether a text is no longer than an error page."""
    elements = content.elements
    return len(elements) <= SHORT_PAGE and sum(each.text.count(" ") + 1 for each in elements) <= SHORT_PAGE


def first_doubt(content: Content) -> Problem | None:
    """Why a text that has no earlier version is not credible."""
    if not is_short(content):
        return None
    lines = [line.text for line in lines_of(content)]
    text = flat(" ".join(lines))
    if not (signs := error_pages.signs(text)) or any(map(is_article_heading, lines)):
        return None
    # A help page may quote a message, or be headed "Login". It takes several signs to make an error page of it.
    headings = (flat(each.text) for each in content.elements if each.type == "Title")
    is_suspect = error_pages.has_message_phrase(text) or not signs.isdisjoint(headings)
    is_mostly_message = error_pages.message_words(lines) >= word_count(text) * _MESSAGE_SHARE
    if not (is_mostly_message or (is_suspect and len(signs) >= _SIGNS)):
        return None
    return Problem(Reason.ERROR_PAGE, f"it reads like an error or a login page: {quoted(' '.join(lines))}")


def _body(lines: list[TextLine]) -> list[str]:
    return flat(" ".join(body_of(lines))).split()


def _stems(words: list[str]) -> set[str]:
    return {word.removeprefix("ال")[:_STEM] for word in words if len(word) >= _STEM}
