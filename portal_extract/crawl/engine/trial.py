"""A trial crawl, as `init` runs for its preview: a few pages, and no files."""

from time import monotonic
from typing import NamedTuple

from portal_extract.crawl.engine.frontier import QueuedUrl
from portal_extract.model import Problem
from portal_extract.publish.report import NOT_TRIED
from portal_extract.reasons import Reason

TRIAL_FILE, TRIAL_OVER = f"{NOT_TRIED}: it is a file", f"{NOT_TRIED}: the trial has ended"


class Trial(NamedTuple):
    pages: int
    seconds: float


class TrialBudget:
    def __init__(self, trial: Trial) -> None:
        self._pages_left, self._deadline = trial.pages, monotonic() + trial.seconds

    def refusal(self, queued: QueuedUrl) -> Problem | None:
        """Why the trial does not fetch this URL. Sitemaps do not count as pages."""
        if queued.is_named_like_a_file:
            return Problem(Reason.EXCLUDED, TRIAL_FILE)
        is_page = queued.role == "document"
        self._pages_left -= is_page
        is_over = (is_page and self._pages_left < 0) or monotonic() > self._deadline
        return Problem(Reason.EXCLUDED, TRIAL_OVER) if is_over else None
