"""Writes the shapes of digits that the PDF reader compares outlines with.

    python -m scripts.make_digit_templates FONT_FOLDER...

The templates in the package come from Debian's fonts-dejavu, fonts-liberation, fonts-noto-core, fonts-hosny-amiri,
fonts-farsiweb, fonts-kacst, fonts-sil-scheherazade, fonts-urw-base35 and fonts-crosextra-carlito.
"""

import json
import math
import sys
from collections import defaultdict
from pathlib import Path

from playa.font import Font

from portal_extract.readers.pdf.fonts import digit_shapes
from portal_extract.readers.pdf.fonts.program import FontProgram

DIGITS = "0123456789٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹"
NEAR = 0.2  # a shape this near to one that is kept adds nothing
# Most of Noto's fonts are for other scripts, and the rest hold signs or letters in the slots of the digits.
LEFT_OUT = ("Symbol", "D050000L", "Z003", "Math", "KacstArt", "KacstDecorative", "KacstPen", "KacstQurn", "Colored")
NOTO = ("NotoSans-", "NotoSerif-", "Arabic")


def main(folders: list[str]) -> None:
    templates: defaultdict[int, list[list[float]]] = defaultdict(list)
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*.[ot]tf")):
        is_other_noto = path.name.startswith("Noto") and not any(part in path.name for part in NOTO)
        if is_other_noto or any(part in path.name for part in LEFT_OUT):
            continue
        program = FontProgram(path.read_bytes(), Font({}, {}))
        digits = {glyph: text for glyph, texts in program.characters.items() for text in texts if text in DIGITS}
        for glyph, rules in program.substitutions.items():  # the shapes that other languages and styles prefer
            if len(rules[0]) == 1 and digits.get(rules[0][0], "0") > "9":
                digits.setdefault(glyph, digits[rules[0][0]])
        for glyph, digit in digits.items():
            if contours := program.glyph_contours(glyph):
                shape, kept = digit_shapes.features(contours), templates[int(digit)]
                if all(math.dist(shape, other) > NEAR for other in kept):
                    kept.append(shape)
    rounded = {value: [[round(100 * part) for part in shape] for shape in templates[value]] for value in range(10)}
    Path(str(digit_shapes.TEMPLATES)).write_text(json.dumps(rounded, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
