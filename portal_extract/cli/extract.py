import sys
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import asdict

from portal_extract.cli.common import NEEDS_A_PERSON, config_of, describe_removals, json_line, say
from portal_extract.cli.layout import indented
from portal_extract.cli.progress import ProgressLine
from portal_extract.config import Config, rule_for, with_main
from portal_extract.errors import UsageError
from portal_extract.extraction.batch import extract_all, stop_workers
from portal_extract.extraction.inputs import Input, walk
from portal_extract.model import Document, Removal
from portal_extract.text.cleaning import printable

EXAMPLE = """portal-extract extract rules.pdf
portal-extract extract --main '#content' --explain https://intranet.example/loans
portal-extract extract --format jsonl ./regulations > documents.jsonl"""


class Output(NamedTuple):
    ok: bool
    data: bytes
    message: str


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="PATH_OR_URL")
    parser.add_argument("--format", choices=("markdown", "text", "jsonl"), default="markdown")
    parser.add_argument("--main", metavar="SELECTOR", help="the element that holds a page's content")
    parser.add_argument("--explain", action="store_true", help="also give each dropped fragment, and why it went")


@dataclass(frozen=True)
class Presenter:
    """It is called in the worker that has read the document."""

    form: str
    explain: bool
    several: bool
    config: Config

    def __call__(self, document: Document, removed: list[Removal], item: Input | None) -> Output:
        ok = document.status == "ok"
        notes = [] if ok else [f"{document.source}: {document.status} ({document.reason}): {document.message}"]
        if self.explain and item and document.reason == "no_main":
            return self._with_guess(document, item, notes)
        if self.form == "jsonl":
            record = asdict(document) | {"removed": removed} if self.explain else document
            return Output(ok, json_line(record), "".join(notes))
        if self.explain:
            notes.append(f"{document.source}: read from {document.selector or document.media_type}")
            notes.append(describe_removals(removed))
        text = document.text if self.form == "text" else document.markdown
        framed = f"==> {document.source} <==\n{text.rstrip()}\n\n" if self.several else f"{text.rstrip()}\n"
        return Output(ok, printable(framed).encode() if ok else b"", "\n".join(notes))

    def _with_guess(self, document: Document, item: Input, notes: list[str]) -> Output:
        """What trafilatura would read of a page with no main. That goes where no reader takes it for the text."""
        from portal_extract.readers.html.page import HtmlPage
        from portal_extract.readers.html.suggestion.advice import guess_and_candidates

        guess, candidates = guess_and_candidates(HtmlPage(item.source, rule_for(self.config, item.source.url).options))
        if self.form == "jsonl":
            more = {"removed": [], "candidates": candidates, "guess": guess and guess._asdict()}
            return Output(False, json_line(asdict(document) | more), notes[0])
        if guess:
            notes.append(f"candidates, with trafilatura's choice: {', '.join(f'`{main}`' for main in candidates)}")
            notes.append(f"A guess by trafilatura, from `{guess.main}`. It is NOT delivered, and may hold hidden text:")
            notes.append(indented(guess.text))
        return Output(False, b"", "\n".join(notes))


def run(args: Namespace) -> int:
    from portal_extract.crawl.engine.sources import load  # not at the top, since each worker imports this module

    config = with_main(config_of(args), args.main)
    names = [name for given in args.inputs for name in walk(given)]
    if not names:
        raise UsageError(f"no documents in {', '.join(args.inputs)}")
    line, code, presenter = ProgressLine(), 0, Presenter(args.format, args.explain, len(names) > 1, config)
    try:
        for output in extract_all(load(names, config), config, presenter, line.pages_of):
            line.clear()
            sys.stdout.buffer.write(output.data)
            if output.message:
                sys.stdout.flush()
                say(output.message)
            code = code if output.ok else NEEDS_A_PERSON
    finally:
        stop_workers()
    return code
