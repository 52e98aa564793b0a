"""Time, memory and growth of the store on generated portals: `python -m benchmarks.scale [DOCUMENTS…]`."""

import os
import random
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import OURS, ROOT, nginx, run
from tests.support.files import docx, pdf

_LETTERS = ("abcdefghijklmnopqrstuvwxyzéè", "ابتثجحخدذرزسشصضطظعغفقكلمنهوي")
_PER_INDEX = 200
_LONG_AGO = 1_700_000_000


def generate(site: Path, documents: int) -> None:
    """Eight in ten are pages of about 6 KB, in Latin or Arabic letters; the rest are PDF and DOCX files."""
    chance = random.Random(documents)
    latin, arabic = (["".join(chance.choices(each, k=chance.randint(2, 9))) for _ in range(5000)] for each in _LETTERS)
    # Random letters in a PDF would look like a broken font map, and be recognised.
    english = re.findall("[a-z]+", (ROOT / "fixtures" / "pdf" / "sentences" / "en.txt").read_text("utf-8"))
    menu = "".join(f'<a href="/index{n}.html">{latin[n]}</a>' for n in range(min(20, documents // _PER_INDEX)))

    def page(body: str) -> bytes:
        head = '<!doctype html><meta charset="utf-8"><title>Rules</title><link rel="stylesheet" href="/site.css">'
        return f"{head}<nav>{menu}</nav><main>{body}</main><footer>Legal office</footer>".encode()

    def article(number: int, words: list[str]) -> str:
        return f'<h2>Article {number}</h2><p>{" ".join(chance.choices(words, k=70))}</p><p class="old">{words[0]}</p>'

    def write(name: str, data: bytes) -> str:
        (site / name).write_bytes(data)
        os.utime(site / name, (_LONG_AGO, _LONG_AGO))
        return f'<li><a href="/{name}">{name}</a>'

    def document(number: int) -> str:
        if number % 10 < 8:
            words = chance.choice((latin, arabic))
            return write(f"rule{number}.html", page("".join(article(n, words) for n in range(1, 9))))
        suffix, make = (("pdf", pdf), ("docx", docx))[number % 2]
        return write(f"file{number}.{suffix}", make(" ".join(chance.choices(english, k=8))))

    site.mkdir()
    write("site.css", b".old { display: none }")
    links = [document(number) for number in range(documents)]
    lists = ("".join(links[start : start + _PER_INDEX]) for start in range(0, documents, _PER_INDEX))
    write("index.html", page("".join(write(f"index{n}.html", page(items)) for n, items in enumerate(lists))))


def measure(documents: int, scratch: Path) -> str:
    site, store = scratch / "site", scratch / "store"
    generate(site, documents)
    with nginx(site, scratch) as url:
        crawl = [*OURS, "crawl", url, "--store", store]
        first = run(crawl, watch_memory=True)
        size = (store / "portal.sqlite").stat().st_size
        refresh = run(crawl, watch_memory=True)
    growth = ((store / "portal.sqlite").stat().st_size - size) / len(list(site.iterdir()))
    return (
        f"| {documents:,} | {first.seconds:.0f} s | {1000 * first.seconds / documents:.1f} ms "
        f"| {refresh.seconds:.0f} s | {max(first.megabytes, refresh.megabytes):.0f} MB "
        f"| {size / 2**20:.0f} MB | {growth:.0f} bytes |"
    )


def main() -> None:
    print("| Documents | First crawl | Each | Refresh | Peak memory | Store | A refresh adds, per URL |")
    print("|---|---|---|---|---|---|---|")
    for documents in map(int, sys.argv[1:] or (5000, 50_000)):
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(documents, Path(scratch)), flush=True)


if __name__ == "__main__":
    main()
