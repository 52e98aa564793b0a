"""The HTML reader against Chromium: `python -m benchmarks.html_accuracy [SITE_FOLDER ...]`.

For each site, word precision and recall of the text in its mains. Then each line of fixtures/html/visibility.txt
against the pixels that Chromium paints.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import portal_extract
from portal_extract.errors import DocumentError
from tests.readers.html import chromium, pages

SITES = [Path("/usr/share/doc/python3.11/html"), Path("/usr/share/doc/debian-policy")]


def seen_in_chromium(site: Path, cache: Path | None) -> list[dict[str, str]]:
    stored = cache / f"{'-'.join(site.parts[-2:])}.jsonl" if cache else None
    if stored and stored.exists():
        return [json.loads(line) for line in stored.read_text("utf-8").splitlines()]
    names = sorted(path.relative_to(site).as_posix() for path in site.rglob("*.html") if path.is_file())
    with chromium.browse(site) as (page, base):
        truths = [chromium.read_page(page, base, name) for name in names]
    if stored:
        stored.write_text("".join(json.dumps(truth) + "\n" for truth in truths), "utf-8")
    return truths


def compare_site(site: Path, cache: Path | None) -> None:
    truths = seen_in_chromium(site, cache)
    lost, added, shared, same_outcome = Counter[str](), Counter[str](), 0, 0
    for truth in truths:
        try:
            text, reason = portal_extract.extract(site / truth["file"]).text, None
        except DocumentError as error:
            text, reason = "", error.reason
        same_outcome += reason == truth.get("reason")
        wanted, got = Counter(truth["text"].split()), Counter(text.split())
        lost.update(wanted - got)
        added.update(got - wanted)
        shared += (wanted & got).total()
    precision, recall = shared / max(shared + added.total(), 1), shared / max(shared + lost.total(), 1)
    print(f"{site}: {len(truths)} pages, {same_outcome} with the same outcome, {shared + lost.total():,} words")
    print(f"  precision {precision:.5f}, recall {recall:.5f}")
    print(f"  added: {added.most_common(15)}\n  lost: {lost.most_common(15)}")


def compare_pixels() -> None:
    probes = pages.probes()
    agreed = 0
    with chromium.browse(pages.FIXTURES) as (page, _):
        for probe in probes:
            delivered = any("Probe" in element.text for element in pages.read(probe.html).content.elements)
            if chromium.paints(page, probe.html, "Probe") == delivered == probe.seen:
                agreed += 1
            else:
                print(f"  differs: {probe.line}")
    print(f"{agreed} of {len(probes)} ways to hide or show a word agree with Chromium's pixels")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", type=Path, help="with none: Debian's two sites, then the pixels")
    parser.add_argument("--cache", type=Path, help="a folder that keeps Chromium's answers between runs")
    arguments = parser.parse_args()
    for folder in arguments.sites or SITES:
        if folder.is_dir():
            compare_site(folder, arguments.cache)
        else:
            print(f"{folder} skipped: it is not at hand")
    if not arguments.sites:
        compare_pixels()
