"""What the gateway calls until it uses `search_failover.reading` itself."""

from search_failover.reading import excerpts
from search_failover.reading import part as part


def passages(markdown: str, query: str, limit: int) -> str:
    """The passages that best match `query`, in page order under their owners; empty if none does."""
    return excerpts([markdown], query, limit)[0].text
