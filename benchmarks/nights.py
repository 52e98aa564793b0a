"""A seeded portal in four languages goes through many nights. Is each amendment published, and each quiet night quiet?

    python -m benchmarks.nights [--nights 100] [--pages 200] [--seed 1] [--list]

An alert is a notification or exit code 3. It is needless if it names any page on which nothing happened.
"""

import argparse
import random
import tempfile
import threading
from dataclasses import dataclass, field
from datetime import date, timedelta
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from typing import NamedTuple

import portal_extract
from portal_extract.publish.documents import document_of
from portal_extract.publish.report import RunReport
from portal_extract.store.database import Database

FIRST_WEEK = 7  # nights, in which noise is learned
_STUCK_SHARE = 0.1  # of the pages have an ETag that follows no edit
_WITH_ANNEX = 0.1


class Language(NamedTuple):
    digits: str
    article: str
    rule: str  # with a place for a topic and one for a figure
    topics: str
    views: str  # a counter's label, which is also the name of a fee
    today: str
    ago: tuple[str, ...]
    related: str
    repealed: str


LANGUAGES = {
    "en": Language(
        "0123456789",
        "Article",
        "Requests about {} must reach the office {} days ahead.",
        "leave travel loans housing parking badges meals training overtime equipment insurance transfers",
        "Visits",
        "Today is",
        ("Updated {} minutes ago", "Updated {} hours ago"),
        "Related",
        "This regulation is no longer in force.",
    ),
    "fr": Language(
        "0123456789",
        "Article",
        "Les demandes de {} parviennent au service {} jours avant.",
        "congé voyage prêt logement stationnement badge repas formation mutation matériel assurance détachement",
        "Consultations",
        "Nous sommes le",
        ("Mis à jour il y a {} minutes", "Mis à jour il y a {} heures"),
        "Voir aussi",
        "Ce règlement est abrogé.",
    ),
    "ar": Language(
        "٠١٢٣٤٥٦٧٨٩",
        "المادة",
        "تقدم طلبات {} إلى الإدارة قبل {} يوما من موعدها.",
        "الإجازة السفر القروض السكن المواقف البطاقات الوجبات التدريب النقل المعدات التأمين الندب",
        "الزيارات",
        "تاريخ اليوم",
        ("آخر تحديث منذ {} دقيقة", "آخر تحديث منذ {} ساعة"),
        "مواضيع ذات صلة",
        "ملغاة",
    ),
    "fa": Language(
        "۰۱۲۳۴۵۶۷۸۹",
        "ماده",
        "درخواست {} باید {} روز زودتر به اداره برسد.",
        "مرخصی سفر وام مسکن پارکینگ کارت غذا آموزش انتقال تجهیزات بیمه ماموریت",
        "بازدید",
        "امروز",
        ("{} دقیقه پیش", "{} ساعت پیش"),
        "مطالب مرتبط",
        "این مقرره نسخ شده است.",
    ),
}
NOISE = ("none", "requests", "views", "byline", "today", "clock", "ago", "related", "tip", "footer", "token")


@dataclass(eq=False)
class Regulation:
    path: str
    language: Language
    noise: str
    has_stuck_etag: bool
    rules: list[str] = field(default_factory=list)
    fee: int = 1041
    annex: str | None = None  # the text of a file behind a link that is signed anew each night
    is_repealed: bool = False

    def number(self, value: object) -> str:
        return str(value).translate(str.maketrans("0123456789", self.language.digits))


class Outcome(NamedTuple):
    events: int
    missed: list[str]
    needless: list[str]  # one for each night after the first week that had such an alert
    failed_fetches: int


