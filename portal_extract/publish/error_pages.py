"""Knowing an error message, a login prompt or a loading screen by its words. The crawl has no other list of them.

A regulation may speak of errors, passwords or maintenance too. So a phrase counts only where it makes up much of its
sentence, and a single word only where little else is left of the page.
"""

import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import urlsplit

from portal_extract.publish.wording import flat, phrases, sentences, word_count

_NOT_FOUND = (
    "(?:(?:was |is )?not found|(?:could not|couldn t|cannot|can t|can not) be found|(?:does not|doesn t) exist"
    "|no longer exists|(?:est )?introuvable|non trouvée?|inexistante?|n existe (?:pas|plus)|n a pas été trouvée?"
    "|غير موجودة?|(?:یافت|پیدا) نشد|وجود ندارد)"
)
_PAGE = (
    "(?:(?:the|this|that|la|le|cette|ce|هذه|این) )?(?:requested )?"
    "(?:page|topic|document|file|fichier|content|contenu|الصفحة|صفحة|المستند|الملف|صفحه|صفحهای|سند)"
    "(?: (?:you requested|you are looking for|demandée?|المطلوبة?|مورد ?نظر(?: شما)?|درخواستی))?"
)
_PAGE_NOT_FOUND = f"{_PAGE} {_NOT_FOUND}|(?:لم يتم|تعذر) العثور على {_PAGE}"
_APOLOGY = "sorry|oops|désolée?s?|oups|عذرا|عفوا|متاسفانه"
_PREFACE = f"(?:(?:404|http|error|erreur|خطأ|خطای|{_APOLOGY}) ?)*"
_SIGN_IN = (
    "(?:(?:log|sign) ?(?:in|on)|connexion|se connecter|authentification|identification"
    "|(?:تسجيل )?(?:ال)?دخول(?: المستخدم)?|ورود(?: به (?:سامانه|سیستم))?)"
)
_LOGIN_REQUIRED = (
    f"(?:{_SIGN_IN}|authentication) (?:is )?(?:required|requise|nécessaire|obligatoire|مطلوب|(?:لازم|الزامی) است)"
    "|(?:your )?session (?:has |a )?(?:expired|timed out|expirée?)|انتهت (?:صلاحية )?(?:الجلسة|جلستك)"
    "|نشست (?:شما )?منقضی"
)
# The last part of an address, as in /_layouts/15/Throttle.htm. A page that refuses access is not among them.
_ERROR_NAME = re.compile(
    r"/(?:(?:generic|custom|server|app)[_-]?)?(?:errors?(?:page)?|erreur|throttle|50[0234]"
    r"|(?:under[_-]?)?maintenance|(?:service[_-]?)?unavailable|indisponible|offline)(?:\.(?:\w?html?|aspx?|php|jsp)|/)?$",
    re.I,
)
# What a program says when it fails. No regulation has a sentence that is mostly one of these.
_FAILURE = r"""
    (?:an? )?(?:\w+ )?(?:error|problem|exception) (?:has )?(?:occurr?ed|was encountered)(?: (?:while|during) \w+)?
    there (?:was|is|has been) an? (?:\w+ )?(?:error|problem)(?: \w+ing)?
    something (?:went|has gone|is) wrong
    (?:could not|couldn t|cannot|can t|can not) be (?:loaded|displayed|retrieved|rendered|shown|reached)
    (?:failed|unable|could not|couldn t|cannot|can t) (?:to )?(?:load|display|retrieve|render|fetch|connect)
    (?:please )?(?:try|check|come) (?:again|back) (?:later|soon|shortly|in a (?:few \w+|moment|while))
    please (?:try again|retry|reload|refresh)
    (?:is |are )?(?:temporarily|currently) (?:unavailable|not available|offline|down|out of service)
    (?:down|closed|offline|unavailable) for (?:\w+ )?maintenance
    (?:site|page|portal|system|service|server) (?:\w+ ){0,2}under(?:going)? (?:\w+ )?(?:maintenance|construction)
    requested url could not be|l url demandee n a pas pu|technical (?:difficulties|problems?)
    (?:we ll|we will) be (?:right )?back
    (?:internal server|web part|runtime|database|fatal|unexpected|application|server|connection) error
    error establishing a database connection|service (?:temporarily )?unavailable|bad gateway|gateway time ?out
    (?:error|erreur|http|خطأ|خطای) (?:code )?[45]\d\d|[45]\d\d (?:error|forbidden|not found|unauthori[sz]ed)
    (?:correlation|ray|trace) id|stack trace|traceback most recent call last|sqlstate|object reference not set
    \w*(?:pointer|reference|sql|runtime|operation)exception|portlet is temporarily unavailable
    (?:in (?:\w+ ){1,9})?php on line \d+|allowed memory size of|maximum execution time of
    ora \d{5}|mysqli? (?:connect|query|server has gone away)|too many connections|error rendering macro|lua error
    (?:site|page|portal|system|service|content) is being (?:migrated|upgraded)|no content (?:is )?available
    (?:site|portail|service|page|contenu) (?:est )?(?:actuellement )?en cours de (?:migration|mise a jour)
    (?:une )?erreur (?:\w+ )?(?:est survenue|s est produite|a eu lieu)|un probleme est survenu
    (?:veuillez|merci de) (?:reessayer|patienter|revenir)|reessayez? (?:plus tard|ulterieurement)
    (?:temporairement|momentanement|actuellement|provisoirement) (?:indisponible|inaccessible|ferme|hors service)s?
    impossible d(?:e)? (?:charger|afficher|se connecter|recuperer)|n a pas pu etre (?:charge|affiche)e?
    (?:site|portail|service|page) (?:est )?(?:actuellement )?en (?:cours de )?(?:maintenance|construction)
    erreur (?:interne|fatale|inattendue|de connexion|du serveur)|maintenance en cours|service indisponible
    (?:حدث|حصل|وقع) (?:خطأ|خلل|عطل)(?: ما| غير متوقع| أثناء \w+)?
    خطأ (?:غير متوقع|داخلي|في (?:الخادم|الاتصال|قاعدة البيانات))
    (?:يرجى|الرجاء|برجاء|نرجو) (?:المحاولة|إعادة المحاولة|معاودة \w+|العودة لاحقا)(?: لاحقا| مرة أخرى)?
    (?:حاول|أعد المحاولة) (?:لاحقا|مرة أخرى|مجددا)|(?:تعذر|فشل|لا يمكن) (?:تحميل|عرض|الاتصال|جلب)
    غير (?:متاحة?|متوفرة?) (?:حاليا|مؤقتا|الآن|في الوقت الحالي)|متوقفة? (?:مؤقتا|حاليا)|سنعود قريبا
    (?:موقع|بوابة|صفحة|خدمة|نظام) (?:\w+ )?(?:تحت|قيد) (?:الصيانة|الإنشاء|التطوير|التحديث)|مغلقة? للصيانة
    (?:خطا|خطایی|خطای \w+|مشکلی) (?:رخ داد|رخ داده|پیش آمد|پیش آمده|به وجود آمده)|خطای (?:داخلی|سرور|غیرمنتظره)
    خطا در (?:بارگذاری|برقراری|اتصال|نمایش|دریافت)|(?:دوباره|مجددا|بعدا) (?:تلاش|امتحان|مراجعه) (?:کنید|نمایید|فرمایید)
    (?:موقتا|فعلا|در حال حاضر) (?:در دسترس (?:نیست|نمیباشد|نمی باشد)|غیرفعال)
    در (?:دست|حال) (?:تعمیر|ارتقا|بروزرسانی|بهروزرسانی|به روز ?رسانی)
    ein fehler ist aufgetreten|vorubergehend nicht (?:verfugbar|erreichbar)|se ha producido un error|ocorreu um erro
    no (?:esta )?disponible temporalmente|si e verificato un errore|bir hata olustu
"""
# What a program says in place of a page. A rule about access may say the same, so it counts only with a loss of text.
_REFUSAL = r"""
    (?:access|permission) (?:is )?(?:denied|forbidden|restricted|blocked)|unauthori[sz]ed(?: access)?|^forbidden$
    you (?:are (?:currently )?not|aren t) (?:authori[sz]ed|allowed|permitted|logged in|signed in)(?: to \w+)?
    you (?:do not|don t) have (?:\w+ ){0,2}(?:permissions?|access|rights|privileges)(?: to \w+)?
    (?:please|you (?:must|need to|have to)(?: be)?) (?:log(?:ged)?|sign(?:ed)?) ?(?:in|on)(?: to \w+)?
    (?:log|sign) ?in to (?:continue|view|see|read|access)|(?:is )?password protected
    (?:please )?enter (?:your|the) password|too many requests
    (?:enable|turn on|requires?) javascript|javascript (?:is )?(?:required|disabled)|please wait|just a moment
    checking your browser|verify(?:ing)? (?:that )?you are (?:a )?human
    request(?:ed url)? (?:was |has been )?(?:rejected|blocked)
    acces (?:refuse|interdit|non autorise|restreint|reserve)|vous n etes pas (?:autorise|connecte|identifie)e?
    autorisation refusee|vous n avez pas (?:\w+ ){0,2}(?:acces|droits?|autorisations?|permissions?)
    (?:veuillez|vous devez) (?:vous (?:re)?connecter|vous (?:identifier|authentifier)|etre connectee?)|connectez vous
    protegee? par (?:un )?mot de passe|saisi\w+ (?:votre|le) mot de passe
    chargement en cours|active[rz] (?:le )?javascript
    (?:وصول|دخول) (?:مرفوض|ممنوع|محظور)|(?:تم )?رفض (?:الوصول|الطلب)|(?:غير|ليس) (?:مصرح|مسموح|مخول)ا? لك
    (?:ليست?|لا توجد) لديك (?:ال)?(?:صلاحية|صلاحيات|إذن)
    لا تملك (?:ال)?(?:صلاحية|صلاحيات|إذن)|(?:يرجى|الرجاء|يجب|عليك) (?:عليك )?تسجيل الدخول
    محمية? بكلمة (?:ال)?(?:مرور|سر)|(?:أدخل|إدخال) كلمة (?:المرور|السر)
    جاري? (?:التحميل|تحميل)|يرجى الانتظار
    دسترسی (?:غیرمجاز|غیر مجاز|ممنوع|محدود|ندارید|مجاز نیست)|(?:اجازه|مجوز)ی? (?:\w+ ){0,5}ندارید
    مجاز به (?:\w+ ){0,4}نیستید
    وارد (?:\w+ ){0,3}شوید|با (?:رمز|گذرواژه) (?:عبور )?محافظت
    (?:رمز|رمز عبور|گذرواژه) (?:خود )?را (?:\w+ ){0,2}وارد
    صفحه (?:\w+ ){0,3}(?:یافت|پیدا) نشد|در حال بارگذاری|لطفا (?:صبر کنید|منتظر بمانید)
    zugriff verweigert|acceso denegado|acesso negado|accesso negato
"""
_HINT = r"""
    forbidden|errors?|apologi[sz]e|unavailable|maintenance|offline|outage|loading|denied|timed? ?out|failed
    password|username|log ?in|sign ?in|javascript|captcha|back soon|try again|inconvenience|50[0234]|40[134]
    erreur|excuses?|indisponible|panne|chargement|mot de passe|identifiant|connexion|reessayer
    خطأ|نعتذر|نأسف|صيانة|عطل|تعذر|غير متاحة?|كلمة (?:المرور|السر)|تسجيل الدخول|اسم المستخدم
    خطایی|خطای|پوزش|متاسفیم|اختلال|بارگذاری|رمز عبور|گذرواژه|نام کاربری|در دسترس نیست|ورود به (?:سامانه|سیستم)
    server|browser|cookies?|proxy|gateway|(?:this|requested) page|webmaster|database
    serveur|navigateur|cette page|page demandee|base de donnees
    خادم|خادوم|متصفح|هذه الصفحة|الصفحة المطلوبة|قاعدة البيانات|(?:سجل|مسجل) الدخول|فشل
    سرور|مرورگر|این صفحه|پایگاه داده|شرمنده|مشکلات? فنی
    fehler|wartung\w*|passwort|anmelden|nicht verfugbar|mantenimiento|contrasena|lo sentimos|no disponible
    errore|manutenzione|erro|manutencao|indisponivel|onderhoud|bakım\w*|hata|ошибка
"""
# A rule states a condition or a duty. A program's message does not.
_RULE = r"""
    ^(?:if|when|whenever|where|unless|should|in case|si|s il|lorsqu\w*|quand|en cas|إذا|إن|عند|عندما|متى|في حالة?)
    ^(?:اگر|چنانچه|هرگاه|در صورت\w*)|shall|staff|employees?|doi(?:t|vent)|salaries?|agents?|موظف\w*|يجوز|کارکنان|موظفند
"""
# A phrase makes a sentence a message if the sentence has at most this many words for each word of the phrase.
# "The content could not be loaded" has 6 for 4. "Staff whose badge failed to load must see the guard" has 10 for 3.
_WORDS_PER_PHRASE_WORD = 2.5
_LONGEST_HEADING = 120  # characters
_MESSAGE = "\n".join((_FAILURE, _REFUSAL, _PAGE_NOT_FOUND, _LOGIN_REQUIRED))
_ANY_SIGN = "\n".join((_MESSAGE, _HINT, _NOT_FOUND, _APOLOGY))
_pattern = cache(phrases)  # each is compiled when it is first needed


