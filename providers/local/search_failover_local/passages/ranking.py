"""Scores the blocks of some pages for a query: BM25, counting in the words above and around each block."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial

from search_failover.text import spaced
from search_failover_local.passages.blocks import Kind
from search_failover_local.passages.lazy import lazy
from search_failover_local.passages.literals import Literal, literals_in
from search_failover_local.passages.names import entries_named, names_in
from search_failover_local.passages.structure import Structure
from search_failover_local.passages.terms import Term, terms_of
from search_failover_local.passages.vocabulary import is_vague, synonyms

# BM25's own constants, and the lengths in characters that it compares.
_SATURATION, _LENGTH_EFFECT = 0.9, 0.7
_USUAL_CHARS, _FEWEST_CHARS = 300, 200
# What a term counts for a block when it stands elsewhere.
_IN_OWNER = 2
_EACH_OWNER_FURTHER = 0.6
_IN_NEIGHBOUR = {-2: 0.15, -1: 0.4, 1: 0.4, 2: 0.15}
# What a block that lacks a term counts for it: with a synonym, or as a title such as `setrecursionlimit`.
_SYNONYM, _INSIDE_TITLE = 0.5, 0.7
_SHORTEST_INSIDE = 4
_NEAR_HOLDER = 0.15  # what such a block takes from the term's rarity
# Shares of a term's weight.
_VAGUE = 0.6
_IN_PAGE_TITLE = 0.6  # it says what the whole page is about, so less about any one passage
_IN_SITE_ADDRESS = 0.3  # "postgres" names the manual, in which the word itself may be rare
_PHRASE = 0.4
_SURE_NAME, _POSSIBLE_NAME = 0.7, 0.1
_LITERAL = 0.5
# Openings sum things up.
_ENTRY_OPENING, _PAGE_OPENING = 0.15, 0.35
_LEAD_CHARS = 1500
_SHORTEST_PROSE = 150  # in bytes
_LEAD_BLOCKS = 150
_BLOCKS_UNDER_A_MATCH = 40
_LIFT_OF_WEAKER_PAGE = 0.4  # a search chose each page, maybe for more than its words; 1 would make them equal

_Counts = dict[int, float]
"""By a term's number."""


def rank(
    structures: Sequence[Structure],
    query: str,
    *,
    first: int,
    targets: bool,
    wanted: int,
    urls: Sequence[str] = (),
) -> list["Ranking"]:
    """Score about `wanted` places in each page, from block `first` on. Scores compare across pages."""
    pages = [Ranking(structure, query, first, targets=targets) for structure in structures]
    total = sum(len(structure.blocks) for structure in structures)
    holders = [sum(counts) for counts in zip(*(page.holders for page in pages), strict=True)]
    weights = [math.log(1 + (total - count + 0.5) / (count + 0.5)) for count in holders]
    sites = spaced(" ".join(url.partition("?")[0].rpartition("/")[0] for url in urls))
    for number, term in enumerate(terms_of(query)):
        if len(term.word) > 2 and f" {term.word}" in sites:
            weights[number] *= _IN_SITE_ADDRESS
    for page in pages:
        if page.has_a_term:
            page.score(weights, total, wanted)
    best = max((page.top for page in pages), default=0)
    for page in pages:
        if 0 < page.top < best:
            lift = (best / page.top) ** _LIFT_OF_WEAKER_PAGE
            page.scores = {index: score * lift for index, score in page.scores.items()}
    return pages


def _terms_in(found: list[dict[int, float]], index: int) -> _Counts:
    """The terms that a block has itself."""
    return {number: counts[index] for number, counts in enumerate(found) if index in counts}


