"""Serves a long Markdown page a part at a time, or just the passages that answer a query."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from search_failover.text.plain import shorten
from search_failover.text.relevance import best_within, scores

_FENCE_OR_BREAK = re.compile(r"\n[ \t]*(`{3,}|~{3,})([^\n]*)|\n(?:[ \t]*\n)*[ \t]*(?=\n)")
_HEADING = re.compile(r"(#{1,6}) ")
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")
_PASSAGE_CHARS = 1500
_GAP = "[…]"
# A passage scoring under this share of the best one only happens to share a word with the query.
_RELEVANT_SHARE = 0.4


def _block_starts(markdown: str) -> Iterator[int]:
    """Offsets just after blank lines, except inside fenced code."""
    fence = ""
    for match in _FENCE_OR_BREAK.finditer(f"\n{markdown}"):
        marks, rest = match.groups()
        if not marks:
            if not fence and match.end() > 1:
                yield match.end()
        elif not fence:
            fence = "" if "`" in rest else marks
        elif marks.startswith(fence) and not rest.strip():
            fence = ""


def _soft_end(text: str, start: int, limit: int) -> int:
    """Where to break inside one long block: after a line, a sentence or a word."""
    for mark in ("\n", "。", ". ", " "):
        if (found := text.rfind(mark, start + limit // 2, start + limit)) >= 0:
            return found + len(mark)
    return start + limit


def part(markdown: str, start: int, limit: int) -> tuple[str, int | None]:
    """Up to `limit` characters from `start`, and where the next part begins. Parts add up to the page."""
    if start + limit >= len(markdown):
        return markdown[start:], None
    end = max(_block_starts(markdown[: start + limit]), default=0)
    if end <= start + limit // 10:
        end = _soft_end(markdown, start, limit)
    return markdown[start:end], end


@dataclass(frozen=True, slots=True)
class _Passage:
    text: str
    headings: tuple[str, ...]


def passages(markdown: str, query: str, limit: int) -> str:
    """The passages that best match `query`, in page order under their headings; empty if none does."""
    found = list(_split(markdown, min(_PASSAGE_CHARS, max(limit // 2, 40))))
    own = scores([_LINK_TARGET.sub("]", passage.text) for passage in found], query)
    titled = scores([_LINK_TARGET.sub("]", " ".join(passage.headings[-2:])) for passage in found], query)
    ranks = [body + heading for body, heading in zip(own, titled, strict=True)]
    for index in range(1, len(found)):
        # Code, a list or a table often holds the answer that the sentence before it introduces.
        introduced = found[index - 1].text.endswith((":", "：")) or found[index].text.startswith(("```", "|"))
        if introduced and found[index].headings == found[index - 1].headings:
            ranks[index] = max(ranks[index], 0.9 * (own[index - 1] + titled[index - 1]))
    if not any(ranks):
        return ""
    sizes = [sum(len(text) + 2 for text in (_GAP, *passage.headings, passage.text)) for passage in found]
    lines: list[str] = []
    shown: tuple[str, ...] = ()
    previous = -1
    for index in best_within(ranks, sizes, limit, at_least=max(ranks) * _RELEVANT_SHARE):
        passage = found[index]
        if lines and index != previous + 1:
            lines.append(_GAP)
        lines += [
            text
            for depth, text in enumerate(passage.headings, 1)
            if passage.headings[:depth] != shown[:depth]
        ]
        lines.append(passage.text)
        shown, previous = passage.headings, index
    return shorten("\n\n".join(lines), limit)


def _split(markdown: str, size: int) -> Iterator[_Passage]:
    headings: dict[int, str] = {}
    starts = [0, *_block_starts(markdown)]
    for start, end in zip(starts, [*starts[1:], len(markdown)], strict=True):
        block = markdown[start:end].strip("\n")
        while heading := _HEADING.match(block):
            line, _, block = block.partition("\n")
            level = len(heading[1])
            headings = {outer: text for outer, text in headings.items() if outer < level}
            headings[level] = shorten(line, 200)
        for piece in _pieces(block, size):
            yield _Passage(piece, tuple(headings.values()))


def _pieces(block: str, size: int) -> Iterator[str]:
    """A long block in pieces; each piece of code keeps its fences, and of a table its header."""
    if len(block) <= size:
        yield from filter(str.strip, [block])
        return
    top = bottom = ""
    if frame := re.match(r"(`{3,})[^\n]{0,40}\n|\|[^\n]{0,500}\n\|[-:| ]+\n", block):
        top, bottom = frame[0], f"\n{frame[1]}" if frame[1] else ""
        block = block.removeprefix(top).removesuffix(bottom)
    start = 0
    while start < len(block):
        end = len(block) if start + size >= len(block) else _soft_end(block, start, size)
        yield top + block[start:end].rstrip() + bottom
        start = end
