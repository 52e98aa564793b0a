"""`init`'s preview: a short trial crawl into a temporary store, summed up by URL pattern."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from portal_extract.audit.review import LOSSES
from portal_extract.audit.store import Store
from portal_extract.config import Config
from portal_extract.crawl.engine.run import CrawlOptions
from portal_extract.crawl.engine.runner import run_crawl
from portal_extract.crawl.engine.trial import TRIAL_FILE, TRIAL_OVER, Trial
from portal_extract.crawl.filters.url_patterns import glob_of
from portal_extract.publish.report import DELIVERED
from portal_extract.reasons import Reason
from portal_extract.utils import urls

_SECONDS = 20  # someone is waiting
_PATTERNS = 8  # shown in each group
_GROUPS = ("Would be delivered", "Files, not opened yet", "Would need a person", "Not reached yet", "Would be left out")


def preview(config: Config, pages: int) -> Iterator[str]:
    """The lines to print. Nothing is kept of what was fetched."""
    config = replace(config, limits=replace(config.limits, seconds=_SECONDS), fetch=replace(config.fetch, retries=0))
    # No other origin is contacted before the user has read the config.
    outside = tuple(f"{origin}/*" for origin in config.stylesheet_origins)
    config = replace(config, stylesheet_origins=(), ignore_stylesheets=config.ignore_stylesheets + outside)
    with TemporaryDirectory(prefix="portal-extract-", ignore_cleanup_errors=True) as folder:
        run = run_crawl(config, CrawlOptions(Path(folder), trial=Trial(pages, _SECONDS)))
        losing = _losing_prose(Path(folder)) if run.report else []
    if run.error or run.report is None:
        yield f"No preview: {run.error}"
        return
    groups: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    causes: Counter[str] = Counter()
    for url, cause in sorted(run.report.outcomes.items()):
        groups[_group_of(cause)][glob_of(url)].append(url)
        causes[cause] += _group_of(cause) == _GROUPS[-1]
    whole = "the first pages" if TRIAL_OVER in causes else "all pages"
    yield f"\nPreview, from {whole} that the start URL leads to:"
    for name in filter(groups.__contains__, _GROUPS[:-1]):
        yield from _table(name, groups[name], run.report.outcomes if name == _GROUPS[2] else {})
    if losing:
        yield (
            f"Warning: {len(losing):,} of them would lose text that no other page repeats, such as "
            f"{_path(losing[0])}. After a crawl, `portal-extract review` shows it."
        )
    if left_out := (+causes).most_common():
        yield f"{_GROUPS[-1]}: {', '.join(f'{count:,} {cause}' for cause, count in left_out)}"
    yield "To keep only some patterns, or to leave some out, add them to include or exclude.\n"


def _losing_prose(folder: Path) -> list[str]:
    with Store(folder) as store:
        groups = [group for group in store.review(suggest=False) if group.reason in LOSSES]
    return [case.url for group in groups for case in group.cases]


def _group_of(cause: str) -> str:
    named = {DELIVERED: _GROUPS[0], TRIAL_FILE: _GROUPS[1], TRIAL_OVER: _GROUPS[3]}
    needs_a_person = any(cause == reason and reason.status != "skipped" for reason in Reason)
    return named.get(cause) or _GROUPS[2 if needs_a_person else -1]


def _table(name: str, by_pattern: dict[str, list[str]], causes: dict[str, str]) -> Iterator[str]:
    ranked = sorted(by_pattern.items(), key=lambda entry: -len(entry[1]))
    yield f"{name}:"
    for pattern, members in ranked[:_PATTERNS]:
        example = f"  such as {_path(members[0])}" if len(members) > 1 else ""
        cause = f"  ({causes[members[0]]})" if causes else ""
        yield f"  {len(members):5,}  {_path(pattern if example else members[0])}{example}{cause}"
    if rest := ranked[_PATTERNS:]:
        yield f"  {sum(len(members) for _, members in rest):5,}  in {len(rest):,} more patterns"


def _path(url: str) -> str:
    return urls.readable("/" + url.split("/", 3)[-1])
