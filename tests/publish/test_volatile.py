"""A changed line is published, unless it was seen to move by itself."""

from itertools import count

import pytest

from portal_extract import Store
from portal_extract.model import Content, Element
from portal_extract.publish import volatile
from portal_extract.publish.line_pairs import Line
from portal_extract.publish.moving_parts import moving_spans
from portal_extract.store.records import MovingLine
from portal_extract.store.views import LogFilter
from tests.support.portal import page

RULE = "<h1>Leave</h1><h2>Article 1</h2><p>Staff get {} days of leave in a year.</p>"


def nights(*texts):
    """What is delivered of each text. A line that starts with a dash is a list item."""
    delivered, watched, last = [], [], None
    for text in texts:
        lines = ["The rule stands.", *text.split("\n")]
        content = Content([Element("ListItem" if each[:1] == "-" else "NarrativeText", each) for each in lines if each])
        old = volatile.as_fetched(last or content, watched)
        watch = volatile.Watch(old, watched, volatile.plain_lines(content), ages=True)
        last, watched = volatile.cut(content, watch.left_out)[0], list(watch.lines.values())
        delivered.append("\n".join(each.text for each in last.elements[1:]))
    return delivered


@pytest.mark.parametrize(
    ("template", "values", "rest"),
    [
        ("Views: {}", ["998", "999", "1,041", "1,107", "1,200"], ""),
        ("Katselukerrat {}", ["1", "2", "3", "4", "5"], ""),
        ("تعداد بازدید: {}", ["۱۰۴۱", "۱۰۵۰", "۱۰۵۱", "۱۰۶۰", "۱۱۰۰"], ""),
        ("Today is {}", ["Sunday, 28 March", "Monday, 29 March", "Tuesday, 30 March", "31 March", "1 April"], ""),
        ("آخر تحديث: منذ {}", ["7 دقائق", "يوم", "يومين", "3 أيام", "أسبوع"], ""),
        ("{}", ["Be kind.", "Drink water. Walk.", "Lock your screen.", "Save paper.", "Take the stairs."], ""),
        ("Published 3 May 2020 | {} views", ["1", "2", "3", "4", "5"], "Published 3 May 2020"),
        ("The fee is 15 dinars. Views: {}", ["1", "2", "3", "4", "5"], "The fee is 15 dinars."),
        ("Apply by 15 March ({} days left).", ["9", "8", "7", "6", "5"], "Apply by 15 March."),
        ("Tarif 15 euros vues {}", ["1", "2", "3", "4", "5"], "Tarif 15 euros vues …"),
        ("Seen {} ago", ["1 day", "5 days", "6 days", "7 days", "8 days"], ""),
        ("Form A\t{}\t15 dinars", ["1", "2", "3", "4", "5"], "Form A\t\t15 dinars"),
        (
            "As of {} May the fine is 15 dinars a day for each late book",
            ["1", "2", "3", "4", "5"],
            "As of … the fine is 15 dinars a day for each late book",
        ),
    ],
)
def test_what_changed_three_times_in_a_row_is_left_out_and_the_rest_of_its_line_stays(template, values, rest):
    texts = [template.format(value) for value in values]
    assert nights(*texts) == [*texts[:3], rest, rest]


@pytest.mark.parametrize(
    "texts",
    [
        ["Fee 20", "Fee 30", "Fee 20", "Fee 30", "Fee 20", "Fee 30"],
        ["Fee 10", "Fee 20", "Fee 30", "Fee 30", "Fee 40", "Fee 50"],
        ["1 a 1 b 1", "2 a 1 b 1", "2 a 2 b 1", "2 a 2 b 2", "3 a 2 b 2"],
        ["A 1\nB 1\nC 1", "A 2\nB 1\nC 1", "A 2\nB 2\nC 1", "A 2\nB 2\nC 2"],
        ["- a", "- b\n- a", "- c\n- b\n- a", "- d\n- c\n- b\n- a", "- e\n- d\n- c\n- b\n- a"],
        ["Ali: fee 15 by cash", "Bob: fee 15 by card", "Eve: fee 15 by post", "Max: fee 15 by hand"],
        ["Open", "Shut", "Open", "Shut", "Open"],
        ["Red a", "Red b", "Blue c", "Blue d"],
        ["a", "b", "c", "x\ny", "z\ny"],
    ],
)
def test_nothing_else_is(texts):
    assert nights(*texts) == texts


