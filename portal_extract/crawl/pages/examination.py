"""A worker's task for a fetched page: its facts and, from the same parse, its extraction."""

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.config import Config, rule_for
from portal_extract.config.marks import find_marks
from portal_extract.crawl.filters.login_pages import PageLogin, login_shown_by
from portal_extract.crawl.filters.soft_404 import Soft404Detector
from portal_extract.crawl.pages.facts import Answer, PageFacts, facts_of
from portal_extract.extraction.inputs import gather_sheets
from portal_extract.model import Options, Problem, Sheet, Source
from portal_extract.readers import formats
from portal_extract.readers.html.dom.landmarks import ParsedPage
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.readers.html.links.consent import is_consent_page
from portal_extract.reasons import Reason
from portal_extract.store.packing import Packed, extract_and_pack


class EarlyExtraction(Struct):
    """It is made before the page's pictures and later parts are known, so it counts only if they add nothing."""

    sheets: dict[str, Sheet]  # without their bytes
    options: Options
    packed: Packed  # with no key or extractor version yet, which the crawling process has at hand


class Examination(Struct):
    facts: PageFacts
    marks: dict[str, bool]
    login: PageLogin
    problem: Problem | None  # why it is no document
    is_home_like_probe: bool | None
    has_form_controls: bool  # pagers or download buttons of a server form
    extraction: EarlyExtraction | None = None


def examine(source: Source, answer: Answer, config: Config, detector: Soft404Detector, extracts: bool) -> Examination:
    """`source.sheets` are those that the crawl has at hand."""
    tree = parse(source.data, source.content_type, config.limits)
    page, rule = ParsedPage(tree, answer.url), rule_for(config, source.url)
    facts = facts_of(page, source.url, answer, config)
    form, facts.found.form = facts.found.form, None  # its controls are nodes of this process's tree
    problem = None
    if facts.platform.is_missing(tree) or detector.is_missing(source.url, tree):
        problem = Problem(Reason.SOFT_404, "it is the portal's page for a missing page")
    elif not rule.index and is_consent_page(tree, rule.options.main, len(facts.found.links)):
        remedy = 'accept in a browser, and give its cookies with kind = "cookies" under [auth]'
        problem = Problem(Reason.CONSENT_REQUIRED, f"the page only asks for consent: {remedy}")
    result = Examination(
        facts,
        marks=find_marks(config, source.url, {}, lambda: (source.data, source.content_type), tree),
        login=login_shown_by(tree, answer.login_marker),
        problem=problem,
        is_home_like_probe=detector.compare_home(source.url, tree),
        has_form_controls=bool(form and (form.pagers or form.downloads)),
    )
    if extracts and not (problem or facts.found.refresh or result.login == "login page"):
        options = rule_for(config, source.url, result.marks).options
        result.extraction = _extract(page, source, facts.found.sheets, options, config)
    return result


def _extract(
    page: ParsedPage, source: Source, named: list[str], options: Options, config: Config
) -> EarlyExtraction | None:
    try:
        sheets = gather_sheets(named, config, source.sheets.__getitem__)
    except KeyError:  # the crawl must fetch a stylesheet first
        return None
    packed = extract_and_pack("", "", replace(source, sheets=sheets), formats.HTML, options, page)
    return EarlyExtraction({url: replace(sheet, data=None) for url, sheet in sheets.items()}, options, packed)
