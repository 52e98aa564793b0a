"""Telling people, through Apprise, what a run changed, what newly needs them, and that a run failed."""

import logging
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from portal_extract.config import Config
from portal_extract.config.rules import PRIVATE_LABEL, default_label
from portal_extract.crawl.auth.secrets import read_secret
from portal_extract.errors import ConfigError, PortalExtractError, RunError
from portal_extract.publish.report import Amendment, LabelChange, RunReport
from portal_extract.reasons import Reason
from portal_extract.text.cleaning import clean_line
from portal_extract.utils import urls

_LINES_PER_GROUP = 15
_LONGEST_TITLE = 100
_GROUPS = {"new": "New", "changed": "Changed", "removed": "Removed"}
_CAUSES = {"rule": "by a changed rule", "extractor": "by a new extractor"}
# Chat services make mentions and links of these, and a title is the portal's text.
_INERT = str.maketrans("@<>[]", "＠‹›()")

logger = logging.getLogger(__name__)


class Message(NamedTuple):
    kind: str  # one of Apprise's notification types
    subject: str
    body: str


class _MessageLine(NamedTuple):
    label: str
    text: str


def notify(config: Config, outcome: RunReport | PortalExtractError) -> None:
    """Send the news, if there is any. A notifier that fails is a warning, never a failure of the run."""
    if not (config.notify.urls_env or config.notify.urls_file):
        return
    if message := describe(config, outcome):
        try:
            _send(config, message)
        except PortalExtractError as error:
            logger.warning("warning: [notify]: %s", error)


def describe(config: Config, outcome: RunReport | PortalExtractError) -> Message | None:
    """The message for an outcome; None when there is no news."""
    portal = urlsplit(config.start_urls[0]).netloc if config.start_urls else "the portal"
    if isinstance(outcome, PortalExtractError):
        return Message("failure", f"portal-extract: the crawl of {portal} failed", str(outcome))
    groups = {name: [_amended(a) for a in outcome.news if a.change == change] for change, name in _GROUPS.items()}
    default = default_label(config)
    groups["Relabelled"] = [_relabelled(change, default) for change in outcome.relabelled]
    groups["To review"] = list(_new_cases(outcome, config))
    news = [f"{len(lines)} {name.lower()}" for name, lines in groups.items() if lines]
    paragraphs = [_listing(name, lines, default) for name, lines in groups.items() if lines]
    kind = "warning" if groups["To review"] else "info"
    if outcome.outcome != "complete":
        kind = "failure"
        news.insert(0, "failed" if outcome.outcome == "aborted" else "incomplete")
        paragraphs.insert(0, outcome.message or "The run did not complete.")
    if not news:
        return None
    return Message(kind, f"portal-extract: {portal}, run {outcome.run}: {', '.join(news)}", "\n\n".join(paragraphs))


def _amended(amendment: Amendment) -> _MessageLine:
    title = clean_line(amendment.title or "")[:_LONGEST_TITLE].translate(_INERT)
    cause = f" ({_CAUSES[amendment.cause]})" if amendment.cause in _CAUSES else ""
    return _MessageLine(amendment.access_level, f"{title} {urls.shown(amendment.url)}{cause}".strip())


def _relabelled(change: LabelChange, default: str) -> _MessageLine:
    """A document that has become restricted is only counted, with both of its labels."""
    label = default if change.after == default else f"{change.after}, and {change.before} before"
    return _MessageLine(label, f"{urls.shown(change.url)} (from {change.before} to {change.after})")


def _new_cases(report: RunReport, config: Config) -> Iterator[_MessageLine]:
    # These cases are about an area, and no document's label says who may know of it.
    unnamed = (Reason.OWN_PERMISSIONS, Reason.NOT_FOLLOWED) if config.audience else (Reason.OWN_PERMISSIONS,)
    for case in report.cases:
        if case.url not in report.waiting and (case.since_run == report.run or case.url in report.failed_again):
            # The reason alone: a case's message may quote the document.
            default = PRIVATE_LABEL if case.reason in unnamed else default_label(config)
            yield _MessageLine(report.restricted.get(case.url, default), f"{urls.shown(case.url)} ({case.reason})")


def _listing(name: str, lines: list[_MessageLine], default: str) -> str:
    """Documents with another label are only counted, since even an address can spell out a title."""
    listed = [line.text for line in lines if line.label == default]
    if len(listed) > _LINES_PER_GROUP:
        listed[_LINES_PER_GROUP:] = [f"and {len(listed) - _LINES_PER_GROUP} more"]
    withheld = Counter(line.label for line in lines if line.label != default)
    listed += [f"{count} labelled {label}" for label, count in withheld.items()]
    return "\n- ".join([f"{name}:", *listed])


def _send(config: Config, message: Message) -> None:
    try:
        from apprise import Apprise
    except ImportError:
        raise ConfigError("Apprise is missing; run pip install 'portal-extract[notify]'") from None

    lines = map(str.strip, read_secret("urls", config.notify.urls_env, config.notify.urls_file).splitlines())
    # Each URL holds a password or token: our errors name none, and Apprise's own log, which may, is silenced.
    logging.getLogger("apprise").setLevel(logging.CRITICAL + 1)
    services = Apprise()
    understood = [services.add(line) for line in lines if line and not line.startswith("#")]
    sent = services.notify(message.body, message.subject, notify_type=message.kind, body_format="text")
    if not all(understood):
        raise ConfigError("one of the URLs is not a valid Apprise URL")
    if not sent:
        raise RunError("a notification was not delivered; check its URL with the `apprise` command")
