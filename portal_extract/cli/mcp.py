from argparse import ArgumentParser, Namespace
from pathlib import Path

from portal_extract.cli.common import config_path, say
from portal_extract.cli.options import add_access

EXAMPLE = """portal-extract mcp --store /srv/portal/portal-store
portal-extract mcp --access internal --access HR"""


def configure(parser: ArgumentParser) -> None:
    add_access(parser, "serve the documents with this label (default: the default label alone)")


def run(args: Namespace) -> int:
    from portal_extract.integrations.mcp_server import build_server

    server, labels = build_server(Path(args.store), config_path(args), args.access)
    say(f"serving the documents labelled {', '.join(labels)} over MCP, on standard input and output")
    server.run("stdio")
    return 0
