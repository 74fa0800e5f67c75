"""The rules about text that the page has already shown."""

import re
from collections import Counter, defaultdict, deque
from itertools import takewhile

from search_failover_local.html.dom import Element, texts
from search_failover_local.html.layout import Layout
from search_failover_local.html.outline import LONGEST_CARD, Box

_SHORTEST_TWIN = 60
_SHORTEST_TITLE = 20  # a shorter one may well be the name of a section too
_LONGEST_LABEL = 200
_FEWEST_POSTS = 4
_FEWEST_CARDS = 3
_NEAR_LINKS = 3
_SHORTEST_LINE = 12
_TITLE_SHARE = 0.7
_POSTER_DETAIL = re.compile(
    r"(?i)(registered|joined|join date|member since|posts|reputation|reaction score|karma"
    r"|注册时间|帖子|积分|回答量|采纳[率数]|获赞数|帮助的人)\s*[:：]?\s*([a-z]{3,9}\.? )?\d[^:：]*"
)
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
        if (
            (parent := box.parent)
            and box.size < parent.size
            and (page.facts.product or not parent.has_paragraphs)
        ):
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


def drop_repeats_in_cards(page: Layout) -> None:
    """A card may say a line twice: in the link that covers it, or once for each size of screen."""
    pending = [page.root]
    for parent in pending:
        linked = [box for box in parent.children if box.linked and box.size < LONGEST_CARD]
        kinds = Counter(box.kind for box in linked) if len(linked) >= _FEWEST_CARDS else Counter()
        for box in parent.children:
            if kinds and kinds[box.kind] >= _FEWEST_CARDS and box.size < LONGEST_CARD:
                page.drop(_repeated_lines(box))
            elif box.linked and box.tag not in ("table", "dl"):
                pending.append(box)


def _repeated_lines(card: Box) -> list[Box]:
    lines = []
    pending = [card]
    while pending:
        box = pending.pop()
        parts = [part for part in box.children if part.size >= _SHORTEST_LINE and _stands_alone(part)]
        pending += reversed(parts)
        if not parts and not box.children[1:]:
            lines.append((box, _text(box)))
    titles = [text for box, text in lines if box.linked]
    firsts = {text: box for box, text in reversed(lines)}
    return [
        box
        for box, text in lines
        if not box.linked
        and (
            _is_second_view(box, firsts[text])
            or any(text in title and len(text) > _TITLE_SHARE * len(title) for title in titles)
        )
    ]


def _is_second_view(box: Box, first: Box) -> bool:
    """Whether the two are built differently. The same words in two places of one template are two facts."""
    pairs = takewhile(lambda pair: pair[0] is not pair[1], zip(box.lineage(), first.lineage(), strict=False))
    return any(one.kind != other.kind for one, other in pairs)


def _is_copy(box: Box, earlier: Box) -> bool:
    is_block = box.size >= _SHORTEST_TWIN and box.tag in ("div", "section", "p", "ul")
    if box.parent is earlier.parent and is_block:
        return not box.element.select_one("code, pre")
    if not _is_second_view(box, earlier):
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
    if headline and page.facts.discussion:
        subject = _text(headline)
        replies = [box for box in page.titles if 0 < box.size - headline.size <= len("Re: ")]
        page.drop(box for box in replies if _text(box).lower() == f"re:{subject}".lower())


def drop_second_links(page: Layout) -> None:
    """Drop a link that has just been shown, as a poster's name is once for each size of screen."""
    latest: deque[tuple[str, Box]] = deque(maxlen=_NEAR_LINKS)
    for link in page.select("a[href]"):
        if link.block.own < _SHORTEST_LINE and link.is_left():
            target = link.element.attr("href", "")
            earlier = [box for address, box in latest if address == target and box.size == link.size]
            if earlier and _is_second_view(link, earlier[-1]) and _text(link) == _text(earlier[-1]):
                page.drop([link])
            else:
                latest.append((target, link))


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


def drop_poster_details(page: Layout) -> None:
    """Drop what a forum says about a poster beside each post, such as a count or a date of joining."""
    details = []
    pending = [page.root]
    for parent in pending:
        for box in parent.children:
            if box.size < _SHORTEST_TWIN and _POSTER_DETAIL.fullmatch(box.element.text.strip()):
                details.append(box)
            elif box.tag not in _WRITTEN_BY_POSTERS and not box.has_paragraphs:
                pending.append(box)
    if len(details) >= _FEWEST_POSTS:
        page.drop(box for box in details if box.tag not in (*_WRITTEN_BY_POSTERS, "tr", "td", "th"))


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
