import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from portal_extract.crawl.filters.link_policy import LinkPolicy, logout_links
from portal_extract.presets import load_preset
from portal_extract.utils.urls import canonical

SITE = "https://portal.example"

ACTIONS = {
    None: {
        "logout": """/logout /Logout/ /user/logout /account/sign-out /users/sign_out /Account/LogOff /logout.php
            /acme_logout.php /doLogout.do /j_spring_security_logout /Shibboleth.sso/Logout /logout/confirm /?logout
            /?logout=1 /index.php?action=logout /index.php?task=user.logout /index.php?page=logout /x?event=logout
            /fr/deconnexion /fr/Déconnexion /se-deconnecter /ar/تسجيل-الخروج /ar/خروج /fa/خروج-از-سیستم
            /logout/9f86d081884c7d659a2f /rules.pdf?action=logout /logout.html /?q=user/logout /?do=خروج""",
        "account": "/prefs /my/account /users/5 /account/lost_password",
        "login": "/login /login.aspx?ReturnUrl=/x /connexion /تسجيل-الدخول",
        "edit": """/node/12/edit /edit/12 /edit/leave-policy /edit.php?id=3 /rules?action=edit /rules?edit=1
            /fr/conges/modifier /ar/اللائحة/تعديل /fa/ویرایش/12 /rules?mode=Edit /EditPage.aspx?id=2 /r?action=تعديل""",
        "delete": """/rules/3/delete /delete/rules.pdf /rules?op=delete /supprimer?id=3 /حذف/3 /rules?delete=3
            /rules/delete/leave-policy""",
        "watch": "/rules?action=watch /rules/3/unwatch /rules/3/subscribe /rules?action=suivre /rules?do=پیگیری",
        "history": """/rules?action=history /rules/12/history /regulations/leave/history /leave-policy/history
            /_history/Leave /+history/Leave/form.docx
            /history.php?id=3 /fr/regles/conges/historique /node/3/revisions /node/3/revisions/7/view
            /fa/صفحه/12/تاریخچه /rules?view=history""",
        "diff": "/rules?diff=7 /rules/diff /diff/3/4 /rules?do=diff /rules/12/compare",
        "old revision": "/rules?oldid=7 /rules?rev=1600000000 /rules?revision=2 /rules/12/revision/3",
        "print": """/rules?print=1 /rules?printable=yes /rules/print /print/12 /print/leave-policy /print.php?id=3
            /rules?format=print /conges/imprimer /اللائحة/طباعة /rules/چاپ""",
        "search": """/search /search?q=leave /search/results?q=a /recherche?q=conge /بحث?q=إجازة /جستجو?q=x
            /rules?search=leave /search.aspx?k=leave""",
    },
    "mediawiki": {
        "logout": "/index.php?title=خاص:خروج_المستخدم&returnto=X /wiki/Spécial:Déconnexion /wiki/Special:UserLogout",
        "account": "/index.php?title=Spezial:Abmelden&returnto=X",
        "old revision": "/index.php?title=X&oldid=7 /img_auth.php/archive/5/57/20240101120000!Form.docx",
        "tool": """/index.php/خاص:عشوائي /wiki/ویژه:تغییرات_اخیر /index.php?title=X&action=info /wiki/Template:Box
            /index.php?title=X&redirect=no /wiki/Special:MyLanguage/Special:UserLogoff""",
        "discussion": "/wiki/Talk:Leave /index.php/نقاش_المستخدم:Reader /wiki/User:Reader /wiki/Discussion:Congés",
    },
    "dokuwiki": {
        "logout": "/doku.php?id=start&do=logout&sectok=1",
        "old revision": "/doku.php?id=a&rev=1600000000 /lib/exe/fetch.php?rev=16&media=a.pdf /_media/a.pdf?rev=16",
        "export": "/doku.php?do=export_raw&id=a /_export/raw/a",
        "tool": "/doku.php?id=a&do=media&ns=rh /lib/exe/detail.php?media=a.png /doku.php?id=wiki:syntax /feed.php",
    },
    "confluence": {
        "logout": "/logout.action",
        "old revision": "/pages/viewpage.action?pageId=3&pageVersion=2",
        "history": "/pages/viewpreviousversions.action?pageId=3",
        "export": "/exportword?pageId=3 /spaces/flyingpdf/pdfpageexport.action?pageId=3",
        "tool": "/pages/viewinfo.action?pageId=3 /display/~reader",
    },
    "sharepoint": {
        "logout": "/_layouts/15/SignOut.aspx /_layouts/closeConnection.aspx?loginasanotheruser=true",
        "old revision": "/sites/hr/_vti_history/512/Docs/leave.docx",
        "tool": "/_layouts/15/settings.aspx /Lists/Rules/AllItems.aspx?Mobile=1",
    },
    "drupal": {
        "edit": "/node/3/edit",
        "delete": "/node/3/delete",
        "search": "/search?keys=a",
        "print": "/book/export/html/3",
        "old revision": "/node/3/revisions/9/view",
        "tool": "/fr/admin/content",
    },
    "wordpress": {"search": "/?s=leave", "tool": "/leave/feed/ /wp-json/wp/v2/pages/3 /wp-admin/"},
    "liferay": {"logout": "/c/portal/logout", "edit": "/web/hr/rules?p_p_id=x&p_p_lifecycle=1"},
    "plone": {
        "history": "/rules/@@historyview",
        "edit": "/rules/edit /rules/content_status_modify?x=retract /rules/selectViewTemplate?templateId=album_view",
        "tool": "/rules/anything?_authenticator=9f86 /dashboard",
    },
    "moodle": {"edit": "/course/togglecompletion.php?id=3&sesskey=abc", "tool": "/mod/quiz/view.php?id=3"},
    "bookstack": {"export": "/books/hr/page/leave/export/pdf", "old revision": "/books/hr/page/leave/revisions/3"},
    "sphinx": {"source": "/_sources/leave.rst.txt", "search": "/search.html", "tool": "/genindex.html"},
    "mkdocs": {"search": "/search.html?q=leave"},
}
DOCUMENTS = {
    None: """/ /تأشيرة-خروج /ar/تأشيرة_خروج_وعودة /history-of-the-policy /droit-a-la-deconnexion /about/history /history
        /departments/arts/history /docs/history.html /regulations/history /fr/a-propos/historique /print/policy.pdf
        /edit/form.docx /policy.pdf?rev=5f3a /recherche /recherche/reglement-doctoral /البحث-العلمي /بحث
        /equipment-sign-out /logout-policy /automatic-logout-after-inactivity.aspx /printing-rules /services/print
        /search-and-seizure /deletion-of-records /night-watch /تعديل-اللائحة /حذف-السجلات /آیین-نامه-چاپ /credit
        /reglement/modification /view?id=12 /view?id=12&print=0 /index.php?page=history /?q=node/12 /list?page=2
        /index.php?title=History /download?file=rules.pdf&version=2 /rules?action=view /rules?type=خروج
        /editorial-policy /calendar/history-week /rules?search= /print-services/rules /api/disconnect""",
    "mediawiki": """/wiki/History /wiki/Search /index.php/Edit /index.php?title=Leave /wiki/File:Form.docx
        /wiki/Special:AllPages /wiki/Special:FilePath/Form.pdf /img_auth.php/5/57/Form.docx /wiki/Category:HR
        /index.php/تأشيرة_خروج /wiki/Small_talk:_a_guide /index.php?title=Category:HR&pagefrom=L""",
    "dokuwiki": "/doku.php?id=history /rh/edit /lib/exe/fetch.php?media=rh:a.pdf /doku.php?idx=rh /doku.php?id=a&rev=0",
    "confluence": """/display/HR/Search /pages/viewpage.action?pageId=3 /download/attachments/3/a.pdf
        /spaces/HR/pages/3/A""",
    "sharepoint": """/sites/hr/SitePages/Leave.aspx /_layouts/15/download.aspx?SourceUrl=/a.pdf /sites/hr/history/
        /Forms/DispForm.aspx?ID=3""",
    "drupal": "/hr/leave/history /node/3 /administration/rules /user-charter /sites/default/files/admin/a.pdf",
    "wordpress": "/?p=3 /?page_id=3 /2024/05/leave/ /wp-content/uploads/2024/05/a.pdf /animal-feed/",
    "liferay": "/web/hr/history /web/hr/rules /documents/20121/0/a.pdf/9f86d081-884c-7d65-9a2f-eaa0c55ad015",
    "plone": "/site/rules/history /rules/leave /rules/a.pdf/@@download/file /rules/a.pdf/view",
    "moodle": "/mod/page/view.php?id=3 /course/view.php?id=2 /pluginfile.php/3/mod_resource/content/1/edit.pdf",
    "bookstack": "/books/hr/page/search /books/settings /attachments/3 /books/hr/chapter/leave",
    "sphinx": "/history.html /library/print.html /_downloads/ab12/a.pdf",
    "mkdocs": "/rules/leave/history/ /edit/",
}


