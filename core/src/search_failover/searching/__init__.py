"""The `search` tool: from its queries, through the cache and the engines, to its reply."""
