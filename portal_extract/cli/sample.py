import secrets
from argparse import ArgumentParser, Namespace
from itertools import count

from portal_extract.audit.sample import Sample
from portal_extract.cli.common import say, show
from portal_extract.cli.layout import counted, indented, place, styled
from portal_extract.cli.options import add_access, add_format, number, open_store, show_records
from portal_extract.utils import urls

EXAMPLE = """portal-extract sample
portal-extract sample 20 --seed 7 --access internal"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("count", nargs="?", type=number, default=5, metavar="COUNT", help="default: 5")
    parser.add_argument("--seed", type=number, help="the same seed picks the same paragraphs of the same export")
    parser.add_argument("--run", dest="run_number", type=number, metavar="RUN", help="default: the latest run")
    add_access(parser)
    add_format(parser)


def _describe(position: int, sample: Sample) -> None:
    print(styled(f"{position}. {urls.readable(sample.link)}", "bold"))
    box = f", {sample.box[1]:.0f} pt from the top and {sample.box[0]:.0f} from the left" if sample.box else ""
    pages = sorted({piece.page for piece in sample.boxes})
    rest = f", running on to page {pages[-1]}" if len(pages) > 1 else f", {sample.where}" if sample.where else ""
    show(f"  extracted from {place(sample.section, sample.page)}{box}{rest}:\n{indented(sample.text)}")
    if sample.excerpt:
        show(f"  source, line {sample.line}:\n{indented(sample.excerpt)}")
    show()


def run(args: Namespace) -> int:
    seed = secrets.randbelow(1_000_000) if args.seed is None else args.seed
    with open_store(args) as store:
        run_number = store.status(runs=0).run if args.run_number is None else args.run_number
        samples = store.sample(args.count, seed, args.access, run_number)
    positions = count(1)
    show_records(args, samples, lambda sample: _describe(next(positions), sample))
    short = ", which is all there are" if len(samples) < args.count else ""
    say(f"{counted(len(samples), 'paragraph')}{short}; `--run {run_number} --seed {seed}` picks them again")
    return 0
