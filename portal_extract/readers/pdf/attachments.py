"""The files that a PDF carries (ISO 32000-2, 7.11.4), and whether it is only a portfolio of them (12.3.5)."""

from collections.abc import Iterator
from typing import Any

from portal_extract.model import Limits
from portal_extract.readers.pdf.content.file import PdfFile, refusing_damage
from portal_extract.readers.pdf.content.objects import array, dictionary, name, number, stream_bytes, string

_NOT_SHOWN = 0b100010  # the annotation flags Hidden and NoView
_SAME_CONTENT = ("Source", "Alternative")  # of AFRelationship: the file that the PDF was made from, or a copy


class PdfAttachments:
    def __init__(self, data: bytes, limits: Limits) -> None:
        self._file = PdfFile(data, limits, for_its_pages=False)
        self.is_portfolio = "Collection" in self._file.catalog

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        seen = set()
        with refusing_damage("the PDF's list of attachments"):
            for spec in map(dictionary, (*self._listed(), *self._on_pages())):
                streams = dictionary(spec.get("EF"))
                stream = streams.get("UF") or streams.get("F")
                is_copy = name(spec.get("AFRelationship")) in _SAME_CONTENT and not self.is_portfolio
                if stream is not None and not is_copy and id(dictionary(stream)) not in seen:
                    seen.add(id(dictionary(stream)))
                    yield string(spec.get("UF")) or string(spec.get("F")), stream_bytes(stream, self._file.limits)

    def _listed(self) -> Iterator[Any]:
        """The values of the name tree, whose Names hold a key and a value in turn."""
        pending, seen = [dictionary(self._file.catalog.get("Names")).get("EmbeddedFiles")], set()
        while pending:
            node = dictionary(pending.pop())
            if id(node) not in seen:
                seen.add(id(node))
                yield from array(node.get("Names"))[1::2]
                pending += reversed(array(node.get("Kids")))

    def _on_pages(self) -> Iterator[Any]:
        for note in (dictionary(each) for page in self._file.pages for each in array(page.get("Annots"))):
            if name(note.get("Subtype")) == "FileAttachment" and not int(number(note.get("F"))) & _NOT_SHOWN:
                yield note.get("FS")
