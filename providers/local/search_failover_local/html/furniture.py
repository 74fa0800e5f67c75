"""Takes out what the markup says belongs to the site, where the page bears that out."""

from collections import defaultdict
from typing import NamedTuple

from search_failover_local.html.layout import LONG_STORY, STORY, Layout, prose_in
from search_failover_local.html.names import Purpose, Purposes
from search_failover_local.html.outline import HEADINGS, SENTENCE, Box

_LONGEST_CONTROL = 1500
_FEWEST_CARDS = 4
# How many times a suspect must outweigh the rest of the page to be taken for the page itself.
_ODDS = {
    Purpose.TRIMMING: 0.5,
    Purpose.ASIDE: 1,
    Purpose.HIDDEN: 2,
    Purpose.FURNITURE: 2,
    Purpose.NOTICE: 20,
}


class Undecided(NamedTuple):
    """What only its place in the page can settle."""

    comments: list[Box]
    asides: list[Box]


def drop_furniture(page: Layout) -> Undecided:
    purposes = Purposes(page.root.element, page.facts)
    undecided = Undecided([], [])
    # Boxes of one kind are weighed together: forty results named `promo` are the page.
    suspects: defaultdict[tuple[Purpose, tuple[str, str]], list[Box]] = defaultdict(list)
    odds: defaultdict[tuple[Purpose, tuple[str, str]], float] = defaultdict(float)
    rest = _weight(page.root) + page.root.prose
    start = page.headline.order if page.headline else 0
    pending = list(page.root.children)
    while pending:
        for box in pending:  # grows as it goes
            purpose = purposes.of(box)
            if purpose is None or page.spares(box):
                pass
            elif purpose is Purpose.COMMENTS:
                undecided.comments.append(box)
            elif purpose in (Purpose.ASIDE, Purpose.TRIMMING) and _reads_as_prose(box):
                undecided.asides.append(box)
            elif purpose is not Purpose.TRIMMING or not _is_no_label(box):
                suspects[purpose, box.kind].append(box)
                # What comes before the headline is seldom the page.
                odds[purpose, box.kind] += _weight(box) / _ODDS[purpose] / (2 if box.order < start else 1)
                rest -= _weight(box) + box.prose
                continue
            pending += box.children
        pending = []
        cleared = [kind for kind, boxes in suspects.items() if _are_cards(page, kind[0], boxes, start)]
        if not page.facts.has_subject and page.headline and rest > LONG_STORY:
            # This much is no placeholder, so what is hidden beside it is not the page awaiting its script.
            odds.update({kind: 0 for kind in odds if kind[0] is Purpose.HIDDEN})
        if odds and odds[heaviest := max(odds, key=odds.__getitem__)] > rest and heaviest not in cleared:
            cleared.append(heaviest)
        for kind in cleared:
            del odds[kind]
            for box in suspects.pop(kind):
                rest += _weight(box) + box.prose
                pending += box.children
    page.drop(box for boxes in suspects.values() for box in boxes)
    return undecided


def drop_comments(page: Layout, comments: list[Box]) -> None:
    """Drop comments and reviews, provided that there is something for them to be about."""
    named = set(comments)
    outermost = [box for box in comments if box.parent and named.isdisjoint(box.parent.lineage())]
    # A product is often described in lists and labels.
    is_described = page.facts.product and page.root.plain - sum(box.plain for box in outermost) >= STORY
    if is_described or page.root.prose - prose_in(outermost) >= STORY:
        page.drop(outermost)


def drop_stray_asides(page: Layout, asides: list[Box], core: Box) -> None:
    """Prose with a suspect name goes only if it also stands apart from the story."""
    around = set(core.lineage())
    kinds_around = {box.kind for box in around if box.kind[1]}
    headed = {title.parent for title in page.titles if title.tag in HEADINGS}
    for box in asides:
        in_story = box in around or core in box.lineage() or box.kind in kinds_around
        if not (in_story or box.amid_prose or box.parent in headed):
            page.drop([box])


def _are_cards(page: Layout, purpose: Purpose, boxes: list[Box], start: int) -> bool:
    """Whether these are the items that a page lists. Unlike controls, each has words of its own."""
    if len(boxes) < _FEWEST_CARDS or purpose not in (Purpose.ASIDE, Purpose.TRIMMING):
        return False
    if page.facts.article or page.facts.discussion or boxes[0].order < start:
        return False
    titled = [
        box
        for box in boxes
        if box.tag in HEADINGS or box.element.select_one("h2, h3, h4, img, picture, [class*=title i]")
    ]
    return len({box.element.text for box in titled}) >= max(_FEWEST_CARDS, 0.8 * len(boxes))


def _weight(box: Box) -> int:
    return box.plain + box.teasing


def _is_no_label(box: Box) -> bool:
    return box.mostly_prose or (box.plain > _LONGEST_CONTROL and box.tag not in ("header", "form"))


def _reads_as_prose(box: Box) -> bool:
    """Sentences, with few links, no headline of their own and, unless long, nothing to fill in or press."""
    if not box.plain or box.tag == "form" or box.element.select_one("h1"):
        return False
    if (
        box.prose <= LONG_STORY
        and box.element.select_one("form, button")
        and not box.element.select_one("pre")
    ):
        return False
    if box.amid_prose:
        return box.has_sentence or (box.few_links and box.plain >= SENTENCE / 2)
    return box.has_sentence and box.linked * 8 <= box.size
