"""Reads a PDF as Markdown. PDFium is not thread-safe, so the engine runs this only in a process of its own.

Every character comes from PDFium, and is mended by `characters`, `raised`, `annotations` and `hyphens`.
`layout` then arranges the words of each page into columns, headings and tables.
"""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import NamedTuple

import pypdfium2  # type: ignore[import-untyped]

from search_failover_local.documents import Converted, Download, Refused, Unreadable
from search_failover_local.pdf import unread
from search_failover_local.pdf.annotations import write_fields, write_links
from search_failover_local.pdf.bookmarks import read_bookmarks, with_headings
from search_failover_local.pdf.characters import Characters, cleaned
from search_failover_local.pdf.hyphens import Hyphens
from search_failover_local.pdf.layout import PlacedText, escaped, lay_out
from search_failover_local.pdf.objects import visible_drawing
from search_failover_local.pdf.raised import mark_raised_text
from search_failover_local.pdf.unread import Unread

MOST_PAGES_LAID_OUT = 300
# Work is counted in characters, and an object that is drawn costs as much as fifteen. This is about 3 s.
_MOST_WORK_LAID_OUT = 1_200_000
_WORK_OF_AN_OBJECT = 15
LAYOUT_WITHIN_S = 6
"""On a slow or busy machine, plain text is better than a timeout."""
_MOST_CHARS = 20_000_000
# A page with more is a map or a chart, which would take long and come to nothing.
_MOST_OBJECTS_LAID_OUT = 20_000
# liteparse's memory grows with the distance between two words. This is twice the largest legal page.
_FARTHEST = 28_800
_PAGE_FRAGMENT = re.compile(r"(?:^|&)page=(\d{1,9})", re.IGNORECASE)
_PLAIN = "{why}, so tables and columns come as plain lines, in which a value may not be under its heading."


class _Page(NamedTuple):
    text: str
    placed: PlacedText | None
    loose_fields: list[str]
    missing: Unread | None
    is_lost: bool
    """Most of what the page says is missing."""
    has_picture: bool
    work: int


@contextmanager
def open_pdf(content: bytes) -> Iterator[pypdfium2.PdfDocument]:
    """Open the document with its form. PDFium's errors, also later ones, are raised as `Unreadable`."""
    try:
        with pypdfium2.PdfDocument(content) as document:
            document.init_forms()
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise Refused("the PDF needs a password") from None
        raise Unreadable("the PDF is damaged") from None


def picture_of_page(download: Download) -> Converted:
    """The page that the fragment names, or the first, as a picture and as plain text."""
    from search_failover_local.pictures import LONGEST_SIDE, encoded

    named = _PAGE_FRAGMENT.search(download.fragment)
    number = int(named[1]) if named else 1
    with open_pdf(download.content) as document:
        if not 1 <= number <= (count := len(document)):
            raise Refused(f"the PDF has no page {number}; its last is {count}")
        page = document[number - 1]
        if not 0 < min(page.get_size()) <= max(page.get_size()) < math.inf:
            raise Refused(f"page {number} of the PDF is damaged")
        # The size in pixels is rounded up.
        picture = encoded(page.render(scale=(LONGEST_SIDE - 0.5) / max(*page.get_size(), 1)).to_pil())
        read = _read_page(page, with_layout=False)
        title = document.get_metadata_value("Title").strip() or None
    text = escaped("\n".join([Hyphens([read.text]).mend(read.text), *read.loose_fields]))
    anchors = {download.fragment: 0, f"page={number}": 0} if named else None
    return Converted(f"[Page {number}]\n\n{text}", title, anchors=anchors, pages=count, picture=picture)


