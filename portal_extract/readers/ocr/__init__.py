"""Recognition of scanned pages and pictures, for PDF, TIFF and Office files alike.

`recognition.recognise` takes a page as an image and gives a `result.RecognisedPage`. The steps, in order:
`preprocessing` (level ink at a known text size), `tracks` and `lattice` (the rules of tables), `colour` (stamps),
`rules` and `segmentation` (lines of text), `orientation` (which way up), `network` and `words` (their text),
`regions` (which lines are text, ornaments or gaps), `numbers` (a last check of each).
"""
