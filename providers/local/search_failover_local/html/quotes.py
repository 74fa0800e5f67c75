"""Replies that quote a whole earlier post."""

from search_failover_local.html.dom import Element, texts

_KEPT = 160


def shorten_repeated_quotes(root: Element) -> None:
    """Cut a long quotation down to its opening, if the page has the same words outside any quotation."""
    quotes = root.select("blockquote:not(blockquote *)")
    if not quotes:
        return
    quoted = {*quotes, *root.select("blockquote *")}
    said = {text for element, text in texts(root) if element not in quoted}
    for quote in quotes:
        runs = [text for _, text in texts(quote)]
        new = sum(len(text) for text in runs if text not in said)
        whole = " ".join(" ".join(runs).split())
        if len(whole) > 1.5 * _KEPT and new < _KEPT / 2:
            quote.text = whole[:_KEPT] + "…"
