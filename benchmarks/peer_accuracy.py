"""What the faster peers give up, on the project's own samples: `python -m benchmarks.peer_accuracy`."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import partial
from pathlib import Path
from statistics import mean

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import bytes_to_str, detect_encoding
from trafilatura import extract as trafilatura_text

from benchmarks import peers
from benchmarks.pdf_accuracy import word_accuracy
from portal_extract import extract
from portal_extract.model import Element
from tests.support.cases import FIXTURES, cases_in, faults

Reader = Callable[[Path], str]


def ours(path: Path) -> str:
    return extract(path).text


def printed(peer: Callable[[str], None], path: Path) -> str:
    """A file that the peer cannot read gives no text."""
    with redirect_stdout(io.StringIO()) as text, suppress(Exception):
        peer(str(path))
    return text.getvalue()


def resiliparse(path: Path) -> str:
    data = path.read_bytes()
    return extract_plain_text(bytes_to_str(data, detect_encoding(data, from_html_meta=True)), main_content=True)


def passed(folder: str, read: Reader) -> str:
    cases = [case for case in cases_in(folder) if not case.get("reason")]
    return f"{sum(not faults(case, read(case['path'])) for case in cases)} of {len(cases)}"


def right_words(read: Reader) -> str:
    files = sorted((FIXTURES / "pdf").glob("[af][ra]-*.pdf"))
    pairs = ((path.with_suffix(".txt").read_text("utf-8"), read(path)) for path in files)
    share = mean(word_accuracy(*([Element("NarrativeText", text)] for text in pair)) for pair in pairs)
    return f"{share:.0%} of words in {len(files)} files"


def main() -> None:
    kreuzberg, markitdown, pypdfium2 = (
        partial(printed, p) for p in (peers.kreuzberg, peers.markitdown, peers.pypdfium2)
    )
    pages = {"resiliparse": resiliparse, "trafilatura": lambda path: trafilatura_text(path.read_bytes()) or ""}
    for samples, score, others in (
        ("Pages", partial(passed, "html/cases"), pages),
        ("Office files", partial(passed, "office"), {"kreuzberg": kreuzberg, "markitdown": markitdown}),
        ("Arabic and Persian PDFs", right_words, {"kreuzberg": kreuzberg, "pypdfium2": pypdfium2}),
    ):
        scores = (f"{name}: {score(read)}" for name, read in {"portal-extract": ours, **others}.items())
        print(f"| {samples} | {' | '.join(scores)} |")


if __name__ == "__main__":
    main()
