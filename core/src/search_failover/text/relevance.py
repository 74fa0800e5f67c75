"""Picks the pieces of a text that best answer a query: sentences for snippets, blocks for pages."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, repeat

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"([{_CJK}]+)|[^\W_{_CJK}]+")
_SUFFIX = re.compile(
    r"(?<=\w{3})(?:(?:(?<=[^aeiouls])([bdgmnprt])(?<=\1\1))?(?:ing|ed)|ations?|ies|es|e|(?<=\w{5})e?ly|y|s)$"
)
_COMPOUND = re.compile(r"[a-z0-9]++(?:[-_.][a-z0-9]++)+")
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a about an and are as at be by can do does for from how i in is it me my of on or s should that the "
        "this to was what when where which who why will with you 的 是",
    )
)
# Taken out whole: paired with their neighbours, they would make rare terms that mean nothing.
_QUESTION_WORD = re.compile("[为為是]?什[么麼]是?|如何|怎[么麼][样樣办辦做]?|怎[样樣]|哪些|是?多少")
_ONLY_LETTERS = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))
_MAX_TERMS = 48


@lru_cache(maxsize=64)
def _terms(query: str) -> tuple[str, ...]:
    """Word stems, and overlapping pairs of characters for scripts that have no spaces."""
    words: list[str] = []
    for match in _WORD.finditer(_QUESTION_WORD.sub(" ", query.lower()).strip() or query):
        run = match[0]
        words += [run[i : i + 2] for i in range(max(1, len(run) - 1))] if match[1] else [run]
    telling = [word for word in words if word not in _FILLER] or words
    # The words of `max_wal_size` say more together than apart.
    compounds = [re.sub("[-_.]", " ", compound) for compound in _COMPOUND.findall(query.lower())]
    return tuple(dict.fromkeys([*(_SUFFIX.sub("", word) for word in telling), *compounds]))[:_MAX_TERMS]


def scores(pieces: Sequence[str], query: str) -> list[float]:
    """Each piece's BM25 score among its fellows; 0 if it has none of the query's terms."""
    lowered = [piece.lower() for piece in pieces]
    spaced = [b" %b " % piece.encode("ascii", "replace").translate(_ONLY_LETTERS) for piece in lowered]
    usual_length = sum(map(len, pieces)) / len(pieces) if any(pieces) else 1
    totals = [0.0] * len(pieces)
    for term in _terms(query):
        if term.isascii():
            # A stem matches the start of a word; one of two letters, only a whole word.
            needle = b" " + term.encode() + (b" " if len(term) < 3 else b"")
            counts = list(map(bytes.count, spaced, repeat(needle)))
        else:
            counts = list(map(str.count, lowered, repeat(term)))
        rarity = math.log(1 + len(pieces) / (len(counts) - counts.count(0) + 0.5))
        for index, count in compress(enumerate(counts), counts):
            totals[index] += rarity * count / (count + 0.6 + 0.4 * len(pieces[index]) / usual_length)
    return totals


def best_within(
    ranks: Sequence[float], sizes: Sequence[int], budget: int, *, at_least: float = 0
) -> list[int]:
    """The indexes, in order, of the best pieces that fit. The very best is taken even if it does not."""
    chosen: list[int] = []
    for index in sorted(range(len(ranks)), key=ranks.__getitem__, reverse=True):
        if ranks[index] >= at_least and (not chosen or sizes[index] <= budget):
            chosen.append(index)
            budget -= sizes[index]
    return sorted(chosen)
