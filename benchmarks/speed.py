"""Ours beside the peers, as whole processes on two cores: `make bench [ONLY="crawl pdf …"]`.

Needs Debian's nginx-light, python3.11-doc, debian-policy, debian-handbook and what the tests need.
"""

import gzip
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from benchmarks.corpus import files as corpus
from benchmarks.corpus.labels import read_labels
from benchmarks.crawl_speed import add_token, gather, saved_pages
from benchmarks.measuring import OURS, PEER, ROOT, Command, Cost, best, nginx, run, slow_server
from benchmarks.office_inputs import large_docx, large_xlsx
from tests.support.files import docx, pdf
from tests.support.portal import page

DOCS = Path("/usr/share/doc")
PYTHON_DOCS = DOCS / "python3.11" / "html"
# Clones of scrapinghub's and of Murrough-Foley's repository. Each page is from another site.
SAVED_PAGES = ("article-extraction-benchmark/html", "web-content-extraction-benchmark/dev/html")
REAL_PAGES = 232
Row = tuple[str, Cost, str, Cost | None]  # the work, our cost, the peer, its cost


def _beside(work: str, ours: Cost, argument: object, *peers: str) -> Iterator[Row]:
    for peer in peers:
        yield work, ours, peer.replace("_", " + "), best([*PEER, peer, argument])


def _extract(work: str, path: Path, *peers: str) -> Iterator[Row]:
    yield from _beside(work, best([*OURS, "extract", path]), path, *peers)


def _crawl_command(url: str, scratch: Path, rules: str = "", keys: str = "") -> Command:
    (scratch / "portal.toml").write_text(f'start_urls = ["{url}"]\n{keys}\n[fetch]\nconcurrency = 8\n{rules}')
    return [*OURS, "crawl", "--config", scratch / "portal.toml", "--store", scratch / "store"]


def _first(command: Command, scratch: Path) -> Cost:
    return best(command, before=lambda: shutil.rmtree(scratch / "store", ignore_errors=True))


def _crawls(site: Path, rules: str, scratch: Path, name: str) -> Iterator[Row]:
    config, store, first = scratch / "portal.toml", scratch / "store", partial(_first, scratch=scratch)
    with nginx(site, scratch) as url:
        command = _crawl_command(url, scratch, rules)
        peak = run(command, watch_memory=True).megabytes
        size = sum(file.stat().st_size for file in store.iterdir()) / 2**20
        ours = first(command)
        yield f"Refresh of {name}", best(command), "our first crawl", ours
        yield from _beside(
            f"First crawl of {name} ({peak:.0f} MB of memory, a store of {size:.0f} MB)",
            ours,
            url,
            "scrapy_trafilatura",
            "scrapy_resiliparse",
        )
        api = [sys.executable, "-c", "import portal_extract, sys; portal_extract.crawl(*sys.argv[1:])", config, store]
        yield "The same through the Python API", first(api), "the command", ours
        scrapy = [sys.executable, "-m", "scrapy", "crawl", "portal", "-a", f"config={config}", "-a", f"store={store}"]
        yield "The same through `scrapy crawl`", first([*scrapy, "-O", scratch / "feed.jsonl"]), "the command", ours


def crawl(scratch: Path) -> Iterator[Row]:
    return _crawls(PYTHON_DOCS, "", scratch, "python3.11-doc")


def real_pages(scratch: Path) -> Iterator[Row]:
    saved = (data for folder in SAVED_PAGES for data in saved_pages(corpus.CACHE / folder))
    pages = list(
        islice((data for data in saved if len(LexborHTMLParser(data).css("main,[role=main]")) == 1), REAL_PAGES)
    )
    if not pages:
        print(f"Real pages skipped: none of {', '.join(SAVED_PAGES)} is in {corpus.CACHE}", file=sys.stderr)
        return
    gather(pages, site := scratch / "site")
    with nginx(site, scratch) as url:
        ours = _first(_crawl_command(url, scratch, keys='ignore_stylesheets = ["*"]'), scratch)
        yield from _beside(f"First crawl of {len(pages)} pages with a main", ours, url, "scrapy_trafilatura")


def token_refresh(scratch: Path) -> Iterator[Row]:
    add_token(site := shutil.copytree(PYTHON_DOCS, scratch / "site"))
    with nginx(site, scratch) as url:
        command = _crawl_command(url, scratch)
        first = _first(command, scratch)
        refresh = best(command, before=lambda: add_token(site))
    yield "Refresh of python3.11-doc, with a new token in each page", refresh, "our first crawl", first


