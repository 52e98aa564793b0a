"""Whether the forms of a document still agree: a page is amended, and its Word copy is often forgotten.

Two forms always differ a little, by how they were read. So a difference counts only if one form was seen to change.
"""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import pairwise

from msgspec import Struct

from portal_extract.publish.documents import document_of
from portal_extract.publish.forms import Families, is_same_document, sentences, wording
from portal_extract.publish.run import OpenRun
from portal_extract.reasons import Obsolete, Reason
from portal_extract.store.database import Database
from portal_extract.store.records import Publication
from portal_extract.text.render import plain_text
from portal_extract.text.sections import article_of, split_sections
from portal_extract.text.sentences import ends_sentence
from portal_extract.utils import urls

# A page that keeps less of its length than this has become a summary, and its file may be the only whole text.
_SHORTEST_AMENDED = 0.5
_COPIED_SHARE = 0.5  # of a section: with less of it from the original, it is mostly the copy's own text
_OPEN_VERSIONS = 32
_ARTICLES_NAMED = 5


class CopyState(Struct, frozen=True):
    obsolete: Obsolete | None = None  # the mark of a document that it is a true copy of
    superseded: str | None = None  # as in Publication
    case: str | None = None  # its message


class _Version:
    def __init__(self, store: Database, publication: Publication) -> None:
        self.document = document_of(store, publication)
        self.sections = split_sections(self.document.elements)

    @cached_property
    def wordings(self) -> list[str]:
        return [wording(plain_text(section)) for section in self.sections]

    @cached_property
    def sentences(self) -> set[str]:
        return sentences(self.document.text)

    def rules(self) -> set[str]:
        """The sentences of its articles, or all of them if it has none."""
        articles = [element for element in self.document.elements if article_of(element)]
        return sentences(plain_text(articles)) or self.sentences


class Copies:
    def __init__(self, run: OpenRun, current: Mapping[str, Publication], marks: Mapping[str, Obsolete]) -> None:
        self._run, self._store, self._current, self._marks = run, run.store, current, marks
        self._open = lru_cache(_OPEN_VERSIONS)(lambda publication: _Version(run.store, publication))

    def compare(self) -> dict[str, CopyState]:
        """The state of each copy that this run may have changed, or that had a mark or a case before."""
        run = self._run
        if not (run.published or self._marks):
            return {}
        due = {url for url, case in run.cases_before.items() if case.reason == Reason.OUTDATED_COPY}
        for url, now in self._current.items():
            if now.run == run.id or now.superseded or now.obsolete != self._marks.get(url):
                due.add(url)
        if not due:
            return {}
        families = Families(self._store, run.id, relate=True)
        found = {}
        for url in families.relatives(due) & self._current.keys():
            form = families.form(url, run.id)
            originals = [each.url for each in families.originals(form, run.id)] if form else []
            if originals and url not in self._marks:
                found[url] = self._state(url, originals)
        return found

    def _state(self, url: str, originals: list[str]) -> CopyState:
        copy = self._current[url]
        for original in originals:
            if original in self._marks and self._is_true_copy(copy, self._current[original]):
                return CopyState(obsolete=self._marks[original])
        in_force = [original for original in originals if original not in self._marks]
        for original in in_force:
            if behind := self._left_behind(copy, original):
                where = self._places(copy, behind)
                message = f"the copies differ: {urls.readable(original)} was amended, and this has the old {where}"
                if self._has_shrunk(original, copy):
                    return CopyState(case=f"{message}; that one lost most of its text")
                return CopyState(superseded=" ".join(map(str, behind)), case=f"{message}, now marked as superseded")
        for original in in_force:
            # A file may have been replaced by a newer text or by an older one, so its page is not marked.
            if behind := self._left_behind(self._current[original], url):
                where = self._places(self._current[original], behind)
                message = f"the copies differ: this was changed, and {urls.readable(original)} has the earlier {where}"
                return CopyState(case=message)
        return CopyState()

    def _is_true_copy(self, copy: Publication, original: Publication) -> bool:
        """A repealed page may link to its successor, which can differ from it in one number."""
        one, other = self._open(copy), self._open(original)
        return one.rules() <= other.sentences and is_same_document(one.document, other.document)

    def _left_behind(self, publication: Publication, other_url: str) -> list[int]:
        """The sections of a document that say what the other form said before the portal changed it."""
        history = [each for each in self._store.publications_of(other_url).values() if each.change != "removed"]
        gone_sentences: set[str] = set()
        gone_sections: set[str] = set()
        known: set[str] = set()
        for earlier, later in pairwise(history):
            is_amended = later.extraction != earlier.extraction and (later.cause == "portal" or later.change == "new")
            if not is_amended or not self._run.texts.extraction(earlier.extraction).content:  # or it was erased
                continue
            old, new = self._open(earlier), self._open(later)
            if is_same_document(self._open(publication).document, old.document):
                gone_sentences |= old.sentences - new.sentences
                gone_sections |= set(old.wordings) - set(new.wordings)
                known |= old.sentences
        if not known:
            return []
        own, now = self._open(publication), self._open(self._current[other_url])
        gone_sentences -= now.sentences
        gone_sections -= set(now.wordings)
        behind = []
        for number, section in enumerate(own.sections):
            said = sentences(plain_text(section))
            is_copied = sum(map(len, said & known)) >= _COPIED_SHARE * sum(map(len, said))
            # A line that a page gains under a bare heading, such as its date, does not outdate that heading.
            is_heading = len(section) == 1 and not section[0].rows and not ends_sentence(section[0].text)
            was_duplicate = own.wordings[number] in gone_sections and not is_heading
            if was_duplicate or (is_copied and said & gone_sentences):
                behind.append(number)
        return behind

    def _has_shrunk(self, original: str, copy: Publication) -> bool:
        text, copied = self._open(self._current[original]).document.text, self._open(copy).document.text
        return len(text) < _SHORTEST_AMENDED * len(copied)

    def _places(self, publication: Publication, numbers: list[int]) -> str:
        sections = self._open(publication).sections
        articles = list(dict.fromkeys(filter(None, (article_of(sections[number][0]) for number in numbers))))
        if not articles or len(articles) > _ARTICLES_NAMED:
            return "text of one section" if len(numbers) == 1 else f"text of {len(numbers):,} sections"
        return f"text of article {', '.join(articles)}"
