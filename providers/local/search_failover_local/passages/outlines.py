"""A short table of contents."""

from heapq import nsmallest

from search_failover.text import shorten
from search_failover_local.passages.blocks import Kind
from search_failover_local.passages.links import without_targets
from search_failover_local.passages.structure import structure_of

_LINES = 12
_STRETCHES = 8
_LINE_CHARS = 40


def outline(markdown: str) -> list[tuple[int, str]]:
    """Offsets and titles: the chief heading or term of each eighth of the page, then other chief headings."""
    structure = structure_of(markdown)
    blocks = structure.blocks
    depths: dict[int, int] = {}
    ranks = []
    for index in structure.titles:
        depths[index] = depths.get(blocks.owners[index], 0) + 1
        if blocks.starts[index]:  # the reader has the page's start already
            is_term = blocks.kinds[index] is Kind.TERM
            ranks.append((is_term, depths[index], -blocks.size(blocks.entry(index)), index))
    chiefs: dict[int, tuple[bool, int, int, int]] = {}
    for rank in ranks:
        stretch = blocks.starts[rank[-1]] * _STRETCHES // len(markdown)
        chiefs[stretch] = min(rank, chiefs.get(stretch, rank))
    chosen = {index for *_, index in chiefs.values()}
    others = [
        index for is_term, *_, index in nsmallest(2 * _LINES, ranks) if not is_term and index not in chosen
    ]
    chosen.update(others[: _LINES - len(chosen)])
    lines = [(blocks.starts[index], _title(blocks.source(index))) for index in sorted(chosen)]
    return [(start, title) for start, title in lines if any(map(str.isalnum, title))]


def _title(source: str) -> str:
    line = without_targets(source).strip().partition("\n")[0].lstrip("#: ")
    return shorten(" ".join(line.replace("`", "").replace("*", "").split()), _LINE_CHARS)