COUNTED = [f"Fee: 15 | Views: {views}" for views in range(4)]


def test_an_amendment_in_a_learned_line_beside_it_or_in_its_place_is_delivered():
    assert nights(*COUNTED, "Fee: 20 | Views: 5", "Fee: 20 | Views: 6")[-2:] == ["Fee: 20 | Views: 5", "Fee: 20"]
    assert nights(*COUNTED, "Repealed.\nFee: 15 | Views: 5\nViews: 9")[-1] == "Repealed.\nFee: 15\nViews: 9"
    in_its_place = ["The fine is 15 dinars.", "The fine is 16 dinars.", "The fine is 17 dinars."]
    assert nights(*COUNTED, *in_its_place)[-3:] == in_its_place


@pytest.mark.parametrize("night", range(1, 7))
@pytest.mark.parametrize("amended", ["entry is shut", "entry is open to staff", "entry open", "nobody may come in"])
def test_the_amended_words_of_a_line_with_a_moving_figure_stay_whenever_they_come(night, amended):
    delivered = nights(*(f"On day {day} {amended if day >= night else 'entry is open'}" for day in range(12)))
    assert all(text.endswith(amended) for text in delivered[night:])
    assert delivered[-1] == f"On day … {amended}"


@pytest.mark.parametrize("line", ["Fee {fee} | {tip}", "{tip} | Fee {fee}"])
def test_so_does_an_amended_figure_in_a_line_with_moving_words(line):
    tips = ["walk", "drink", "sleep", "smile", "read", "swim", "sing", "rest", "cook", "ride"]
    delivered = nights(*(line.format(fee=15 if day < 5 else 20, tip=tip) for day, tip in enumerate(tips)))
    assert all("Fee 20" in text for text in delivered[5:])
    assert (delivered[4], delivered[-1]) == ("Fee 15", "Fee 20")


def test_a_rule_that_is_added_beside_a_changing_tip_is_delivered_and_the_tip_is_found_again():
    tips = ["Be kind", "Drink water", "Lock screens", "Save paper"]
    delivered = nights(*tips, "Fines are 15 dinars.\nWalk more", "Fines are 16 dinars.\nSleep well")
    assert delivered[-2:] == ["Fines are 15 dinars.\nWalk more", "Fines are 16 dinars."]


def test_links_that_rotate_through_a_list_are_left_out_and_a_fixed_item_is_still_compared():
    lists = [f"- Fee {15 + night // 5}\n- {'abcdefg'[night]}\n- {'abcdefg'[night + 1]}" for night in range(6)]
    assert nights(*lists)[3:] == ["- Fee 15", "- Fee 15", "- Fee 16"]


def test_a_link_that_chance_leaves_in_its_place_once_is_still_learned():
    assert nights("- a\n- b", "- c\n- d", "- c\n- e", "- f\n- g", "- h\n- i")[-2:] == ["- f", ""]