class Ranking:
    """The scores of one page's blocks for a query."""

    def __init__(self, structure: Structure, query: str, first: int, *, targets: bool) -> None:
        self.structure = structure
        self.scores: dict[int, float] = {}
        self.named: dict[int, bool] = {}
        """The entries that the query names, and whether surely."""
        self.places: dict[Literal, list[int]] = {it: it.places(structure) for it in literals_in(query)}
        """The blocks that have each of the query's names and quoted phrases."""
        self._found: list[dict[int, float]] = []
        """For each term, how often each block has it."""
        self.terms_in = cache(partial(_terms_in, self._found))
        self.holders: list[float] = []
        """For each term, how many blocks have it."""
        self.has_a_term = any(index >= first for places in self.places.values() for index in places)
        """Whether the page has a word of the query itself. Synonyms alone do not make a match."""
        self._blocks, self._query, self._first = structure.blocks, query, first
        self._texts = structure.texts_with_targets if targets else structure.texts
        self._terms = terms_of(query)
        self._weights: list[float] = []
        self._name_bonus: dict[int, float] = defaultdict(float)
        self._literal_bonus: dict[int, float] = defaultdict(float)
        self._handed_down: dict[int, tuple[_Counts, float]] = {-1: ({}, 0)}
        for term in self._terms:
            counts = self._texts.counts(term)
            near = self._near_matches(term)
            self.holders.append(len(counts) + _NEAR_HOLDER * len(near.keys() - counts.keys()))
            self.has_a_term |= any(self._blocks.entry(index).stop > first for index in counts)
            self._found.append(near | counts)

    @property
    def top(self) -> float:
        return max(self.scores.values(), default=0)

    def _near_matches(self, term: Term) -> dict[int, float]:
        near = {}
        inside = term.opening if len(term.opening) >= _SHORTEST_INSIDE else term.word
        if len(inside) >= _SHORTEST_INSIDE:
            near.update(dict.fromkeys(self.structure.titles_with(inside), _INSIDE_TITLE))
        for synonym in synonyms(term):
            near.update(dict.fromkeys(self._texts.counts(synonym), _SYNONYM))
        return near

    def score(self, weights: list[float], total: int, wanted: int) -> None:
        title = self.terms_in(0) | (self.terms_in(1) if self._blocks.kinds[1:2] == [Kind.HEADING] else {})
        self._weights = [
            weight * (_IN_PAGE_TITLE if number in title else 1) * (_VAGUE if is_vague(term) else 1)
            for number, (term, weight) in enumerate(zip(self._terms, weights, strict=True))
        ]
        self._find_names(total)
        for places in self.places.values():
            for index in places:
                self._literal_bonus[index] += _LITERAL * math.log(1 + total / len(places))
        if likely := self._likely(wanted):
            candidates = set(self.lead)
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
        """The blocks whose own words match best. Only these and their neighbours are scored in full."""
        estimates = dict(self._name_bonus)
        for index, bonus in self._literal_bonus.items():
            estimates[index] = estimates.get(index, 0) + bonus
        for weight, counts in zip(self._weights, self._found, strict=True):
            for index, count in counts.items():
                estimates[index] = estimates.get(index, 0) + (weight if count >= 1 else weight * count)
        if self._first:
            estimates = {
                i: worth for i, worth in estimates.items() if self._blocks.entry(i).stop > self._first
            }
        return heapq.nlargest(wanted, estimates, key=estimates.__getitem__)

    @lazy
    def lead(self) -> dict[int, float]:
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
        own = self.terms_in(index)
        chars = max(len(self.structure.words[index]), _FEWEST_CHARS)
        length = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * chars / _USUAL_CHARS
        for number, count in own.items():
            counts[number] = counts.get(number, 0) + count / length
        if self._blocks.kinds[index] is not Kind.ROWS:  # one row says nothing about the next
            self._count_neighbours(index, counts)
        score = max(name_bonus, self._name_bonus.get(index, 0)) + self._phrases(index, own)
        score += self._literal_bonus.get(index, 0)
        for number, count in counts.items():
            score += self._weights[number] * count * (1 + _SATURATION) / (count + _SATURATION)
        opening = _ENTRY_OPENING * (owner == index - 1) + _PAGE_OPENING * self.lead.get(index, 0)
        return score * (1 + opening)

    def _inheritance(self, owner: int) -> tuple[_Counts, float]:
        """The terms, and the bonus for a name, that an owner hands down to its blocks."""
        if owner not in self._handed_down:
            above, bonus = self._inheritance(self._blocks.owners[owner])
            counts = {number: count * _EACH_OWNER_FURTHER for number, count in above.items()}
            for number, count in self.terms_in(owner).items():
                counts[number] = max(_IN_OWNER * min(count, 1) ** 2, counts.get(number, 0))
            self._handed_down[owner] = (
                counts,
                max(bonus * _EACH_OWNER_FURTHER, self._name_bonus.get(owner, 0)),
            )
        return self._handed_down[owner]

    def _count_neighbours(self, index: int, counts: _Counts) -> None:
        owners = self._blocks.owners
        for distance, worth in _IN_NEIGHBOUR.items():
            other = index + distance
            is_match = other >= self._first and self.terms_in(other)
            if is_match and owners[other] == owners[index] and other not in self._blocks.reaches:
                for number, count in self.terms_in(other).items():
                    counts[number] = counts.get(number, 0) + worth * min(count, 1)

    def _phrases(self, index: int, own: _Counts) -> float:
        score = 0.0
        for number in own:
            if number + 1 in own and self._texts.has_phrase(index, *self._terms[number : number + 2]):
                score += _PHRASE * min(self._weights[number : number + 2])
        return score
