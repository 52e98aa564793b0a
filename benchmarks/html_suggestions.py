"""How often the suggested rule is right: `python -m benchmarks.html_suggestions [FOLDER] [--pages N]`.

FOLDER is a checkout of scrapinghub/article-extraction-benchmark, or the `dev` folder of
Murrough-Foley/web-content-extraction-benchmark, of which the articles and documentation are used. Each page gets its
rule from that page alone, as if it had no main. A rule is right if the text that it delivers holds 90% of the labelled
words, and 80% of that text is labelled. The words of the title count for neither.
"""

import gzip
import json
import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpus import files
from portal_extract.audit.selectors import suggest_rule
from portal_extract.config import Config
from portal_extract.model import Source

LEAST_RECALL, LEAST_PRECISION = 0.9, 0.8


def labelled(folder: Path) -> Iterator[tuple[Path, str]]:
    if (single := folder / "ground-truth.json").exists():
        yield from (
            (folder / "html" / f"{name}.html.gz", each["articleBody"])
            for name, each in json.loads(single.read_text()).items()
        )
    for path in sorted(folder.glob("ground-truth/*.json")):
        record = json.loads(path.read_text())
        kind = record.get("_internal", {}).get("page_type", {})
        if isinstance(kind, dict) and kind.get("primary") in ("article", "documentation"):
            yield folder / "html" / f"{path.stem}.html.gz", record["ground_truth"].get("main_content", "")


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=files.CACHE / "article-extraction-benchmark")
    parser.add_argument("--pages", type=int)
    args, counts = parser.parse_args(), Counter[str]()
    if not args.folder.is_dir():
        print(f"Suggested rules skipped: clone scrapinghub/article-extraction-benchmark to {args.folder}")
        return
    for path, text in [pair for pair in labelled(args.folder) if pair[1]][: args.pages]:
        data = gzip.decompress(path.read_bytes())
        best = suggest_rule([Source("https://saved.test/", data, "text/html; charset=utf-8")], Config())
        title = re.search(rb"<title[^>]*>([^<]*)", data)
        wanted = words(text)
        found = words(best.sample if best else "") - (
            words(title[1].decode(errors="replace") if title else "") - wanted
        )
        common = (found & wanted).total()
        recall, precision = common / max(wanted.total(), 1), common / max(found.total(), 1)
        outcome = "too little" if recall < LEAST_RECALL else "too much" if precision < LEAST_PRECISION else "right"
        counts[outcome] += 1
        if outcome != "right":
            print(f"{path.name[:12]}: {outcome}, recall {recall:.2f}, precision {precision:.2f}: {best and best.rule}")
    print(dict(counts), f"{counts['right'] / counts.total():.0%} right")


if __name__ == "__main__":
    main()
