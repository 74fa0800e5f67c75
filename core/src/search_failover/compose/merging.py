"""Merges lists of results by reciprocal rank, without duplicates."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from search_failover.compose.sources import Part
from search_failover.models.values import Result
from search_failover.plugin.posts import Post
from search_failover.text.cleaning import identity

_K = 60


def merge(parts: Sequence[Part]) -> list[Result]:
    """Copies, which the caller may change. Lists take turns where nothing else decides."""
    lists = [(part.source, part.answer.found.results) for part in parts if part.answer.found]
    if len(lists) == 1:
        return [result.model_copy() for result in lists[0][1]]
    merged: dict[Hashable, Result] = {}
    scores: dict[Hashable, float] = defaultdict(float)
    for source, results in lists:
        for rank, result in enumerate(results, 1):
            page = post.id if (post := Post.at(result.url)) else identity(result.url)
            scores[page] += 1 / (_K + rank)
            if page not in merged or source == "x":  # A post is kept as X gave it.
                merged[page] = result.model_copy()
            kept = merged[page]
            kept.snippet = max(kept.snippet, result.snippet, key=lambda snippet: len(snippet or ""))
            kept.published_date = kept.published_date or result.published_date
    return [merged[page] for page in sorted(scores, key=scores.__getitem__, reverse=True)]
