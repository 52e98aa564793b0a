"""The part of CSS that decides which text is seen, and how it is parted and numbered."""
