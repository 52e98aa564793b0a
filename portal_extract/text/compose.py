"""From what a reader found to what is delivered."""

from portal_extract.model import Content, Reading


def compose(reading: Reading) -> Content:
    return Content([element for element in reading.elements if element.text.strip()], reading.title, reading.language)
