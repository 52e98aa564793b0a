"""The words that begin, continue or rule out a title. The patterns read normalised text."""

import re

# The kinds of legal text, which lawyers call instruments.
_INSTRUMENTS = (
    "law|act|code|decree|decision|regulations?|rules|order|ordinance|directive|resolution|constitution|charter"
    "|by-?laws|statutes?|policy|procedures?|circular|bill|convention|agreement|guidelines?|handbook|manual"
    "|treaty|traite|acte|standards?|notice|memorandum|terms|guide|avis|note (?:de|aux?)|conditions generales"
    "|proclamation|guidance|specification|contract|articles of \\w+|manuel|directives|regles|contrat|cahier des charges"
    "|tarifs|bareme|formulaire|bulletin d(?:e|'\\w+)|proces.verbal|rapport|report|form|(?:ال)?(?:استماره|تقرير)|گزارش"
    "|(?:ال)?(?:مذكره|نشره|ارشادات|معيار|اجراءات|تنظيم)|استاندارد|راهنماي?|اطلاعيه"
    "|loi|decret|arrete|ordonnance|reglement|statuts|charte|circulaire|dahir|deliberation|politique|accord"
    "|(?:ال)?(?:قانون|نظام|لايحه|قرار|مرسوم|امر|ظهير|دستور|تعميم|تعليمات|قواعد|ضوابط|سياسه|ميثاق|دليل|اتفاقيه|مدونه|مجله)"
    "|ايين ?نامه|اي?ين ?نامه|شيوه ?نامه|اساس ?نامه|دستور ?العمل|بخش ?نامه|تصويب ?نامه|مصوبه|مقررات|منشور|نظام ?نامه"
)
_NAMES_INSTRUMENT = re.compile(
    rf"(?:\d+(?:er)? \w+ \d{{4}}\W+)?\W*+(?:\w[\w'.-]{{0,40}}\W++){{0,2}}?(?:{_INSTRUMENTS})\b"
)
STARTS_WITH_INSTRUMENT = re.compile(rf"\W*(?:the |le |la )?(?:{_INSTRUMENTS})\b")
_ENDS_IN_INSTRUMENT = re.compile(rf"\b(?:{_INSTRUMENTS})\b(?:\W+(?:no|of|\d+))*\W*$")
_LONGEST_ENDING = 45  # characters, as in "Regulations No. 12 of 2020"
_MORE_KINDS = re.compile(r"(?: ?[,،][^\d,،]+){2,}")  # a gazette's masthead lists the kinds of text that it prints
NUMBERED = re.compile(r"(?:\bno?\b|n°|رقم|شماره|\(\w+\))\W*\d|\d{4}")
# A line that cites the text under which this one was issued, or names the series that it is published in.
_ABOUT_OTHER_TEXTS = re.compile(
    r"\W*(?:(?:ال)?صادره?|(?:ال)?معدله?|بموجب|وفقا|استنادا|تنفيذا|مصوب|به استناد|قوانين|مجموعه"
    r"|(?:as )?(?:issued|approved|adopted|amended|enacted|made) (?:by|under|pursuant)|pursuant|under|in accordance"
    r"|(?:approuve|adopte|modifie|pris)e?s? (?:par|en)|en application|association|version|recueil|collection)\b"
)
# What a letterhead, a gazette or a site puts above the title.
_LETTERHEAD = (
    r"بسم|باسم|بسمه|به نام|هو$|(?:ال)?جمهوري|المملكه|دوله|سلطنه|وزار[هت]|(?:ال)?جريده|الوقايع|العدد|السنه"
    r"|in the name of|republi(?:c|que)|royaume|kingdom|minist(?:ry|ere)|(?:journal|bulletin) officiel"
    r"|official (?:journal|gazette)|.* journal officiel de la |unite\W+\w+\W+\w+$|page \d"
    r"|www\.|[\w-]+\.(?:com|org|gov|net)\S*$|https?:|scanned (?:by|with)|camscanner"
)
LETTERHEAD = re.compile(rf"\W*(?:{_LETTERHEAD})")
# The body that issues a text, or the series that prints it. Its name is often the largest line of a cover.
_BODIES = (
    "universit[ye]|faculty|faculte|college|school|ecole|institut(?:e|ion)?|association|society|societe|club"
    "|federation|foundation|fondation|organi[sz]ation|nations|bank|banque|council|conseil|assembl(?:y|ee)|committee"
    "|comite|commission|secretariat|departe?ment|direction|office|agency|agence|authority|autorite|presidence"
    "|corporation|(?:town|city|county) of|(?:ville|commune|mairie) de"
)
PUBLISHER = re.compile(
    rf"\W*(?:\S+ ){{0,2}}(?:l')?(?:{_BODIES})\b|(?:\S+ ){{3,5}}(?:{_BODIES})(?: \(\w+\))?$"
    r"|(?:(?:ال)?(?:جامعه|كليه|جمعيه|شركه|هييه|مجلس|موسسه|اداره|مركز|بنك|امانه|امم|رييس|بلديه)"
    rf"|دانشگاه|دانشكده|سازمان|شركت|بانك|معاونت|انجمن|قرارات|مراسيم|recueil)\b|قوانين|\w+{_MORE_KINDS.pattern}$"
)
# A postcode, a telephone number or an address on the web, as a letterhead has under the publisher's name.
CONTACT = re.compile(r"\b\d{5}\b|\b(?:tel|fax|phone|هاتف|تلفن)\b|://|www\.|\w@\w")
NOT_TITLE = re.compile(
    rf"[\W\d]*(?:{_LETTERHEAD}|(?:table of )?contents$|sommaire$|table des matieres$|(?:ال)?فهرس|المحتويات"
    r"|n°\W*\d|titre$|texte$|title$|lois$|decrets$|sheet\d$|feuil\d$|ورقه\d$)"
)
# The recitals follow the title, and cite other laws.
RECITAL = re.compile(
    r"\W*(?:vu\b|considerant|having regard|whereas|after (?:having )?perus|we,|nous,|نحن\b|و?بعد الاطلاع|و?بناء علي"
    r"|amended by|معدل بموجب|يلغي\b)"
)
_CONNECTIVES = (
    "on|of|for|and|the|to|promulgating|amending|concerning|regarding|relati(?:f|ve|ng)|portant|fixant|modifiant"
    "|sur|de|du|des|la|le|pour|بشان|في شان|باصدار|بتعديل|بتنظيم|بنظام|بانشاء|بتحديد|يتعلق|المتعلق|بتنفيذ|يتضمن|يحدد"
    "|الخاص|بالقانون|بقانون|وبالغاء|صادر بمقتضي|لسنه|رقم|درباره|در خصوص|بالغاء"
)
CONTINUES = re.compile(rf"(?:{_CONNECTIVES})\b|(?:عدد|n°|no\.?|مصوب) ?\d")
UNFINISHED = re.compile(rf"(?:\b(?:{_CONNECTIVES})|&)$")
SUBJECT = re.compile(r"(?:subject|re|o ?b ?j ?e ?t|(?:ال)?موضوع) ?: ?\w")
# A date, with or without its place, or a code such as "IDCC 3245".
DATE_LINE = re.compile(
    r"(?:صادر بتاريخ|الموافق)\b.{0,30}$|(?:\w+[,،] (?:le |في )?)?(?:\d\d?(?:er)? )?\w+ (?:\d\d?, )?\d{4}\W*$"
)


def names_instrument(folded: str) -> bool:
    """Whether the line names a law, a policy or the like, at its start or its end."""
    at_start = _NAMES_INSTRUMENT.match(folded)
    if at_start and _MORE_KINDS.fullmatch(folded, at_start.end()):
        at_start = None
    is_named = at_start or _ENDS_IN_INSTRUMENT.search(folded, max(len(folded) - _LONGEST_ENDING, 0))
    return bool(is_named) and not _ABOUT_OTHER_TEXTS.match(folded)
