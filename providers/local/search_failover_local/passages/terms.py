"""Turns a query into stemmed terms, and counts them in texts."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from search_failover.text import query_words, spaced
from search_failover_local.passages.lazy import lazy

_ENDING = "[a-z0-9]{0,100}"


class Term(NamedTuple):
    """A word of a query, or a pair of characters in a script that has no spaces."""

    word: str
    stem: str
    opening: str
    """What every form of the word starts with."""
    needle: str
    """What to look for: in `spaced` text if it is ASCII, and otherwise in lower-case text."""


@lru_cache(maxsize=64)
def terms_of(query: str) -> tuple[Term, ...]:
    """The query's terms in order, one for each stem."""
    return tuple({term.stem: term for term in map(term_for, query_words(query))}.values())


def term_for(word: str) -> Term:
    if not word.isascii():
        # No stemmer knows its language, but most languages inflect the end of a word.
        opening = word[: max(5, len(word) - 2)]
        return Term(word, opening, opening, opening)
    stem = stem_of(word)
    opening = stem
    while not word.startswith(opening):
        opening = opening[:-1]
    # "filing" lacks the last letter of its stem, "file", and "policy" that of "polici".
    if len(opening) > 2 and opening[-1] in "ei":
        opening = opening[:-1]
    return Term(word, stem, opening, f" {word} " if len(word) < 3 else f" {opening}")


@lru_cache(maxsize=20_000)
def stem_of(word: str) -> str:
    # An outline needs no stemmer. This one is pure Python, so it installs anywhere without a compiler.
    from snowballstemmer.english_stemmer import EnglishStemmer  # type: ignore[import-untyped]

    # A stemmer is quick to make, and not to be shared between threads.
    return str(EnglishStemmer().stemWord(word))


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
