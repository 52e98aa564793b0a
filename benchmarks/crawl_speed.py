"""A crawl of real pages, beside Scrapy with other extractors: `python -m benchmarks.crawl_speed FOLDER [--main CSS]`.

FOLDER holds saved pages (`*.html` or `*.html.gz`), each from any site. nginx serves them on loopback under one index.
Their own links and external stylesheets point away, so each crawler fetches just these pages. With `--site`, FOLDER is
one site that was saved with its stylesheets, and is served as it is.
"""

import gzip
import secrets
import shutil
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measuring import OURS, PEER, Command, nginx, run

BASE = b'<base href="https://elsewhere.invalid/">'


def saved_pages(folder: Path) -> Iterator[bytes]:
    for path in sorted([*folder.rglob("*.html"), *folder.rglob("*.html.gz")]):
        yield gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def gather(pages: Sequence[bytes], site: Path) -> None:
    site.mkdir()
    for number, data in enumerate(pages):
        place = data.find(b">", max(data.lower().find(b"<head"), 0)) + 1
        (site / f"{number}.html").write_bytes(data[:place] + BASE + data[place:])
    links = "".join(f'<li><a href="{number}.html">Page {number}</a>' for number in range(len(pages)))
    (site / "index.html").write_text(f"<!DOCTYPE html><main><ul>{links}</ul></main>")


def add_token(site: Path) -> None:
    """End each page with a new value of a hidden field."""
    for path in site.rglob("*.html"):
        field = b'<input type="hidden" name="state" value="'
        path.write_bytes(path.read_bytes().partition(field)[0] + field + secrets.token_hex().encode() + b'">')


def cost(command: Command, store: Path, runs: int) -> tuple[float, float]:
    """The least seconds on the clock, and of CPU in all of its processes."""
    costs = []
    for _ in range(runs):
        shutil.rmtree(store, ignore_errors=True)
        costs.append(run(command))
    return min(cost.seconds for cost in costs), min(cost.cpu_seconds for cost in costs)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--site", action="store_true")
    kind.add_argument("--tokens", action="store_true", help="also time a refresh in which only a token differs")
    parser.add_argument("--main", help="a rule's main, for pages that mark none")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peers", nargs="*", default=["scrapy_trafilatura", "scrapy_resiliparse"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        site, config, store = scratch / "site", scratch / "portal.toml", scratch / "store"
        if not args.site:
            gather(list(saved_pages(args.folder)), site)
        if args.tokens:
            add_token(site)
        with nginx(args.folder.resolve() if args.site else site, scratch) as url:
            ignored = '["https://*"]' if args.site else '["*"]'
            rule = f"[[rule]]\nmain = '{args.main}'" if args.main else ""
            config.write_text(
                f'start_urls = ["{url}"]\nignore_stylesheets = {ignored}\n[fetch]\nconcurrency = 8\n{rule}'
            )
            clock, cpu = cost([*OURS, "crawl", "--config", config, "--store", store], store, args.runs)
            print(f"ours: {clock:.2f} s, {cpu:.2f} s of CPU", flush=True)
            if args.tokens:
                add_token(site)
                refresh = run([*OURS, "crawl", "--config", config, "--store", store])
                print(f"a refresh with new tokens: {refresh.cpu_seconds:.2f} s of CPU, {refresh.cpu_seconds / cpu:.0%}")
            for peer in args.peers:
                its_clock, its_cpu = cost([*PEER, peer, url], store, args.runs)
                print(
                    f"{peer}: {its_clock:.2f} s, {its_clock / clock:.1f}×; {its_cpu:.2f} s of CPU, {its_cpu / cpu:.1f}×"
                )


if __name__ == "__main__":
    main()
