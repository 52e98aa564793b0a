"""The one tree of exceptions. Every message is fit to show to a user."""

from portal_extract.model import Problem
from portal_extract.reasons import Reason


class PortalExtractError(Exception):
    exit_code = 1


class UsageError(PortalExtractError):
    """A wrong argument."""

    exit_code = 2


class ConfigError(UsageError):
    """A wrong portal.toml."""


class RunError(PortalExtractError):
    """The run as a whole cannot go on."""


class UnreachableError(RunError):
    """No start URL could be fetched."""


class LoginError(RunError):
    """Signing in failed."""


class StoreError(RunError):
    """The store is missing, busy, full or damaged."""


class DocumentError(PortalExtractError):
    """One document gives no text; the run goes on."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message

    @property
    def problem(self) -> Problem:
        return Problem(self.reason, self.message)


class NeedsReviewError(DocumentError):
    """What a reader sees is not certain."""


class NoMainError(NeedsReviewError):
    """The page has no visible main."""


class MultipleMainError(NeedsReviewError):
    """The page has several visible mains."""


class EmptyMainError(NeedsReviewError):
    """The page's main shows no text."""


class StylesheetUnavailableError(NeedsReviewError):
    """A stylesheet could not be read, so visibility is unknown."""


class EncryptedError(DocumentError):
    """The file needs a password."""


class LimitError(DocumentError):
    """The input is past one of the limits."""


_TYPES: dict[Reason, type[DocumentError]] = {
    Reason.NO_MAIN: NoMainError,
    Reason.MULTIPLE_MAIN: MultipleMainError,
    Reason.EMPTY_MAIN: EmptyMainError,
    Reason.STYLESHEET_UNAVAILABLE: StylesheetUnavailableError,
    Reason.ENCRYPTED: EncryptedError,
    Reason.LIMIT_EXCEEDED: LimitError,
}


def refusal(reason: Reason, message: str) -> DocumentError:
    """The most specific error for a reason."""
    general = NeedsReviewError if reason.status == "needs_review" else DocumentError
    return _TYPES.get(reason, general)(reason, message)


def over_limit(key: str, limit: float, what: str) -> DocumentError:
    """The error for input past `limits.<key>`; `what` says what was found."""
    return refusal(Reason.LIMIT_EXCEEDED, f"{what}, past the limit of {limit:,.10g}; raise {key} under [limits]")
