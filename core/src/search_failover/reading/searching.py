"""Finds terms in the blocks of a page."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from search_failover.reading.lazy import lazy
from search_failover.text.relevance import Term, spaced, stem_of

_ENDING = "[a-z0-9]{0,100}"


class Texts:
    """Some texts, ready to be searched for many terms."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        # One search of the whole is several times quicker than one of each.
        self._spaced = spaced("  ".join(texts))
        self._starts = [0, *accumulate(len(text) + len("  ") for text in texts)]

    @lazy
    def _lowered(self) -> list[str]:
        return [text.lower() for text in self._texts]

    def counts(self, term: Term) -> dict[int, int]:
        """How often each text that has the term has it."""
        needle = term.needle
        if not term.word.isascii():
            return {index: text.count(needle) for index, text in enumerate(self._lowered) if needle in text}
        words_in = re.compile(needle.rstrip() + _ENDING).findall
        is_form = _Forms(term.stem).__getitem__
        whole, starts = self._spaced, self._starts
        counts = {}
        for index in self.having(needle):
            if count := sum(map(is_form, words_in(whole, starts[index], starts[index + 1]))):
                counts[index] = count
        return counts

    def having(self, needle: str) -> list[int]:
        """The texts whose `spaced` form has `needle` anywhere."""
        whole, starts = self._spaced, self._starts
        indexes = []
        place = whole.find(needle)
        while 0 <= place < starts[-1]:
            after = bisect_right(starts, place)
            indexes.append(after - 1)
            place = whole.find(needle, starts[after])
        return indexes

    def has_phrase(self, index: int, first: Term, second: Term) -> bool:
        """Whether one term follows the other in a text, with at most a word between them."""
        if first.word.isascii() and second.word.isascii():
            phrase = re.compile(rf" {first.opening}\w*+ ++(?:\w++ ++)?{second.opening}")
            return bool(phrase.search(self._spaced, self._starts[index], self._starts[index + 1]))
        # Pairs of characters overlap.
        opening = first.opening[:-1] or first.opening
        return bool(re.search(f"{opening}.{{0,4}}{second.opening}", self._lowered[index]))


class _Forms(dict[str, bool]):
    """Whether each word has a stem: "filing" has that of "file", and "filter" does not."""

    def __init__(self, stem: str) -> None:
        self._stem = stem

    def __missing__(self, word: str) -> bool:
        self[word] = stem_of(word.lstrip()) == self._stem
        return self[word]