@pytest.mark.parametrize(
    ("texts", "last"),
    [
        (["Fee 1\nV 1", "Fee 2\nV 2", "Fee 2\nV 3", "Fee 3\nV 4", "Fee 4\nV 5"], "Fee 4"),
        (["a\nV 1", "b\nV 2", "b\nV 3", "c\nV 4", "d\nV 5"], "d"),
        (["- Fee 1\n- a", "- Fee 2\n- b", "- Fee 2\n- c", "- Fee 3\n- d", "- Fee 4\n- e"], "- Fee 4"),
        (["- a\n- p", "- b\n- q", "- b\n- r", "- b\n- s", "- c\n- t", "- d\n- u"], "- d"),
        (["a", "b", "c", "d", "- Fee 15\ne", "- Ask us\nf"], "- Ask us"),
        (["Tip a", "Tip b", "Tip c", "Tip d", "Note x", "Hint y"], "Hint y"),
        (["Fee | 1", "Fee | * 2", "Fee | * 3", "Fee | * 4", "Fee | * 5"], "Fee"),
    ],
)
def test_what_stands_beside_a_moving_part_or_takes_its_place_is_not_learned_with_it(texts, last):
    assert nights(*texts)[-1] == last


@pytest.mark.parametrize(
    ("fetches", "left_out"),
    [
        (["Views 1", "Views 2", "Views 3"], {0: ""}),
        (["Ali pays 15 by cash", "Bob pays 15 by card", "Eve pays 15 by post"], {}),
    ],
)
def test_the_fetches_of_one_crawl_teach_a_line_only_if_one_part_of_it_moves(fetches, left_out):
    first, *others = ([volatile.Line("NarrativeText", text)] for text in fetches)
    watch = volatile.Watch(first, [], first, ages=True)
    watch.learn_from(*others)
    assert watch.left_out == left_out


def test_a_line_that_has_nothing_in_the_place_of_its_moving_words_has_no_moving_part():
    assert not moving_spans(["Tip a ends", "Tip b ends", "Tip c ends"], "Tip ends", "Tip c ends")


@pytest.mark.parametrize("state", [{}, {"is_learned": True, "rest": "", "still": 6}])
def test_a_replay_neither_forgets_nor_releases_a_line(state):
    line = MovingLine(0, "NarrativeText", "Views 2", ["Views 1", "Views 2"], **state)
    text = [volatile.Line(line.type, line.text)]
    assert volatile.Watch(text, [line], text, ages=False).lines == {0: line}


def test_a_learned_line_that_stands_still_for_a_week_is_delivered_again():
    assert nights("Fee 1", "Fee 2", "Fee 3", *["Fee 4"] * 8)[-2:] == ["", "Fee 4"]


def test_a_counter_of_requests_is_learned_in_one_crawl_logged_listed_and_overruled_by_keep(portal):
    views, days = count(1000), [30]
    portal["/"] = lambda request: page(f"{RULE.format(*days)}<p class=hits>Views: {next(views)}</p>")
    portal.crawl()
    assert not portal.crawl().amendments
    assert portal.documents()["/"].text == "Leave\nArticle 1\nStaff get 30 days of leave in a year."
    assert (portal.crawl().amendments, portal.paths.count("/"), portal.log()["/"]["change"]) == ([], 1, "unchanged")
    days[0] = 21
    assert ([each.cause for each in portal.crawl().amendments], portal.paths.count("/")) == (["portal"], 2)
    with Store(portal.store) as store:
        assert {each.kind for entry in store.log(LogFilter(run=3)) for each in entry.removed} == {"volatile"}
        (group,) = (each for each in store.review() if each.reason == "volatile_lines")
        assert (group.hint, "Views: " in group.cases[0].message) == (True, True)
        assert not store.replay().changes
        store.bundle("/")  # it verifies itself
        assert not store.verify().faults
    portal.crawl(rule=[{"keep": [".hits"]}])
    assert "Views: " in portal.documents()["/"].text


def test_a_new_address_of_a_page_with_a_learned_counter_is_an_alias(portal):
    views, links = count(1000), ["/leave"]
    head = '<link rel="canonical" href="/leave">'
    portal["/"] = lambda request: page("Home", *links)
    portal["/leave"] = lambda request: page(f"{RULE.format(30)}<p>Views: {next(views)}</p>", head=head)
    portal["/view/12"] = portal.pages["/leave"]
    portal.crawl()
    portal.crawl()
    portal["/view/13"] = lambda request: page(f"{RULE.format(21)}<p>Views: {next(views)}</p>", head=head)
    links += ["/view/12", "/view/13"]
    assert [portal.path(each.url) for each in portal.crawl().amendments] == ["/view/13"]


