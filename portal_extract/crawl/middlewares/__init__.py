"""Downloader middlewares. Every request passes them, whoever makes it."""
