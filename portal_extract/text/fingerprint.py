"""A hash of a text's wording that is blind to its numbers and dates."""

import hashlib
import re
import unicodedata

_MARKS = re.compile("[\u0300-\u036f\u0640\u064b-\u065f\u0670\u200c-\u200f]")
_WORD = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    """Lower case, with no accents, hamzas or joiners, and one form of yeh, kaf and teh marbuta."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return bare.replace("ی", "ي").replace("ى", "ي").replace("ک", "ك").replace("ة", "ه")


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


MONTHS = frozenset(
    words(
        """january february march april may june july august september october november december
        jan feb mar apr jun jul aug sep sept oct nov dec
        janvier février mars avril mai juin juillet août septembre octobre novembre décembre janv fév févr avr juil
        يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر
        جانفي فيفري أفريل ماي جوان جويلية أوت يوليوز غشت شتنبر نونبر دجنبر
        كانون شباط آذار نيسان أيار حزيران تموز آب أيلول تشرين
        محرم صفر ربيع جمادى رجب شعبان رمضان شوال القعدة الحجة ذیقعده ذیحجه ذی‌القعده ذی‌الحجه
        ربیع‌الاول ربیع‌الثانی جمادی‌الاول جمادی‌الثانی
        ژانویه فوریه آوریل مه ژوئن ژوئیه اوت سپتامبر اکتبر نوامبر دسامبر
        فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند
        muharram safar rabi jumada rajab shaban ramadan shawwal qadah hijjah
        farvardin ordibehesht khordad tir mordad shahrivar mehr aban azar dey bahman esfand"""
    )
)
_DATE_WORDS = MONTHS | frozenset(
    words(
        """monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
        lundi mardi mercredi jeudi vendredi samedi dimanche lun mer jeu ven sam dim
        الاثنين الثلاثاء الأربعاء الخميس الجمعة السبت الأحد
        شنبه یکشنبه دوشنبه سه‌شنبه چهارشنبه پنجشنبه جمعه یک دو سه چهار پنج
        الأول الأولى الثاني الثانية الآخر الآخرة ذو ذي al dhu dhul awwal thani"""
    )
)


def wording(text: str) -> set[str]:
    """The distinct words, less those that hold a digit or name a month or a weekday."""
    distinct = " ".join(set(text.split()))  # folding costs more than splitting, and most words repeat
    return set(filter(str.isalpha, words(distinct))) - _DATE_WORDS


def fingerprint(text: str) -> str:
    """Order and repetition do not count, so months of 28 and of 31 empty days are alike."""
    return hashlib.blake2b(" ".join(sorted(wording(text))).encode(), digest_size=8).hexdigest()
