"""A page that only asks for consent, and that a portal shows in place of every other until its button is pressed."""

import re

from selectolax.lexbor import LexborHTMLParser

from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.text.fingerprint import fold
from portal_extract.text.sentences import FULL_STOPS

_MOST_LINKS = 12  # its policies and its footer. A page of the portal itself has the portal's menu.
_MOST_CHARACTERS = 1500  # a longer text is a policy, also if it ends in a button to accept it
_CONTROLS = "button,input[type=submit],input[type=button],a[href*=accept i],a[href*=consent i],a[href*=agree i]"
_ACCEPTS = re.compile(fold(r"accept|agree|consent|allow|autoriser|d.accord|continue|موافق|أقبل|قبول|متابعة|پذیر|ادامه"))
_SUBJECT = re.compile(
    fold(
        r"cookie|consent|privacy|terms (?:of use|and conditions)|conditions (?:générales )?d.utilisation|traceurs"
        r"|confidentialité|تعريف الارتباط|كوكي|الخصوصية|شروط الاستخدام|الشروط والأحكام|حریم خصوصی|شرایط استفاده"
    )
)
_SENTENCE_WORDS = 4


def is_consent_page(tree: LexborHTMLParser, main: str | None, link_count: int) -> bool:
    """A regulation under a cookie banner is none, since most of its sentences are about something else."""
    root = (tree.css_first(main or MAINS) or tree.body) if link_count <= _MOST_LINKS else None
    if root is None:
        return False
    if not any(_ACCEPTS.search(fold(node.text() or node.attrs.sget("value"))) for node in root.css(_CONTROLS)):
        return False
    shown = (node for node in root.traverse(include_text=True) if node.is_text_node and node.parent is not None)
    text = " ".join(node.text() for node in shown if node.parent and node.parent.tag not in ("script", "style"))
    text = fold(" ".join(text.split()))
    sentences = [each for each in re.split(rf"[{FULL_STOPS}]\s", text) if len(each.split()) >= _SENTENCE_WORDS]
    about_consent = sum(bool(_SUBJECT.search(each)) for each in sentences)
    is_about_consent = bool(sentences and _SUBJECT.search(sentences[0])) and 2 * about_consent >= len(sentences)
    return is_about_consent and len(text) <= _MOST_CHARACTERS
