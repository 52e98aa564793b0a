"""The language of each line."""

from collections import Counter
from functools import cached_property

from portal_extract.readers.ocr import lexicon
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.network import EASTERN, WITHOUT_MARKS, CharacterKind
from portal_extract.readers.ocr.tesseract import READ_BY_NETWORK, model_name

_OTHERS_IN_ARABIC_SCRIPT = ("urd", "pus", "snd", "uig")
_COMMON_WORDS = {
    "fra": "le les des du et est une dans pour par au aux sur sont à qui pas être ou",
    "eng": "the of and to is in for by with shall be are or that must from",
    "spa": "el los las del por con para una",
    "deu": "der die das und ist von mit für den nicht",
    "ita": "della di che per è sono gli delle",
    "por": "não da dos das uma em são ao",
}
_BY_CHANCE = 4  # so many short words of a language may stand in the text of any other
_PLAIN_CUE = 3  # a word is a cue for a language where the logarithm of its frequency is so much higher there
_PAGE_WEIGHT = 6  # in cues, about those of one line: a short segment follows its page
_LATIN_PAGE = 0.15  # a page with a smaller share of Arabic script


def _words(line: LineImage, kind: CharacterKind, least: float = 0.5) -> list[str]:
    found = [run.text for runs in line.first_reading for run in runs if run.kind == kind and run.confidence > least]
    return [text[::-1].translate(WITHOUT_MARKS) for text in found] if kind == CharacterKind.ARABIC else found


def _cues(words: list[str]) -> tuple[int, int]:
    """How many words speak for Persian, and how many for Arabic."""
    leads = [
        max(lexicon.frequency(word, "fas"), lexicon.UNKNOWN) - max(lexicon.frequency(word, "ara"), lexicon.UNKNOWN)
        for word in words
    ]
    return sum(lead > _PLAIN_CUE for lead in leads), sum(lead < -_PLAIN_CUE for lead in leads)


class Languages:
    """The languages of one page, by Tesseract's names: those of the config where they fit, else those that it shows."""

    def __init__(self, lines: list[LineImage], configured: tuple[str, ...]) -> None:
        self._lines = lines
        self._configured = list(dict.fromkeys(map(model_name, configured)))
        persian, arabic = _cues([word for line in lines for word in _words(line, CharacterKind.ARABIC)])
        leaning = 1.5 * (("fas" in self._configured) - ("ara" in self._configured))
        self._persian = (persian + max(leaning, 0)) / (persian + arabic + abs(leaning) + 0.01)
        text = "".join(word for line in lines if line.arabic > line.latin for word in _words(line, CharacterKind.SIGN))
        # The other Western digits look like Eastern ones.
        eastern, western = sum(map(text.count, EASTERN[2:9])), sum(map(text.count, "2345678"))
        self.eastern_share = (eastern + 1) / (eastern + western + 2)
        script = sum(line.arabic for line in lines)
        self.is_latin_page = script / (script + sum(line.latin for line in lines) + 1) < _LATIN_PAGE

    def has_arabic(self, line: LineImage) -> bool:
        """Whether any of a line is in Arabic script. On a Latin page it takes a whole word to say so."""
        if self.is_latin_page:
            has_word = any(len(word) > 2 and lexicon.is_known(word) for word in _words(line, CharacterKind.ARABIC, 0.8))
            return has_word and (line.arabic > 0.5 * line.latin + 8 or line.arabic > 45)
        return line.arabic > 0.05 * line.latin or line.latin < 5

    def arabic_script(self, line: LineImage) -> str:
        """Either of Arabic and Persian read as the other gives wrong letters, so plain evidence beats the config."""
        if others := [model for model in self._configured if model in _OTHERS_IN_ARABIC_SCRIPT]:
            return others[0]
        persian, arabic = _cues(_words(line, CharacterKind.ARABIC))
        return "fas" if persian + _PAGE_WEIGHT * self._persian > (persian + arabic + _PAGE_WEIGHT) / 2 else "ara"

    @cached_property
    def latin_script(self) -> list[str]:
        """The commonest first. Any script but Arabic counts as Latin here, and must be named in the config."""
        named = [model for model in self._configured if model not in (*READ_BY_NETWORK, *_OTHERS_IN_ARABIC_SCRIPT)]
        if len(named) == 1:
            return named
        words = [word.lower() for line in self._lines for word in _words(line, CharacterKind.LATIN)]
        counts = Counter({name: sum(map(words.count, common.split())) for name, common in _COMMON_WORDS.items()})
        counts["fra"] += sum("é" in word for word in words) // 2
        most = max(counts.values())
        shown = [
            name
            for name, count in counts.most_common()
            if count > most / 3 and (count > _BY_CHANCE or name in ("fra", "eng"))
        ]
        found = [name for name in shown if name in named or not named]
        return found + [name for name in named if name not in _COMMON_WORDS] or named or ["eng"]
