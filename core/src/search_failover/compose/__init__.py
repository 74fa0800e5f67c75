"""Several answers into one: web and X, queries, engines, the top pages, and the parts of a page."""
