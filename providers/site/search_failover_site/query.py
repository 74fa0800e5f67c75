"""A query's words, how much each says on this site, and which of them a text has."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from search_failover_local.passages import Literal, Texts, is_vague, literals_in, synonyms, terms_of

Match = dict[int, float]
"""For each term that a text has, by the term's number: 1, or less for a near match."""
Counts = list[dict[int, int]]
"""For each term, how often each text has it."""

# `max_size` and `maxSize` are surely code, while "JavaScript" and "node.js" only look like it.
_IDENTIFIER = re.compile(r"^--|_|::|\(\)|\b[a-z]{2,}+[A-Z][a-z]")
_HUMP = re.compile(r"([a-z])(?=[A-Z])")
_LOOKUP_WORDS = 3  # the most other words in a query that only looks up a name
_SHORTEST_INSIDE = 4
# What a near match counts.
_SYNONYM, _INSIDE_WORD = 0.4, 0.6
# What a term counts, beside an ordinary one that is as rare.
_VAGUE, _SITE_NAME = 0.5, 0.15
# Chinese and Japanese come as overlapping pairs of characters. A pair that is much rarer than the one
# beside it probably lies across two words, and says little for all its rarity.
_MUCH_COMMONER, _ACROSS_WORDS = 3, 0.25


class Query:
    """The terms are numbered in order, and the literals come after them.

    A literal is a phrase in quotes or a name such as `max_wal_size`. It matches only as it is written.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        """What passages are ranked by. The site's name is taken out of it, once that is known."""
        self.terms = terms_of(text)
        self.subject = 0
        """The first term that says much. A query tends to begin with its subject, as in "rebase onto"."""
        self.literals = [literal for literal in literals_in(text) if terms_of(literal.text)]
        self.required = set(filter(self._is_required, self.literals))
        """The literals that a page must have in order to match."""
        self._worths = [_VAGUE if is_vague(term) else 1.0 for term in self.terms] + [1.0] * len(self.literals)
        self._holders = [0] * len(self._worths)
        self._texts_seen = 0
        self._overlaps = [
            (number, number + 1)
            for number, (first, second) in enumerate(pairwise(term.word for term in self.terms))
            if not first.isascii() and len(first) == len(second) == 2 and first[1] == second[0]
        ]

    def _is_required(self, literal: Literal) -> bool:
        # In a longer question, an identifier may be the asker's own, such as `my_table`.
        is_lookup = len(self.literals) == 1 and len(self.terms) - len(terms_of(literal.text)) <= _LOOKUP_WORDS
        return literal.is_phrase or (is_lookup and bool(_IDENTIFIER.search(literal.text)))

    def discount(self, site_name: str) -> None:
        """Count the site's name for little: "postgres" does not tell one PostgreSQL page from another."""
        for number in self.near_matches([site_name]).get(0, {}):
            if number < len(self.terms) and self.terms[number].word in site_name.lower():
                self._worths[number] = _SITE_NAME
        names = {
            term.word for term, worth in zip(self.terms, self._worths, strict=False) if worth == _SITE_NAME
        }
        self.subject = next((number for number, worth in enumerate(self._worths) if worth == 1), 0)
        if len(names) < len(self.terms):
            self.text = " ".join(word for word in self.text.split() if word.lower() not in names)

    def learn(self, counts: Counts, texts: int) -> None:
        """Note how common each term is in so many more of the site's texts."""
        self._holders = [before + len(found) for before, found in zip(self._holders, counts, strict=True)]
        self._texts_seen += texts

    def weights(self) -> list[float]:
        """Each term's share of the query, by how rare it is in the text seen so far."""
        rarities = [
            worth * math.log(1 + (self._texts_seen + 1) / (holders + 1))
            for worth, holders in zip(self._worths, self._holders, strict=True)
        ]
        for pair in self._overlaps:
            rarer, other = sorted(pair, key=self._holders.__getitem__)
            if self._holders[other] > _MUCH_COMMONER * self._holders[rarer]:
                rarities[rarer] *= _ACROSS_WORDS
        total = sum(rarities)
        return [rarity / total for rarity in rarities]

    def counts(self, texts: Texts, written: Sequence[str]) -> Counts:
        """Where each term and literal stands in `texts`, which were made from `written`."""
        counts = [texts.counts(term) for term in self.terms]
        for literal in self.literals:
            likely = texts.counts(max(terms_of(literal.text), key=lambda term: len(term.word)))
            wanted = literal.text.lower().removesuffix("()")
            counts.append({index: 1 for index in likely if wanted in written[index].lower()})
        return counts

    def near_matches(self, labels: Sequence[str]) -> dict[int, Match]:
        """What short texts, such as links' words, have of the query, counting synonyms and parts of words."""
        texts = Texts([_with_humps_parted(label) for label in labels])
        found: dict[int, Match] = defaultdict(dict)
        for number, term in enumerate(self.terms):
            for synonym in synonyms(term):
                for index in texts.counts(synonym):
                    found[index][number] = _SYNONYM
            if len(term.opening) >= _SHORTEST_INSIDE and term.word.isascii():
                for index in texts.having(term.opening):
                    found[index][number] = _INSIDE_WORD
        for index, match in matches_in(self.counts(texts, labels)).items():
            found[index] |= match
        return found


def matches_in(counts: Counts) -> dict[int, Match]:
    """The terms of each text that has any, by the text's index."""
    found: dict[int, Match] = defaultdict(dict)
    for number, holders in enumerate(counts):
        for index in holders:
            found[index][number] = 1
    return dict(found)


def share(match: Iterable[tuple[int, float]], weights: Sequence[float]) -> float:
    """How much of the query the items of a `Match` cover, from 0 to 1."""
    return sum(weights[number] * strength for number, strength in match)


def merged(first: Match, second: Match, factor: float = 1) -> Match:
    """Each term at its greater strength, with those of `second` multiplied by `factor`."""
    stronger = {n: strength * factor for n, strength in second.items() if strength * factor > first.get(n, 0)}
    return first | stronger


def _with_humps_parted(label: str) -> str:
    if label.islower() or not _HUMP.search(label):
        return label
    return label + " " + _HUMP.sub(r"\1 ", label)
