"""A short table of contents."""

from search_failover.reading.blocks import Kind
from search_failover.reading.scanning import without_targets
from search_failover.reading.structure import structure_of
from search_failover.text.plain import shorten

_LINES = 12
_LINE_CHARS = 40


def outline(markdown: str) -> list[tuple[int, str]]:
    """Offsets and headings, a dozen at most: the highest in each twelfth of the page, or else a term."""
    structure = structure_of(markdown)
    blocks = structure.blocks
    depths: dict[int, int] = {}
    best: dict[int, tuple[bool, int, int]] = {}
    headings = []
    for index in structure.titles:
        depths[index] = depths.get(blocks.owners[index], 0) + 1
        if blocks.starts[index]:  # the reader has the page's start already
            is_term = blocks.kinds[index] is Kind.TERM
            stretch = blocks.starts[index] * _LINES // len(markdown)
            rank = is_term, depths[index], index
            best[stretch] = min(rank, best.get(stretch, rank))
            headings += [] if is_term else [rank]
    chosen = {index for *_, index in best.values()}
    # Lines that empty stretches leave go to the highest headings.
    spare = [index for *_, index in sorted(headings)[: 2 * _LINES] if index not in chosen]
    chosen.update(spare[: _LINES - len(chosen)])
    lines = [(blocks.starts[index], _title(blocks.source(index))) for index in sorted(chosen)]
    return [(start, title) for start, title in lines if any(map(str.isalnum, title))]


def _title(source: str) -> str:
    line = without_targets(source).strip().partition("\n")[0].lstrip("#: ")
    return shorten(" ".join(line.replace("`", "").replace("*", "").split()), _LINE_CHARS)
