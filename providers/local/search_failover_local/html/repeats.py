"""The rules about text that the page has already shown."""

from collections import defaultdict
from itertools import takewhile

from search_failover_local.html.dom import Element, texts
from search_failover_local.html.layout import Layout
from search_failover_local.html.outline import LONGEST_CARD, Box

_SHORTEST_TWIN = 60
_SHORTEST_TITLE = 20  # a shorter one may well be the name of a section too
_LONGEST_LABEL = 200
_FEWEST_POSTS = 4
_SUBHEADS = ("h2", "h3", "h4", "h5")
_WRITTEN_BY_POSTERS = ("p", "pre", "blockquote")
_QUOTE = "blockquote, div.quote, div[class*=line-clamp]"
_QUOTED = 60  # characters kept of a repeated quotation


def drop_twins(page: Layout) -> None:
    """Drop a block that repeats an earlier one: the copy for another size of screen, or a looping slide."""
    # The entries of a manual and the posts of a thread say the same thing on purpose.
    anywhere = not (page.facts.discussion or page.root.element.select_one("pre, code, tt"))
    shortest = _SHORTEST_TITLE if anywhere else _SHORTEST_TWIN
    alike: defaultdict[tuple[int, Box | None], list[Box]] = defaultdict(list)
    pending = [page.root]
    while pending:
        box = pending.pop()
        if (parent := box.parent) and box.size < parent.size and not parent.has_paragraphs:
            alike[box.size, None if anywhere else parent].append(box)
        if box.children and box.tag != "p":
            pending += [
                part for part in reversed(box.children) if part.size >= shortest and _stands_alone(part)
            ]
    for boxes in [boxes for boxes in alike.values() if len(boxes) > 1]:
        latest: dict[str, Box] = {}
        for box in filter(Box.is_left, boxes):
            earlier = latest.get(text := _text(box))
            if earlier and _is_copy(box, earlier):
                page.drop([box])
            else:
                latest[text] = box


def _is_copy(box: Box, earlier: Box) -> bool:
    is_block = box.size >= _SHORTEST_TWIN and box.tag in ("div", "section")
    if box.parent is earlier.parent and is_block:
        return not box.element.select_one("code, pre")
    # The same words in the same place of two cards are what each card says.
    pairs = takewhile(
        lambda pair: pair[0] is not pair[1], zip(box.lineage(), earlier.lineage(), strict=False)
    )
    if all(one.kind == other.kind for one, other in pairs):
        return False
    if is_block:
        return True
    # A card gives its title to a link that covers it, and then shows it. A table of contents is no card.
    is_title = (earlier.linked or box.size >= _SHORTEST_TWIN) and not _leads_within(earlier.element)
    around = set(earlier.lineage())
    return bool(is_title) and next(part for part in box.lineage() if part in around).size < LONGEST_CARD


def _leads_within(element: Element) -> bool:
    return element.matches("[href^='#']") or element.select_one("[href^='#']") is not None


def _stands_alone(box: Box) -> bool:
    """Not data, nor part of a sentence."""
    return box.tag not in ("table", "dl") and (
        box.block is box or box.block.own - box.plain < _SHORTEST_TITLE
    )


def drop_second_headline(page: Layout) -> None:
    """A copy of the headline, as in a bar that appears on scrolling."""
    if (headline := page.headline) and headline.size >= _SHORTEST_TITLE:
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
    quotes = root.select(f":is({_QUOTE}):not(:is({_QUOTE}) *)")
    if not quotes:
        return
    quoted = {part for quote in quotes for part in (quote, *quote.select("*"))}
    said = {text for element, text in texts(root) if element not in quoted}
    for quote in quotes:
        runs = [text for _, text in texts(quote)]
        new = sum(len(text) for text in runs if text not in said)
        whole = " ".join(" ".join(runs).split())
        if len(whole) > 2 * _QUOTED and new < _QUOTED:
            quote.text = whole[:_QUOTED] + "…"


def _text(box: Box) -> str:
    return "".join(box.element.text.split())
