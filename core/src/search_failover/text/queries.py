"""Reads a query: the words to look for, and what its script shows about its language."""

import re
from functools import lru_cache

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
_MAX_WORDS = 32
_LONGEST_WORD = 100


def is_filler(word: str) -> bool:
    return word.lower() in _FILLER


@lru_cache(maxsize=64)
def query_words(query: str) -> tuple[str, ...]:
    """The query's words in lower case, each once and without filler such as "the".

    Chinese, Japanese and Korean are split into overlapping pairs of characters.
    """
    words: list[str] = []
    for match in re.finditer(_WORD, _QUESTION_WORD.sub(" ", query.lower()).strip() or query):
        run = match[0]
        words += [run[i : i + 2] for i in range(max(1, len(run) - 1))] if match[1] else [run[:_LONGEST_WORD]]
    return tuple(dict.fromkeys([word for word in words if word not in _FILLER] or words))[:_MAX_WORDS]


def spaced(text: str) -> str:
    """In lower case, with a space at each end and for each character that is no ASCII letter or digit."""
    return f" {text} ".encode("ascii", "replace").translate(_ONLY_LETTERS).decode()
