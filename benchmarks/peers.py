"""What people use today, each as its own documentation sets it up: `python -m benchmarks.peers NAME ARGUMENT`."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

TESSERACT_MODELS = {"ar": "ara", "fa": "fas", "fr": "fra", "en": "eng"}
SCAN_DPI = 300
A4_PIXELS = 3508  # its long side at that resolution; some scans state a page many times too large


def _scrapy(url: str, extract: Callable[[str], str | None]) -> None:
    from scrapy import Spider
    from scrapy.http import HtmlResponse
    from scrapy.linkextractors import LinkExtractor

    class Site(Spider):
        name = "site"
        start_urls = (url,)
        links = LinkExtractor(allow=f"^{url}")

        def parse(self, response):
            if isinstance(response, HtmlResponse):
                yield {"url": response.url, "text": extract(response.text)}
                yield from response.follow_all(self.links.extract_links(response))

    _run_spider(Site)


def _run_spider(spider: type) -> None:
    from scrapy.crawler import CrawlerProcess

    settings = {
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "FEEDS": {"stdout:": {"format": "jsonl"}},
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "COOKIES_ENABLED": False,
    }
    process = CrawlerProcess(settings)
    process.crawl(spider)
    process.start()


def fetching_alone(url_list: str) -> None:
    """It is given every address, and parses nothing."""
    from scrapy import Spider

    class Pages(Spider):
        name = "pages"
        start_urls = tuple(Path(url_list).read_text().split())

        def parse(self, response):
            pass

    _run_spider(Pages)


def scrapy_trafilatura(url: str) -> None:
    import trafilatura

    _scrapy(url, trafilatura.extract)


def scrapy_resiliparse(url: str) -> None:
    from resiliparse.extract.html2text import extract_plain_text

    _scrapy(url, lambda html: extract_plain_text(html, main_content=True))


def _each_page(folder: str, extract: Callable[[str], str | None]) -> None:
    for path in sorted(Path(folder).rglob("*.html")):
        print(extract(path.read_text("utf-8")))


def trafilatura(folder: str) -> None:
    from trafilatura import extract

    _each_page(folder, extract)


def resiliparse(folder: str) -> None:
    from resiliparse.extract.html2text import extract_plain_text

    _each_page(folder, lambda html: extract_plain_text(html, main_content=True))


def _each_file(path: str) -> list[Path]:
    return sorted(Path(path).iterdir()) if Path(path).is_dir() else [Path(path)]


def pdfplumber(path: str) -> None:
    """It also looks for tables, as we do."""
    import pdfplumber

    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    for file in _each_file(path):
        with pdfplumber.open(file) as document:
            for page in document.pages:
                print(page.extract_text(), *page.extract_tables())
                page.close()


def pdfplumber_text(path: Path) -> str:
    """It gives each line as it stands on the page, so right-to-left lines are turned for it."""
    import pdfplumber
    from bidi import get_display

    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    try:
        with pdfplumber.open(path) as document:
            return "\n".join(get_display(line) for page in document.pages for line in page.extract_text().split("\n"))
    except pdfplumber.utils.exceptions.PdfminerException as error:
        print(f"pdfplumber cannot read {path.name}, so its words count as wrong: {error}")
        return ""


def pdftotext_text(path: Path) -> str:
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, errors="replace").stdout


def tesseract_text(path: Path, language: str) -> str:
    """It is told the language, which we are not. One thread is its faster setting."""
    import pypdfium2
    import pytesseract
    from PIL import Image, ImageSequence

    os.environ["OMP_THREAD_LIMIT"] = "1"
    if path.suffix == ".pdf":
        document = pypdfium2.PdfDocument(path)
        pages = (page.render(min(SCAN_DPI / 72, A4_PIXELS / max(page.get_size()))).to_pil() for page in document)
    else:
        pages = ImageSequence.Iterator(Image.open(path))
    return " ".join(pytesseract.image_to_string(page.convert("L"), TESSERACT_MODELS[language]) for page in pages)


def tesseract(folder: str) -> None:
    """Each file's name starts with its language."""
    for file in _each_file(folder):
        print(tesseract_text(file, file.name[:2]))


def pypdfium2(path: str) -> None:
    import pypdfium2

    for page in pypdfium2.PdfDocument(path):
        print(page.get_textpage().get_text_range())


def markitdown(path: str) -> None:
    from markitdown import MarkItDown

    print(MarkItDown().convert(path).text_content)


def kreuzberg(path: str) -> None:
    from kreuzberg import extract_file_sync

    print(extract_file_sync(path).content)


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2])
