"""Links that do something, or show another view of a page, on any platform.

A name is an action only if it says nothing else: `user_logout` is one, `droit-a-la-deconnexion` is a title.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from portal_extract.readers.formats import DOWNLOAD_SUFFIXES
from portal_extract.text.fingerprint import words


def _phrases(table: dict[str, str]) -> dict[str, str]:
    return {"".join(words(phrase)): kind for kind, listed in table.items() for phrase in listed.split(",")}


# Commands wherever they stand alone.
_COMMANDS = _phrases(
    {
        "logout": """logout, logoff, sign out, log me out, end session, déconnexion, déconnecter,
            se déconnecter, me déconnecter, fermer la session, خروج, الخروج, تسجيل الخروج, تسجيل خروج,
            خروج از سیستم, خروج از سامانه, خروج از حساب, خروج از حساب کاربری, خروج از سایت""",
        "login": "login, logon, sign in, se connecter, connexion, تسجيل الدخول, ورود به سیستم, ورود به سامانه",
        "edit": "edit, wiki edit, modifier, éditer, تعديل, تحرير, عدل, ویرایش",
        "delete": "delete, remove, destroy, supprimer, effacer, حذف, احذف",
        "watch": "watch, unwatch, subscribe, unsubscribe, unfollow, suivre, ne plus suivre, s'abonner, راقب",
        "diff": "diff, compare versions, compare revisions, comparer",
        "print": "print, printable, printer friendly, imprimer, imprimable, طباعة, اطبع, نسخة للطباعة, چاپ, نسخه چاپی",
        "account": """prefs, user preferences, my account, sign up, lost password, forgot password, reset password,
            password reset, mot de passe oublié, mon compte""",
        "search": "search, rechercher, chercher, ابحث, جستجو, جست و جو",
    }
)
# Commands after the address of a document, topics elsewhere: /rules/12/history, but /about/history.
_VIEWS = _phrases(
    {
        "history": "history, revisions, versions, historique, تاريخ, التاريخ, السجل, سجل التعديلات, تاریخچه",
        "old revision": "revision, rev, old revision, ancienne version",
        "diff": "compare, différences, فرق, الفرق, مقارنة, تفاوت, مقایسه",
        "watch": "follow, مراقبة, متابعة, پیگیری, دنبال کردن",
        "print": "impression",
    }
)
# These also mean "research", so only a query makes them a search.
_RESEARCH = _phrases({"search": "recherche, بحث, البحث"})
# Commands only as the value of a parameter such as action=.
_VALUES = _phrases(
    {
        "logout": "disconnect, exit, quit, quitter, sign off",
        "edit": "modify, update, save, submit, create, add, new, move, rename, revert, restore, upload, modification",
        "delete": "del, trash, purge, suppression",
    }
)
_ANY = _VALUES | _RESEARCH | _VIEWS | _COMMANDS
_FLAGS = _COMMANDS | _phrases(
    {
        "old revision": "oldid, rev, revision, revision id, rev id",
        "history": "history, historique",
        "search": "query, keyword, keywords, search term, search text, search word, recherche, بحث",
    }
)
# What a page's own links to other views of it say.
_VIEW_LABELS = (
    _VIEWS
    | _COMMANDS
    | _phrases(
        {
            "edit": "edit this page, edit page, modifier cette page, rename, move, append, attach, revert, rollback",
            "delete": "delete this page",
            "history": "page history, view history, older versions, previous versions, last modified, annotate, blame",
            "print": "printable version, print version, print this page, version imprimable",
            "source": "source, view source, show source, page source, raw, raw page source, plain text, code source",
            "discussion": "discuss, discussion, talk, نقاش",
            "tool": "backlinks, what links here, page information, metadata, permalink, permanent link, lien permanent",
        }
    )
)
_ACTION_KEYS = frozenset(
    words("action act do op cmd command task mode view layout format tmpl method func عمل إجراء عملیات")
)
_NO_SUBJECT = {*_FLAGS, *_ACTION_KEYS, "version", "oldversion", "from", "to"}
_ROUTE_KEYS = frozenset(words("page p q r route path module controller"))
# Words that programmers put around a command.
_FILLER = frozenset(
    words(
        """do user users account member customer page item node doc document post entry file action servlet handler
        controller confirm form view version result results advanced site portal app web wp auth sso saml cas oauth
        oidc single global local all now me j spring security session perform process special ajax"""
    )
)
_TOPIC_PARENTS = frozenset(
    words(
        """about who company organisation organization university department departments faculty faculties school
        courses subjects services topics propos qui présentation département départements faculté
        عن نحن حول أقسام الأقسام كلية خدمات الخدمات درباره دانشکده"""
    )
)
_DOCUMENT_NOUNS = frozenset(
    words(
        """policy rules regulation procedure circular directive guidelines decree politique règlement règles
        procédure circulaire décret لائحة سياسة قواعد تعميم قرار آیین آیین‌نامه بخشنامه دستورالعمل مقررات"""
    )
)
_POINTING_WORDS = frozenset(words("this these the all ce cet cette ces le la les هذا هذه این"))
_LANGUAGE_KEYS = frozenset(["lang", "language", "langue", "locale", "lng", "hl"])
_OFF = frozenset(["0", "false", "no", "off"])
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SCRIPT = re.compile(r"\.(?:php\d?|as[hp]x?|jspa?|jsf|do|action|cgi|pl|cfm)$", re.I)
_STATIC = re.compile(r"\.[sx]?html?$", re.I)
_FILE = re.compile(rf"\.(?:{DOWNLOAD_SUFFIXES}|csv)$|/[-~]/media/", re.I)  # the last is Sitecore's
_MARKED_VIEW = re.compile(r"/[+_](?:history|revisions|diff)(?:[/?]|$)")
_PROFILE = re.compile(r"/users?/\d+(?:/[a-z_]*)?$|/my/(?:account|page|password|profile)(?:/|$)")
_WIKI_SCRIPT = re.compile(r"/[a-z]{1,4}(history|diff)$")  # /whistory?name=Leave, /vdiff?from=3
_LOGOUT_SCRIPT = re.compile(r"(?:log_?out|log_?off|signout)\w*\.(?:php\d?|ashx|asp|jsp|do|action|cgi|cfm)$", re.I)
_IDENTIFIER = re.compile(r"\d+|[\da-f-]{16,}", re.I)
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2})?", re.I)
_LONGEST_LABEL = 60  # characters; a longer link text is a title, and no command
_LONGEST_COMMAND = 3  # words in a path segment, as in do-user-logout
_CHANGES_STATE = ("logout", "delete")


@lru_cache(maxsize=4096)
def _name(segment: str) -> str:
    """A segment's words, joined, less the filler at either end."""
    found = words(_CAMEL.sub(" ", _STATIC.sub("", _SCRIPT.sub("", segment))))
    if (whole := "".join(found)) in _ANY or whole in _FLAGS:
        return whole
    return "".join(word for word in found if word not in _FILLER)