def slow_crawl(scratch: Path) -> Iterator[Row]:
    with slow_server(PYTHON_DOCS, seconds=0.2) as url:
        pages = (f"{url}{path.relative_to(PYTHON_DOCS)}" for path in PYTHON_DOCS.rglob("*.html"))
        (url_list := scratch / "urls.txt").write_text("\n".join(pages))
        ours = _first(_crawl_command(url, scratch), scratch)
        yield "python3.11-doc at 200 ms an answer", ours, "fetching alone", best([*PEER, "fetching_alone", url_list])


def arabic_crawl(scratch: Path) -> Iterator[Row]:
    site = scratch / "site"
    shutil.copytree(DOCS / "debian-handbook" / "html" / "ar-MA", site)
    rule = '[[rule]]\nmain = "body"\ndrop = [".docnav", "#title", "#banner"]'
    return _crawls(site, rule, scratch, "the Arabic debian-handbook")


def pdfs(scratch: Path) -> Iterator[Row]:
    policy = scratch / "policy.pdf"
    policy.write_bytes(gzip.decompress((DOCS / "debian-policy" / "policy.pdf.gz").read_bytes()))
    yield from _extract("policy.pdf, 193 pages", policy, "pdfplumber", "pypdfium2", "kreuzberg")


def _real_files(set_name: str, scratch: Path, peer: str) -> Iterator[Row]:
    at_hand, labels = corpus.files_by_hash(corpus.FOLDERS), read_labels()
    for entry in corpus.read_manifest(patterns=[f"{set_name}/*"]):
        if entry.name in labels and (data := corpus.bytes_of(entry, at_hand)):
            (scratch / f"{labels[entry.name].language}-{Path(entry.name).name}").write_bytes(data)
    if count := len(list(scratch.iterdir())):
        yield from _extract(f"{count} real files of the set {set_name}", scratch, peer)


def real_pdfs(scratch: Path) -> Iterator[Row]:
    return _real_files("pdf", scratch, "pdfplumber")


def real_scans(scratch: Path) -> Iterator[Row]:
    return _real_files("scans", scratch, "tesseract")


def office(scratch: Path) -> Iterator[Row]:
    large_docx(document := scratch / "large.docx")
    yield from _extract("DOCX, 9,000 paragraphs", document, "markitdown", "kreuzberg")
    large_xlsx(workbook := scratch / "large.xlsx")
    peak = run([*OURS, "extract", workbook], watch_memory=True).megabytes
    yield from _extract(f"XLSX, 50,000 × 8 (ours peaks at {peak:.0f} MB)", workbook, "markitdown", "kreuzberg")


def folders(scratch: Path) -> Iterator[Row]:
    for number in range(2000):
        (scratch / f"{number}.html").write_text(page(f"Article {number}: tools are returned by Tuesday."))
    yield from _extract("2,000 tiny pages", scratch, "trafilatura", "resiliparse")
    (files := scratch / "files").mkdir()
    for number in range(500):
        (files / f"{number}.pdf").write_bytes(pdf(f"Circular {number}"))
        (files / f"{number}.docx").write_bytes(docx(f"Circular {number}"))
    yield "1,000 tiny PDF and DOCX files", best([*OURS, "extract", files]), "", None


def start_up(scratch: Path) -> Iterator[Row]:
    small = next((ROOT / "portal_extract" / "demo").rglob("*loans*.html"))
    yield "`--help`", best([*OURS, "--help"]), "", None
    yield "`extract` of one small page", best([*OURS, "extract", small]), "", None


def _times(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s ({cost.cpu_seconds:.2f})"


def _ratios(theirs: Cost, ours: Cost) -> str:
    return f"{theirs.seconds / ours.seconds:.1f}× ({theirs.cpu_seconds / ours.cpu_seconds:.1f}×)"


def main() -> None:
    crawls = (crawl, real_pages, arabic_crawl, token_refresh, slow_crawl)
    works = {work.__name__: work for work in (*crawls, real_pdfs, real_scans, pdfs, office, folders, start_up)}
    print("| Work | Ours (CPU) | Beside | Its time (CPU) | Ratio (CPU) |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or works:
        with tempfile.TemporaryDirectory() as scratch:
            for work, ours, peer, theirs in works[name](Path(scratch)):
                beside = f"{peer} | {_times(theirs)} | {_ratios(theirs, ours)}" if theirs else "| |"
                print(f"| {work} | {_times(ours)} | {beside} |", flush=True)


if __name__ == "__main__":
    main()
