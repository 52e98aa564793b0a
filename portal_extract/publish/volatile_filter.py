"""Takes the volatile lines out of a visit's extraction, before it is recorded. volatile.py decides which they are."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from msgspec.structs import replace

from portal_extract.errors import DocumentError
from portal_extract.model import Content, Options, Removal
from portal_extract.publish import volatile
from portal_extract.publish.credibility import TextChange
from portal_extract.publish.line_pairs import Line
from portal_extract.publish.texts import Texts
from portal_extract.publish.visit import Visit
from portal_extract.publish.wording import flat
from portal_extract.readers import formats
from portal_extract.readers.html.css.rule_selectors import select
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.store import chain, packing
from portal_extract.store.database import Database
from portal_extract.store.packing import Packed
from portal_extract.store.records import MovingLine, Publication, Snapshot, Watched

# The key of a text without its volatile lines is the key of the whole text, this, and a digest.
_CUT = "~"
_Extract = Callable[[Snapshot, bytes | None, Options], Awaitable[Packed]]


class VolatileFilter:
    def __init__(self, store: Database, texts: Texts, published: Mapping[str, Publication], extract: _Extract) -> None:
        self._store, self._texts, self._published, self._extract = store, texts, published, extract

    async def apply(self, visit: Visit, options: Options) -> volatile.Watch | None:
        """Set the visit's `watched`, and replace its extraction if lines are left out. Files have no such lines."""
        known = visit.known
        if not (known and known.extraction and visit.packed and visit.snapshot):
            return None
        watched = known.watched
        visit.watched = watched and replace(watched, is_all_that_changed=False)
        whole, last = visit.packed, (watched and watched.extraction) or known.extraction
        before = self._published.get(visit.url)
        if visit.problem or visit.snapshot.media_type != formats.HTML or not self._texts.extraction(last).content:
            return None
        if not watched and self._texts.extraction(last).identity == whole.record.identity:
            return None
        content, lines = self._store.content(whole), watched.lines if watched else []
        old = volatile.as_fetched(self._texts.content(last), lines)
        watch = volatile.Watch(old, lines, volatile.plain_lines(content), ages=visit.again is not None)
        is_kept = self._kept_by_rule(visit, options) if watch.lines else lambda _: False
        watch.spare(is_kept)
        if watch.has_unexplained and (second := await self._again(visit, options)) and watch.differs_from(second):
            watch.learn_from(second, await self._again(visit, options))
            watch.spare(is_kept)
        rest, removals = volatile.cut(content, watch.left_out)
        if all(each.type == "Title" for each in rest.elements):  # what moves is the document itself
            watch.spare(lambda line: line.rest is not None)
            rest, removals = content, []
        if before and self._is_doubtful(before, content, rest):
            return None  # the lines of an error page say nothing about those of the document
        visit.watched = Watched(list(watch.lines.values())) if watch.lines else None
        if visit.watched and removals:
            good = volatile.plain_lines(self._texts.content(before.extraction)) if before else []
            visit.watched.is_all_that_changed = watch.is_all_that_differs(good)
            visit.packed = self._packed(whole, rest, removals)
        return watch

    def _is_doubtful(self, before: Publication, whole: Content, rest: Content) -> bool:
        """The published text may have its volatile lines or lack them, so either form may be the like of it."""
        good = self._texts.content(before.extraction)
        is_same = self._texts.extraction(before.extraction).identity == packing.identity(rest)
        return not is_same and all(TextChange(good, each).doubt() for each in (rest, whole))

    async def _again(self, visit: Visit, options: Options) -> list[Line]:
        """The lines of another fetch, which is not recorded. Empty if it gave none."""
        other = await visit.again() if visit.again else None
        if other is None or other.problem or other.snapshot is None or other.snapshot == visit.snapshot:
            return []
        packed = await self._extract(other.snapshot, other.data, options)
        return [] if packed.record.reason else volatile.plain_lines(self._store.content(packed))

    def _kept_by_rule(self, visit: Visit, options: Options) -> Callable[[MovingLine], bool]:
        """Whether a line lies in an element that `keep` names, or holds one."""
        assert visit.snapshot
        kept: list[str] = []
        with suppress(DocumentError):
            if options.keep:
                data = visit.data or self._store.blob(visit.snapshot.sha256)
                tree = parse(data, visit.snapshot.content_type, options.limits)
                kept = [_letters(node.text()) for selector in options.keep for node in select(tree, selector)]
        return lambda line: any(each in _letters(line.text) or _letters(line.text) in each for each in kept if each)

    def _packed(self, whole: Packed, rest: Content, removals: list[Removal]) -> Packed:
        key = f"{whole.record.key}{_CUT}{chain.digest([each.text for each in removals])[:16]}"
        record = replace(whole.record, key=key, identity=packing.identity(rest))
        return packing.repack(record, rest, [*self._store.removals(whole), *removals])


def _letters(text: str) -> str:
    return flat(text).replace(" ", "")
