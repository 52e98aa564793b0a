"""Fold text as the search index does."""

import sys
from argparse import ArgumentParser, Namespace

from portal_extract.text.decoding import decode
from portal_extract.text.normalize import VERSION, normalize

EXAMPLE = 'portal-extract normalize "الإجازةُ السنويّة ٣٠ يومًا"\nportal-extract normalize < queries.txt'


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="default: each line of standard input")
    parser.add_argument("--version", action="store_true", help="print the version of the folding rules")


def run(args: Namespace) -> int:
    if args.version:
        print(VERSION)
    elif args.text and args.text != ["-"]:
        print(normalize(" ".join(args.text)))
    else:
        lines = decode(sys.stdin.buffer.read()).splitlines()
        sys.stdout.writelines(normalize(line) + "\n" for line in lines)
    return 0
