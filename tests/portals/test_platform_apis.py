"""SharePoint, Confluence and Liferay, as mocks that page, throttle and fail in the ways that their docs describe."""

import json
import time

import pytest

import portal_extract
from portal_extract.config import parse_config
from portal_extract.operate.notify import describe
from tests.support.portal import Answer, redirect

GUID = "0a1b2c3d-0000-4000-8000-00000000000{}"


def as_json(value, status=200, **headers):
    return Answer(json.dumps(value), status, headers, "application/json")


def text(words):
    return Answer(words, content_type="text/plain")


def once(first, then):
    answers = [first]
    return lambda request: answers.pop() if answers else then(request) if callable(then) else then


def odata(rows, following=None):
    return as_json({"d": {"results": rows, **({"__next": following} if following else {})}})


def classic(body, site="/"):
    context = f"<script>var _spPageContextInfo = {{webServerRelativeUrl: {json.dumps(site)}}};</script>"
    return f"<!doctype html><title>HR</title>{context}<div id=ctl00_DeltaPlaceHolderMain>{body}</div>"


MODERN = """<!doctype html><html lang=ar><title>HR</title><div id=spPageChromeAppDiv></div>
    <script>var spClientSidePageContext = {"spPageContextInfo": {"webServerRelativeUrl": "/hr"}};</script>"""
CANVAS = """<div><div data-sp-canvascontrol><div data-sp-rte><h2>Article 1</h2><p>Leave is thirty days.</p></div></div>
    <div data-sp-canvascontrol><div data-sp-webpart data-sp-webpartdata="{}"><div data-sp-componentid>c70391ea</div>
    <div data-sp-htmlproperties><a href="/hr/annex.txt"></a></div></div></div></div>"""
CONTENT = "/hr/_api/web/GetFileByServerRelativePath(decodedurl='/hr/SitePages/L''an.aspx')/ListItemAllFields"
SUBSITES = "/_api/web/getsubwebsfilteredforcurrentuser(nwebtemplatefilter=-1,nconfigurationfilter=-1)"
ITEMS = f"/hr/_api/web/lists(guid'{GUID.format(1)}')/items"


@pytest.fixture
def sharepoint(portal):
    def items(request):
        assert request.headers["Accept"] == "application/json;odata=verbose"
        if "$skiptoken" in request.args:
            return odata([{"FileRef": "/hr/Docs/No #5 at 10%.txt"}, {"FileRef": "/hr/SitePages/L'an.aspx"}])
        rows = [{"FileRef": "/hr/Docs/a.txt"}, {"FileRef": "/hr/Docs/logo.png"}]
        rows.append({"FileRef": "/hr/Docs/old.zip", "FileSystemObjectType": 1})
        return odata(rows, f"http://inner-name{ITEMS}?%24skiptoken=Paged%3dTRUE%26p_ID%3d3")

    lists = [{"Id": GUID.format(1), "BaseType": 1}, {"Id": GUID.format(2), "BaseType": 1, "Hidden": True}]
    lists += [{"Id": GUID.format(3), "BaseType": 1, "IsCatalog": True}, {"Id": GUID.format(4), "BaseType": 0}]
    portal["/"] = classic("<p>Welcome to the portal.</p>")
    portal["/_api/web/lists"] = portal[f"/hr{SUBSITES}"] = odata([])
    portal[SUBSITES] = odata([{"ServerRelativeUrl": "/hr"}])
    portal["/hr/_api/web/lists"] = odata(lists)
    portal[ITEMS] = items
    portal["/hr/Docs/a.txt"], portal["/hr/Docs/No #5 at 10%.txt"] = text("Rule A."), text("Rule five.")
    portal["/hr/SitePages/L'an.aspx"], portal["/hr/annex.txt"] = MODERN, text("The annex.")
    portal[CONTENT] = as_json(
        {"d": {"Title": "A <b> year", "Modified": "2026-03-01T08:00:00Z", "CanvasContent1": CANVAS}}
    )
    return portal


def cases(report):
    return [(case.reason.value, case.message) for case in report.cases]