def test_an_empty_element_that_keep_names_spares_no_line_also_in_a_replay(portal):
    views = count(1000)
    portal["/"] = lambda request: page(f"{RULE.format(30)}<p>Views: {next(views)}</p><p class=icon></p>")
    for _ in range(2):
        portal.crawl(rule=[{"keep": [".icon"]}])
    with Store(portal.store) as store:
        assert ("Views" in portal.documents()["/"].text, store.replay().changes) == (False, [])


@pytest.mark.parametrize(
    ("figures", "is_notified"),
    [
        ([(30, 1), (30, 2), (30, 3), (30, 4), (30, 5)], [False] * 4),
        ([(30, 1), (30, 2), (21, 3)], [False, True]),
        ([(30, 120), (30, 144), (30, 144), (30, 144)], [False, True, False]),
        ([(30, 120), (30, 120), (30, 144), (30, 144)], [False, True, False]),
    ],
    ids=["a counter", "a counter and an amendment", "a fee like a counter", "one that was seen to stand still"],
)
def test_a_change_like_another_page_s_counter_is_notified_unless_it_proves_one(portal, figures, is_notified):
    views, reports = count(1000), []
    portal["/"] = lambda request: page(f"<p>Home</p><p>Views: {next(views)}</p>", "/leave")
    for days, seen in figures:
        portal["/leave"] = page(f"{RULE.format(days)}<p>Views: {seen}</p>")
        reports.append(portal.crawl())
    assert [bool(report.news) for report in reports[1:]] == is_notified
    assert reports[1].counts.changed == (figures[0] != figures[1])


@pytest.mark.parametrize("night", [1, 3])
def test_words_that_are_added_to_a_counter_of_requests_are_delivered(portal, night):
    views, more = count(1000), [""]
    portal["/"] = lambda request: page(f"{RULE.format(30)}<p>Views: {next(views)} {more[0]}</p>")
    for _ in range(night):
        portal.crawl()
    more[0] = "no longer valid"
    assert [len(portal.crawl().news) for _ in range(2)] == [1, 0]
    assert portal.documents()["/"].text.endswith("Views: … no longer valid")


def test_two_servers_that_disagree_are_held_and_never_left_out(portal):
    requests = count()
    portal["/"] = lambda request: page(RULE.format((30, 20)[next(requests) % 2]))
    reports = [portal.crawl() for _ in range(4)]
    assert [case.reason for case in reports[-1].cases] == ["flapping"]
    assert "days of leave" in portal.documents()["/"].text


def test_error_pages_in_a_rule_s_place_teach_nothing(portal):
    for text in ("Staff get 30 days.", "An error occurred.", "Something went wrong.", "Staff get 21 days."):
        portal["/"] = page(f"<h1>Leave</h1><p>{text}</p><p>Ask us.</p>")
        portal.crawl()
    assert "21 days" in portal.documents()["/"].text


def test_a_table_keeps_its_rows_and_a_heading_its_section_without_their_counters(portal):
    views = count(1000)
    table = "<table><tr><th>Form</th><th>Hits</th><th>Fee</th></tr><tr><td>A</td><td>{0}</td><td>15</td></tr></table>"
    portal["/"] = lambda request: page(f"<h1>Forms ({{0}} views)</h1>{table}".format(next(views)))
    portal.crawl()
    portal.crawl()
    document = portal.documents()["/"]
    assert (document.title, document.elements[1].section) == ("Forms", "Forms")
    assert document.elements[1].rows == [["Form", "Hits", "Fee"], ["A", "", "15"]]
    assert not portal.crawl().amendments


