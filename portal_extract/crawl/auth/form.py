"""Signing in through a portal's own form."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

import lxml.html
from form2request import form2request
from lxml.html import FormElement, HtmlElement
from scrapy import Request
from scrapy.http import Response

from portal_extract.config.access import Auth
from portal_extract.crawl.auth import login_detection
from portal_extract.crawl.auth.login_client import LoginResponse, visit
from portal_extract.crawl.engine.client import Fetcher, tree_of
from portal_extract.crawl.engine.responses import is_page, redirect_target
from portal_extract.errors import LoginError
from portal_extract.readers.html.dom.links import Links, resolve
from portal_extract.utils.urls import masked, origin

_USER_FIELD = re.compile(r"user|login|mail|account|ident|utilisateur|uid|^(?:u|log|name)$", re.I)
_NOT_SIGNING_IN = re.compile(r"cancel|annuler|forgot|oubli|reset|regist|search|recherch|lang|إلغاء|بحث|جستجو", re.I)
_TEXT_TYPES = ("text", "email", "tel", "number")
_MAX_SSO_POSTS = 3


@dataclass(frozen=True)
class FormLogin:
    auth: Auth
    fetcher: Fetcher
    preset_url: str | None

    async def submit(self, password: str, start_response: LoginResponse | None = None) -> LoginResponse:
        """Post the password once. `start_response` is the start URL's, if this session has fetched it."""
        page, form = await self._find_form(start_response)
        request = _submission(page, form, self._values(form, password))
        if not self.fetcher.session.may_receive_form(request.url):
            raise LoginError(
                f"the form at {masked(page.url)} would send the password to {origin(request.url)}; "
                f'if that is your sign-in service, add origins = ["{origin(request.url)}"] under [auth]'
            )
        landing = await visit(self.fetcher, request)
        for _ in range(_MAX_SSO_POSTS):
            sso_post = _sso_post(landing.end)
            if sso_post is None or not self.fetcher.session.trusts(sso_post.url):
                break
            landing = await visit(self.fetcher, sso_post)
        return landing

    async def _find_form(self, start_response: LoginResponse | None) -> tuple[Response, FormElement]:
        if self.auth.login_url or start_response is None:
            start_response = await visit(self.fetcher, self.auth.login_url or self.fetcher.config.start_urls[0])
        page = start_response.end
        form = self._form_in(page)
        # The page's own link comes first: a preset cannot know in which folder the platform is installed.
        links = (login_detection.login_link(page), self.preset_url and resolve(page.url, self.preset_url))
        for link in () if self.auth.login_url else links:
            if form is None and link and self.fetcher.session.trusts(link):
                page = (await visit(self.fetcher, link)).end
                form = self._form_in(page)
        if form is not None:
            return page, form
        if login_detection.is_sharepoint_sign_in(page.url):
            raise LoginError(f"no login form at {masked(page.url)}: {login_detection.SHAREPOINT_ADVICE}")
        if target := redirect_target(page):
            raise LoginError(
                f"{masked(page.url)} leads to {origin(target)}; if the login form is there, add "
                f'origins = ["{origin(target)}"] under [auth], and for other single sign-on use kind = "cookies"'
            )
        raise LoginError(
            f"no login form at {masked(page.url)} (HTTP {page.status}): set login_url under [auth] to the page "
            'that asks for the password; if a script draws the form, use kind = "cookies"'
        )

    def _form_in(self, page: Response) -> FormElement | None:
        forms = [form for form in _forms(page, self.auth.form or "form") if self._passwords(form)]
        # A form that makes an account or changes a password has more to fill in.
        return min(forms, key=lambda form: (len(self._passwords(form)), len(_inputs(form, _TEXT_TYPES))), default=None)

    def _passwords(self, form: FormElement) -> list[HtmlElement]:
        if self.auth.password_field:
            return [field for field in form.iter("input") if field.get("name") == self.auth.password_field]
        return _inputs(form, ("password",))

    def _values(self, form: FormElement, password: str) -> dict[str, str]:
        password_field = self._passwords(form)[0]
        return {
            **self.auth.fields,
            self.auth.username_field or _username_field(form, password_field): self.auth.username or "",
            password_field.get("name", ""): password,
        }


