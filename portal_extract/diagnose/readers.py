"""Who may read what, as `init` asks it and `doctor` checks it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from portal_extract.config import Config
from portal_extract.crawl.engine.run import CrawlOptions
from portal_extract.crawl.engine.runner import run_crawl
from portal_extract.crawl.engine.trial import TRIAL_OVER, Trial
from portal_extract.diagnose.checks import Check
from portal_extract.errors import PortalExtractError
from portal_extract.reasons import Reason

_TRIAL = Trial(pages=200, seconds=30)  # for each account; someone is waiting
_TURNED_AWAY = (Reason.FORBIDDEN, Reason.NOT_FOUND, Reason.SOFT_404, Reason.LOGIN_REQUIRED, Reason.ACTION_LINK)


@dataclass
class Readers:
    """What the user has said. With none of it, a signed-in account may be reading anyone's secrets."""

    is_ordinary: bool = False
    audiences: dict[str, str] = field(default_factory=dict)  # the user name for each label
    labels: dict[str, str] = field(default_factory=dict)  # the label for each URL pattern

    def __bool__(self) -> bool:
        return bool(self.is_ordinary or self.audiences or self.labels)


def check_audiences(config: Config) -> Iterator[Check]:
    """Walk some pages with each account. Two that reach the same are one too many, or one is not what it seems."""
    accounts = {"[auth]" if config.auth else "a visitor with no account": config.auth}
    accounts |= {audience.access_level: audience.auth for audience in config.audience}
    reached: dict[str, dict[str, str]] = {}
    for name, auth in accounts.items() if config.audience else ():
        try:
            reached[name] = _reached_by(replace(config, auth=auth, audience=()))
        except PortalExtractError as error:
            yield Check("audience", "failed", f"{name}: {error}")
        else:
            yield Check("audience", "ok", f"{name} finds {len(reached[name]):,} addresses")
    for one, other in combinations(reached, 2):
        if reached[one].keys() == reached[other].keys():
            extent = f", as far as the first {_TRIAL.pages} lead" if TRIAL_OVER in reached[one].values() else ""
            advice = "check that each account has its own audience's rights, and no more"
            yield Check("audience", "warning", f"{one} and {other} reach exactly the same pages{extent}; {advice}")


def _reached_by(config: Config) -> dict[str, str]:
    """The addresses that an account finds and is not refused, each with its outcome."""
    config = replace(config, fetch=replace(config.fetch, retries=0))
    with TemporaryDirectory(prefix="portal-extract-", ignore_cleanup_errors=True) as folder:
        run = run_crawl(config, CrawlOptions(Path(folder), trial=_TRIAL))
    if run.error:
        raise run.error
    assert run.report
    return {url: outcome for url, outcome in run.report.outcomes.items() if outcome not in _TURNED_AWAY}