def _is_all(listed: str, text: str) -> bool:
    return len(text) < _LONGEST_HEADING and _pattern(listed).fullmatch(flat(text)) is not None


def is_not_found_notice(text: str) -> bool:
    return _is_all(f"{_PREFACE}(?:{_PAGE_NOT_FOUND}|not found) ?{_PREFACE}", text)


def has_not_found_notice(text: str) -> bool:
    return _pattern(f"{_PAGE_NOT_FOUND}|not found").search(flat(text)) is not None


def hints_at_not_found(text: str) -> bool:
    return _pattern(f"{_NOT_FOUND}|404|no such|(?:not|t) find|العثور|لا توجد|لا يوجد").search(flat(text)) is not None


def is_sign_in_label(text: str) -> bool:
    return _is_all(f"(?:please )?{_SIGN_IN}", text)


def is_login_notice(text: str) -> bool:
    return _is_all(_LOGIN_REQUIRED, text)


def is_error_address(url: str) -> bool:
    return _ERROR_NAME.search(urlsplit(url).path) is not None


def failure_words(lines: Iterable[str]) -> int:
    """How many words are in sentences that report a program's failure."""
    return _words_in_messages(lines, _pattern(_FAILURE))


def message_words(lines: Iterable[str]) -> int:
    """How many words are in sentences that report a failure, refuse access or ask to log in."""
    return _words_in_messages(lines, _pattern(_MESSAGE))


def has_message_phrase(flat_text: str) -> bool:
    return _pattern(_MESSAGE).search(flat_text) is not None


def signs(flat_text: str) -> set[str]:
    """Every phrase or single word that an error page might have."""
    return set(_pattern(_ANY_SIGN).findall(flat_text))


def _words_in_messages(lines: Iterable[str], pattern: re.Pattern[str]) -> int:
    total = 0
    for sentence in (sentence for line in lines for sentence in sentences(line)):
        matched = sum(map(word_count, pattern.findall(sentence)))
        if word_count(sentence) <= matched * _WORDS_PER_PHRASE_WORD and not _pattern(_RULE).search(sentence):
            total += word_count(sentence)
    return total
