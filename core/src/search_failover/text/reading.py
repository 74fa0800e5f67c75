"""Serves a long Markdown page a part at a time, or just the passages that answer a query."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from search_failover.text.plain import shorten
from search_failover.text.relevance import best_within, scores

# A fence may open on the line of a list item's marker.
_FENCE = re.compile(r"\n[ \t]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)*+(`{3,}|~{3,})([^\n]*)")
_BREAK = re.compile(r"\n(?:[ \t]*+\n)++")
_HEADING = re.compile(r"(#{1,6}) [^\n]*\n?")
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
_FRAME = re.compile(r"(`{3,20})[^\n]{0,40}\n|\|[^\n]{0,500}\n\|[-:| ]{1,500}\n")
_PASSAGE_CHARS = 1500
_LONGEST_TERM = 200
_SENTENCE_ENDS = tuple(".!?。！？")
_GAP = "[…]"
# A passage scoring under this share of the best one only happens to share a word with the query.
_RELEVANT_SHARE = 0.4


def _outside_code(markdown: str) -> Iterator[tuple[int, int]]:
    """The spans between fenced blocks."""
    fence, start = "", 0
    for match in _FENCE.finditer(f"\n{markdown}"):
        marks, rest = match.groups()
        if not fence and "`" not in rest:
            fence = marks
            yield start, match.start()
        elif fence and marks.startswith(fence) and match[0].strip() == marks:
            fence, start = "", match.end() - 1
    if not fence:
        yield start, len(markdown)


def _block_starts(markdown: str, after: int = 0) -> Iterator[int]:
    """Offsets just after blank lines, except inside fenced code."""
    for start, end in _outside_code(markdown):
        if end > after:
            yield from (match.end() for match in _BREAK.finditer(markdown, max(start, after), end))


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
    starts = [start, *_block_starts(markdown[: start + limit], start)]
    # A heading stays with what it heads.
    ends = [end for begin, end in pairwise(starts) if not _HEADING.fullmatch(markdown[begin:end].rstrip())]
    end = max(ends, default=0)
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
    ranks = _ranks(found, query)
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
        lines += filter(None, [passage.text])
        shown, previous = passage.headings, index
    return shorten("\n\n".join(lines), limit)


def _ranks(found: list[_Passage], query: str) -> list[float]:
    own = scores([_LINK_TARGET.sub("]", passage.text) for passage in found], query)
    sections = list(dict.fromkeys(passage.headings for passage in found))
    titles = [_LINK_TARGET.sub("]", " ".join(headings[-2:])) for headings in sections]
    titled = dict(zip(sections, scores(titles, query), strict=True))
    ranks = [score + titled[passage.headings] for score, passage in zip(own, found, strict=True)]
    for index, (before, passage) in enumerate(pairwise(found), 1):
        # Code, a list or a table often holds the answer that the sentence before it introduces.
        introduced = before.text.endswith((":", "：")) or passage.text.startswith(("```", "|"))
        if introduced and passage.headings == before.headings:
            ranks[index] = max(ranks[index], 0.9 * (own[index - 1] + titled[passage.headings]))
    # The section that the query names is wanted whole, as far as there is room.
    named = max(titled, key=titled.__getitem__)
    least = max(ranks) * _RELEVANT_SHARE
    for index, passage in enumerate(found):
        if passage.headings == named and titled[named] >= least / 2:
            ranks[index] = max(ranks[index], least)
    return ranks


def _split(markdown: str, size: int) -> Iterator[_Passage]:
    for headings, blocks in _sections(markdown):
        terms = ""
        for block in blocks:
            for piece in _pieces(block, size):
                # An option or a signature means little without the description under it.
                if _is_term(piece) and len(terms) + len(piece) < size // 3:
                    terms += f"{piece}\n\n"
                else:
                    yield _Passage(terms + piece, headings)
                    terms = ""
        if terms or not blocks:
            yield _Passage(terms.rstrip(), headings)


def _is_term(text: str) -> bool:
    return len(text) <= _LONGEST_TERM and "\n" not in text and not text.endswith(_SENTENCE_ENDS)


def _sections(markdown: str) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The blocks under each heading, with the headings that lead to it."""
    headings: dict[int, str] = {}
    blocks: list[str] = []
    for start, end in pairwise([0, *_block_starts(markdown), len(markdown)]):
        while heading := _HEADING.match(markdown, start, end):
            level = len(heading[1])
            # A heading with neither text nor subheadings, such as a method's signature, is itself the text.
            if blocks or max(headings, default=0) >= level:
                yield tuple(headings.values()), blocks
            headings = {outer: text for outer, text in headings.items() if outer < level}
            headings[level] = shorten(heading[0].rstrip(), 200)
            blocks, start = [], heading.end()
        if block := markdown[start:end].strip("\n"):
            blocks.append(block)
    yield tuple(headings.values()), blocks


def _pieces(block: str, size: int) -> Iterator[str]:
    """A long block in pieces; each piece of code keeps its fences, and of a table its header."""
    if len(block) <= size:
        yield from filter(str.strip, [block])
        return
    top = bottom = ""
    if frame := _FRAME.match(block):
        top, bottom = frame[0], f"\n{frame[1]}" if frame[1] else ""
        block = block.removeprefix(top).removesuffix(bottom)
    start = 0
    while start < len(block):
        end = len(block) if start + size >= len(block) else _soft_end(block, start, size)
        yield top + block[start:end].rstrip() + bottom
        start = end
