"""The date on which a page says that it was published."""

from search_failover_local.html.dom import Element


def published_date(root: Element) -> str | None:
    """As the page spells it. Call this before scripts are removed."""
    meta = root.select_one('meta[property="article:published_time"]')
    return (meta.attr("content", "").strip()[:80] if meta else "") or None
