from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from portal_extract.audit.output import write_file
from portal_extract.audit.store import Store
from portal_extract.cli.common import NEEDS_A_PERSON, config_path, say, show
from portal_extract.cli.layout import abridged, counted, indented, one_line, styled
from portal_extract.cli.options import add_format, given_config, open_store, show_records
from portal_extract.config.editing import with_lines
from portal_extract.errors import UsageError
from portal_extract.store.views import LogFilter
from portal_extract.text.decoding import decode
from portal_extract.utils import urls

if TYPE_CHECKING:
    from portal_extract.audit.review import Group

EXAMPLE = """portal-extract review
portal-extract review '/regulations/hr/*' --all
portal-extract review --write no_main
portal-extract review --accept /files/decree-12.pdf --note 'compared with the paper copy'"""

_LISTED = 5


def configure(parser: ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("url", nargs="?", metavar="URL_OR_PATTERN", help="only these cases")
    action.add_argument("--dismiss", metavar="URL", help="close its case until its bytes change; delivers nothing")
    action.add_argument(
        "--accept", metavar="URL", help="let its held text, removal or wider label through; or a pattern"
    )
    action.add_argument("--reopen", metavar="URL", help="undo a dismissal")
    parser.add_argument("--write", metavar="GROUP", help="put what it suggests for these groups into portal.toml")
    parser.add_argument("--note", default="", help="why; it goes into the log with the decision")
    parser.add_argument("--sha256", metavar="HASH", help="decide only if these are still its bytes")
    parser.add_argument("--all", action="store_true", help=f"list every URL of a group, not the first {_LISTED}")
    add_format(parser)


def _describe(group: "Group", *, in_full: bool) -> None:
    count = f"{counted(len(group.cases), 'document')} in " if len(group.cases) > 1 else ""
    print(styled(f"{'hint, ' * group.hint}{group.title}: {count}{one_line(group.pattern)}", "bold"))
    lines = (f"{urls.readable(case.url)}: {case.message} (since run {case.since_run})" for case in group.cases)
    most = len(group.cases) if in_full else _LISTED
    show("\n".join(abridged([f"  {one_line(line)}" for line in lines], most, "; --all lists them")))
    if group.suggestion and not group.hint:
        show(f"  {one_line(group.suggestion.note)}")
    else:
        show(f"  {group.advice} {one_line(group.suggestion.note) if group.suggestion else ''}".rstrip())
    if group.suggestion:
        show(f"\n{indented(group.suggestion.toml)}")
    if group.suggestion and group.suggestion.place:
        show(f"\n  `portal-extract review --write {group.title}` puts it there.")
    show()


def _decide(store: Store, args: Namespace) -> int:
    if args.reopen:
        done, run = "reopened", store.reopen(args.reopen, args.note)
    elif args.accept:
        done, run = "accepted", store.accept(args.accept, args.note, args.sha256)
    else:
        done, run = "dismissed", store.dismiss(args.dismiss, args.note, args.sha256)
    say(f"{done} in run {run}; head of the log: {store.status().head}")
    if args.reopen:
        return 0
    decided = {entry.url for entry in store.log(LogFilter(run=run), removed=False) if entry.event != "settle"}
    for case in store.cases():
        if case.url in decided:
            say(f"{one_line(urls.readable(case.url))} is still a case, {case.reason}: {one_line(case.message)}")
    if args.dismiss and any(each.stale and each.url in decided for each in store.documents()):
        say("Its old text is still exported, as stale, so the case returns with the next crawl.")
        say("To withdraw that text, add the URL to exclude in portal.toml.")
    return 0


def _write(store: Store, args: Namespace) -> int:
    if (path := config_path(args)) is None:
        raise UsageError("there is no portal.toml here to write to; name it with --config")
    groups = [group for group in store.review(given_config(args), args.url) if group.title == args.write]
    if not (offers := [group.suggestion for group in groups if group.suggestion and group.suggestion.place]):
        why = groups[0].advice if groups else "`portal-extract review` lists the groups, each under its name."
        raise UsageError(f"there is nothing to write for {args.write}. {why}")
    original = decode(path.read_bytes())
    text, addresses = original.replace("\r\n", "\n"), [each.url for group in groups for each in group.cases]
    addresses += [document.url for document in store.documents()]
    for offer in offers:
        text = with_lines(text, offer.toml, offer.place or "above", addresses)
        show(f"{indented(offer.toml)}\n")
    write_file(path, [(text.replace("\n", "\r\n") if "\r\n" in original else text).encode()])
    needs_crawl = any(offer.place == "top" or "render = " in offer.toml for offer in offers)
    step = "run `portal-extract crawl`" if needs_crawl else "check it with `portal-extract replay`, then add `--apply`"
    say(f"Wrote this to {path}. Now {step}.")
    return 0


def run(args: Namespace) -> int:
    with open_store(args) as store:
        if args.accept or args.dismiss or args.reopen:
            if args.write:
                raise UsageError("--write cannot go with a decision on a case")
            return _decide(store, args)
        if args.write:
            return _write(store, args)
        groups = store.review(given_config(args), args.url)
    show_records(args, groups, lambda group: _describe(group, in_full=args.all))
    cases = sum(len(group.cases) for group in groups if not group.hint)
    say(f"{counted(cases, 'open case')}, {counted(sum(group.hint for group in groups), 'hint')}")
    return NEEDS_A_PERSON if cases else 0
