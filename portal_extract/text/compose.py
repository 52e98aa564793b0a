"""From what a reader found to what is delivered."""

from msgspec import UNSET

from portal_extract.model import Content, Reading
from portal_extract.text.cleaning import clean_elements
from portal_extract.text.language import detect_language
from portal_extract.text.structure import infer_structure
from portal_extract.text.updates import set_update


def compose(reading: Reading) -> Content:
    """Clean and section a reading. Its elements are taken over and changed in place."""
    content = infer_structure(clean_elements(reading.elements), reading.title)
    for element in content.elements:
        element.style = element.from_layout = UNSET
    content.language, content.gaps = detect_language(content.elements, reading.language), reading.gaps
    set_update(content, reading)
    return content
