from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from portal_extract.cli.common import NEEDS_A_PERSON, config_of, say, write_jsonl

if TYPE_CHECKING:
    from portal_extract.extraction.workers import WorkerPool

EXAMPLE = """portal-extract crawl https://intranet.example/regulations/
portal-extract crawl --config portal.toml --json"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("urls", nargs="*", metavar="URL", help="default: the config's start_urls")
    parser.add_argument("--main", metavar="SELECTOR", help="the element that holds each page's content")
    parser.add_argument("--json", action="store_true", help="print the run summary as one line of JSON")
    parser.add_argument("--full", action="store_true", help="download everything again, whatever its ETag says")
    parser.add_argument("--accept-removals", action="store_true", help="confirm the removals that are held")


def run(args: Namespace) -> int:
    from portal_extract.crawl.pages.workers import page_workers

    if Path(args.store).exists():
        return _crawl(args, None)
    with page_workers(start=True) as workers:  # on the other cores, while this one imports Scrapy
        return _crawl(args, workers)


def _crawl(args: Namespace, workers: "WorkerPool | None") -> int:
    import signal

    from portal_extract.cli.progress import ProgressLine
    from portal_extract.cli.summary import describe_run
    from portal_extract.config import with_main, with_start_urls
    from portal_extract.crawl.engine.run import CrawlOptions
    from portal_extract.crawl.engine.runner import run_crawl
    from portal_extract.errors import UsageError
    from portal_extract.operate.notify import notify
    from portal_extract.publish.report import no_run_summary

    config = with_main(with_start_urls(config_of(args), args.urls), args.main)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a service manager's stop is as clean as Ctrl-C
    with ProgressLine() as line:
        options = CrawlOptions(Path(args.store), args.full, args.accept_removals, line.update, workers=workers)
        crawl = run_crawl(config, options)
    if isinstance(crawl.error, UsageError):
        raise crawl.error
    if args.json:
        write_jsonl([crawl.report.summary() if crawl.report else no_run_summary()])
    if crawl.report:
        say(describe_run(crawl.report, args.store, with_cases=crawl.error is None))
    if outcome := crawl.error or crawl.report:
        notify(config, outcome)
    if crawl.error:
        raise crawl.error
    return NEEDS_A_PERSON if crawl.report and crawl.report.needs_a_person else 0