def test_sharepoint_gives_its_subsites_libraries_and_modern_pages(sharepoint):
    sharepoint[ITEMS] = once(Answer(status=429, headers={"Retry-After": "1"}), sharepoint.pages[ITEMS])
    assert cases(sharepoint.crawl(preset="sharepoint")) == []
    found = sharepoint.documents()
    assert {path: document.text for path, document in found.items()} == {
        "/": "Welcome to the portal.",
        "/hr/Docs/a.txt": "Rule A.",
        "/hr/Docs/No #5 at 10%.txt": "Rule five.",
        "/hr/SitePages/L'an.aspx": "A <b> year\nArticle 1\nLeave is thirty days.",
        "/hr/annex.txt": "The annex.",
    }
    assert found["/hr/SitePages/L'an.aspx"].updated_at.startswith("2026-03-01")
    assert {request.method for request in sharepoint.requests} == {"GET"}
    assert [path for path in sharepoint.paths if "png" in path or "zip" in path or GUID.format(2) in path] == []
    page = portal_extract.extract(f"{sharepoint.origin}/hr/SitePages/L'an.aspx", config={"preset": "sharepoint"})
    assert page.text.endswith("thirty days.")


def test_a_collection_that_fails_halfway_is_a_case_and_unlinks_nothing(sharepoint):
    sharepoint.crawl(preset="sharepoint")
    items = sharepoint.pages[ITEMS]
    error = as_json({"error": {"code": "-2147024860", "message": {"value": "The operation is prohibited."}}}, 500)
    sharepoint[ITEMS] = lambda request: error if "$skiptoken" in request.args else items(request)
    ((reason, message),) = cases(sharepoint.crawl(preset="sharepoint"))
    assert reason == "not_followed"
    assert "page 2 of the results: HTTP 500 ('The operation is prohibited.')" in message
    assert [document.linked for document in sharepoint.documents().values()] == [True] * 5


@pytest.mark.parametrize("refusal", [403, "<title>Sign in</title><p>No API here</p>"])
def test_a_collection_that_listed_documents_and_now_refuses_is_a_case_and_unlinks_nothing(sharepoint, refusal):
    sharepoint.crawl(preset="sharepoint")
    sharepoint[ITEMS] = refusal
    assert [reason for reason, _ in cases(sharepoint.crawl(preset="sharepoint"))] == ["not_followed"]
    assert [document.linked for document in sharepoint.documents().values()] == [True] * 5


def test_a_library_that_the_api_names_and_cannot_list_is_a_case_at_the_first_crawl(sharepoint):
    sharepoint[ITEMS] = as_json({"error": {"message": {"value": "The field does not exist."}}}, 400)
    ((_, message),) = cases(sharepoint.crawl(preset="sharepoint"))
    assert "HTTP 400 ('The field does not exist.')" in message


def test_a_library_that_becomes_hidden_is_no_longer_listed(sharepoint):
    sharepoint.crawl(preset="sharepoint")
    sharepoint["/hr/_api/web/lists"] = odata([{"Id": GUID.format(1), "BaseType": 1, "Hidden": True}])
    assert [reason for reason, _ in cases(sharepoint.crawl(preset="sharepoint"))] == ["unlinked"] * 4
    assert [path for path in sharepoint.paths if ITEMS in path] == []


def test_drafts_that_readers_cannot_open_are_left_out_on_a_server_with_only_the_older_call_for_subsites(sharepoint):
    def items(request):
        states = {"a": (0, "2.0"), "minor": (0, "0.3"), "pending": (2, "1.0")}
        fields = ("FileRef", "OData__ModerationStatus", "OData__UIVersionString")
        assert set(fields) <= set(request.args["$select"].split(","))
        return odata([dict(zip(fields, (f"/hr/Docs/{name}.txt", *at), strict=True)) for name, at in states.items()])

    sharepoint["/_api/web/webs"], sharepoint[SUBSITES], sharepoint[ITEMS] = sharepoint.pages[SUBSITES], 404, items
    sharepoint["/hr/_api/web/lists"] = odata([{"Id": GUID.format(1), "BaseType": 1, "DraftVersionVisibility": 1}])
    sharepoint["/hr/Docs/minor.txt"], sharepoint["/hr/Docs/pending.txt"] = text("A draft."), text("Not approved.")
    ((_, message),) = cases(sharepoint.crawl(preset="sharepoint"))
    assert "drafts" in message
    assert sorted(sharepoint.documents()) == ["/", "/hr/Docs/a.txt"]