def is_logout_label(label: str) -> bool:
    return len(label) < _LONGEST_LABEL and _COMMANDS.get("".join(words(label))) == "logout"


def is_document_title(label: str) -> bool:
    """Whether a link's words name a regulation, as "Password reset policy" does and "Print this policy" does not."""
    said = set(words(label))
    return not said.isdisjoint(_DOCUMENT_NOUNS) and said.isdisjoint(_POINTING_WORDS)


def described(kind: str) -> str:
    return f"{'an' if kind[0] in 'aeio' else 'a'} {kind} link"


def view_named_by(label: str) -> str | None:
    """What a link with this label is, if its address repeats the name of its page."""
    kind = _VIEW_LABELS.get("".join(words(label))) if len(label) < _LONGEST_LABEL else None
    return described(kind) if kind and kind not in ("search", "login", "account") else None


def is_marked_view(url: str) -> bool:
    """Whether a wiki marks it as no page by a sign before the view's name: /_history/Leave, /+diff/Leave."""
    return bool(_MARKED_VIEW.search(url))


def subject_of(url: str) -> frozenset[str]:
    """The words of an address that name a document, and not what is done with it."""
    parts = urlsplit(url)
    values = (value for key, value in parse_qsl(parts.query) if _NO_SUBJECT.isdisjoint((key.lower(), _name(key))))
    segments = [_STATIC.sub("", _SCRIPT.sub("", segment)) for segment in unquote(parts.path).split("/")]
    found = [word for text in (*segments, *values) if _name(text) not in _ANY for word in words(text)]
    if _name("".join(segments[-2:-1])) in _VIEWS and found:
        found.pop()  # the number in /revision/3
    return frozenset(found) - _FILLER


