"""How many real amendments are held, and how many real error pages get through.

    python benchmarks/credibility.py --history REPOSITORY... --notices FOLDER... [--list]

A repository holds Markdown texts whose commits are amendments. A folder holds error and login pages as HTML files.
Each notice is put in place of a long and of a short text from the repositories, under that text's own heading.
"""

import argparse
import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from portal_extract.extraction.extract import extract_source
from portal_extract.model import Content, Element, Options, Source
from portal_extract.publish.credibility import TextChange, first_doubt
from portal_extract.readers.formats import HTML
from portal_extract.text.render import plain_text

_SHORT, _LONG = range(15, 60), range(300, 3000)  # words
_LINK = re.compile(r"\[([^]]*)]\([^)]*\)")


def git(repository: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def content_of(markdown: str) -> Content:
    text = _LINK.sub(r"\1", re.sub(r"(?m)^(.+)\n[-=]{3,}$", r"# \1", markdown))
    elements = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("#"):
            elements.append(Element("Title", line.lstrip("# ")))
        else:
            elements.append(Element("ListItem" if line[:2] in ("* ", "- ") else "NarrativeText", line))
    return Content(elements, title=next((each.text for each in elements[:1] if each.type == "Title"), None))


def amendments(repository: Path, most: int) -> Iterator[tuple[str, Content, Content]]:
    log = git(repository, "log", "--raw", "--no-renames", "--diff-filter=M", "--format=", "--no-abbrev", "--", "*.md")
    rows = [line.split(None, 5) for line in log.splitlines() if line.startswith(":") and "README" not in line]
    for _, _, old, new, _, path in random.Random(1).sample(rows, min(most, len(rows))):
        before, after = (content_of(git(repository, "cat-file", "blob", blob)) for blob in (old, new))
        if before.elements and after.elements and plain_text(before.elements) != plain_text(after.elements):
            yield f"{path} {old[:8]} {new[:8]}", before, after


def notices(folder: Path) -> Iterator[tuple[str, Content]]:
    for path in sorted(folder.rglob("*.html")):
        source = Source(path.absolute().as_uri(), path.read_bytes(), "text/html; charset=utf-8")
        if (content := extract_source(source, HTML, Options(main="body")).content).elements:
            yield str(path), content


def words(content: Content) -> int:
    return len(plain_text(content.elements).split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", type=Path, nargs="+", required=True)
    parser.add_argument("--notices", type=Path, nargs="*", default=[])
    parser.add_argument("--most", type=int, default=300, help="amendments from each repository")
    parser.add_argument("--list", action="store_true", help="name each held amendment and each missed notice")
    args = parser.parse_args()

    texts = []
    for repository in args.history:
        tally: Counter[str] = Counter()
        for name, old, new in amendments(repository, args.most):
            texts.append(old)
            doubt = TextChange(old, new).doubt()
            verdict = doubt.reason if doubt else "published"
            tally[str(verdict)] += 1
            tally["held if new"] += bool(first_doubt(old))
            if args.list and verdict != "published":
                print(f"  {verdict} {name} {words(old)}>{words(new)}", doubt.message if doubt else "")
        print(f"{repository}: {dict(tally)}")

    chosen = random.Random(2)
    victims = {
        name: [each for each in texts if words(each) in size] for name, size in (("long", _LONG), ("short", _SHORT))
    }
    for folder in args.notices:
        tally = Counter()
        for name, notice in notices(folder):
            tally["notices"] += 1
            doubts = {"as a new page": first_doubt(notice)}
            for size, candidates in victims.items():
                old = chosen.choice(candidates)
                heading = [each for each in old.elements[:1] if each.type == "Title"]
                doubts[f"over a {size} text"] = TextChange(old, Content(heading + notice.elements, old.title)).doubt()
            tally.update(f"held {place}" for place, doubt in doubts.items() if doubt)
            if args.list and not all(doubts.values()):
                missed = ", ".join(place for place, doubt in doubts.items() if not doubt)
                print(f"  missed {missed}: {name} {words(notice)} {plain_text(notice.elements)[:200]!r}")
        print(f"{folder}: {dict(tally)}")


if __name__ == "__main__":
    main()
