"""Turns a PDF's bookmarks into headings."""

import re
from collections import defaultdict
from itertools import islice
from typing import NamedTuple

import pypdfium2  # type: ignore[import-untyped]

_MOST_BOOKMARKS = 20_000
_MOST_ON_A_PAGE = 100
_LONGEST_TITLE = 200
_MOST_LINES = 500
_NO_LETTER = re.compile(r"[\W_]+")
# What a page may print before a title, and its bookmark leave out: "2.1", "A.3", "Chapter 4".
_NUMBERING = re.compile(r"(?:\w+ )?(?:\d+|[A-Z])(?:\.\d+)*[.:]? +")


class Bookmark(NamedTuple):
    title: str
    level: int


def read_bookmarks(document: pypdfium2.PdfDocument) -> defaultdict[int, list[Bookmark]]:
    """The bookmarks, by the index of the page that each leads to."""
    bookmarks = defaultdict(list)
    for bookmark in islice(document.get_toc(), _MOST_BOOKMARKS):
        destination = bookmark.get_dest()
        try:
            title = " ".join(bookmark.get_title().split())[:_LONGEST_TITLE]
        except UnicodeError:
            continue
        if destination and title:
            bookmarks[destination.get_index()].append(Bookmark(title, min(bookmark.level + 1, 6)))
    return bookmarks


def with_headings(text: str, bookmarks: list[Bookmark]) -> str:
    """Make a heading of each line that a bookmark names. One that names none goes as early as it can."""
    if not bookmarks:
        return text
    lines = text.split("\n")
    paragraphs: list[str] = []
    done = 0
    for title, level in bookmarks[:_MOST_ON_A_PAGE]:
        found = _find_title(title, lines, done) or range(done, done)
        printed = " ".join(
            filter(None, (line.lstrip("#").strip() for line in lines[found.start : found.stop]))
        )
        paragraphs += ["\n".join(lines[done : found.start]), f"{'#' * level} {printed or title}"]
        done = found.stop
    paragraphs.append("\n".join(lines[done:]))
    return "\n\n".join(filter(None, (paragraph.strip("\n") for paragraph in paragraphs)))


def _find_title(title: str, lines: list[str], start: int) -> range | None:
    """The first lines from `start` on that hold the title and nothing else."""
    wanted = {_letters(title), _letters(_unnumbered(title))} - {""}
    in_code = False
    for first in range(start, min(len(lines), start + _MOST_LINES)):
        line = lines[first].lstrip("# ")
        in_code ^= line == "```"
        if in_code or line.startswith("|"):
            continue
        for letters in {_letters(line), _letters(_unnumbered(line))} - {""}:
            stop = first + 1
            while (
                letters not in wanted
                and stop < min(len(lines), first + 4)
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
