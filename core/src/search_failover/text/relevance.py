"""A query's terms, and text in the form in which they are looked for."""

import re
from functools import lru_cache
from typing import NamedTuple

from snowballstemmer import stemmer  # type: ignore[import-untyped]

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Compiled on first use, since such ranges take milliseconds.
_WORD = rf"([{_CJK}]+)|[^\W_{_CJK}]+"
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a about an and are as at be by can did do does for from how i in is it me my of on or s should that "
        "the this to was were what when where which who why will with you 的 是",
    )
)
# Taken out whole: paired with their neighbours, they would make rare terms that mean nothing.
_QUESTION_WORD = re.compile("[为為是]?什[么麼]是?|如何|怎[么麼][样樣办辦做]?|怎[样樣]|哪些|是?多少")
_ONLY_LETTERS = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256)).lower()
_MAX_TERMS = 32
_LONGEST_WORD = 100


class Term(NamedTuple):
    """A word of a query, or a pair of characters in a script that has no spaces."""

    word: str
    stem: str
    opening: str
    """What every form of the word starts with."""
    needle: str
    """What to look for: in `spaced` text if it is ASCII, and otherwise in lower-case text."""


def is_filler(word: str) -> bool:
    return word.lower() in _FILLER


@lru_cache(maxsize=64)
def terms_of(query: str) -> tuple[Term, ...]:
    """In the query's order, each once."""
    words: list[str] = []
    for match in re.finditer(_WORD, _QUESTION_WORD.sub(" ", query.lower()).strip() or query):
        run = match[0]
        words += [run[i : i + 2] for i in range(max(1, len(run) - 1))] if match[1] else [run[:_LONGEST_WORD]]
    telling = [word for word in words if word not in _FILLER] or words
    return tuple({term.stem: term for term in map(term_for, telling)}.values())[:_MAX_TERMS]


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


def stem_of(word: str) -> str:
    # A stemmer is quick to make, and not to be shared between threads.
    return str(stemmer("english").stemWord(word))


def spaced(text: str) -> str:
    """In lower case, with a space at each end and for each character that is no ASCII letter or digit."""
    return f" {text} ".encode("ascii", "replace").translate(_ONLY_LETTERS).decode()
