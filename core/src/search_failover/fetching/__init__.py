"""The `fetch` tool: from a URL, through the page cache and the engines, to its reply."""
