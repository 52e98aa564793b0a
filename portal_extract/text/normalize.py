"""The one folding of text, for index and query alike."""

import unicodedata

VERSION = 1


def normalize(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