def test_what_has_permissions_of_its_own_is_restricted_with_one_case_for_each_library(sharepoint):
    own = {"HasUniqueRoleAssignments": True}
    lists = [
        {"Id": GUID.format(n), "BaseType": 1} | more for n, more in enumerate([{}, own, {"BaseTemplate": 1310}], 1)
    ]
    files = ["Docs/a", "Docs/own", "Docs/Managers/b", "Docs/draft", "Board/c", "Board/d", "PreservationHoldLibrary/e"]
    rows = {name: {"FileRef": f"/hr/{name}.txt"} for name in files}
    folder = {"FileRef": "/hr/Docs/Managers", "FileSystemObjectType": 1} | own
    draft = rows["Docs/draft"] | {"OData__UIVersionString": "0.2"}
    sharepoint["/hr/_api/web/lists"] = odata(lists)
    sharepoint[ITEMS] = odata([rows["Docs/a"], rows["Docs/own"] | own, folder, rows["Docs/Managers/b"], draft])
    sharepoint[ITEMS.replace(GUID.format(1), GUID.format(2))] = odata([rows["Board/c"], rows["Board/d"]])
    sharepoint.pages |= {f"/hr/{name}.txt": text(f"Rule {name}.") for name in files}
    sharepoint["/"] = classic("<p>Welcome.</p>") + "".join(f'<a href="/hr/{name}.txt">file</a>' for name in files)

    def crawl(pattern, label="internal", **config):
        report = sharepoint.crawl(preset="sharepoint", rule=[{"match": pattern, "access_level": label}], **config)
        assert "/hr/Docs/*" not in describe(parse_config(sharepoint.config()), report).body
        labels = {path[4:-4]: each.access_level for path, each in sharepoint.documents().items() if path != "/"}
        return labels, [sharepoint.path(case.url) for case in report.cases if case.reason == "own_permissions"]

    labels = {"Docs/a": "internal"} | dict.fromkeys(["Docs/own", "Docs/Managers/b", "Board/c", "Board/d"], "restricted")
    assert crawl("/hr/*") == (labels, ["/hr/Board/*", "/hr/Docs/*"])
    assert crawl("/hr/Board/*") == (labels | {"Board/c": "internal", "Board/d": "internal"}, ["/hr/Docs/*"])
    assert crawl(f"{sharepoint.origin}/hr/Board/c.txt")[0] == labels | {"Board/c": "internal"}
    assert crawl(f"{sharepoint.origin}/hr/Docs/Managers/*")[0] == labels | {"Docs/Managers/b": "internal"}
    assert crawl("/hr/*", "HR") == (dict.fromkeys(labels, "HR"), [])


@pytest.mark.parametrize("reason", ["start", "account"])
def test_own_permissions_do_not_restrict_what_all_are_known_to_read(sharepoint, reason, monkeypatch):
    monkeypatch.setenv("WORD", "right-horse-1")
    auth = {"kind": "basic", "username": "staff", "password_env": "WORD", "ordinary_account": True}
    sharepoint["/hr/_api/web/lists"] = odata([{"Id": GUID.format(1), "BaseType": 1, "HasUniqueRoleAssignments": True}])
    sharepoint[ITEMS] = odata([{"FileRef": "/hr/Docs/a.txt"}])
    starts = [f"{sharepoint.origin}/", f"{sharepoint.origin}/hr/Docs/a.txt"]
    config = {"start_urls": starts} if reason == "start" else {"auth": auth}
    assert cases(sharepoint.crawl(preset="sharepoint", **config)) == []
    assert sharepoint.documents()["/hr/Docs/a.txt"].access_level == "internal"


def test_a_modern_page_whose_content_fails_keeps_its_text(sharepoint):
    sharepoint.crawl(preset="sharepoint")
    sharepoint[CONTENT] = 503
    assert [reason for reason, _ in cases(sharepoint.crawl(preset="sharepoint"))] == ["http_error"]
    page = sharepoint.documents()["/hr/SitePages/L'an.aspx"]
    assert page.stale
    assert "thirty days" in page.text


def test_a_markdown_web_part_is_delivered_once(sharepoint):
    source = '<div data-sp-prop-name="code" data-sp-searchableplaintext="true">Pay is **monthly**.</div>'
    shown = '<div data-sp-prop-name="html" data-sp-htmlstring="true"><p>Pay is <b>monthly</b>.</p></div>'
    canvas = CANVAS.replace('<a href="/hr/annex.txt"></a>', source + shown)
    sharepoint[CONTENT] = as_json({"d": {"Title": "A", "CanvasContent1": canvas}})
    sharepoint.crawl(preset="sharepoint")
    assert sharepoint.documents()["/hr/SitePages/L'an.aspx"].text.endswith("thirty days.\nPay is monthly.")


