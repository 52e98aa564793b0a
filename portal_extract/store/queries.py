"""What the audit commands ask of a store."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from urllib.parse import unquote

import msgspec

from portal_extract.model import Removal
from portal_extract.readers.formats import HTML
from portal_extract.reasons import HELD_VERSIONS, Reason
from portal_extract.store import chain
from portal_extract.store.database import Database
from portal_extract.store.migration import FORMAT_VERSION
from portal_extract.store.records import Case, Publication, Referrers, Run, labels_in
from portal_extract.store.views import LogEntry, LogFilter, Profile, Version
from portal_extract.text.normalize import normalize
from portal_extract.utils import urls

_IS_LATEST = "p.id IN (SELECT max(id) FROM publications GROUP BY url)"
# The documents in the export, as `p`.
CURRENT = f"(SELECT * FROM publications p WHERE {_IS_LATEST} AND change IS NOT 'removed') AS p"
# Takes the result of `label_list`.
HAS_LABEL = """(:labels = '[]' OR p.access_level IN (SELECT value FROM json_each(:labels))
    OR EXISTS (SELECT 1 FROM json_each(p.audiences) WHERE value IN (SELECT value FROM json_each(:labels))))"""

_LOG = """SELECT seq, run, event, log.url, fetched_at, http_status, s.sha256,
    CASE status WHEN 'ok' THEN text_sha256 END, rule, selector, extractor, status, log.reason,
    coalesce(log.message, CASE log.reason WHEN e.reason THEN e.message END),
    change, cause, lower(hex(hash)), snapshot, extraction, e.removed
    FROM log LEFT JOIN snapshots s ON s.id = snapshot LEFT JOIN extractions e ON e.id = extraction"""
_VERSIONS = f"""SELECT p.id, run, finished_at, p.url, change, cause, fetched_at, s.sha256, text_sha256, title,
    rule, access_level, stale, linked, snapshot, extraction, stale_since, stale_reason, moved_from,
    CASE WHEN superseded IS NULL THEN p.obsolete ELSE 'superseded' END, NOT ifnull(gaps, 0),
    e.reason IS '{Reason.ERASED}', audiences, referrers
    FROM publications p
    JOIN runs ON runs.id = run JOIN snapshots s ON s.id = snapshot JOIN extractions e ON e.id = extraction"""
# A fetch is logged before its text is judged. One that the same run went on to hold changed nothing.
_NOT_HELD = """NOT (event = 'fetch' AND EXISTS (SELECT 1 FROM log later WHERE later.url_key = log.url_key
    AND later.url = log.url AND later.run = log.run AND later.event = 'settle'
    AND later.reason IN (SELECT value FROM json_each(?))))"""
_LITERAL = re.compile("[a-z0-9]+")


def _matches_in_any_spelling(glob: str, url: str) -> bool:
    """Folded as search folds words, so that الاجازات finds الإجازات and teletravail finds télétravail."""
    folded = "*".join(normalize(part) for part in unquote(glob).split("*"))
    return urls.matches((glob,), url) or urls.matches((folded,), normalize(unquote(url)))


def label_list(access: Sequence[str]) -> str:
    return json.dumps(list(access))


class Queries(Database):
    copied_run: int | None = None  # of a temporary copy: the last run that the store has too

    def last_finished_run(self) -> Run | None:
        return next(self.select(Run, "runs WHERE head NOT NULL ORDER BY id DESC LIMIT 1"), None)

    def was_upgraded(self) -> bool:
        """Whether a writer has migrated the file since it was opened here."""
        return self.format < FORMAT_VERSION and self.value("PRAGMA user_version") != self.format

    def is_of_earlier_format(self, run: int) -> bool:
        """Whether this finished run was written before the store's latest upgrade, or the store still awaits it."""
        sql = "SELECT 1 FROM runs WHERE id = ? AND last_seq <= (SELECT max(last_seq) FROM earlier_formats)"
        return self.format < FORMAT_VERSION or bool(self.rows(sql, [run]))

    def head_of(self, run: int) -> str | None:
        return next((head for (head,) in self.rows("SELECT head FROM runs WHERE id = ?", [run])), None)

    def last_configured_run(self) -> Run | None:
        """The run whose rules made the current texts, or failing that any crawl."""
        order = "coalesce(outcome, 'aborted') = 'aborted', id DESC"
        return next(self.select(Run, f"runs WHERE kind != 'review' ORDER BY {order} LIMIT 1"), None)

    def unsettled_work(self, events: Sequence[str]) -> int | None:
        """An interrupted run whose snapshots still wait to be published."""
        # Only a crawl judges a fetch. The replay that follows an erasure just sets it aside.
        judged = "SELECT max(last_seq) FROM runs WHERE kind IN ('crawl', :event) AND outcome != 'aborted'"
        sql = f"""SELECT run FROM log JOIN runs ON runs.id = run WHERE seq > coalesce(({judged}), 0)
            AND coalesce(outcome, 'aborted') = 'aborted' AND snapshot NOT NULL AND event = :event LIMIT 1"""
        return next((run for event in events for (run,) in self.rows(sql, {"event": event})), None)

    def run_finished_by(self, moment: str) -> int:
        """The last run that had ended by then, or 0."""
        return int(self.rows("SELECT coalesce(max(id), 0) FROM runs WHERE finished_at <= ?", [moment])[0][0])

    def tally(self) -> list[tuple[tuple[str, ...], int, int, int]]:
        """For each set of labels: its documents, how many are stale, and how many unlinked."""
        sql = f"SELECT access_level, audiences, count(*), sum(stale), sum(NOT linked) FROM {CURRENT} GROUP BY 1, 2"
        rows = self.rows(sql)
        return [(labels_in(label, more), count, stale, unlinked) for label, more, count, stale, unlinked in rows]

    def labels(self) -> set[str]:
        rows = self.rows("SELECT DISTINCT access_level, audiences FROM publications")
        return {label for row in rows for label in labels_in(*row)}

    def _versions(self, condition: str, **parameters: object) -> list[Version]:
        """By URL, oldest first."""
        found = []
        for *row, audiences, referrers in self.rows(f"{_VERSIONS} WHERE {condition} ORDER BY p.url, p.id", parameters):
            fields = dict(zip(Version.__struct_fields__, row, strict=False))
            fields["title"] = self.referrers_in(referrers).link_text or fields["title"]
            found.append(fields | {"audiences": labels_in(fields["access_level"], audiences)})
        with self.errors():
            return msgspec.convert(found, list[Version], strict=False)

    def versions(self, url: str) -> list[Version]:
        return self._versions("p.url = :url", url=url)

    def latest_versions(self) -> list[Version]:
        """Of each document that was ever in the export. That of one which has left is its removal."""
        return self._versions(_IS_LATEST)

    def published_in(self, run: int, change: str) -> list[Version]:
        """The documents that a run counts as new, changed, removed or unchanged."""
        if change != "unchanged":
            return self._versions("run = :run AND change = :change", run=run, change=change)
        condition = """p.id IN (SELECT max(id) FROM publications WHERE run <= :run GROUP BY url)
            AND change IS NOT 'removed' AND NOT stale AND (run < :run OR change IS NULL)"""
        return self._versions(condition, run=run)

    def profiles(self) -> list[Profile]:
        sql = f"""SELECT p.url, run, snapshot, extraction, options, hidden_percent
            FROM {CURRENT} JOIN extractions e ON e.id = extraction JOIN snapshots s ON s.id = snapshot
            WHERE media_type = ? AND NOT stale ORDER BY p.url"""
        return [Profile(*row) for row in self.rows(sql, [HTML])]

    def publication(self, publication_id: int) -> Publication:
        return self._by_id(Publication, "publications", publication_id)

    def touched(self, after: int, up_to: int) -> list[str]:
        """The URLs that these runs published anything about."""
        sql = "SELECT DISTINCT url FROM publications WHERE run > ? AND run <= ? ORDER BY +url"
        return [url for (url,) in self.rows(sql, [after, up_to])]

    def history(self, url: str) -> list[Version]:
        """The versions of a URL, after those that the document had at the addresses that it moved from."""
        history = versions = self.versions(url)
        while versions and (source := versions[0].moved_from):
            versions = [version for version in self.versions(source) if version.run < versions[0].run]
            history = [version for version in versions if version.change != "removed"] + history
        return history

    def is_extraction_of(self, extraction: int, snapshot: int, url: str) -> bool:
        """Whether the store pairs the two anywhere. `url` is the snapshot's, under which an index finds the pair."""
        pair = "snapshot = :snapshot AND extraction = :extraction"
        places = ("log WHERE url_key = :key AND", "cases WHERE", "publications WHERE", "log WHERE")
        parameters: dict[str, object] = {"snapshot": snapshot, "extraction": extraction, "key": chain.url_key(url)}
        return any(self.rows(f"SELECT 1 FROM {place} {pair} LIMIT 1", parameters) for place in places)

    def document_url(self, snapshot: int, url: str) -> str:
        """The address under which a snapshot of `url` is published. That of a renewed link is its document's first."""
        sql = "SELECT url FROM log WHERE snapshot = ? AND url IN (SELECT url FROM publications) LIMIT 1"
        return url if self.publications_of(url) else self.value(sql, snapshot) or url

    def stored_evidence(self) -> list[tuple[str, int, int | None]]:
        """Each URL with the snapshot and extraction of each of its stored fetches."""
        return self.rows("SELECT DISTINCT url, snapshot, extraction FROM log WHERE snapshot NOT NULL")

    def stored_referrers(self) -> list[tuple[str, Referrers]]:
        """Of every version of every file that was not erased."""
        sql = "SELECT DISTINCT url, referrers FROM publications JOIN blobs ON sha256 = referrers ORDER BY url"
        return [(url, self.referrers_in(blob)) for url, blob in self.rows(sql)]

    def stored_messages(self) -> list[tuple[str, str]]:
        """Each URL with each message of its log entries and its case."""
        return self.rows("SELECT url, message FROM log WHERE message NOT NULL UNION SELECT url, message FROM cases")

    def erased_row_ids(self, publication: int, unit: str) -> list[str] | None:
        """None unless that version was erased."""
        found = self.rows("SELECT ids FROM erased_rows WHERE publication = ? AND unit = ?", [publication, unit])
        return json.loads(found[0][0]) if found else None

    def format_1_messages(self, entries: Sequence[int]) -> list[int]:
        """Those of these log entries that were written in format 1 and have a message."""
        sql = "SELECT seq FROM log WHERE seq IN (SELECT value FROM json_each(?)) AND seq <= ? AND message NOT NULL"
        return [seq for (seq,) in self.rows(sql, [json.dumps(entries), self.last_seq_of_format_1()])]

    def page_urls(self) -> list[str]:
        return [url for (url,) in self.rows("SELECT url FROM pages WHERE NOT stylesheet")]

    def case(self, url: str) -> Case | None:
        return next(self.select(Case, "cases WHERE url = ?", url), None)

    def dismissed(self) -> set[tuple[str, str, int]]:
        """The URL and reason of each dismissal, with each snapshot that has the bytes it was given for."""
        dismissals = self.dismissals()
        return {(each.url, each.reason, row) for each in dismissals for row in self.snapshots_with(each.sha256)}

    def last_decision(self, url: str, event: str) -> int | None:
        """The run of the latest decision on a URL, if it was of this kind."""
        sql = """SELECT d.event, run FROM decisions d JOIN log USING (seq) WHERE d.url = ? ORDER BY seq DESC LIMIT 1"""
        return next((run for kind, run in self.rows(sql, [url]) if kind == event), None)

    def log(self, wanted: LogFilter, limit: int | None, *, newest_first: bool, removed: bool) -> Iterator[LogEntry]:
        """`wanted.url` is a stored URL or a glob, and its times are stamps."""
        fragments = lru_cache(256)(lambda blob: self.decoded(blob, list[Removal], []))
        conditions, parameters = self._log_conditions(wanted)
        order = "DESC" if newest_first else "ASC"
        sql = f"{_LOG} WHERE {' AND '.join(conditions) or 1} ORDER BY seq {order} LIMIT ?"
        with self.errors():
            for *row, blob in self.connection.execute(sql, [*parameters, -1 if limit is None else limit]):
                entry = msgspec.convert(dict(zip(LogEntry.__struct_fields__, row, strict=False)), LogEntry)
                if removed and blob:
                    entry.removed = fragments(blob)
                yield entry

    def _log_conditions(self, wanted: LogFilter) -> tuple[list[str], list[object]]:
        tests: list[tuple[str, object]] = [
            ("seq > ?", wanted.after),
            ("seq < ?", wanted.before),
            ("fetched_at >= ?", wanted.since),
            ("fetched_at <= ?", wanted.until),
            # A run's entries lie together, so its bounds stand in for an index.
            ("seq > coalesce((SELECT max(last_seq) FROM runs WHERE id < ?), 0)", wanted.run),
            ("seq <= coalesce((SELECT last_seq FROM runs WHERE id = ?), 1 << 62)", wanted.run),
            ("run = ?", wanted.run),
        ]
        for column, values in (("status", wanted.status), ("log.reason", wanted.reason), ("change", wanted.change)):
            if values:
                tests.append((f"{column} IN (SELECT value FROM json_each(?))", json.dumps(values)))
        if wanted.change:
            tests.append((_NOT_HELD, json.dumps(HELD_VERSIONS)))
        if wanted.url is not None:
            tests += self._url_conditions(wanted.url)
        used = [(sql, value) for sql, value in tests if value is not None]
        return [sql for sql, _ in used], [value for _, value in used]

    def _url_conditions(self, pattern: str) -> list[tuple[str, object]]:
        if self.is_logged(pattern):
            return [("url_key = ?", chain.url_key(pattern)), ("log.url = ?", pattern)]
        self.connection.create_function("matches", 2, cache(_matches_in_any_spelling))
        # LIKE rules out most plain addresses before Python sees them. One with escapes may have another spelling.
        literals = _LITERAL.findall(normalize(unquote(pattern)))[:50]
        return [
            ("(log.url LIKE ? OR instr(log.url, '%'))", f"%{'%'.join(literal[:200] for literal in literals)}%"),
            ("matches(?, log.url)", pattern),
        ]