def _forms(page: Response, selector: str) -> list[FormElement]:
    """The forms as a browser sees them, each with the controls that it would send."""
    if not is_page(page):
        return []
    tree = tree_of(page)
    base_url = Links(tree, page.url).base
    forms = []
    for node in tree.css(selector):
        if node.tag != "form":
            continue
        # In <table><form><tr>, the parser leaves the form empty and its controls after it.
        holder = node.parent if node.css_first("input") is None and node.parent else node
        controls = [
            *holder.css(":is(input, select, textarea, button):not([form])"),
            *(control for control in tree.css("[form]") if control.attributes["form"] == node.id),
        ]
        markup = "".join(control.html or "" for control in controls if "disabled" not in control.attributes)
        form = lxml.html.fromstring(f"<form>{markup}</form>", base_url=base_url)
        assert isinstance(form, FormElement)
        form.set("action", (node.attributes.get("action") or "").strip() or page.url)
        forms.append(form)
    return forms


def _inputs(form: FormElement, types: tuple[str, ...]) -> list[HtmlElement]:
    named = form.cssselect('input[name]:not([name=""])')
    return [field for field in named if (field.get("type") or "text").lower() in types]


def _username_field(form: FormElement, password: HtmlElement) -> str:
    """The likeliest text field, and of those the last before the password."""
    order = list(form.iter("input"))

    def likelihood(field: HtmlElement) -> tuple[bool, bool, bool, int]:
        named = any(_USER_FIELD.search(field.get(key, "")) for key in ("name", "id"))
        distance = order.index(password) - order.index(field)
        return "username" in field.get("autocomplete", ""), named, distance > 0, -abs(distance)

    fields = [field for field in _inputs(form, _TEXT_TYPES) if field is not password]
    if not fields:
        raise LoginError("the login form has no field for the user name: name it with username_field under [auth]")
    return max(fields, key=likelihood).get("name", "")


def _button(form: FormElement) -> HtmlElement | bool:
    """The first button after the password that signs in. ASP.NET puts a whole page, search box too, in one form."""
    controls = list(form.iter("input", "button"))
    start = next((index for index, field in enumerate(controls) if field.get("type", "").lower() == "password"), 0)
    for control in controls[start:] + controls[:start]:
        kind = control.get("type", "submit" if control.tag == "button" else "text").lower()
        words = f"{control.get('name')} {control.get('value')} {control.text_content()}"
        if kind in ("submit", "image") and not _NOT_SIGNING_IN.search(words):
            control.set("value", control.get("value", ""))  # form2request leaves out a button with no value
            return control
    return False


def _submission(page: Response, form: FormElement, values: dict[str, str]) -> Request:
    # Always a POST, so that the password is never part of a URL.
    data = form2request(form, values, click=_button(form), method="POST", enctype="application/x-www-form-urlencoded")
    # A browser sends a form in the encoding of its page.
    encoding = getattr(page, "encoding", "utf-8")
    fields = parse_qsl(data.body.decode(), keep_blank_values=True)
    body = urlencode(fields, encoding="utf-8" if "utf" in encoding else encoding, errors="xmlcharrefreplace")
    headers = {**dict(data.headers), "Origin": origin(page.url)}
    if origin(page.url) == origin(data.url):
        headers["Referer"] = page.url  # Django and others check it against forgery
    return Request(data.url, method="POST", headers=headers, body=body)


def _sso_post(page: Response) -> Request | None:
    """The self-sending form by which SAML, WS-Federation and OpenID Connect hand a sign-in to the portal."""
    for form in _forms(page, "form"):
        if form.cssselect("input[name=SAMLResponse], input[name=wresult], input[name=id_token]"):
            return _submission(page, form, {})
    return None
