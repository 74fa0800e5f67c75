"""The text of a PDF. PDFium is not thread-safe, so the engine runs this only in a process of its own."""

import re
from collections import defaultdict
from itertools import islice
from typing import NamedTuple

import pypdfium2  # type: ignore[import-untyped]

from search_failover_local.documents import Converted, Download, Refused, Unreadable
from search_failover_local.pdf_hidden import remove_hidden_text

_MOST_CHARS = 20_000_000
_MOST_BOOKMARKS = 20_000
_MOST_ON_A_PAGE = 100
_LONGEST_TITLE = 200
_MOST_LINES = 500
_HYPHEN_AT_LINE_END = "\ufffe"
_LIKE_MARKUP = re.compile(r"^(?=#{1,6} |```|~~~|\[Page \d)", re.MULTILINE)
# The gateway would delete these, and so move every later page from its offset.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]")
_NO_LETTER = re.compile(r"[\W_]+")
# What a page may print before a title, and its bookmark leave out: "2.1", "A.3", "Chapter 4".
_NUMBERING = re.compile(r"(?:\w+ )?(?:\d+|[A-Z])(?:\.\d+)*[.:]? +")


class _Bookmark(NamedTuple):
    title: str
    level: int


def read_pdf(download: Download) -> Converted:
    try:
        with pypdfium2.PdfDocument(download.content) as document:
            title = document.get_metadata_value("Title")
            texts = _texts(document)
            bookmarks = _bookmarks(document)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise Refused("the PDF needs a password") from None
        raise Unreadable("the PDF is damaged") from None
    if not any(texts):
        raise Unreadable("the PDF has no text; it may be a scan")
    pages, anchors, offset = [], {}, 0
    for index, text in enumerate(texts):
        pages.append(f"[Page {index + 1}]\n\n{_with_headings(text, bookmarks[index])}".rstrip())
        anchors[f"page={index + 1}"] = offset
        offset += len(pages[-1]) + len("\n\n")
    return Converted("\n\n".join(pages), title.strip() or None, anchors=anchors, pages=len(pages))


def _texts(document: pypdfium2.PdfDocument) -> list[str]:
    texts = []
    size = 0
    for page in document:
        remove_hidden_text(page)
        text = page.get_textpage().get_text_range()
        page.close()
        if (size := size + len(text)) > _MOST_CHARS:
            raise Refused(f"the PDF holds over {_MOST_CHARS:,} characters")
        text = "\n".join(text.splitlines()).replace(_HYPHEN_AT_LINE_END, "").strip()
        # A shell's prompt is no heading.
        texts.append(_LIKE_MARKUP.sub(r"\\", _CONTROL.sub("", text)))
    return texts


def _bookmarks(document: pypdfium2.PdfDocument) -> defaultdict[int, list[_Bookmark]]:
    """By the index of the page that each leads to."""
    bookmarks = defaultdict(list)
    for bookmark in islice(document.get_toc(), _MOST_BOOKMARKS):
        destination = bookmark.get_dest()
        try:
            title = " ".join(bookmark.get_title().split())[:_LONGEST_TITLE]
        except UnicodeError:
            continue
        if destination and title:
            bookmarks[destination.get_index()].append(_Bookmark(title, min(bookmark.level + 1, 6)))
    return bookmarks


def _with_headings(text: str, bookmarks: list[_Bookmark]) -> str:
    """Make a heading of each line that a bookmark names. One that names none goes as early as it can."""
    if not bookmarks:
        return text
    lines = text.split("\n")
    paragraphs: list[str] = []
    done = 0
    for title, level in bookmarks[:_MOST_ON_A_PAGE]:
        found = _find_title(title, lines, done) or range(done, done)
        printed = " ".join(line.strip() for line in lines[found.start : found.stop])
        paragraphs += ["\n".join(lines[done : found.start]), f"{'#' * level} {printed or title}"]
        done = found.stop
    return "\n\n".join(filter(None, [*paragraphs, "\n".join(lines[done:])]))


def _find_title(title: str, lines: list[str], start: int) -> range | None:
    """The first lines from `start` on that hold the title and nothing else."""
    wanted = {_letters(title), _letters(_unnumbered(title))} - {""}
    for first in range(start, min(len(lines), start + _MOST_LINES)):
        for letters in {_letters(lines[first]), _letters(_unnumbered(lines[first]))} - {""}:
            stop = first + 1
            while (
                letters not in wanted
                and stop < min(len(lines), first + 3)
                and any(w.startswith(letters) for w in wanted)
            ):
                letters += _letters(lines[stop])
                stop += 1
            if letters in wanted:
                return range(first, stop)
    return None


def _unnumbered(title: str) -> str:
    numbering = _NUMBERING.match(title)
    return title[numbering.end() :] if numbering else title


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", text.casefold())
