from argparse import ArgumentParser, Namespace

from portal_extract.audit.output import write_file
from portal_extract.cli.common import say
from portal_extract.cli.layout import one_line
from portal_extract.cli.options import add_version, open_store
from portal_extract.utils import urls

EXAMPLE = """portal-extract evidence /regulations/loans --output loans.zip
portal-extract evidence /regulations/loans --at 2026-03-03 --section "Article 4" --output loans.zip"""


def configure(parser: ArgumentParser) -> None:
    add_version(parser)
    parser.add_argument("--section", metavar="NAME", help="the section that the printable page shows")
    parser.add_argument("--output", "-o", metavar="FILE.zip", required=True)


def run(args: Namespace) -> int:
    with open_store(args) as store:
        bundle = store.bundle(args.url, args.run_number, args.at, args.section)
    write_file(args.output, [bundle.data])
    say(one_line(f"{args.output} proves the version of {urls.readable(bundle.url)} that run {bundle.run} published."))
    say(one_line(f"It holds the whole original, with any hidden text. Its label is {bundle.access_level}."))
    if bundle.quotes_restricted:
        say("warning: the original quotes a document that has a narrower label")
    say(f"Check it with: portal-extract verify FILE.zip --head {bundle.head}")
    return 0
