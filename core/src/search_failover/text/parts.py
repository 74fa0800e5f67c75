"""Cuts a page into consecutive parts, between blocks where possible and never needlessly inside code."""

import re
from collections.abc import Iterator
from itertools import pairwise

WINDOW = 200_000
"""The most that a regular expression is given at once, because it keeps every other thread waiting."""

LINE_ENDS = ("\n", "。", ". ", " ")
# A fence may open on the line of a list item's marker, or of a definition's.
_FENCE = re.compile(r"\n[ \t]*+(?:(?:[-*+:]|\d{1,9}[.)]) ++)*+(`{3,}+|~{3,}+)([^\n]*)")
_BREAK = re.compile(r"\n(?:[ \t]*+\n)++")
_TITLE = re.compile(r" *+#{1,6} [^\n]*|\[Page \d+\]")


def part(markdown: str, start: int, limit: int) -> tuple[str, int | None]:
    """Up to `limit` characters from `start`, and where the next part begins. Parts add up to the page."""
    if start + limit >= len(markdown):
        return markdown[start:], None
    starts = [start, *_block_starts(markdown[: start + limit], start)]
    # A heading or a page's number stays with what it heads.
    ends = [end for begin, end in pairwise(starts) if not _TITLE.fullmatch(markdown[begin:end].rstrip())]
    end = max(ends, default=0)
    if end <= start + limit // 10:
        end = soft_end(markdown, start, limit)
    return markdown[start:end], end


def _block_starts(markdown: str, after: int) -> Iterator[int]:
    """Offsets just after blank lines, except inside fenced code."""
    for start, end in _outside_code(markdown):
        if end > after:
            yield from (match.end() for match in _BREAK.finditer(markdown, max(start, after), end))


def line_matches(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """The matches of a pattern that starts with a line feed and stays within one line."""
    while 0 <= start < end:
        stop = text.find("\n", start + WINDOW, end)
        yield from pattern.finditer(text, start, stop if stop >= 0 else end)
        start = stop


def fence_end(text: str, marks: str, start: int) -> int:
    """Where the fenced code ends whose opening line ends at `start`."""
    for fence in line_matches(_FENCE, text, start, len(text)):
        if fence[1].startswith(marks) and fence[0].strip() == fence[1]:
            return fence.end()
    return len(text)


def _outside_code(markdown: str) -> Iterator[tuple[int, int]]:
    """The spans between fenced blocks."""
    text, start = f"\n{markdown}", 0
    for fence in line_matches(_FENCE, text, 0, len(text)):
        if fence.start() >= start and "`" not in fence[2]:
            yield start, fence.start()
            start = fence_end(text, fence[1], fence.end()) - 1
    yield start, len(markdown)


def soft_end(text: str, start: int, limit: int, marks: tuple[str, ...] = LINE_ENDS) -> int:
    """Where to break inside one long block: after the first kind of mark that its second half has."""
    for mark in marks:
        if (found := text.rfind(mark, start + limit // 2, start + limit)) >= 0:
            return found + len(mark)
    return start + limit
