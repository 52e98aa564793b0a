from argparse import ArgumentParser, Namespace

from portal_extract.audit.search import Hit
from portal_extract.cli.common import say, show
from portal_extract.cli.layout import place, styled
from portal_extract.cli.options import add_access, add_format, number, open_store, show_records
from portal_extract.cli.progress import ProgressLine
from portal_extract.text.cleaning import printable
from portal_extract.utils import urls

EXAMPLE = """portal-extract search كم مدة إشعار الاستقالة؟
portal-extract search article 12 of the leave regulation
portal-extract search '"reserved tools" return*' --access internal"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help='a question or keywords; "a phrase"; a prefix*')
    add_access(parser)
    parser.add_argument("--limit", type=number, default=20, metavar="N", help="default: 20")
    parser.add_argument("--reindex", action="store_true", help="first rebuild the index from the stored texts")
    add_format(parser)


def _describe(hit: Hit) -> None:
    notes = [hit.access_level, hit.obsolete, hit.stale and "stale", not hit.linked and "no longer linked"]
    flags = ", ".join(note for note in notes if note)
    show(f"{urls.readable(hit.link)}  [{flags}]\n  {place(hit.section, hit.page)}")
    parts, position = [], 0
    for start, end in hit.marks:
        parts += [printable(hit.snippet[position:start]), styled(hit.snippet[start:end], "bold")]
        position = end
    print(f"    {''.join(parts)}{printable(hit.snippet[position:])}")
    for exception in hit.exceptions:
        print(f"    {printable(exception)}")
    print()


def run(args: Namespace) -> int:
    with open_store(args) as store:
        if args.reindex:
            with ProgressLine() as progress:
                store.reindex(progress)
            say("the search index was rebuilt")
            if not args.query:
                return 0
        hits = store.search(" ".join(args.query), args.access, args.limit + 1)
    show_records(args, hits[: args.limit], _describe)
    if not hits:
        say("no section holds any of these words, or each phrase in quotes")
    elif len(hits) > args.limit:
        say(f"these are the best {args.limit}; --limit gives more")
    return 0
