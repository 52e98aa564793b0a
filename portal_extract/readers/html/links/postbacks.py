"""The pagers and download buttons of an ASP.NET Web Forms page, which post its one form and have no address.

No other control is ever posted, so a control must show plainly that it is one of the two: by a label or a name that has
known words alone. The list of words that rule a control out is only a second check.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from html import unescape
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.readers.formats import DOWNLOAD_SUFFIX
from portal_extract.readers.html.dom.links import Links
from portal_extract.readers.html.dom.parsing import encoding_of
from portal_extract.readers.html.dom.tree import ancestors
from portal_extract.readers.html.links.pagers import NEXT_PAGE
from portal_extract.readers.html.links.scripted import ControlKind
from portal_extract.text.fingerprint import fold, words

BUTTON_MARK = "#button="  # between a page's URL and a control's id, to name the control as a link would be named
# Without the outer :is(), lexbor gives an element once for each selector that it matches.
_CONTROLS = ':is(a[href^="javascript:" i],a[onclick],button,input:is([type=submit],[type=image],[type=button]))'
# Both take the control's name and an argument. The fifth of the options is another page to post to.
_CALL = re.compile(r"""(?:__doPostBack|WebForm_PostBackOptions)\(\s*(['"])(.*?)\1\s*,\s*(['"])(.*?)\3""")
_POSTS_ELSEWHERE = re.compile(r'WebForm_PostBackOptions\((?:[^,]*,){4}\s*"[^"]')
_ROW_NUMBER = re.compile(r"(?<=[$:])(?:_?ctr?l)?\d+(?=[$:]|$)")  # gv$ctl02$lnkFile, or the argument Download$2
_MASTER_PAGES = re.compile(r"^(?:_?ctl\d+[$:])+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])")

_POSTING_CALL = re.compile(r"(?:__doPostBack|new WebForm_PostBackOptions)\(.*?\)", re.S)

# In a control's name, label, tooltip, icon or handler, any of these rules it out.
_DOES_SOMETHING = re.compile(
    fold(
        r"delete|remove|trash|upload|confirm|approve|reject|export|publish|replace|restore|accept|acknowledge"
        r"|(?<!on )submit|log ?(?:in|out|off)|check ?(?:in|out)|\b(?:del|edit|update|save|send|mail|email"
        r"|add|insert|new|cancel|sign|print|sort|step|finish|clear|lock|unlock|agree|request|rating|times|xmark)\b"
        r"|supprim|effacer|retirer|modifier|envoyer|enregistrer|imprimer|valider|approuv|signer|publier|déconn"
        r"|حذف|تعديل|رفع|إرسال|حفظ|طباعة|ویرایش|بارگذاری|آپلود|چاپ"
        r"|\b(?:إزالة|مسح|اعتماد|موافقة|أوافق|إقرار|رفض|إلغاء|توقيع|خروج|تایید|ثبت|پاک|لغو|امضا)\b"
    )
)
_DOWNLOAD_VERBS = frozenset(words("download télécharger téléchargement تحميل تنزيل دانلود دریافت"))
_DOWNLOAD_WORDS = _DOWNLOAD_VERBS | {"pdf", "doc", "docx", "word"}
_FILE_WORDS = frozenset(words("file attachment document fichier الملف ملف المرفق مرفق فایل پیوست"))
_VIEW_WORDS = frozenset(words("view open show voir ouvrir consulter afficher عرض فتح مشاهده نمایش"))
_LINKING_WORDS = frozenset(words("the le la en click here go to ici هنا اضغط kb mb ko mo"))
_WIDGET_WORDS = frozenset(words("ctl lnk link lb lbl lbtn lkb btn button img image ib ibtn cmd get name title"))
_PLAIN_WORDS = _DOWNLOAD_WORDS | _FILE_WORDS | _VIEW_WORDS | _LINKING_WORDS | _WIDGET_WORDS
_FILE_ICON = re.compile(r"download|pdf|\bdocx?\b|\bword\b|attach|paperclip")
_PAGER_NAME = re.compile(r"pager|paging|paginat|(?:lnk|btn|lb|rg|next)_?page|page[-_]?(?:next|num|link|item)", re.I)
_NO_PAGER = re.compile(r"\b(?:wizard|steps?|ratings?|stars?|votes?)\b")  # these have numbers or a Next button too
_QUESTIONS = "textarea,input[type=radio],input[type=file],[required]"
_UNNAMED = re.compile(r"(\w+)[$:]_?ctl\d+[$:]_?ctl\d+$")  # as the controls of ASP.NET's own pagers are
_CALENDAR_DAY = re.compile(r"[VR]?\d{4,6}")  # the argument of a Calendar's links: the days since 2000
_NEXT = re.compile(rf"\W*(?:{NEXT_PAGE})\W*|[>›]")
_PAGER_DEPTH = 5  # elements above a control that may name the pager
_TITLE_WORDS = 4  # a label with fewer may be a command
_LONGEST_NAME = 120  # characters of a row's text in a file's `source`


class Control(NamedTuple):
    node: LexborNode
    target: str
    argument: str
    label: str

    @property
    def id(self) -> str:
        return f"{self.target}${self.argument}" if self.argument else self.target

    @property
    def own_name(self) -> str:
        """The words of a grid's command, or else of its name's last part: "lnk file" of gv$ctl02$lnkFile."""
        return _spelled_out(self.argument if "$" in self.argument else re.split("[$:]", self.target)[-1])

    @property
    def icons(self) -> str:
        pictured = (self.node, *self.node.css("img,i,span,svg"))
        names = (f"{node.attrs.sget('src').rpartition('/')[2]} {node.attrs.sget('class')}" for node in pictured)
        return _spelled_out(" ".join(names))

    @property
    def is_named_download(self) -> bool:
        """As lnkDownloadCircular is, and btnClearDownloads is not."""
        named = [word for word in self.own_name.replace("down load", "download").split() if word.isalpha()]
        return "download" in named and _PLAIN_WORDS.issuperset(named[: named.index("download")])

    @property
    def is_in_grid(self) -> bool:
        return bool(_ROW_NUMBER.search(_MASTER_PAGES.sub("", self.id)))

    @property
    def page(self) -> str:
        """What a pager's control leads to. GridView says so in the argument: Page$3, Page$Next."""
        return self.argument.removeprefix("Page$") if self.argument.startswith("Page$") else self.label


class Download(NamedTuple):
    control: str  # its id, which changes as rows come and go
    names: tuple[str, ...]  # which do not: the plainest first
    fields: list[tuple[str, str]]


class WebForm:
    def __init__(self, tree: LexborHTMLParser, form: LexborNode, action: str) -> None:
        self.action, self._form, self._encoding = action, form, encoding_of(tree)
        self.pagers: defaultdict[str, list[Control]] = defaultdict(list)  # by the grid that they turn
        self.downloads: list[Control] = []
        self.unread: set[ControlKind] = set()  # the kinds of control that may lead to documents, and are not posted
        unknown: Counter[str] = Counter()
        self.calendar: set[int] = set()  # its numbered links are no pager
        for control in filter(None, map(_control, form.css(_CONTROLS))):
            if _does_something(control):
                if _is_download(control):
                    self.unread.add("download")
            elif _CALENDAR_DAY.fullmatch(control.argument) and (control.label.isdecimal() or len(control.label) < 4):
                self.calendar.add(control.node.mem_id)
            elif grid := _paged_grid(control):
                self.pagers[grid].append(control)
            elif _is_download(control):
                self.downloads.append(control)
            elif control.is_in_grid and any(parent.tag == "tr" for parent in ancestors(control.node)):
                unknown[_ROW_NUMBER.sub("", control.id)] += 1
        # DataGrid's sorting links have no names either, but each stands once in its row.
        if any(count > 1 and not name.endswith("$$") for name, count in unknown.items()):
            self.unread.add("postback")
        for grid in [grid for grid, controls in self.pagers.items() if _may_send_answers(controls)]:
            del self.pagers[grid]
            self.unread.add("pager")
        self.posted = {each.node.mem_id for controls in (self.downloads, *self.pagers.values()) for each in controls}

    def next_page(self, grid: str, current: int) -> list[tuple[str, str]] | None:
        """The fields that turn a grid from this page to the next. None on its last page."""
        controls = self.pagers.get(grid, [])
        numbered = [each for each in controls if each.page.isdecimal() and int(each.page) == current + 1]
        steps = numbered or [each for each in controls if _is_next(each)]
        if not steps and controls and controls[-1].label in ("...", "…"):  # it leads to the next block of numbers
            steps = controls[-1:]
        return _click(steps[0]) if steps else None

    def files(self) -> list[Download]:
        return [Download(control.id, _names(control), _click(control)) for control in self.downloads]

    def state(self) -> "FormState":
        fields = [field for node in self._form.css("input[name],select[name],textarea[name]") for field in _sent(node)]
        return FormState(self.action, fields, self._encoding)


class FormState(NamedTuple):
    """What the form would send as the server wrote it. It outlives the page's tree."""

    action: str
    fields: list[tuple[str, str]]
    encoding: str

    def body(self, click: list[tuple[str, str]]) -> bytes:
        clicked = dict.fromkeys(("__EVENTTARGET", "__EVENTARGUMENT"), "") | dict(click)
        fields = [*clicked.items(), *(field for field in self.fields if field[0] not in clicked)]
        return urlencode(fields, encoding=self.encoding, errors="xmlcharrefreplace").encode()


def web_form(tree: LexborHTMLParser, url: str) -> WebForm | None:
    """The page's server form, if it has one that posts back to the page's own path."""
    state = tree.css_first("form input[name=__VIEWSTATE]") if b"__VIEWSTATE" in tree.raw_html else None
    form = next(each for each in ancestors(state) if each.tag == "form") if state is not None else None
    if form is None or form.attrs.sget("method").lower() != "post":
        return None
    url = url.partition("#")[0]
    action = Links(tree, url).absolute(written) if (written := form.attrs.sget("action")) else url
    path, own_path = (unquote(each.partition("?")[0]).lower() for each in (action, url))
    # The form of /rules/ names /rules/default.aspx.
    is_own = path == own_path or path.removesuffix("default.aspx").rstrip("/") == own_path.rstrip("/")
    return WebForm(tree, form, action) if is_own else None


def _spelled_out(names: str) -> str:
    return " ".join(words(_CAMEL.sub(" ", names)))


def _script(node: LexborNode) -> str:
    return f"{node.attrs.sget('onclick')};{unquote(node.attrs.sget('href'))}"


def _control(node: LexborNode) -> Control | None:
    attributes, script = node.attrs, _script(node)
    is_off = "disabled" in attributes or script.lstrip().startswith("return false")  # the last is Telerik's way
    posts_elsewhere = _POSTS_ELSEWHERE.search(script) or "formaction" in attributes or "form" in attributes
    if is_off or posts_elsewhere:
        return None
    if call := _CALL.search(script):
        target, argument = call[2], call[4]
    elif node.tag != "a" and attributes.sget("type").lower() not in ("button", "reset"):
        target, argument = attributes.sget("name"), ""
    else:
        return None
    picture = node.css_first("[alt]")
    alt = picture.attrs.sget("alt") if picture is not None else ""
    labels = (node.text(), attributes.sget("value"), alt, attributes.sget("title"), attributes.sget("aria-label"))
    label = next(filter(None, (" ".join(unescape(each).split()) for each in labels)), "")
    return Control(node, target, argument, label) if target else None


def _click(control: Control) -> list[tuple[str, str]]:
    """A button sends its own name, as in any form, unless a script posts for it."""
    node, kind = control.node, control.node.attrs.sget("type").lower()
    if node.tag == "a" or kind == "button" or "__doPostBack" in _script(node):
        return [("__EVENTTARGET", control.target), ("__EVENTARGUMENT", control.argument)]
    if kind == "image":
        return [(f"{control.target}.x", "1"), (f"{control.target}.y", "1")]
    return [(control.target, node.attrs.sget("value"))]


def _sent(field: LexborNode) -> Iterator[tuple[str, str]]:
    """A field's part of the entry list (HTML Standard, 4.10.22.4). No password is ever sent."""
    attributes, name, kind = field.attrs, field.attrs.sget("name"), field.attrs.sget("type").lower()
    if "disabled" in attributes or kind in ("submit", "image", "button", "reset", "file", "password"):
        return
    if field.tag == "select":
        chosen = field.css("option[selected]") or ([] if "multiple" in attributes else field.css("option")[:1])
        yield from ((name, each.attrs.sget("value") if "value" in each.attrs else each.text()) for each in chosen)
    elif field.tag == "textarea":
        yield name, field.text()
    elif kind not in ("checkbox", "radio"):
        yield name, attributes.sget("value")
    elif "checked" in attributes:
        yield name, attributes.sget("value") or "on"


def _does_something(control: Control) -> bool:
    node = control.node
    tips = {each.attrs.sget(name) for each in (node, *node.css("*")) for name in ("title", "alt", "aria-label")}
    # A tooltip such as "Download the request form" goes on to name the document.
    tips = {tip for tip in tips if _DOWNLOAD_VERBS.isdisjoint(words(tip)[:1])}
    shown = tips - {control.label} if _is_title(control) else tips | {control.label}
    signs = _spelled_out(" ".join([*shown, control.argument, _POSTING_CALL.sub("", _script(node))]))
    asks_first = any("confirm" in name for name in node.attributes)
    is_in_wizard = re.search("wizard|calendar", control.target, re.I) and not control.argument.startswith("Page$")
    return bool(_DOES_SOMETHING.search(f"{control.own_name} {control.icons} {signs}") or asks_first or is_in_wizard)


def _is_title(control: Control) -> bool:
    """Whether a link shows a document's title or file name, which may hold any word, and not a command."""
    said = [word.removeprefix("و") for word in words(control.label)]  # "and" is joined to the next word
    if control.node.tag != "a" or not _DOWNLOAD_VERBS.isdisjoint(said):
        return False
    if DOWNLOAD_SUFFIX.search(control.label):
        return " " not in control.label or not (_FILE_WORDS | _DOWNLOAD_WORDS).isdisjoint(control.own_name.split())
    return control.is_named_download and len(said) >= _TITLE_WORDS


def _paged_grid(control: Control) -> str:
    """A name that all the controls of one pager share on every page; empty if this is none of them."""
    if control.argument.startswith("Page$"):
        return control.target
    if not (control.label.isdecimal() or control.label in ("...", "…") or _is_next(control)):
        return ""
    around = [control.node, *islice(ancestors(control.node), _PAGER_DEPTH)]
    names = " ".join([control.target, *(each.attrs.sget("class") + " " + each.attrs.sget("id") for each in around)])
    # A grid's pager fills a cell that spans the table. A DataPager is a span that has its name.
    unnamed, holder = _UNNAMED.search(control.target), around[1]
    is_data_pager = unnamed and holder.tag == "span" and holder.attrs.sget("id").endswith(unnamed[1])
    is_pager_row = unnamed and any("colspan" in each.attrs and each.css_first("th") is None for each in around)
    if not (_PAGER_NAME.search(names) or is_data_pager or is_pager_row) or _NO_PAGER.search(_spelled_out(names)):
        return ""
    owner = re.sub(r"[$:][^$:]*$", "", control.target) if not control.argument else control.target
    return _ROW_NUMBER.sub("", owner) if re.search("[$:]", control.id) else "page"


def _may_send_answers(pager: list[Control]) -> bool:
    """A questionnaire has a "Next page" too, but no page numbers. A list has nothing to fill in."""
    if any(each.page.isdecimal() or each.argument or _UNNAMED.search(each.target) for each in pager):
        return False
    content = next(each for each in ancestors(pager[0].node) if each.tag in ("main", "form"))
    return content.css_first(_QUESTIONS) is not None


def _is_next(control: Control) -> bool:
    """By its label; or by its name or icon, if the label says nothing else."""
    is_silent = set(words(control.page)) <= _LINKING_WORDS | {"next", "page", "pages"}
    is_named_next = "next" in f"{control.own_name} {control.icons}".split()
    return bool(_NEXT.fullmatch(fold(control.page))) or (is_silent and is_named_next)


def _is_download(control: Control) -> bool:
    said, named = (set(filter(str.isalpha, words(each))) for each in (control.label, control.own_name))
    # Arabic has one word for download and upload. A button in a grid's row is not that of a file field elsewhere.
    form = next(each for each in ancestors(control.node) if each.tag == "form")
    around = _row_of(control) or form
    if not control.is_named_download and around.css_first("input[type=file]") is not None:
        return False
    if control.is_named_download or (said & _DOWNLOAD_WORDS and said <= _PLAIN_WORDS):
        return True
    # A file's name or icon shows what a control is about, and only its own name shows what it does with that.
    if not named <= _PLAIN_WORDS:
        return False
    if control.node.tag == "a" and DOWNLOAD_SUFFIX.search(control.node.text().strip()):
        return True
    views_a_file = said & _VIEW_WORDS and (said | named) & (_FILE_WORDS | _DOWNLOAD_WORDS)
    return said <= _PLAIN_WORDS and bool(views_a_file or _FILE_ICON.search(control.icons))


def _names(control: Control) -> tuple[str, ...]:
    """In a grid a file is known by its row. A bare number comes last, as it may count the downloads."""
    own = re.split("[$:]", _ROW_NUMBER.sub("", control.id).strip("$:"))[-1]
    if (row := _row_of(control)) is None:
        return own, _MASTER_PAGES.sub("", control.id)
    commands = {each.node.mem_id for each in map(_control, row.css(_CONTROLS)) if each and _does_something(each)}
    nodes = (node for node in row.traverse(include_text=True) if node.is_text_node)
    texts = [
        " ".join(node.text().split()) for node in nodes if commands.isdisjoint(up.mem_id for up in ancestors(node))
    ]
    texts = [text for text in texts if not set(words(text)) <= _DOWNLOAD_WORDS | _FILE_WORDS | _VIEW_WORDS]
    title = max(texts, key=lambda text: sum(map(str.isalpha, text)), default=own)[:_LONGEST_NAME]
    others = [text for text in texts if not text.startswith(title)]
    details = (" ".join(text for text in others if not text.isdecimal()), " ".join(others))
    return title, f"{title} {own}", *(f"{title} {detail[:_LONGEST_NAME]} {own}" for detail in details)


def _row_of(control: Control) -> LexborNode | None:
    own_words = len(control.node.text().split())
    for node in ancestors(control.node) if control.is_in_grid else ():
        if node.tag in ("tr", "li") or (node.tag == "div" and len(node.text().split()) > own_words):
            return node
    return None
