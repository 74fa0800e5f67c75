"""Splits a query into words, and shortens each result's snippet to the sentences that have them."""

import math
import re
from functools import lru_cache

from search_failover.models.values import Result
from search_failover.text.plain import shorten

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

_SENTENCE_ENDS = (". ", "! ", "? ", "[...] ", "… ", "。", "！", "？")
_ENDING = re.compile(r"(?<=...)(?:ings?|ations?|ions?|ie[sd]|e[sd]?|l?y|s)$")
_COMMON = 12
_USUAL_SENTENCE = 130
_GAP = "… "
MAX_TITLE_CHARS = 200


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
    """The text in lower case, padded with spaces, and with a space for all but ASCII letters and digits."""
    return f" {text} ".encode("ascii", "replace").translate(_ONLY_LETTERS).decode()


def fit(results: list[Result], query: str, budget: int) -> bool:
    """Shorten the results in place to fit the budget, the longest first. Returns whether any was cut."""
    cut = any(len(result.title) > MAX_TITLE_CHARS for result in results)
    for result in results if cut else ():
        result.title = shorten(result.title, MAX_TITLE_CHARS)
    budget -= sum(len(result.title) + len(result.url) for result in results)
    with_snippets = sorted(
        (result for result in results if result.snippet), key=lambda r: len(r.snippet or "")
    )
    for done, result in enumerate(with_snippets):
        snippet = result.snippet or ""
        share = max(0, budget) // (len(with_snippets) - done)
        if len(snippet) > share:
            snippet = _best_sentences(snippet, query, share)
            result.snippet = snippet or None
            cut = True
        budget -= len(snippet)
    return cut


def _best_sentences(text: str, query: str, limit: int) -> str:
    """The sentences that best match the query. For speed, it visits only those that match or are kept."""
    lines = _as_lines(text)
    scores = _scores(text, lines, query)
    room = limit - len(_GAP)
    kept: dict[int, int] = {}  # where each stretch starts and ends
    for start in sorted(scores, key=scores.__getitem__, reverse=True):
        end = lines.find("\n", start) + 1
        if not kept or end - start + len(_GAP) <= room:
            kept[start] = end
            room -= end - start + len(_GAP)
    # What room is left goes to the opening.
    start = 0
    for stop in [*sorted(kept), len(lines)]:
        end = lines.rfind("\n", start, min(stop, start + max(room, 0))) + 1
        if end > start:
            kept[start] = end
            room -= end - start
        if start < stop != end:
            break
        start = kept.get(stop, stop)
    return shorten(_joined(text, kept) if kept else text, limit)


def _as_lines(text: str) -> str:
    """The text with a line feed as the last character of each sentence, so that offsets are unchanged."""
    for end in _SENTENCE_ENDS:
        if end[0] in text:  # far quicker than a search for two characters
            text = text.replace(end, end[:-1] + "\n")
    return f"{text}\n"


def _scores(text: str, lines: str, query: str) -> dict[int, float]:
    """A score for each matching sentence, by its offset. Rare terms and short sentences score more."""
    words = spaced(text)
    present = []
    for word in query_words(query):
        searched = words if word.isascii() else text.lower() if word.islower() else text
        if count := searched.count(needle := _needle(word)):
            present.append((count, needle, searched))
    scores: dict[int, float] = {}
    for count, needle, searched in sorted(present):
        is_common = count > _COMMON
        if is_common and scores:  # it tells the sentences apart too little to be worth a visit to each
            break
        rarity = math.log(1 + len(text) / _USUAL_SENTENCE / (count + 0.5))
        end = 0
        for _ in range(_COMMON // 2 if is_common else count):
            if not 0 <= (found := searched.find(needle, end)) < len(lines):
                break
            start, end = lines.rfind("\n", 0, found) + 1, lines.find("\n", found) + 1
            scores[start] = scores.get(start, 0) + rarity / (4 + (end - start) / _USUAL_SENTENCE)
    return scores


def _needle(word: str) -> str:
    """The start of a word, which its other forms share. For choosing sentences, no stemmer is needed."""
    if not word.isascii():
        return word[: max(5, len(word) - 2)]
    return f" {word} " if len(word) < 3 else f" {_ENDING.sub('', word)}"


def _joined(text: str, kept: dict[int, int]) -> str:
    pieces, reached = [], 0
    for start, end in sorted(kept.items()):
        pieces.append(text[start:end] if start == reached else _GAP + text[start:end])
        reached = end
    return "".join(pieces) + (_GAP.strip() if reached < len(text) else "")
