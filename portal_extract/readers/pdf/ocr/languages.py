"""Which of Tesseract's models reads which line."""

from collections import Counter
from functools import cached_property

from portal_extract.readers.pdf.ocr.engine import Tesseract, model_name
from portal_extract.readers.pdf.ocr.lines import Line
from portal_extract.readers.pdf.ocr.symbols import Kind

_OTHERS_IN_ARABIC_SCRIPT = ("urd", "pus", "snd", "uig")
_COMMON_WORDS = {
    "fra": "le les des du et est une dans pour par au aux sur sont à qui pas être ou",
    "eng": "the of and to is in for by with shall be are or that must from",
    "spa": "el los las y del por con para una",
    "deu": "der die das und ist von mit für den nicht",
    "ita": "della di che per è sono gli delle",
    "por": "não da dos das uma em são ao",
}
_PAGE_WEIGHT = 300  # in frames, about half a line: a short segment follows its page


class Languages:
    """The languages of one page: those of the config where they fit its script, else those that it shows."""

    def __init__(self, lines: list[Line], configured: tuple[str, ...], tesseract: Tesseract) -> None:
        self._lines = lines
        self._configured = list(dict.fromkeys(map(model_name, configured)))
        self._tesseract = tesseract
        arabic, self._persian = (
            sum(line.frames.amount(kind) for line in lines) for kind in (Kind.ARABIC, Kind.PERSIAN)
        )
        self._persian /= arabic + self._persian + 1
        arabic = sum(line.arabic for line in lines)
        self._arabic = arabic / (arabic + sum(line.latin for line in lines) + 1)

    def has_arabic(self, line: Line) -> bool:
        """Whether any of a line is in Arabic script. On a Latin page it takes a whole word to say so."""
        if self._arabic < 0.15:
            return line.arabic > 0.5 * line.latin + 8 or line.arabic > 45
        return line.arabic > 0.05 * line.latin or line.latin < 5

    def arabic_model(self, line: Line) -> str:
        if others := [model for model in self._configured if model in _OTHERS_IN_ARABIC_SCRIPT]:
            return others[0]
        persian, letters = line.frames.amount(Kind.PERSIAN), line.frames.amount(Kind.ARABIC, Kind.PERSIAN)
        share = (persian + _PAGE_WEIGHT * self._persian) / (letters + _PAGE_WEIGHT)
        # Either model reads the other's language with confidence and wrong letters, so plain evidence beats the config.
        leaning = ("fas" in self._configured) - ("ara" in self._configured)
        return "fas" if share > 0.5 - 0.2 * leaning else "ara"

    @cached_property
    def latin_model(self) -> str:
        named = [model for model in self._configured if model not in ("ara", "fas", *_OTHERS_IN_ARABIC_SCRIPT)]
        if len(named) == 1:
            return named[0]
        candidates = named or ["eng", "fra"]
        trial = next((model for model in candidates if model in self._tesseract.folders), candidates[0])
        found = [model for model in self._shown(trial) if model in named or not named]
        return "+".join(found or named or [trial])

    def _shown(self, model: str) -> list[str]:
        """The languages whose common words are in a few long Latin lines, the commonest first."""
        lines = [line for line in self._lines if line.latin > 3 * line.arabic + 20]
        lines = [line for line in lines if line.latin > 0.5 * max(other.latin for other in lines)]
        sample = lines[:: len(lines) // 3 + 1]
        words = [word.text.lower() for line in sample for word in self._tesseract.read(line.ink, model)]
        counts = Counter({name: sum(map(words.count, common.split())) for name, common in _COMMON_WORDS.items()})
        counts["fra"] += sum("é" in word for word in words) // 2
        most = max(counts.values())
        return [name for name, count in counts.most_common() if count > most / 2 and (count > 2 or name == "fra")]
