"""The pages that link to a file, and the text of the link, which may be the file's best title."""

from collections.abc import Iterable
from itertools import product
from urllib.parse import unquote, urlsplit

from portal_extract.publish.addresses import Addresses
from portal_extract.publish.run import OpenRun
from portal_extract.publish.wording import flat, vocabulary
from portal_extract.store.records import Page, Referrers
from portal_extract.text.cleaning import clean_line
from portal_extract.text.render import plain_text
from portal_extract.text.structure.titles import is_better_title, is_weak_title

_MOST_PAGES = 20  # a file in the site's menu is linked from every page, and each exported row has this list
_PAGES_READ = 5
_LONGEST_TITLE = 300  # characters
# A link that has only these words names no document.
_GENERIC = vocabulary(
    """download click here link file document view open read more see the this full text attachment preview print
    version in format pdf doc docx word xls xlsx excel ppt pptx kb mb ko mo
    télécharger téléchargement cliquez cliquer ici lien fichier voir lire ouvrir consulter la le ce suite en
    pièce jointe
    تحميل تنزيل للتحميل اضغط انقر هنا رابط الرابط ملف الملف عرض المزيد اقرأ مرفق المرفق من نسخة وورد
    دانلود دریافت اینجا کلیک کنید لینک فایل مشاهده پیوست"""
)


def referrers_of(run: OpenRun, addresses: Addresses, file: Page, holders: Iterable[str]) -> Referrers:
    """`holders` are the pages that show a link to the file, without those of a narrower label."""
    pages = sorted({addresses.end(url).url if not run.pages[url].target else url for url in holders})[:_MOST_PAGES]
    if not is_weak_title(title := run.texts.extraction(file.extraction).title):
        return Referrers(pages)
    before = run.published.get(file.url)
    earlier = run.store.referrers(before) if before else Referrers()
    is_same_file = before and run.texts.extraction(before.extraction).title == title
    if is_same_file and earlier.linked_from == pages and all(_is_unchanged(run, run.pages[url]) for url in pages):
        return earlier
    # A link in a page's text names the file better than one in a menu.
    places = product((True, False), pages[:_PAGES_READ])
    texts = (_link_text(run, addresses, run.pages[url], file.url, in_content=in_content) for in_content, url in places)
    name = next(filter(None, texts), None)
    if name and title and not is_better_title(name, title, run.texts.content(file.extraction).elements):
        return Referrers(pages)
    return Referrers(pages, name)


def _is_unchanged(run: OpenRun, page: Page) -> bool:
    """A page that fails or is held keeps the link text that it had."""
    is_known = page.http_status == 304 or page.url in run.published
    return page.run != run.id or (is_known and (page.cause is None or page.reason is not None))


def _link_text(run: OpenRun, addresses: Addresses, page: Page, file: str, *, in_content: bool) -> str | None:
    anchors = run.texts.anchors(page.snapshot, page.extraction)
    shown = flat(plain_text(run.texts.content(page.extraction).elements)) if page.extraction else ""
    file_name = flat(unquote(urlsplit(file).path.rpartition("/")[2]))
    for anchor in (each for each in anchors if each.is_in_content == in_content):
        if addresses.end(anchor.target).url != file or len(anchor.text) > _LONGEST_TITLE:
            continue
        words = flat(anchor.text)
        # The markup of a link may hold hidden words, so its text counts only as the page's reader saw it.
        is_shown = not (shown and anchor.is_in_content) or words in shown
        is_generic = all(word in _GENERIC or word.isdecimal() for word in words.split())
        if is_shown and not is_generic and words != file_name and "://" not in anchor.text:
            return clean_line(anchor.text)
    return None