def policy(preset=None):
    return LinkPolicy(load_preset(preset))


@pytest.mark.parametrize(("preset", "kind"), [(preset, kind) for preset, kinds in ACTIONS.items() for kind in kinds])
def test_action_links_are_refused_by_kind(preset, kind):
    reasons = {path: policy(preset).refusal(canonical(SITE + path)) for path in ACTIONS[preset][kind].split()}
    assert {path: why for path, why in reasons.items() if why not in (f"a {kind} link", f"an {kind} link")} == {}


@pytest.mark.parametrize("preset", DOCUMENTS)
def test_documents_that_hold_an_action_word_are_followed(preset):
    reasons = {path: policy(preset).refusal(canonical(SITE + path)) for path in DOCUMENTS[preset].split()}
    assert {path: why for path, why in reasons.items() if why} == {}


@pytest.mark.parametrize("preset", ACTIONS)
def test_no_preset_lets_a_plain_logout_through(preset):
    assert policy(preset).refusal(f"{SITE}/sso/logout") == "a logout link"


@pytest.mark.parametrize(
    ("preset", "given", "cleaned"),
    [
        (None, "/a?utm_source=mail&id=3&fbclid=x", "/a?id=3"),
        (None, "/a;jsessionid=A1B2.node1?id=3", "/a?id=3"),
        (None, "/a?PHPSESSID=abc", "/a"),
        (None, "/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "/a.aspx"),
        (None, "/a?sid=9f86d081884c7d659a2feaa0c55ad015&b=1", "/a?b=1"),
        (None, "/minutes?session=12&sid=4&sessionid=2024", "/minutes?session=12&sid=4&sessionid=2024"),
        (None, "/a?z=%20+&a&pk_doc=3", "/a?z=%20+&a&pk_doc=3"),
        ("dokuwiki", "/doku.php?id=start&do=", "/doku.php?id=start"),
        ("dokuwiki", "/lib/exe/fetch.php?id=a&cache=cache&media=a.pdf", "/lib/exe/fetch.php?media=a.pdf"),
        ("confluence", "/download/attachments/3/a.pdf?version=2&modificationDate=1", "/download/attachments/3/a.pdf"),
        ("plone", "/rules/a.pdf/@@download/file/a.pdf", "/rules/a.pdf"),
        ("liferay", "/documents/1/0/a.pdf/9f86?t=1700000000", "/documents/1/0/a.pdf/9f86"),
    ],
)
def test_cleaning_drops_only_what_does_not_name_the_document(preset, given, cleaned):
    assert policy(preset).clean(SITE + given) == SITE + cleaned


@given(st.sampled_from(list(ACTIONS)), st.text("/?&=;%.:-_aZ9خé", max_size=30))
def test_any_address_is_judged_and_cleaning_is_stable(preset, path):
    links = policy(preset)
    url = links.clean(canonical(f"{SITE}/{path}"))
    assert links.clean(url) == url
    assert links.refusal(url) is None or "link" in links.refusal(url)


@pytest.mark.parametrize(
    ("link", "found"),
    [
        ('<a href="/?p=99"><i></i> تسجيل الخروج</a>', ["/?p=99"]),
        ('<a href="bye"><span><b>Se déconnecter</b></span></a>', ["/hr/bye"]),
        ('<a href="/x/7" aria-label="Sign out"><svg></svg></a>', ["/x/7"]),
        ('<a href="/x/7">تأشيرة خروج</a>', []),
        ('<a href="/droit-a-la-deconnexion">Déconnexion</a>', []),
        ('<a href="/imap.html#logout">logout()</a>', []),
        ('<a href="/" onclick="leave()">Log out</a>', []),
    ],
)
def test_a_logout_is_also_known_by_its_label(link, found):
    assert logout_links(LexborHTMLParser(link), f"{SITE}/hr/leave") == [SITE + path for path in found]


@pytest.mark.parametrize(
    ("preset", "path", "changes_state"),
    [
        ("sharepoint", "/_layouts/15/init.js?rev=x", False),
        ("sharepoint", "/_api/web/lists", False),
        ("confluence", "/plugins/pagetree/naturalchildren.action", False),
        ("sharepoint", "/_layouts/15/SignOut.aspx", True),
        ("sharepoint", "/_layouts/15/logout.aspx", True),
        ("confluence", "/pages/removepage.action?pageId=3", True),
    ],
)
def test_a_rendered_page_may_ask_for_a_refused_link_that_only_reads(preset, path, changes_state):
    assert policy(preset).refusal(SITE + path)
    assert policy(preset).changes_state(SITE + path) is changes_state
