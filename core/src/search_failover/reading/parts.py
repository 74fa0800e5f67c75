"""Cuts a page into parts that add up to it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from search_failover.reading.scanning import outside_code, soft_end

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
    for start, end in outside_code(markdown):
        if end > after:
            yield from (match.end() for match in _BREAK.finditer(markdown, max(start, after), end))
