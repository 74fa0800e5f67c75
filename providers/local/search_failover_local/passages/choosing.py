"""Chooses the passages of some pages that best answer a query, within one budget."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from search_failover import Excerpt
from search_failover_local.passages.blocks import Kind
from search_failover_local.passages.ranking import Ranking, rank
from search_failover_local.passages.selection import Selection, squeezed
from search_failover_local.passages.structure import Structure, structure_of

_AFTER_LINKS = re.compile(
    r"\b(?:links?|urls?|href|download|website|homepage)\b|://|\w\.(?:com|org|net|io)\b|链接|网址|下载|官网",
    re.IGNORECASE,
)
# Shares of the best score.
_RELEVANT = 0.3  # a block under this only happens to share a word with the query
_STRONG = 0.7
# Shares of a passage's score, at which the rest of its entry competes with other passages.
_REST_OF_SHORT_ENTRY, _REST_OF_NAMED_ENTRY = 0.6, 0.85
_SHORT_ENTRY_CHARS = 1200
_LONGEST_FINISHED_CHARS = 4000
_SHORTEST_PASSAGE = 120
_LEAD_CHARS, _LEAD_BLOCKS = 1500, 150
_MOST_NAMED = 4
_FEWEST_PLACES, _CHARS_A_PLACE = 100, 100


class _Match(NamedTuple):
    score: float
    page: int
    block: int


class _Wish(NamedTuple):
    """Blocks to be taken together or not at all."""

    worth: float
    page: int
    blocks: range


def excerpts(pages: Sequence[str], query: str, limit: int, *, start: int = 0) -> list[Excerpt]:
    """One for each page, together at most `limit` characters. `start` skips the opening of a lone page."""
    structures, first = [structure_of(page) for page in pages], 0
    if start:
        [structure] = structures
        structures[0], first = structure.from_offset(start)
    targets = bool(_AFTER_LINKS.search(query))
    places = max(_FEWEST_PLACES, limit // _CHARS_A_PLACE)
    rankings = rank(structures, query, first=first, targets=targets, wanted=places)
    if not any(ranking.scores for ranking in rankings):
        return [Excerpt("", more=False) for _ in pages]
    return _Chooser(rankings, first, limit, targets=targets).choose(query)


class _Chooser:
    """Spends one budget: on named entries, then on the best passages, then on what surrounds them."""

    def __init__(self, rankings: list[Ranking], first: int, limit: int, *, targets: bool) -> None:
        self._rankings, self._first, self._left, self._targets = rankings, first, limit, targets
        self._selections = [Selection(ranking.structure, first) for ranking in rankings]
        matches = [
            _Match(score, page, block)
            for page, ranking in enumerate(rankings)
            for block, score in ranking.scores.items()
        ]
        matches.sort(key=lambda match: -match.score)
        self._best = matches[0]
        self._matches = [match for match in matches if match.score >= _RELEVANT * self._best.score]

    def choose(self, query: str) -> list[Excerpt]:
        named = sorted(self._named_entries(surely=True), key=lambda wish: -wish.worth)
        whole = [self._grant(wish) for wish in named[:_MOST_NAMED]]
        best = self._best
        if not any(whole) and not self._grant(
            _Wish(best.score, best.page, range(best.block, best.block + 1))
        ):
            text = squeezed(self._rankings[best.page].structure, best.block, query, self._left)
            return [Excerpt(text if page == best.page else "", self._more(page)) for page in self._pages]
        for wish in sorted(
            [*self._passages(), *self._named_entries(surely=False)], key=lambda wish: -wish.worth
        ):
            self._grant(wish)
        self._finish_entries()
        for page, selection in enumerate(self._selections):
            # The first records of data introduce nothing.
            if selection.shown and selection.structure.is_markdown and not self._first:
                self._take_lead(page)
        return [Excerpt(self._selections[page].text(), self._more(page)) for page in self._pages]

    @property
    def _pages(self) -> range:
        return range(len(self._rankings))

    def _grant(self, wish: _Wish) -> bool:
        selection = self._selections[wish.page]
        cost = None
        if self._targets and wish.worth >= _STRONG * self._best.score:
            cost = selection.take(wish.blocks, self._left, targets=True)
        if cost is None:
            cost = selection.take(wish.blocks, self._left)
        self._left -= cost or 0
        return cost is not None

    def _named_entries(self, *, surely: bool) -> Iterator[_Wish]:
        """Those that hold a strong match: a name alone may be of something that the query only mentions."""
        for page, ranking in enumerate(self._rankings):
            tops: dict[int, float] = {}
            for match in self._matches:
                if match.page == page and match.score >= _STRONG * self._best.score:
                    for index in (match.block, *ranking.structure.blocks.lineage(match.block)):
                        tops.setdefault(index, match.score)
            for index, score in tops.items():
                if ranking.named.get(index) is surely and index >= self._first:
                    worth = score if surely else score * _REST_OF_NAMED_ENTRY
                    yield _Wish(worth, page, ranking.structure.blocks.entry(index))

    def _passages(self) -> Iterator[_Wish]:
        seen = set()
        for score, page, index in self._matches:
            structure = self._rankings[page].structure
            yield _Wish(score, page, _passage(structure, index))
            yield _Wish(score, page, structure.blocks.entry(index)[:2])
            entry = _entry_around(structure, index)
            if (page, entry) not in seen and structure.blocks.size(entry) <= _SHORT_ENTRY_CHARS:
                seen.add((page, entry))
                yield _Wish(score * _REST_OF_SHORT_ENTRY, page, entry)

    def _finish_entries(self) -> None:
        seen = set()
        for _, page, index in self._matches:
            structure = self._rankings[page].structure
            entry = _entry_around(structure, index)
            if (page, entry) not in seen and index in self._selections[page].wanted:
                seen.add((page, entry))
                is_short = structure.blocks.size(entry) <= _LONGEST_FINISHED_CHARS
                if not (is_short and self._grant(_Wish(0, page, entry))):
                    self._grant(_Wish(0, page, entry[:2]))

    def _take_lead(self, page: int) -> None:
        structure, chars = self._rankings[page].structure, 0
        for index, words in enumerate(structure.words[:_LEAD_BLOCKS]):
            if structure.blocks.kinds[index] in (Kind.HEADER, Kind.ROWS):
                continue
            if chars > _LEAD_CHARS or not self._grant(_Wish(0, page, _passage(structure, index))):
                break
            chars += len(words)

    def _more(self, page: int) -> bool:
        """A block with none of the words itself counts only under an owner that matches strongly."""
        shown, terms_in = self._selections[page].shown, self._rankings[page].terms_in
        left_out = (match for match in self._matches if match.page == page and match.block not in shown)
        return any(terms_in(match.block) or match.score >= _STRONG * self._best.score for match in left_out)


def _passage(structure: Structure, index: int) -> range:
    """A block and what it leads into: a scrap, an owner or a line ending in a colon says little alone."""
    blocks, words = structure.blocks, structure.words
    stop, chars = index + 1, len(words[index])
    while stop < len(blocks) and blocks.kinds[stop] is not Kind.HEADING:
        leads_on = blocks.owners[stop] == stop - 1 or words[stop - 1].rstrip().endswith((":", "："))
        is_scrap = chars < _SHORTEST_PASSAGE and blocks.kinds[stop] in (Kind.TEXT, Kind.ITEM, Kind.CODE)
        is_related = blocks.owners[stop] in (blocks.owners[index], index, stop - 1)
        if not (is_related and (leads_on or is_scrap)) or chars > _SHORT_ENTRY_CHARS:
            break
        chars += len(words[stop])
        stop += 1
    return range(index, stop)


def _entry_around(structure: Structure, index: int) -> range:
    """The innermost heading or term that a block is or belongs to, with all that it owns."""
    blocks = structure.blocks
    for owner in (index, *blocks.lineage(index)):
        if owner in blocks.reaches and blocks.kinds[owner] in (Kind.HEADING, Kind.TERM):
            return blocks.entry(owner)
    return range(index, index + 1)
