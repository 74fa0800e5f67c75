"""Text handling: cleaning results, cutting pages into parts, reading queries, and keeping secrets out.

Plugins that work on a page's text may import the names in `__all__`. Each loads when it is first used.
"""

from typing import TYPE_CHECKING

from search_failover.lazy import loader

if TYPE_CHECKING:
    from search_failover.text.parts import LINE_ENDS, WINDOW, fence_end, line_matches, soft_end
    from search_failover.text.plain import shorten
    from search_failover.text.snippets import is_filler, query_words, spaced
else:
    __getattr__ = loader(globals(), "text.parts text.plain text.snippets")

__all__ = [
    "LINE_ENDS",
    "WINDOW",
    "fence_end",
    "is_filler",
    "line_matches",
    "query_words",
    "shorten",
    "soft_end",
    "spaced",
]
