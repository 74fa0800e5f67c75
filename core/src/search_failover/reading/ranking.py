"""Scores the blocks of some pages for a query: BM25, counting in the words above and around each block."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from search_failover.reading.blocks import Kind
from search_failover.reading.names import entries_named, names_in
from search_failover.reading.structure import Structure
from search_failover.text.relevance import terms_of

# BM25's own constants, and the lengths in characters that it compares.
_SATURATION, _LENGTH_EFFECT = 0.9, 0.7
_USUAL_CHARS, _FEWEST_CHARS = 300, 200
# What a term counts for a block when it stands elsewhere.
_IN_OWNER = 2
_EACH_OWNER_FURTHER = 0.6
_IN_NEIGHBOUR = {-2: 0.15, -1: 0.4, 1: 0.4, 2: 0.15}
# Shares of a term's weight.
_IN_PAGE_TITLE = 0.6  # it says what the whole page is about, so less about any one passage
_PHRASE = 0.4
_SURE_NAME, _POSSIBLE_NAME = 0.7, 0.1
# Openings sum things up.
_ENTRY_OPENING, _PAGE_OPENING = 0.15, 0.35
_LEAD_CHARS = 1500
_SHORTEST_PROSE = 150  # in bytes
_LEAD_BLOCKS = 150
_BLOCKS_UNDER_A_MATCH = 40

_Counts = dict[int, float]
"""By a term's number."""


def rank(
    structures: Sequence[Structure], query: str, *, first: int, targets: bool, wanted: int
) -> list["Ranking"]:
    """Scores that compare across pages, for about `wanted` places in each, from block `first` on."""
    pages = [Ranking(structure, query, first, targets=targets) for structure in structures]
    total = sum(len(structure.blocks) for structure in structures)
    holders = [sum(counts) for counts in zip(*(page.holders for page in pages), strict=True)]
    weights = [math.log(1 + (total - count + 0.5) / (count + 0.5)) for count in holders]
    for page in pages:
        page.score(weights, total, wanted)
    return pages


class Ranking:
    """What a query finds in one page."""

    def __init__(self, structure: Structure, query: str, first: int, *, targets: bool) -> None:
        self.structure = structure
        self.scores: dict[int, float] = {}
        self.named: dict[int, bool] = {}
        """The entries that the query names, and whether surely."""
        self.hits: dict[int, _Counts] = defaultdict(dict)
        """The terms that each block has itself."""
        self.holders: list[int] = []
        """For each term, how many blocks have it."""
        self._blocks, self._query, self._first = structure.blocks, query, first
        self._texts = structure.texts_with_targets if targets else structure.texts
        self._terms = terms_of(query)
        self._weights: list[float] = []
        self._name_bonus: dict[int, float] = defaultdict(float)
        self._handed_down: dict[int, tuple[_Counts, float]] = {-1: ({}, 0)}
        for number, term in enumerate(self._terms):
            counts = self._texts.counts(term)
            self.holders.append(len(counts))
            for index, count in counts.items():
                self.hits[index][number] = count

    def score(self, weights: list[float], total: int, wanted: int) -> None:
        title = self.hits.get(0, {}) | (
            self.hits.get(1, {}) if self._blocks.kinds[1:2] == [Kind.HEADING] else {}
        )
        self._weights = [weight * (_IN_PAGE_TITLE if n in title else 1) for n, weight in enumerate(weights)]
        self._find_names(total)
        if likely := self._likely(wanted):
            candidates = set(self._lead)
            for index in likely:
                candidates.update((index - 1, index + 1), self._blocks.entry(index)[:_BLOCKS_UNDER_A_MATCH])
            inside = (index for index in sorted(candidates) if self._first <= index < len(self._blocks))
            self.scores = {index: score for index in inside if (score := self._score(index))}

    def _find_names(self, total: int) -> None:
        for name in names_in(self._query):
            fits = entries_named(name, self.structure)
            best = max(fits.values(), default=0)
            for index, fit in fits.items():
                rarity = math.log(1 + total / len(fits))
                self._name_bonus[index] += rarity * fit * (_SURE_NAME if name.sure else _POSSIBLE_NAME)
                if fit == best:
                    self.named[index] = name.sure or self.named.get(index, False)

    def _likely(self, wanted: int) -> list[int]:
        """The blocks whose own words promise most. Only these, and those around them, are scored in full."""
        weight = self._weights.__getitem__
        promise = {index: sum(map(weight, counts)) for index, counts in self.hits.items()}
        for index, bonus in self._name_bonus.items():
            promise[index] = promise.get(index, 0) + bonus
        if self._first:
            promise = {i: worth for i, worth in promise.items() if self._blocks.entry(i).stop > self._first}
        return heapq.nlargest(wanted, promise, key=promise.__getitem__)

    @cached_property
    def _lead(self) -> dict[int, float]:
        """The page's first paragraphs of prose, and how early each is, from 1 down."""
        lead, before = {}, 0
        for index, words in enumerate(self.structure.words[:_LEAD_BLOCKS]):
            is_prose = len(words.encode(errors="replace")) > _SHORTEST_PROSE
            if is_prose and self._blocks.kinds[index] is Kind.TEXT and before < 4 * _LEAD_CHARS:
                lead[index] = 1 / (1 + before / _LEAD_CHARS)
                before += len(words)
        return lead

    def _score(self, index: int) -> float:
        if not any(map(str.isalnum, self.structure.words[index])):  # a rule, or a blank
            return 0
        owner = self._blocks.owners[index]
        inherited, name_bonus = self._inheritance(owner)
        counts = inherited.copy()
        own = self.hits.get(index, {})
        chars = max(len(self.structure.words[index]), _FEWEST_CHARS)
        length = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * chars / _USUAL_CHARS
        for number, count in own.items():
            counts[number] = counts.get(number, 0) + count / length
        if self._blocks.kinds[index] is not Kind.ROWS:  # one row says nothing about the next
            self._count_neighbours(index, counts)
        score = max(name_bonus, self._name_bonus.get(index, 0)) + self._phrases(index, own)
        for number, count in counts.items():
            score += self._weights[number] * count * (1 + _SATURATION) / (count + _SATURATION)
        opening = _ENTRY_OPENING * (owner == index - 1) + _PAGE_OPENING * self._lead.get(index, 0)
        return score * (1 + opening)

    def _inheritance(self, owner: int) -> tuple[_Counts, float]:
        """The terms, and the bonus for a name, that an owner hands down to its blocks."""
        if owner not in self._handed_down:
            above, bonus = self._inheritance(self._blocks.owners[owner])
            counts = {number: count * _EACH_OWNER_FURTHER for number, count in above.items()}
            counts.update(dict.fromkeys(self.hits.get(owner, ()), _IN_OWNER))
            self._handed_down[owner] = (
                counts,
                max(bonus * _EACH_OWNER_FURTHER, self._name_bonus.get(owner, 0)),
            )
        return self._handed_down[owner]

    def _count_neighbours(self, index: int, counts: _Counts) -> None:
        owners = self._blocks.owners
        for distance, worth in _IN_NEIGHBOUR.items():
            other = index + distance
            is_match = other in self.hits and other >= self._first
            if is_match and owners[other] == owners[index] and other not in self._blocks.reaches:
                for number in self.hits[other]:
                    counts[number] = counts.get(number, 0) + worth

    def _phrases(self, index: int, own: _Counts) -> float:
        score = 0.0
        for number in own:
            if number + 1 in own and self._texts.has_phrase(index, *self._terms[number : number + 2]):
                score += _PHRASE * min(self._weights[number : number + 2])
        return score