class Portal:
    def __init__(self, pages: int, seed: int, flaky: float) -> None:
        self._random, self._seed, self._flaky = random.Random(seed), seed, flaky
        self.night, self._requests = 1, count(1000)
        self.regulations: dict[str, Regulation] = {}
        self.failing: set[str] = set()
        self._numbers = count()
        for _ in range(pages):
            self.add()

    def _rule(self, regulation: Regulation) -> str:
        topic = self._random.choice(regulation.language.topics.split())
        return regulation.language.rule.format(topic, regulation.number(self._random.randrange(2, 999)))

    def add(self) -> str:
        number, chance = next(self._numbers), self._random.random
        code = list(LANGUAGES)[number % len(LANGUAGES)]
        name = "".join(self._random.sample("bcdfghjklmnpqrstvwxz", 7))
        new = Regulation(f"/{code}/{name}", LANGUAGES[code], NOISE[number % len(NOISE)], chance() < _STUCK_SHARE)
        new.rules = [self._rule(new) for _ in range(6)]
        new.annex = self._rule(new) if chance() < _WITH_ANNEX and not new.has_stuck_etag else None
        self.regulations[new.path] = new
        return new.path

    def amend(self) -> str:
        """Something that an operator must hear of. Gives its page."""
        regulation, kind = self._random.choice(list(self.regulations.values())), self._random.randrange(12)
        if kind == 0:
            return self.add()
        if kind == 1 and not regulation.is_repealed:
            regulation.is_repealed = True
        elif kind == 2:
            regulation.rules.append(self._rule(regulation))
        elif kind == 3:
            del self.regulations[regulation.path]
        elif kind < 7:
            regulation.fee += self._random.randrange(1, 90)
        elif kind < 10 and regulation.annex:
            regulation.annex = self._rule(regulation)
        else:
            regulation.rules[self._random.randrange(len(regulation.rules))] = self._rule(regulation)
        return regulation.path

    def begin_night(self) -> None:
        self.night += 1
        self.failing = {path for path in self.regulations if self._random.random() < self._flaky}

    def _noise(self, regulation: Regulation) -> str:
        language, number = regulation.language, regulation.number
        tonight = random.Random(f"{self._seed} {regulation.path} {self.night}")
        views = number(1000 + 40 * self.night + tonight.randrange(40))
        topics, today = language.topics.split(), date(2027, 1, 1) + timedelta(self.night)
        links = "".join(f'<li><a href="/">{topic}</a></li>' for topic in tonight.sample(topics, 3))
        return {
            "requests": f"<p>{language.views}: {number(next(self._requests))}</p>",
            "views": f"<p>{language.views}: {views}</p>",
            "byline": f"<p>{number('2020-05-03')} | {views} {language.views}</p>",
            "today": f"<p>{language.today} {number(today.strftime('%d/%m/%Y'))}</p>",
            "clock": f"<p>{number(f'{today} 02:{tonight.randrange(60):02}')}</p>",
            "ago": f"<p>{tonight.choice(language.ago).format(number(2 + self.night * 7 % 22))}</p>",
            "related": f"<h3>{language.related}</h3><ul>{links}</ul>",
            "tip": f"<p>{' '.join(random.Random(self.night).sample(topics, 5))}!</p>",
            "footer": f"<footer>{language.today} {number(today)} {' '.join(topics[:3])}</footer>",
            "token": f'<input type="hidden" name="state" value="{next(self._requests)}">',
        }.get(regulation.noise, "")

    def _signature(self, regulation: Regulation) -> str:
        return sha256(f"{regulation.path} {self.night}".encode()).hexdigest()[:32]

    def lines(self, regulation: Regulation) -> list[str]:
        """What the export must have of its page."""
        return [*regulation.rules, f"{regulation.language.views}\t{regulation.number(regulation.fee)}"]

    def answer(self, path: str) -> tuple[int, str, str]:
        """The status, the type and the body."""
        if path == "/":
            links = "".join(f'<a href="{each}">{each}</a>' for each in self.regulations)
            return 200, "text/html", f"<!doctype html><nav>{links}</nav><main><p>The rules of the institute.</p></main>"
        own = path.removeprefix("/files").partition("?")[0].removesuffix(".txt")
        if (regulation := self.regulations.get(own)) is None or own in self.failing:
            return 503 if regulation else 404, "text/plain", ""
        if own != path:
            is_valid = path.endswith(self._signature(regulation))
            return (200, "text/plain", f"{regulation.annex}\n") if is_valid else (403, "text/plain", "")
        language, number = regulation.language, regulation.number
        banner = f'<div role="alert">{language.repealed}</div>' if regulation.is_repealed else ""
        main = f"<h1>{path[4:]}</h1><table><tr><td>{language.views}</td><td>{number(regulation.fee)}</td></tr>"
        main += f"<tr><td>{language.topics.split()[0]}</td><td>{number(24)}</td></tr></table>"
        if regulation.annex:
            main += f'<p><a href="/files{path}.txt?q={self._signature(regulation)}">{path[4:]} A</a></p>'
        main += "".join(f"<h2>{language.article} {number(n)}</h2><p>{r}</p>" for n, r in enumerate(regulation.rules, 1))
        return 200, "text/html", f"<!doctype html>{banner}<main>{main}{self._noise(regulation)}</main></html>"


