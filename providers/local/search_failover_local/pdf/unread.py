"""Tells which pages of a PDF show text that cannot be read from the file: scans, and broken fonts."""

import re
from enum import Enum
from itertools import groupby

from pypdfium2 import raw  # type: ignore[import-untyped]

from search_failover_local.pdf.characters import Characters
from search_failover_local.pdf.objects import Drawing

_LINE = re.compile(r"[^\r\n]+")
_NO_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\U000f0000-\U0010ffff]")
_TOKEN = re.compile(r"[^ \r\n]{3,}")
_WORDLIKE = re.compile(r"\W?(?:(?=[A-Za-z]*?[aeiouyAEIOU])(?:[A-Z]?[a-z]+|[A-Z]+)\b.*|[\d.,:%/-]+\W?)")
_SHORTEST_LINE = 12
_SAMPLES = 24
_STAMP_CHARS = 120
_MARGINAL_CHARS = 400
_MARGIN = 0.12
# A page of text that was converted to outlines has a shape for each letter or word.
_OUTLINES = 200
_MOST_RANGES = 8


class Unread(Enum):
    """Why a page's text is missing. The value is what the note calls such a page."""

    SCAN = "a scan or a picture"
    GIBBERISH = "in a font that cannot be decoded"


def is_scan(drawing: Drawing, text: str) -> bool:
    """Whether the page is a picture, with no more text on it than a scanner's or a court's stamp."""
    chars = len("".join(text[: 4 * _MARGINAL_CHARS].split()))
    left, bottom, right, top = drawing.sheet
    width, height = right - left, top - bottom
    covered = sum((box[2] - box[0]) * (box[3] - box[1]) for box in drawing.pictures) / max(width * height, 1)
    if chars > _MARGINAL_CHARS or not (covered or drawing.shapes >= _OUTLINES):
        return False
    margin = _MARGIN * min(width, height)
    inner = [
        run
        for run in drawing.runs
        if min(run.box[2] - left, right - run.box[0], run.box[3] - bottom, top - run.box[1]) > margin
    ]
    if not inner:
        return not chars or covered > 0.25 or drawing.shapes >= _OUTLINES
    # A slide, too, has a few words on a picture.
    return covered > 0.6 and chars <= _STAMP_CHARS and height > width


def has_picture(drawing: Drawing) -> bool:
    """Whether a picture is large enough to be a figure or a table, and is not the page's background."""
    left, bottom, right, top = drawing.sheet
    sheet = (right - left) * (top - bottom)
    return any(0.1 * sheet < (box[2] - box[0]) * (box[3] - box[1]) < 0.8 * sheet for box in drawing.pictures)


def remove_gibberish(characters: Characters) -> float:
    """Blank the lines whose font does not say which letters it draws. Returns their share of the page."""
    text = characters.original
    unmapped = _is_unmapped(characters)
    if not unmapped and len(_NO_CHARACTER.findall(text)) < _SHORTEST_LINE:
        return 0
    lines = [line for line in _LINE.finditer(text) if _is_gibberish(line, characters, unmapped)]
    lost = sum(len(line[0]) for line in lines)
    # A formula's large brackets have no characters either, but they make short lines among sound ones.
    if lost < len(text) / 2:
        lines = [line for line in lines if len(line[0].replace(" ", "")) >= 2 * _SHORTEST_LINE]
    for line in lines:
        characters.texts[line.start() : line.end()] = [""] * len(line[0])
    return sum(len(line[0]) + 2 for line in lines) / len(text)


def _is_unmapped(characters: Characters) -> bool:
    """Whether PDFium had to guess most characters from their codes, and the guesses make no words.

    The guesses are right for the bitmap fonts of old TeX documents.
    """
    text = characters.original
    sample = range(0, len(text), 1 + len(text) // _SAMPLES)
    if (
        sum(raw.FPDFText_HasUnicodeMapError(characters.handle, index) == 1 for index in sample)
        <= len(sample) / 3
    ):
        return False
    words = (token for token in _TOKEN.findall(text) if _WORDLIKE.fullmatch(token))
    return sum(len(word) for word in words if not _NO_CHARACTER.search(word[3:-3])) < len(text) / 4


def _is_gibberish(line: re.Match[str], characters: Characters, unmapped: bool) -> bool:
    if unmapped and raw.FPDFText_HasUnicodeMapError(characters.handle, line.start()) == 1:
        return True
    return len(_NO_CHARACTER.findall(line[0])) > 0.6 * len(line[0].replace(" ", ""))


def marker(reason: Unread, number: int) -> str:
    """The line that stands in a page's text for what is missing."""
    missing = "This page is a scan or a picture" if reason is Unread.SCAN else "Text here cannot be decoded"
    return f'[{missing}. To see it, fetch #page={number} with format: "image".]'


def picture_marker(number: int) -> str:
    return f'![A picture, which format: "image" shows](#page={number})'


def note(reason: Unread, numbers: list[int]) -> str:
    """The sentence of the reply's note that names these pages."""
    return (
        f"Text is missing from {named(numbers)}, {'each' if numbers[1:] else 'which is'} {reason.value}. "
        f'To see a page, fetch the address with #page={numbers[0]} and format: "image".'
    )


def named(numbers: list[int]) -> str:
    """The pages in words, such as "pages 2-4, 7"."""
    groups = [[n for _, n in group] for _, group in groupby(enumerate(numbers), lambda it: it[1] - it[0])]
    ranges = [f"{group[0]}-{group[-1]}" if group[1:] else str(group[0]) for group in groups]
    more = sum(map(len, groups[_MOST_RANGES:]))
    listed = ", ".join(ranges[:_MOST_RANGES]) + (f" and {more} more" if more else "")
    return f"pages {listed}" if numbers[1:] else f"page {listed}"
