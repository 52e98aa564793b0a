"""Why a URL gave no text, and what an operator can do about it."""

from enum import StrEnum
from typing import Literal, Self

Obsolete = Literal["repealed", "superseded"]  # why a text is no longer in force


class Status(StrEnum):
    OK = "ok"
    NEEDS_REVIEW = "needs_review"
    FAILED = "failed"
    SKIPPED = "skipped"


_REVIEW, _FAILED, _SKIPPED = Status.NEEDS_REVIEW, Status.FAILED, Status.SKIPPED


class Reason(StrEnum):
    """A reason code, with the status that it implies and a line of advice."""

    status: Status
    advice: str

    def __new__(cls, code: str, status: Status = _FAILED, advice: str = "") -> Self:
        reason = str.__new__(cls, code)
        reason._value_ = code
        reason.status = status
        reason.advice = advice
        return reason

    NO_MAIN = "no_main", _REVIEW, "Name the content in a [[rule]] with main; `portal-extract review` suggests one."
    MULTIPLE_MAIN = "multiple_main", _REVIEW, "Pick one of the candidates in a [[rule]] with main."
    EMPTY_MAIN = "empty_main", _REVIEW, "Give a [[rule]] another main, render = true, or index = false."
    STYLESHEET_UNAVAILABLE = (
        "stylesheet_unavailable",
        _REVIEW,
        "Make the sheet readable, or list it in stylesheet_origins or ignore_stylesheets.",
    )
    SCRIPT_UNAVAILABLE = (
        "script_unavailable",
        _REVIEW,
        "Make the script or its data readable, or list it in script_origins or ignore_scripts.",
    )
    VISIBILITY_UNKNOWN = "visibility_unknown", _REVIEW, "Settle the element with drop or keep in a [[rule]]."
    EXCEPTION_IN_ASIDE = "exception_in_aside", _REVIEW, "Keep the aside in a [[rule]], or drop it if it is no rule."
    CONSENT_REQUIRED = (
        "consent_required",
        _REVIEW,
        "Accept in a browser, and give its cookies under [auth]. If the page is a document, set index = true.",
    )
    EMPTY_DOCUMENT = "empty_document", _REVIEW, "Open the file; if it holds no text, exclude it."
    BROKEN_FONT_MAP = "broken_font_map", _REVIEW, "Export the PDF again from its source, or publish the source."
    LOW_CONFIDENCE = "low_confidence", _REVIEW, "Scan it again, or check the text and accept it with `review`."
    OCR_UNAVAILABLE = "ocr_unavailable", _REVIEW, "Install the OCR engine and language data that the message names."
    CONVERTER_UNAVAILABLE = "converter_unavailable", _REVIEW, "Install LibreOffice."
    UNREADABLE_CONTENT = "unreadable_content", _REVIEW, "Save the file again in the program that made it."
    EXPECTATION_FAILED = "expectation_failed", _REVIEW, "Compare the page with its [[expect]] entry."
    LABEL_CONFLICT = "label_conflict", _REVIEW, "Give the document its own access_level in a [[rule]]."
    LABEL_KEPT = (
        "label_kept",
        _REVIEW,
        "If everyone may read it, open it with `review --accept URL`; else dismiss this.",
    )
    UNCLEAR_QUOTATION = "unclear_quotation", _REVIEW, "If its readers may see that line, run `review --accept URL`."
    OWN_PERMISSIONS = "own_permissions", _REVIEW, "Label them in a [[rule]], or crawl with an ordinary account."
    COPIES_DIFFER = "copies_differ", _REVIEW, "Drop what differs in a [[rule]], so that each audience gets it."
    SAME_TEXT = "same_text", _REVIEW, "If it is no maintenance page, confirm with `crawl --accept-removals`."
    ERROR_PAGE = "error_page", _REVIEW, "If it is no error page, confirm with `review --accept URL`."
    CONTENT_LOST = "content_lost", _REVIEW, "If it was really repealed or replaced, confirm with `review --accept URL`."
    CUT_SHORT = "cut_short", _REVIEW, "Check the portal. If the text is whole, confirm with `review --accept URL`."
    STYLESHEET_LOST = "stylesheet_lost", _REVIEW, "Restore the sheet, or confirm the text with `review --accept URL`."
    FLAPPING = (
        "flapping",
        _REVIEW,
        "Check the portal's servers and caches. `review --accept URL` takes the latest text.",
    )
    HAS_GAPS = "has_gaps", _REVIEW, "Publish those parts as text, or dismiss this. The rest is delivered."
    LOST_PROSE = "lost_prose", _REVIEW, "If it belongs to the document, widen the main; else drop it in a [[rule]]."
    OBSOLETE = "obsolete", _REVIEW, "If it is still in force, set obsolete = false in a [[rule]]; else dismiss this."
    OUTDATED_COPY = "outdated_copy", _REVIEW, "Bring the page and its file into line on the portal, or exclude one."
    NOT_FOLLOWED = "not_followed", _REVIEW, "If they are documents, add them to allow or start_urls; else dismiss this."
    UNLINKED = "unlinked", _REVIEW, "If it is still in force, link to it; else the next crawl removes it."
    NEW_NOTICE = "new_notice", _REVIEW, "Read it. For a repeal, set obsolete in a [[rule]]. Then dismiss this."

    CORRUPT = "corrupt", _FAILED, "Replace the file on the portal."
    TRUNCATED = "truncated", _FAILED, "Upload the whole file again."
    ENCRYPTED = "encrypted", _FAILED, "Publish a copy without a password, or exclude it."
    UNSUPPORTED_FORMAT = "unsupported_format", _FAILED, "Publish it as HTML, PDF or an Office file, or exclude it."
    LIMIT_EXCEEDED = "limit_exceeded", _FAILED, "Raise the key of [limits] that the message names."
    TIMEOUT = "timeout", _FAILED, "Raise limits.seconds, or exclude the document."
    WORKER_DIED = "worker_died", _FAILED, "Check the machine's memory; the next crawl tries again."
    READER_ERROR = "reader_error", _FAILED, "This is a fault in portal-extract: report it with the file."
    UNREADABLE_FILE = "unreadable_file", _FAILED, "Check the path and its permissions."
    NETWORK_ERROR = "network_error", _FAILED, "Run `portal-extract doctor`; stored text stays, marked stale."
    TLS_ERROR = "tls_error", _FAILED, "Name your certificate authority in fetch.ca_file."
    HTTP_ERROR = "http_error", _FAILED, "Check the portal; stored text stays, marked stale."
    REDIRECT_LOOP = "redirect_loop", _FAILED, "Mend the redirect on the portal, or exclude the URL."
    LOGIN_REQUIRED = "login_required", _FAILED, "Add or mend [auth]; `portal-extract init URL` drafts it."
    AUDIENCE_FAILED = "audience_failed", _FAILED, "Mend that audience's account; stored text stays, marked stale."
    RENDER_FAILED = "render_failed", _FAILED, "Run `portal-extract doctor` to check the browser."

    NOT_FOUND = "not_found", _SKIPPED, "A dead link: mend it on the portal."
    SOFT_404 = "soft_404", _SKIPPED, "The portal answers 200 with its page for missing pages: mend the link."
    FORBIDDEN = "forbidden", _SKIPPED, "This account may not read it."
    REDIRECT = "redirect", _SKIPPED, "The document is stored under the URL that this one leads to."
    ALIAS = "alias", _SKIPPED, "The same text is stored under its canonical URL."
    OTHER_ORIGIN = "other_origin", _SKIPPED, "To crawl it, add a URL of that origin to start_urls."
    EXCLUDED = "excluded", _SKIPPED, "To crawl it, change include or exclude."
    ROBOTS = "robots", _SKIPPED, "To crawl it, allow portal-extract in robots.txt or set fetch.obey_robots = false."
    ACTION_LINK = "action_link", _SKIPPED, "If it is a document, add it to allow."
    TRAP = "trap", _SKIPPED, "An endless series of pages; if they are documents, add them to allow."
    URL_TOO_LONG = "url_too_long", _SKIPPED, "Raise limits.url_length."
    NOT_A_DOCUMENT = "not_a_document", _SKIPPED, "Photographs, films, scripts and the like hold no document."
    STYLESHEET = "stylesheet", _SKIPPED, "Kept as a part of the pages that use it."
    PICTURE = "picture", _SKIPPED, "It may show text, and is kept as a part of the pages that show it."
    SITEMAP = "sitemap", _SKIPPED, "Read for its links."
    NOT_INDEXED = "not_indexed", _SKIPPED, "Read for its links alone. If it is a document, set index = true."
    OTHER_ACCOUNT = "other_account", _SKIPPED, "The ordinary account's copy is the one that is exported."
    DROPPED = "dropped", _SKIPPED, "An item pipeline of your own raised DropItem."
    ERASED = "erased", _SKIPPED, "To store it again once it is corrected, run `portal-extract erase --lift URL`."
    ONLY_TEASERS = "only_teasers", _SKIPPED, "All of its text quotes restricted documents."
    HIDDEN_LINK = "hidden_link", _SKIPPED, "Only hidden content links to this file."
    NO_LONGER_LINKED = "no_longer_linked", _SKIPPED, "If it is still in force, link to it or add it to start_urls."
    REMOVAL_HELD = "removal_held", _SKIPPED, "If they are really gone, confirm with `crawl --accept-removals`."

    # Hints of `review` about delivered pages. They are logged only when someone dismisses one.
    MUCH_HIDDEN = "much_hidden", _SKIPPED, "Check with `show --explain`; if readers can open that text, keep it."
    VOLATILE_LINES = "volatile_lines", _SKIPPED, "If a line belongs to the regulation, keep it in a [[rule]]."
    UNIQUE_ASIDE = "unique_aside", _SKIPPED, "If it is part of the regulation, such as an exception, keep it."


RENDER_HINT = "it seems to be built by scripts: set render = true in a [[rule]]"
NEED_A_MAIN = (Reason.NO_MAIN, Reason.MULTIPLE_MAIN, Reason.EMPTY_MAIN)
# The holds that `crawl --accept-removals` confirms, since each may be a real repeal.
REPEALS = (Reason.SAME_TEXT, Reason.ERROR_PAGE, Reason.CONTENT_LOST)
HELD_VERSIONS = (*REPEALS, Reason.CUT_SHORT, Reason.STYLESHEET_LOST, Reason.FLAPPING)