def test_a_figure_that_rises_once_on_every_page_is_an_amendment(portal):
    paths = [f"/{name}" for name in ("leave", "loans", "travel", "gifts")]
    for fee in (1041, 1107):
        portal.pages = {"/": page("Home", *paths)} | {
            path: page(f"<p>{path}</p><p>Visits: {fee}</p>") for path in paths
        }
        report = portal.crawl()
    assert len(report.news) == 4


def test_a_page_whose_only_line_moves_keeps_it(portal):
    visits = count(100)
    portal["/"] = lambda _: page(f"<h1>Rate of the day</h1><p>Rate: {next(visits)}</p>")
    for _ in range(2):
        portal.crawl()
    assert "Rate: 1" in portal.documents()["/"].text


def test_the_mark_of_a_gap_is_never_taken_for_a_line_that_moves():
    texts = [[volatile.Line("Gap", f"Not read: {number}")] for number in range(5)]
    watch = volatile.Watch(texts[0], [], texts[1], ages=True)
    watch.learn_from(*texts[2:])
    assert not watch.lines


def test_an_amendment_that_is_withdrawn_leaves_a_counter_known():
    fees = zip((15, 15, 15, 15, 20, 15, 15), (32, 42, 12, 41, 42, 42, 37), strict=True)
    assert nights(*(f"Fee {fee} | Views {views}" for fee, views in fees))[-1] == "Fee 15"


def test_other_fetches_take_no_more_out_of_a_line_that_is_learned():
    old, new, *others = ([Line("NarrativeText", f"Fee {max(15, n)} | Views {n}")] for n in (14, 15, 16, 17))
    seen = [f"Fee 15 | Views {n}" for n in (12, 13, 14)]
    watch = volatile.Watch(old, [MovingLine(0, *old[0], seen, seen[0], True, rest="Fee 15")], new, ages=True)
    watch.learn_from(*others)
    assert watch.left_out == {0: "Fee 15"}


def test_other_fetches_that_need_a_review_teach_nothing(portal):
    text = "<h1>Leave</h1><p>Leave is thirty days.</p><p>Fee {}</p>".format
    portal.pages = {"/": page("Home", "/a"), "/a": page(text(10))}
    portal.crawl()
    others = (page(text(fee) + "<aside>Except for staff on probation.</aside>") for fee in count(12))
    portal["/a"] = lambda _: next(others) if "/a" in portal.paths else page(text(11))
    portal.crawl()
    assert "Fee 11" in portal.documents()["/a"].text


def test_more_of_a_learned_line_is_learned_and_so_is_a_counter_in_its_place():
    assert nights("c is z", "g is z", "e is z", "a is z", "a is x", "e is z", "f is y")[-3:] == ["a is x", "e is z", ""]
    assert nights(*COUNTED, "Seen 1", "Seen 2", "Seen 3")[-3:] == ["Seen 1", "Seen 2", "Seen …"]


def test_a_learned_item_that_is_delivered_and_then_stands_still_is_watched_no_more():
    lists = ("be", "ie", "je", "fd", "hbc", "be", "dea")
    assert "- d" in nights(*("\n".join(f"- {item}" for item in items) for items in lists))[-1]


def test_other_fetches_that_give_the_page_for_a_missing_page_teach_nothing(portal):
    text, numbers = "<h1>Leave</h1><p>Leave is thirty days.</p><p>Fee {}</p>".format, count(12)
    missing = "<h1>Page not found</h1><p>Leave is thirty days.</p><p>Fee {}</p><p>We could not find that page.</p>"
    portal.pages = {"/": page("Home", "/a"), "/a": page(text(10)), "*": page(missing.format(0))}
    portal.crawl()
    portal["/a"] = lambda _: page(missing.format(next(numbers)) if "/a" in portal.paths else text(11))
    portal.crawl()
    assert "Fee 11" in portal.documents()["/a"].text
