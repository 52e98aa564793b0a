import pytest
from scrapy.http import HtmlResponse

from portal_extract.crawl.auth import login_detection
from tests.auth.portal import LOGIN_FORM, page

BOX = "<form><input name=u><input type=password name=p></form>"
PROSE = f"<p>{'Tools are lent for one week and come back clean. ' * 12}</p>"

LOGIN_PAGES = {
    "bare form": BOX,
    "form in the main": page(LOGIN_FORM),
    "form under a long warning": page(LOGIN_FORM + PROSE),
    "form beside an empty main": page("", frame=BOX),
    "handing over to single sign-on": "<form method=post><input type=hidden name=SAMLRequest value=x></form>",
    "Arabic": page(f"<h1>تسجيل الدخول</h1>{BOX}{PROSE}"),
    "Persian": page(f"<h1>ورود به سامانه</h1>{BOX}{PROSE}"),
    "no form": page("<h1>Login required</h1><p>Please <a href=/in>log in</a> to view other pages.</p>"),
    "French, no form": page("<h1>Connexion nécessaire</h1><p>Veuillez vous connecter.</p>"),
}
DOCUMENTS = {
    "box in a sidebar": page("<p>By Tuesday.</p>", frame=f"<aside>{BOX}</aside>"),
    "box outside the main": page("<p>By Tuesday.</p>", frame=f"<div>{BOX}</div>"),
    "box outside a main with another spelling": f'<div role="Main"><p>By Tuesday.</p></div><div>{BOX}</div>',
    "box in a closed dialog": page(f"<p>By Tuesday.</p><div class='modal fade'>{BOX}</div>"),
    "box under an article": page(f"<h1>Loans</h1>{PROSE}{BOX}"),
    "about signing in": page(f"<h1>Sign in</h1>{PROSE}"),
    "about when it is needed": page(f"<h1>Authentication required</h1>{PROSE}"),
    "changing a password": page("<form><input type=password name=a><input type=password name=b></form>"),
}


@pytest.mark.parametrize("name", LOGIN_PAGES | DOCUMENTS)
def test_login_pages_are_told_from_documents(name):
    body = (LOGIN_PAGES | DOCUMENTS)[name].encode()
    response = HtmlResponse("https://portal.test/", body=body, headers={"Content-Type": "text/html; charset=utf-8"})
    assert login_detection.is_login_page(response) == (name in LOGIN_PAGES)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/login", True),
        ("/wp-login.php?redirect_to=x", True),
        ("/login/index.php", True),
        ("/login.action;jsessionid=1", True),
        ("/doku.php?id=start&do=login", True),
        ("/index.php?title=Special:UserLogin", True),
        ("/users/sign_in", True),
        ("/fr/connexion/", True),
        ("/login-policy", False),
        ("/login/rules.pdf", False),
        ("/login.pdf", False),
        ("/search?q=login", False),
    ],
)
def test_login_urls(path, expected):
    assert login_detection.is_login_url(f"https://portal.test{path}") == expected
