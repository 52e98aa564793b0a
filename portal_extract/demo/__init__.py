"""A small invented portal, and the two crawls that show what portal-extract does with it."""
