"""The MCP server, through the package's own client."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters

from portal_extract import Store
from portal_extract.integrations.mcp_server import build_server
from tests.support.portal import page

HR = [{"match": "/hr/*", "access_level": "HR"}]
CLAUSES = "".join(f"<p>Requests of class {number} go to the manager in writing.</p>" for number in range(600))


def leave(days):
    return page(
        f"<h1>Leave</h1><h2>Article 1</h2><p>Staff get {days} days of leave in a year.</p><h2>Article 2</h2>{CLAUSES}",
        "/hr/pay",
        "/old",
    )


def crawled(portal):
    portal["/"], portal["/old"] = leave(30), page("<h1>Travel (repealed)</h1><p>Staff travel by train.</p>")
    portal["/hr/pay"] = page("<h1>Pay</h1><h2>Article 1</h2><p>A director gets ninety days of leave in a year.</p>")
    portal.crawl(rule=HR)


def ask(server, tool, **arguments):
    """The reply, or the message of the error."""

    async def call():
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(call())
    return result.content[0].text if result.is_error else json.loads(result.content[0].text)


def texts(reply):
    return "\n".join(result.get("text", "") for result in reply["results"])


def test_the_command_serves_the_default_label_on_stdio(portal):
    crawled(portal)
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "portal_extract", "mcp", f"--store={portal.store}"]
    )
    reply = ask(command, "search", query="how many days of leave do I get?")
    first = reply["results"][0]
    assert (first["link"], first["article"], first["obsolete"]) == (f"{portal.origin}/", "1", None)
    assert (first["stale"], first["incomplete"], first["doubtful"]) == (False, False, [])
    assert "30 days" in first["text"] and "ninety" not in texts(reply) and "quoted" in reply["notice"]


def test_a_restricted_document_is_answered_like_a_missing_one(portal):
    crawled(portal)
    (server, _), (wider, _) = (build_server(portal.store, None, access) for access in ([], ["internal", "HR"]))
    for article in (None, "1", "9", "no number"):
        missing = ask(server, "read", source="/hr/pax", article=article)
        assert ask(server, "read", source="/hr/pay", article=article) == missing.replace("pax", "pay")
    assert "/hr/" not in str(ask(server, "changes", since=0, offset=6))
    assert "ninety" in texts(ask(wider, "read", source="/hr/pay", article=1))
    assert ask(server, "search", query="train")["results"][0]["obsolete"] == "repealed"


def test_long_texts_are_bounded_and_paged(portal):
    crawled(portal)
    server, _ = build_server(portal.store, None, [])
    pages, offset = [], 0
    while offset is not None:
        reply = ask(server, "read", source=f"{portal.origin}/", offset=offset)
        pages, offset = [*pages, texts(reply)], reply["next_offset"]
    assert len(pages) > 2 and max(map(len, pages)) < 12_000
    assert [line for line in "\n".join(pages).split("\n") if "class" in line] == CLAUSES[3:-4].split("</p><p>")
    (hit,) = ask(server, "search", query="class 555")["results"]
    assert hit["truncated"] and "class 555 go" in hit["text"] and len(hit["text"]) < 3100


def test_it_sees_new_runs_and_new_restrictions_and_writes_nothing(portal, tmp_path):
    crawled(portal)
    config = tmp_path / "rules.toml"
    config.write_text('[[rule]]\nmatch = "/hr/*"\naccess_level = "HR"\n')
    server, _ = build_server(portal.store, config, [])
    cursor = ask(server, "changes", since="2020-01-01")["cursor"]
    portal["/"], portal["/old"] = leave(45), 410
    portal.crawl(rule=HR, accept_removals=True)
    amended, gone = ask(server, "changes", since=cursor)["results"]
    assert (amended["article"], "45 days" in amended["text"]) == ("1", True)
    assert gone == {"source": f"{portal.origin}/old", "withdrawn": "document"}
    config.write_text(config.read_text() + '[[rule]]\nmatch = "/"\naccess_level = "HR"\n')
    assert ask(server, "search", query="leave")["results"] == []
    for since in (0, cursor):
        assert f"{portal.origin}/" not in [each["source"] for each in ask(server, "changes", since=since)["results"]]
    with Store(portal.store) as store:
        assert len(store.status().runs) == 2