def _server(portal: Portal) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status, media_type, text = portal.answer(self.path)
            regulation, body = portal.regulations.get(self.path), text.encode()
            etag = '"1"' if regulation and regulation.has_stuck_etag else f'"{sha256(body).hexdigest()[:16]}"'
            if status == 200 and self.headers.get("If-None-Match") == etag:
                status, body = 304, b""
            self.send_response(status)
            self.send_header("Content-Type", f"{media_type}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", etag)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def _page_of(url: str) -> str:
    """The path of a regulation, also for its annex."""
    return "/" + url.split("/", 3)[3].removeprefix("files/").partition(".txt")[0]


def _alerts(report: RunReport) -> dict[str, str]:
    """The pages that a notification or the exit code points to, each with why."""
    found = {_page_of(each.url): str(each.change) for each in report.news}
    return found | {_page_of(case.url): str(case.reason) for case in report.urgent_cases}


def _outdated(portal: Portal, store: Path, reported_repeals: set[str]) -> set[str]:
    """The pages of which the export does not have tonight's text, or whose repeal was not reported."""
    texts: dict[str, list[str]] = {}
    with Database(store) as database:
        for publication in list(database.published()):
            texts.setdefault(_page_of(publication.url), []).append(document_of(database, publication).text)
    found = texts.keys() - portal.regulations.keys() - {"/"}
    for path, regulation in portal.regulations.items():
        wanted = {*portal.lines(regulation), *filter(None, [regulation.annex])}
        own = texts.get(path, [])
        is_current = wanted <= set("\n".join(own).split("\n")) and len(own) == (2 if regulation.annex else 1)
        if not is_current or (regulation.is_repealed and path not in reported_repeals):
            found.add(path)
    return found


def simulate(nights: int, pages: int, seed: int, flaky: float = 0.002, amendments: float = 1.5) -> Outcome:
    """`flaky` is the share of pages that fail for a night. `amendments` is their mean number in a night."""
    portal, chance = Portal(pages, seed, flaky), random.Random(-seed)
    server = _server(portal)
    config = {"start_urls": [f"http://127.0.0.1:{server.server_port}/"], "fetch": {"retries": 0}}
    events, failed, missed, needless = 0, 0, [], []
    pending: dict[str, int] = {}  # the nights for which each page may still be out of date
    repeals: set[str] = set()
    with tempfile.TemporaryDirectory() as folder, server:
        portal_extract.crawl(config, store := Path(folder))
        for _ in range(nights - 1):
            failed_before = portal.failing
            portal.begin_night()
            for path in [portal.amend() for _ in range(6) if chance.random() < amendments / 6]:
                is_stuck = path in portal.regulations and portal.regulations[path].has_stuck_etag
                pending.setdefault(path, FIRST_WEEK if is_stuck else 1)
                events += 1
            alerts = _alerts(portal_extract.crawl(config, store))
            repeals |= {path for path, why in alerts.items() if why == "new_notice"}
            expected = pending.keys() | (failed_before & portal.failing)
            if portal.night > FIRST_WEEK and (extra := {p: why for p, why in alerts.items() if p not in expected}):
                noise = {p: portal.regulations[p].noise for p in extra if p in portal.regulations}
                needless.append(f"night {portal.night}: {extra} {noise}")
            outdated, failed = _outdated(portal, store, repeals), failed + len(portal.failing)
            pending = {path: left - (path not in portal.failing) for path, left in pending.items() if path in outdated}
            missed += [f"night {portal.night}: {path}" for path in sorted(outdated) if pending.get(path, 0) <= 0]
        server.shutdown()
    return Outcome(events, missed, needless, failed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=100)
    parser.add_argument("--pages", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--list", action="store_true", help="name each miss and each needless alert")
    args = parser.parse_args()
    outcome = simulate(args.nights, args.pages, args.seed)
    print(f"{args.nights} nights of {args.pages} pages: {outcome.events} changes, {outcome.failed_fetches} failures")
    print(f"nights times pages that the export was out of date: {len(outcome.missed)}")
    print(f"nights with a needless alert after the first week: {len(outcome.needless)}")
    for line in (*outcome.missed, *outcome.needless) if args.list else ():
        print(f"  {line}")


if __name__ == "__main__":
    main()
