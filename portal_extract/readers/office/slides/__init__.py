"""PowerPoint presentations: the slides that are shown, each a page."""

from portal_extract.readers.office.drawing.frames import Frame
from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.markup import P, R, all_text, attribute, integer, is_false
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.slides.slide import Slide
from portal_extract.readers.office.slides.templates import Templates, placeholder_type
from portal_extract.readers.office.transcript import SourceDivider

_USUAL_SIZE = {"cx": 9_144_000, "cy": 6_858_000}


def read_presentation(main: Part, findings: Findings) -> None:
    root = main.xml()
    screen = Frame(0, 0, *(integer(attribute(root, P + "sldSz", side), usual) for side, usual in _USUAL_SIZE.items()))
    templates, table_styles = Templates(root, findings), main.related_xml("tableStyles")
    for number, entry in enumerate(root.iterfind(f"{P}sldIdLst/{P}sldId"), 1):
        findings.page = number
        part = main.target(entry.get(R + "id"))
        slide = part.xml()
        findings.transcript.add(SourceDivider(f"Slide {number}", is_false(slide.get("show"))))
        if is_false(slide.get("show")):
            findings.hide(f"slide {number}", "hidden slide", all_text(slide))
        else:
            Slide(part, slide, templates.of(part), screen, table_styles, findings).read()
        for notes in part.related("notesSlide"):
            for shape in notes.xml().iter(P + "sp") if notes.exists else ():
                if placeholder_type(shape) != "sldNum":
                    findings.hide(f"slide {number}", "speaker notes", all_text(shape))
        findings.furniture_parts(part, "comment", "comments")
