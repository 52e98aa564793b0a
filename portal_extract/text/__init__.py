"""Text handling that every format shares."""
