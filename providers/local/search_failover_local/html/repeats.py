"""The rules about text that the page has already shown."""

from collections import defaultdict

from search_failover_local.html.dom import Element, texts
from search_failover_local.html.layout import Layout
from search_failover_local.html.outline import Box

_SHORTEST_TWIN = 60
_SHORTEST_HEADLINE = 20  # a shorter one may well be the name of a section too
_LONGEST_LABEL = 200
_FEWEST_POSTS = 4
_SUBHEADS = ("h2", "h3", "h4", "h5")
_WRITTEN_BY_POSTERS = ("p", "pre", "blockquote")
_QUOTED = 80  # characters kept of a repeated quotation


def drop_twins(page: Layout) -> None:
    """Drop a block that repeats its sibling: the copy for another size of screen, or a looping slide."""
    pending = [page.root]
    for parent in pending:
        large = [box for box in parent.children if box.size >= _SHORTEST_TWIN and box.tag != "table"]
        by_size = defaultdict(list)
        for box in large if len(large) > 1 and not parent.has_paragraphs else ():
            if box.tag in ("div", "section"):
                by_size[box.size].append(box)
        for boxes in by_size.values():
            if len(boxes) > 1:
                firsts = {_text(box): box for box in reversed(boxes)}.values()
                page.drop(box for box in set(boxes) - set(firsts) if not box.element.select_one("code, pre"))
        pending += large


def drop_second_headline(page: Layout) -> None:
    """A copy of the headline, as in a bar that appears on scrolling."""
    if (headline := page.headline) and headline.size >= _SHORTEST_HEADLINE:
        copies = [box for box in page.titles if box.size == headline.size and box.tag not in _SUBHEADS]
        page.drop(box for box in copies if headline not in box.lineage() and _text(box) == _text(headline))


def drop_post_labels(page: Layout) -> None:
    """What every post of a thread says in the same place, such as "Re: …" or "Offline", is said once."""
    places: defaultdict[tuple[str, ...], list[Box]] = defaultdict(list)
    pending = [page.root]
    for parent in pending:
        parts = [box for box in parent.children if box.size and box.tag not in _WRITTEN_BY_POSTERS]
        pending += parts
        for box in parts:
            is_label = box.tag not in ("tr", "td", "th") and (box.block is box or not box.block.prose)
            if is_label and (box.kind[1] or parent.kind[1]):
                places[box.kind + parent.kind].append(box)
    for _, *later in places.values():
        short = len(later) >= _FEWEST_POSTS - 1 and all(0 < box.size < _LONGEST_LABEL for box in later)
        if short and len(set(map(_text, later))) == 1:
            page.drop(later)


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
        if len(whole) > 2 * _QUOTED and new < _QUOTED:
            quote.text = whole[:_QUOTED] + "…"


def _text(box: Box) -> str:
    return "".join(box.element.text.split())
