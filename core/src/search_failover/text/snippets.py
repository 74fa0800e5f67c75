"""Fits results into the output budget."""

from search_failover.models import Result
from search_failover.text.plain import shorten
from search_failover.text.relevance import best_within, scores

_SENTENCE_ENDS = (". ", "! ", "? ", "[...] ", "… ", "。", "！", "？")
_GAP = "… "
MAX_TITLE_CHARS = 200


def fit(results: list[Result], query: str, budget: int) -> bool:
    """Shorten in place; short snippets stay whole and long ones share the rest. True if anything was cut."""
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
    for end in _SENTENCE_ENDS:
        text = text.replace(end, f"{end}\n")
    sentences = text.splitlines()
    sizes = [len(sentence) + len(_GAP) for sentence in sentences]
    chosen = best_within(scores(sentences, query), sizes, limit - len(_GAP))
    kept = "".join(
        sentences[index] if index == previous + 1 else _GAP + sentences[index]
        for previous, index in zip([-1, *chosen], chosen, strict=False)
    )
    return shorten(kept if chosen[-1] == len(sentences) - 1 else kept + _GAP.strip(), limit)