def read_pdf(download: Download) -> Converted:
    has_library, deadline = find_spec("liteparse") is not None, time.monotonic() + LAYOUT_WITHIN_S
    with open_pdf(download.content) as document:
        title = document.get_metadata_value("Title")
        with_layout = has_library and not download.without_layout and len(document) <= MOST_PAGES_LAID_OUT
        pages = list(_read_pages(document, deadline if with_layout else 0))
        bookmarks = read_bookmarks(document)
    if not any(page.text or page.missing or page.loose_fields for page in pages):
        raise Unreadable('the PDF has no text; to see a page, fetch it with format: "image"')

    placed = {index: page.placed for index, page in enumerate(pages) if page.placed}
    laid_out = dict(lay_out(download.content, placed, bookmarks, deadline)) if placed else {}
    hyphens = Hyphens([page.text for page in pages])
    texts, anchors, offset = [], {}, 0
    for index, page in enumerate(pages):
        parts = (
            f"[Page {index + 1}]",
            page.missing and unread.marker(page.missing, index + 1),
            with_headings(hyphens.mend(laid_out.get(index) or escaped(page.text)), bookmarks[index]),
            escaped("\n".join(page.loose_fields)),
            unread.picture_marker(index + 1) if page.has_picture and not page.missing else "",
        )
        texts.append("\n\n".join(filter(None, parts)))
        anchors[f"page={index + 1}"] = offset
        offset += len(texts[-1]) + len("\n\n")
    return Converted(
        "\n\n".join(texts),
        title.strip() or None,
        thin=2 * sum(page.is_lost for page in pages) > sum(bool(page.text or page.missing) for page in pages),
        anchors=anchors,
        pages=len(pages),
        notes=tuple(_notes(pages, laid_out, has_library)),
    )


def _read_pages(document: pypdfium2.PdfDocument, layout_until: float) -> Iterator[_Page]:
    size = work = 0
    for page in document:
        read = _read_page(page, work < _MOST_WORK_LAID_OUT and time.monotonic() < layout_until)
        page.close()
        work += read.work if read.placed else 0
        if (size := size + len(read.text)) > _MOST_CHARS:
            raise Refused(f"the PDF holds over {_MOST_CHARS:,} characters")
        yield read


def _read_page(page: pypdfium2.PdfPage, with_layout: bool) -> _Page:
    drawing = visible_drawing(page)
    characters = Characters(page)
    is_scan = unread.is_scan(drawing, characters.original)
    characters.mend_arabic()
    characters.mend_symbols()
    characters.mend_codes()
    mark_raised_text(characters, drawing.runs)
    write_links(characters)
    gibberish = unread.remove_gibberish(characters)
    loose_fields = list(map(cleaned, write_fields(characters)))
    characters.mend_gaps()
    text, placed = characters.text(), None
    objects = len(drawing.runs) + drawing.shapes
    is_ordinary = objects <= _MOST_OBJECTS_LAID_OUT and drawing.reach < _FARTHEST
    if with_layout and text and is_ordinary:
        lengths = defaultdict[int, float](float)
        for run in drawing.runs:
            lengths[run.turn] += run.end - run.start
        turn = max(lengths, key=lengths.__getitem__, default=0)
        placed = PlacedText(characters.words(turn, drawing.runs), (page.get_rotation() - 90 * turn) % 360)
    missing = Unread.SCAN if is_scan else Unread.GIBBERISH if gibberish else None
    is_lost, work = is_scan or gibberish > 0.5, len(text) + _WORK_OF_AN_OBJECT * objects
    return _Page(text, placed, loose_fields, missing, is_lost, unread.has_picture(drawing), work)


def _notes(pages: list[_Page], laid_out: dict[int, str], has_library: bool) -> Iterator[str]:
    for reason in Unread:
        if numbers := [number for number, page in enumerate(pages, 1) if page.missing is reason]:
            yield unread.note(reason, numbers)
    if not has_library:
        yield _PLAIN.format(why="The layout of a PDF cannot be read on this platform")
    elif len(pages) > MOST_PAGES_LAID_OUT:
        yield _PLAIN.format(why=f"The PDF has over {MOST_PAGES_LAID_OUT} pages")
    elif plain := [index + 1 for index, page in enumerate(pages) if page.text and index not in laid_out]:
        yield _PLAIN.format(why=f"The layout of {unread.named(plain)} was not read")