def test_a_web_part_that_only_a_script_draws_is_a_case(sharepoint):
    sharepoint[CONTENT] = as_json(
        {"d": {"Title": "A", "CanvasContent1": CANVAS.replace('<a href="/hr/annex.txt"></a>', "")}}
    )
    ((reason, message),) = cases(sharepoint.crawl(preset="sharepoint"))
    assert (reason, "web part" in message) == ("not_followed", True)


@pytest.mark.parametrize("refusal", [403, 404, "<title>Sign in</title><p>No API here</p>"])
def test_where_no_api_answers_the_list_data_in_pages_is_read(portal, refusal):
    def library(rows, **more):
        return classic(
            f"<script>var WPQ2ListData = {json.dumps({'Row': rows, **more})};var WPQ2SchemaData = {{}}</script>"
        )

    view = "/Docs/Forms/AllItems.aspx"
    portal["/"] = classic(f"<p>Welcome to the portal.</p><a href={view}>Library</a>")
    portal["/_api/web/lists"] = portal[SUBSITES] = refusal
    portal[view] = library([{"FileRef": "/Docs/2024", "FSObjType": "1"}], NextHref="?Paged=TRUE&p_ID=1")
    portal[f"{view}?Paged=TRUE&p_ID=1"] = library([{"FileRef": "/Lists/News/7_.000", "FSObjType": "0"}])
    portal[f"{view}?RootFolder=/Docs/2024"] = library([{"FileRef": "/Docs/2024/a.txt", "FSObjType": "0"}])
    portal["/Docs/2024/a.txt"], portal["/Lists/News/DispForm.aspx?ID=7"] = (
        text("Rule A."),
        classic("<p>Item seven.</p>"),
    )
    assert cases(portal.crawl(preset="sharepoint")) == []
    assert sorted(portal.documents()) == ["/", "/Docs/2024/a.txt", "/Lists/News/DispForm.aspx?ID=7"]


def test_exclude_keeps_the_crawl_off_the_api(sharepoint):
    sharepoint.crawl(preset="sharepoint", exclude=["*/_api/*"])
    assert [path for path in sharepoint.paths if "_api" in path] == []


def test_a_nearly_spent_quota_pauses_the_crawl_before_it_is_refused(sharepoint):
    asked = []
    limits = {"RateLimit-Limit": "1200", "RateLimit-Remaining": "2", "RateLimit-Reset": "1"}
    sharepoint[SUBSITES] = lambda _: (
        asked.append(time.monotonic()) or as_json({"value": [{"ServerRelativeUrl": "/hr"}]}, **limits)
    )
    sharepoint["/hr/_api/web/lists"] = lambda _: asked.append(time.monotonic()) or odata([])
    sharepoint.crawl(preset="sharepoint")
    assert asked[1] - asked[0] >= 1


def wiki(title, head="", body=""):
    return f"<!doctype html><title>{title}</title>{head}{body}<div id=main-content><p>The rule on {title}.</p></div>"


def test_confluence_gives_every_page_of_every_space_below_its_context_path(portal):
    def pages(request):
        start = int(request.args.get("start", 0))  # the server gives fewer results than the limit asks for
        rows = [{"status": "current", "_links": {"webui": f"/display/FIN/{('Tax', 'Pay')[start]}"}}]
        links = {"base": "http://inner-name/wiki", "context": "/wiki"}
        return as_json({"results": rows, "_links": links | ({} if start else {"next": f"{request.path[5:]}?start=1"})})

    portal["/"] = wiki("Home", "<meta name=ajs-context-path content=/wiki><meta name=ajs-space-key content=OLD>")
    portal["/wiki/rest/api/space"] = as_json({"results": [{"key": "FIN"}], "_links": {}})
    portal["/wiki/rest/api/space/FIN/content/page"] = once(Answer(status=429, headers={"retry-after": "1"}), pages)
    portal["/wiki/rest/api/space/FIN/content/blogpost"] = as_json({"statusCode": 403, "message": "Not permitted"}, 403)
    portal["/wiki/display/FIN/Tax"], portal["/wiki/display/FIN/Pay"] = wiki("Tax"), wiki("Pay")
    assert cases(portal.crawl(preset="confluence")) == []
    assert sorted(portal.documents()) == ["/", "/wiki/display/FIN/Pay", "/wiki/display/FIN/Tax"]
    assert [path for path in portal.paths if "OLD" in path] == []  # the start page is in an archived space


