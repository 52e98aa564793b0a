"""The words of a question: those that only ask, and the other ways in which a text may say the rest."""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files

from portal_extract.text.locales import ARABIC_LETTERS
from portal_extract.text.normalize import normalize
from portal_extract.text.stems import WORD, stem

# Question words, pronouns, auxiliaries and prepositions, also as they are spoken.
_FUNCTION_WORDS = """
a an the of to in on at for from by with and or is are am be been was were do does did can could may must should shall
will would i me my we our us you your it its they their them he she his her s what when where which who whom whose why
how much many long if there this that about get have has had any someone say says tell please want need
le la les l un une des du de d au aux en et ou est sont ce cet cette ces c que qu qui quoi quel quelle quels quelles
lequel laquelle combien comment quand pourquoi je j m mon ma mes moi il elle ils nous vous t y se son sa ses peut peux
puis peuvent faut dois doit dans pour par sur avec chez si ne n pas dit suis ai être veux
ما ماذا كم كيف متى هل أين لماذا من في على عن إلى أن إن إذا لو هو هي وهو وهي هذا هذه ذلك التي الذي أو و مع لي له لها لهم
فيه فيها أنا نحن إلينا عندي يمكن يمكنني أستطيع أريد يجب يجوز يحق نص تنص تقول يقول حسب وش ايش شو ايه امتى كام ازاي
فين وين ليش ليه اللي أقدر ابغى عايز بدي لازم ينفع يعني شي
آیا چه چی چند چقدر چگونه چطور چجوری کجا کجاست کی کیه چیست چیه چنده است هست را رو به از در با برای که این آن تا اگر اگه
یا هم باید میشود میشه میتوانم میتونم میتوان میتوانند میخواهم میخوام میگوید میگه متن داره دارد دارم باشد باشم کنم بدهم
میکنند میکنن میدهند میدن
"""
FUNCTION_WORDS = frozenset(normalize(_FUNCTION_WORDS).split())

_ARABIC_SCRIPT = re.compile(f"[{ARABIC_LETTERS}]+")
# These letters may be a prefix or a part of the word, so the index keeps them and a search tries both.
_PARTICLES = ("ب", "ل", "و")
_ARTICLES = ("", "ال", "وال", "بال", "لل")
_PERSONS = ("ي", "ت", "ن", "ا")  # of an Arabic verb: he, she, we, I
_PERSIAN_POSSESSIVE = re.compile("(?:ام|م|ش|مان|شان)$")
_COMPOUND_ENDINGS = ("", "ان", "ها", "هاي")
_SHORTEST_STEM = 3
_SHORTEST_PART = 2  # of a Persian compound
_LONGEST_COMPOUND = 20


def spellings(word: str) -> set[str]:
    """The stems under which the index may have this very word. One with a space is a compound written in two parts."""
    own = stem(word)
    if not _ARABIC_SCRIPT.fullmatch(word):
        return {own}
    found = {own, *(stem(particle + own) for particle in _PARTICLES)}
    if _SHORTEST_PART * 2 < len(own) <= _LONGEST_COMPOUND and word.startswith(own):
        cuts = range(_SHORTEST_PART, len(own) - _SHORTEST_PART + 1)
        endings = {word.removeprefix(own), *_COMPOUND_ENDINGS}
        found.update(f"{own[:cut]} {own[cut:]}{ending}" for cut in cuts for ending in endings)
    return found


def with_articles(start: str) -> set[str]:
    """The ways in which a word with this start may begin."""
    bare = start.removeprefix("ال")
    return {article + bare for article in _ARTICLES} if _ARABIC_SCRIPT.fullmatch(bare) else {start}


def compound(first: str, second: str) -> set[str]:
    """The stem of two words written as one, as Persian often does."""
    return {stem(first + second)} if _ARABIC_SCRIPT.fullmatch(first + second) else set()


def related(word: str) -> set[str]:
    """The stems of words that may mean the same: another person of a verb, or a synonym."""
    found = set()
    if _ARABIC_SCRIPT.fullmatch(word):
        found.add(stem(_PERSIAN_POSSESSIVE.sub("", word)))
        if word.startswith(_PARTICLES + _PERSONS) and not word.startswith("ال"):
            found.add(stem(word[1:]))
        if word.startswith(_PERSONS) and not word.startswith("ال"):
            found.update(stem(person + word[1:]) for person in _PERSONS)
    found = {each for each in found if len(each) >= _SHORTEST_STEM}
    return found | synonyms(stem(word)) if synonyms(stem(word)) else found.union(*map(synonyms, found))


def synonyms(stems: str) -> frozenset[str]:
    """Of the stem of one word, or of the stems of two."""
    return _synonyms().get(stems, frozenset())


@cache
def _synonyms() -> dict[str, frozenset[str]]:
    found: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
    for line in (files(__package__) / "synonyms.txt").read_text("utf-8").splitlines():
        entries = [WORD.findall(entry) for entry in normalize(line.partition("#")[0]).split(",")]
        # A phrase is sought by its exact words, since the index has stems in no order.
        group = {stem(words[0]) if len(words) == 1 else " ".join(words) for words in entries if words}
        for words in filter(None, entries):
            found[" ".join(map(stem, words))] |= group
    return dict(found)
