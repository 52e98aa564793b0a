"""PDF files and scanned images."""
