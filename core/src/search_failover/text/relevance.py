"""Picks the pieces of a text that best answer a query: sentences for snippets, blocks for pages."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, repeat

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"([{_CJK}]+)|[^\W_{_CJK}]+")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ing|ies|ed|es|e|y|s)$")
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a about an and are as at be by can do does for from how i in is it me my of on or s should that the "
        "this to was what when where which who why will with you "
        "什么 如何 怎么 怎样 哪些 为什 是什 多少 的 是",
    )
)
_ONLY_LETTERS = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))
_MAX_TERMS = 48


@lru_cache(maxsize=64)
def _terms(query: str) -> tuple[str, ...]:
    """Word stems, and overlapping pairs of characters for scripts that have no spaces."""
    words: list[str] = []
    for match in _WORD.finditer(query.lower()):
        run = match[0]
        words += [run[i : i + 2] for i in range(max(1, len(run) - 1))] if match[1] else [run]
    telling = [word for word in words if word not in _FILLER] or words
    return tuple(dict.fromkeys(_SUFFIX.sub("", word) for word in telling))[:_MAX_TERMS]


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