def names_a_page(url: str) -> bool:
    """Whether the address is plainly that of a home page, a file or a titled page, whatever a link to it says."""
    path = urlsplit(url).path.rstrip("/")
    return "?" not in url and (
        not path or bool(_FILE.search(path)) or len(words(path.rpartition("/")[2])) > _LONGEST_COMMAND
    )


def action_of(path: str, query: list[tuple[str, str]], *, titles_in_paths: bool) -> str | None:
    """The kind of action that a decoded path and query ask for, if any."""
    has_query = any(key.lower() not in _LANGUAGE_KEYS for key, _ in query)
    in_path = [kind for kind in _in_path(path, has_query) if kind == "logout" or not titles_in_paths]
    kinds = [*in_path, *_in_query(query)]
    if _FILE.search(path) and not is_marked_view(path):  # /print/policy.pdf is the document itself
        kinds = [kind for kind in kinds if kind in _CHANGES_STATE]
    return "logout" if "logout" in kinds else next(iter(kinds), None)


def _in_path(path: str, has_query: bool) -> Iterator[str]:
    if _PROFILE.search(path):
        yield "account"
    if has_query and (script := _WIKI_SCRIPT.search(path)):
        yield script[1]
    segments = [segment for segment in path.split("/") if segment]
    if segments and _LANGUAGE.fullmatch(segments[0]):
        del segments[0]
    for place, segment in enumerate(segments):
        if kind := _in_segment(segment, segments[:place], segments[place + 1 :], has_query):
            yield kind


def _in_segment(segment: str, before: list[str], after: list[str], has_query: bool) -> str | None:
    if _LOGOUT_SCRIPT.search(segment):
        return "logout"
    name = _name(segment)
    if segment[0] in "_+" and (kind := _COMMANDS.get(name) or _VIEWS.get(name)):  # a wiki's mark of an action
        return kind
    final = all(_IDENTIFIER.fullmatch(rest) or not _name(rest) for rest in after)
    if kind := _COMMANDS.get(name):
        return kind if _is_command(kind, name, before, final) else None
    if name in _VIEWS and final:
        is_script = has_query and _SCRIPT.search(segment)
        return _VIEWS[name] if is_script or (not _STATIC.search(segment) and _names_a_document(before)) else None
    return "search" if name in _RESEARCH and final and has_query else None


def _is_command(kind: str, name: str, before: list[str], final: bool) -> bool:
    if kind in _CHANGES_STATE:
        return final or name.isascii()  # /خروج/تأشيرة is a section about leaving
    if kind in ("print", "watch", "search") and _under_a_topic(before):
        return False
    return final or (not before and kind in ("edit", "print", "diff", "account") and name.isascii())


def _under_a_topic(segments: list[str]) -> bool:
    return any(not _TOPIC_PARENTS.isdisjoint(words(segment)) for segment in segments)


def _names_a_document(segments: list[str]) -> bool:
    if not segments or _under_a_topic(segments):
        return False
    return len(segments) > 1 or len(words(segments[0])) > 1 or segments[0].isdigit()


def _in_query(query: list[tuple[str, str]]) -> Iterator[str]:
    for key, value in query:
        plain_key = "".join(words(key))
        if plain_key in _ACTION_KEYS and (kind := _ANY.get(_name(value))):
            yield kind
        elif plain_key in _ROUTE_KEYS:
            yield from _in_path(value, len(query) > 1)
        elif (kind := _FLAGS.get(_name(key))) and value.lower() not in _OFF:
            if value or kind not in ("search", "old revision"):
                yield kind
        elif value.isascii() and _COMMANDS.get(_name(value)) == "logout":
            yield "logout"
