"""Open the local audit site."""

import signal
from argparse import ArgumentParser, Namespace
from pathlib import Path

from portal_extract.cli.common import config_of, config_path, say
from portal_extract.cli.options import number
from portal_extract.web.server import serve

EXAMPLE = "portal-extract serve\nportal-extract serve --store demo-store --port 8765"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=lambda text: number(text, 65535), default=0, help="on 127.0.0.1; default: any free one"
    )


def run(args: Namespace) -> int:
    def announce(address: str) -> None:
        print(address, flush=True)
        say("Open this address in a browser. Anyone on this machine who has it can read the store. Ctrl-C stops.")

    config_of(args)  # a wrong config is told now
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    serve(Path(args.store), config_path(args), args.port, announce)
    return 0
