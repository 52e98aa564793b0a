"""Count the words of each language, for the training lines and for the word list that the decoder uses.

usage: python -m training.vocabulary DATA

Reads the laws under DATA/texts (.txt and .json) and wordfreq's lists. Writes DATA/vocabulary.json.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

# How many of wordfreq's words each language keeps. Past these, most of its entries are typing slips.
GENERAL_WORDS = {"ar": 220_000, "fa": 40_000, "fr": 50_000, "en": 40_000}
OTHER_LANGUAGES, OTHER_WORDS = ("es", "de", "it", "pt", "nl", "tr", "id", "ur"), 5000
LAW_SHARE = 0.5  # of a word's frequency comes from the laws, where a language has any
_ARABIC_WORD = "[ء-غف-يپچژکگیۀ]+(?:\u200c[ء-غف-يپچژکگیۀ]+)*"
_LATIN_WORD = "[a-zàâçéèêëîïôùû]+"
WORD = {"ar": _ARABIC_WORD, "fa": _ARABIC_WORD, "fr": _LATIN_WORD, "en": "[a-z]+"}
_SPELLING = {"ar": str.maketrans("یک", "يك"), "fa": str.maketrans("يىك", "ییک")}


def language_of(text):
    signs = {"fa": (" که ", " در ", " كه "), "ar": (" في ", " على "), "fr": (" des ", " les "), "en": (" the ",)}
    return max(signs, key=lambda language: sum(map(text.count, signs[language])))


def count_laws(folder):
    counts = {language: Counter() for language in WORD}
    for path in sorted(path for path in folder.rglob("*") if path.suffix in (".txt", ".json")):
        text = re.sub("[\u064b-\u0652ـ]", "", path.read_text("utf-8", "replace").replace("\\n", " ").lower())
        language = language_of(text)
        if path.suffix == ".json":  # its keys are no words of the law
            text = re.sub(r'"\w+":', "", text)
        counts[language].update(re.findall(WORD[language], text.translate(_SPELLING.get(language, {}))))
    return counts


def frequencies(language, in_laws):
    """Each word's share of running text."""
    import wordfreq  # only this step needs it

    general = wordfreq.get_frequency_dict(language)
    words = [word for word in general if re.fullmatch(WORD[language], word)][: GENERAL_WORDS[language]]
    shares = Counter()
    for word in words:
        shares[word.translate(_SPELLING.get(language, {}))] += general[word]
    total = max(in_laws.total(), 200_000)  # a few short laws must not outweigh the general list
    for word, count in in_laws.items():
        if count > 1 and len(word) < 16:
            shares[word] += LAW_SHARE / (1 - LAW_SHARE) * count / total
    total = shares.total()
    return {word: share / total for word, share in shares.most_common()}


def other_languages():
    """The commonest words of languages that are not read, so that a sound font of theirs is not taken for broken."""
    import wordfreq

    return {
        language: {word: wordfreq.word_frequency(word, language) for word in wordfreq.top_n_list(language, OTHER_WORDS)}
        for language in OTHER_LANGUAGES
    }


def load(folder):
    return json.loads((folder / "vocabulary.json").read_text("utf-8"))


def main():
    folder = Path(sys.argv[1])
    counts = count_laws(folder / "texts")
    vocabulary = {language: frequencies(language, counts[language]) for language in WORD}
    (folder / "vocabulary.json").write_text(json.dumps(vocabulary, ensure_ascii=False), "utf-8")
    for language, words in vocabulary.items():
        print(f"{language}: {len(words):,} words, with {counts[language].total():,} running words of law")


if __name__ == "__main__":
    main()
