"""Crawl a regulations portal into the text a reader sees, with an audit trail."""
