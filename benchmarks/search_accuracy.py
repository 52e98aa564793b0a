"""How often `search` finds the answer to a typed question, on real laws: `python -m benchmarks.search_accuracy`.

corpus/questions.json has sets of model-labelled questions, each with the documents that are searched. An answer is
other people's words, so only its length and its hash are recorded. A hit counts if it is from the right document and
has the answer within 3,000 characters around its snippet.
"""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

import portal_extract
from benchmarks.corpus import files
from benchmarks.words import words
from portal_extract.audit.search import Hit

QUESTIONS = files.ROOT / "corpus" / "questions.json"
HITS = 5
BEFORE_SNIPPET, WINDOW = 1000, 3000  # characters


class Question(msgspec.Struct):
    kind: str
    document: str
    question: str
    answer_length: int
    answer_hash: str

    def is_answered_by(self, hit: Hit) -> bool:
        if not hit.source.endswith(f"/{self.document}"):
            return False
        text = " ".join(hit.text.split())
        start = max(0, min(text.find(hit.snippet.strip("… ")[:60]) - BEFORE_SNIPPET, len(text) - WINDOW))
        found = letters(text[start : start + WINDOW])
        return any(digest(found[at : at + self.answer_length]) == self.answer_hash for at in range(len(found)))


class QuestionSet(msgspec.Struct):
    name: str
    documents: list[str]  # names in the corpus's manifest
    questions: list[Question]


def letters(text: str) -> str:
    return "".join(words(text))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def crawled(documents: dict[files.Entry, bytes]) -> Iterator[portal_extract.Store]:
    """A link shows only the file's name, so a title has to come from the document."""
    with TemporaryDirectory() as scratch:
        site, store = Path(scratch, "site"), Path(scratch, "store")
        for entry, data in documents.items():
            (site / entry.name).parent.mkdir(parents=True, exist_ok=True)
            (site / entry.name).write_bytes(data)
        links = "".join(f'<p><a href="/{entry.name}">{Path(entry.name).name}</a>' for entry in documents)
        (site / "index.html").write_text(f"<main>{links}</main>")
        rules = [{"match": f"/{entry.name}", "main": entry.main} for entry in documents if entry.main]
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            start = f"http://127.0.0.1:{server.server_port}/"
            portal_extract.crawl({"start_urls": [start], "rule": [{"match": "/", "index": False}, *rules]}, store)
            server.shutdown()
        with portal_extract.Store(store) as opened:
            yield opened


def report(asked: QuestionSet, store: portal_extract.Store) -> None:
    answered = [
        (each.kind, [each.is_answered_by(hit) for hit in store.search(each.question, limit=HITS)])
        for each in asked.questions
    ]
    for kind in [*sorted({kind for kind, _ in answered}), "all"]:
        found = [hits for own, hits in answered if kind in (own, "all")]
        first, listed = sum(any(hits[:1]) for hits in found), sum(map(any, found))
        print(f"| {asked.name} | {kind} | {len(found)} | {first} | {listed} |", flush=True)


def main() -> None:
    at_hand = files.files_by_hash(files.FOLDERS)
    manifest = {entry.name: entry for entry in files.read_manifest()}
    print("| Questions | Kind | Count | Answer first | In the first five |\n|---|---|--:|--:|--:|")
    for asked in msgspec.json.decode(QUESTIONS.read_bytes(), type=list[QuestionSet]):
        entries = [manifest[name] for name in asked.documents]
        documents = {entry: data for entry in entries if (data := files.bytes_of(entry, at_hand))}
        if missing := len(entries) - len(documents):
            print(f"| {asked.name} | skipped: {missing} files are not at hand; run `make corpus ARGS=--download` |")
            continue
        with crawled(documents) as store:
            report(asked, store)


if __name__ == "__main__":
    main()
