"""Pure functions that serve a long page: in parts, by fragment, as an outline, or as passages for a query."""

from typing import TYPE_CHECKING

from search_failover.lazy import loader

if TYPE_CHECKING:
    from search_failover.reading.fragments import Place, locate
    from search_failover.reading.outlines import outline
    from search_failover.reading.parts import part
    from search_failover.reading.passages import Excerpt, excerpts
else:
    __getattr__ = loader(globals(), "reading.parts reading.outlines reading.fragments reading.passages")

__all__ = ["Excerpt", "Place", "excerpts", "locate", "outline", "part"]
