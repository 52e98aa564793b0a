"""Finds where a line is struck out."""

import cv2
import numpy as np

from portal_extract.readers.ocr.blobs import dilated, opened, strokes_of
from portal_extract.readers.ocr.lines import LineImage

# Lengths are in font sizes.
_SHORTEST = 5  # about two words. Within one Arabic word, the joins of the letters make such a stroke too.
_THICKEST = 0.22
_NEAR = 0.35  # letters show this far above and below the stroke
# Shares of the stroke's length. The baseline of an Arabic word, however long, has only dots and tails under it.
_INK_ABOVE, _INK_BELOW = 0.12, 0.55
_SOLID = 0.85  # a row with so much ink is an underline, of this line or of the one above


def struck_columns(line: LineImage) -> list[tuple[int, int]]:
    """Where each level stroke that runs through the letters starts and ends, in columns of the line's ink."""
    strokes, found = strokes_of(line.ink), []
    size = max(line.size, 0.7 * (line.box[3] - line.box[1]))  # the stroke may have been taken for the baseline
    level = opened(dilated(strokes, 3, 1), 1, _SHORTEST * size)
    for contour in cv2.findContours(level, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(contour)
        near, columns = round(_NEAR * size), slice(left, left + width)
        above, below = strokes[max(top - near, 0) : top, columns], strokes[top + height : top + height + near, columns]
        lettered = np.flatnonzero(above.any(0) | below.any(0))  # the stroke may run on past the words
        length = max(np.ptp(lettered) if len(lettered) else 0, _SHORTEST * size)
        is_thin = 0 < height - 2 < _THICKEST * size  # it was thickened by two rows
        is_among_letters = above.any(0).sum() > _INK_ABOVE * length and below.any(0).sum() > _INK_BELOW * length
        has_line_beside = max(side.sum(1).max(initial=0) for side in (above, below)) > _SOLID * length
        if is_thin and is_among_letters and not has_line_beside:
            found.append((left, left + width))
    return found