def test_a_confluence_page_is_known_by_its_space(portal, tmp_path):
    def by_id(request):
        space = {"1": "HR", "2": "BOARD"}[request.args["pageId"]]
        return wiki(space, f"<meta name=ajs-space-key content={space}>", "<h1 id=title-text>لائحة</h1>")

    links = "".join(f'<a href="/pages/viewpage.action?pageId={number}">page</a>' for number in (1, 2))
    portal["/display/HR/Home"], portal["/pages/viewpage.action"] = wiki("Home", body=links), by_id

    def crawl(**keys):
        portal.store = tmp_path / str(len(list(tmp_path.iterdir())))
        portal.crawl(preset="confluence", start_urls=[f"{portal.origin}/display/HR/Home"], **keys)
        return {path[-1]: each.access_level for path, each in portal.documents().items() if "pageId" in path}

    assert crawl() == crawl(include=["/display/HR/*"]) == {"1": "internal"}
    rules = [{"match": "/display/BOARD/*", "access_level": "BOARD"}]
    assert crawl(include=["/display/*"], rule=rules) == {"1": "internal", "2": "BOARD"}


def test_confluence_page_tree_and_short_links(portal):
    tree = "/plugins/pagetree/naturalchildren.action"
    fields = f"<input name=treeRequestId value='{tree}?decorator=none'><input name=rootPageId value=1>"
    branches = {
        "1": "<a class='plugin_pagetree_childtoggle icon-section-closed' data-page-id=2 href=#></a><a href=/x/G4>L</a>",
        "2": "<a href=/display/HR/Sick>S</a>",
    }
    portal["/"] = wiki("Home", body=f"<div class=plugin_pagetree>{fields}</div>")
    portal[tree] = lambda request: branches[request.args["pageId"]]
    portal["/x/G4"] = redirect("/pages/tinyurl.action?urlIdentifier=G4", 302)
    portal["/pages/tinyurl.action"] = redirect("/display/HR/Leave", 302)
    portal["/display/HR/Leave"], portal["/display/HR/Sick"] = wiki("Leave"), wiki("Sick")
    portal.crawl(preset="confluence")
    assert sorted(portal.documents()) == ["/", "/display/HR/Leave", "/display/HR/Sick"]


@pytest.mark.parametrize(
    "script",
    [
        "Liferay.authToken = 'Ab12Cd34'; x = {getScopeGroupId: function() {\n return '20'; }}",
        "x = {ThemeDisplay: {getScopeGroupId: () => '20'},\nauthToken: 'Ab12Cd34'}",
    ],
)
def test_liferay_gives_a_sites_documents_to_a_request_with_the_session_token(portal, script):
    def documents(request):
        if request.headers.get("X-CSRF-Token") != "Ab12Cd34":
            return as_json({"status": "FORBIDDEN"}, 403)
        page = int(request.args["page"])
        items = [{"contentUrl": f"/documents/20/0/{page}.txt/9f86?version=1.0&t=17", "encodingFormat": "text/plain"}]
        items.append({"contentUrl": "/documents/20/0/logo.png", "encodingFormat": "image/png"})
        return as_json({"items": items, "page": page, "lastPage": 2})

    portal["/"] = wiki("Home", f"<script>{script}</script>")
    portal["/o/headless-delivery/v1.0/sites/20/documents"] = documents
    portal["/documents/20/0/1.txt/9f86"], portal["/documents/20/0/2.txt/9f86"] = text("Rule A."), text("Rule B.")
    portal.crawl(preset="liferay")
    assert sorted(portal.documents()) == ["/", "/documents/20/0/1.txt/9f86", "/documents/20/0/2.txt/9f86"]
    assert "Ab12Cd34" not in str(portal.log())
    assert cases(portal.crawl(preset="liferay")) == []  # a 304 for the start page would give no token


def test_an_api_whose_next_link_loops_is_a_case(portal):
    portal["/"] = wiki("Home", "<meta name=ajs-context-path content=''>")
    portal["/rest/api/space"] = as_json({"results": [], "_links": {"next": "/rest/api/space?start=1"}})
    ((_, message),) = cases(portal.crawl(preset="confluence"))
    assert "never end" in message
