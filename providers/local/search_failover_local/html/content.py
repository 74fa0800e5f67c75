"""Finds a page's main content. No rule knows any particular site.

Each rule takes things away, and gives way when that would cost the headline or much of the prose:
a little clutter does a reader less harm than a missing paragraph.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

from search_failover_local.html.dom import Element, elements_before
from search_failover_local.html.facts import Facts
from search_failover_local.html.furniture import drop_comments, drop_furniture, drop_stray_asides
from search_failover_local.html.layout import LONG_STORY, RUNNING_TEXT, SHORT_STORY, STORY, Layout, prose_in
from search_failover_local.html.link_blocks import drop_link_clusters, drop_suggestions, drop_teasers
from search_failover_local.html.outline import HEADINGS, Box, Outline
from search_failover_local.html.repeats import (
    drop_post_labels,
    drop_poster_details,
    drop_repeats_in_cards,
    drop_second_headline,
    drop_second_links,
    drop_twins,
    shorten_repeated_quotes,
)

_MAIN_SHARE = 0.3  # of the page's text, for `<main>` to be believed
_LISTING_PROSE = 0.25  # of the text
_UNDECLARED_STORY = 1000

_PARTS = RUNNING_TEXT | {"section"}
_SUBHEAD = "h1, h2, h3, .title"


def main_content(body: Element, facts: Facts) -> Element:
    """Prune `body`, and return the element that holds what is left."""
    with closing(Outline(body)) as outline:
        return _prune(outline, facts)


def _prune(outline: Outline, facts: Facts) -> Element:
    page = Layout(outline, facts)
    undecided = drop_furniture(page)
    if outline.is_rough:  # a book, a standard or a data dump: nearly all of it is content
        return outline.root.element
    if facts.article and not page.has_story():  # many sites call every page an article
        page.facts = facts = replace(facts, article=False)
    if facts.single_subject:
        drop_comments(page, undecided.comments)
    _enter_main(page)
    drop_second_headline(page)
    drop_suggestions(page)
    if facts.single_subject:
        drop_teasers(page)
    listing = _is_listing(page)
    core = page.root if listing else page.core()
    drop_stray_asides(page, undecided.asides, core)
    _drop_before(page, core)
    _drop_after(page, core)
    if not listing:
        drop_link_clusters(page)
    if facts.discussion:
        drop_second_links(page)
        drop_post_labels(page)
        drop_poster_details(page)
        shorten_repeated_quotes(page.root.element)
    if not facts.has_subject and not page.root.element.select_one("pre, code, tt"):
        drop_repeats_in_cards(page)
    drop_twins(page)  # last, or another rule might take the one that was kept
    _restore_headline(page)
    return page.root.element


def _enter_main(page: Layout) -> None:
    """Believe a `<main>` that holds a fair share of the text, unless the story lies outside it."""
    body = page.root
    main = max(page.mains, key=lambda box: box.size, default=None)
    if not main or main.size <= _MAIN_SHARE * body.size:
        return
    if body.prose - main.prose > max(LONG_STORY, 2 * main.prose):
        return
    shared = next((box for box in main.lineage() if box in page.spine), main)
    if prose_in(box for box in shared.children if box in page.spine) >= SHORT_STORY:
        page.root = shared
    else:
        page.root = main


def _is_listing(page: Layout) -> bool:
    """Whether there is so little prose that links are the content. A short article among menus is not one."""
    root = page.root
    if root.prose >= _LISTING_PROSE * root.size:
        return False
    if root.prose <= max(STORY, _LISTING_PROSE * root.plain):
        return True
    core = page.core()
    # A shop's list often comes with a long text about its goods.
    is_story = core.prose >= _UNDECLARED_STORY and not root.element.select_one("[class*=price]")
    return not (core.mostly_prose and (page.facts.single_subject or is_story))


def _way_up(page: Layout, box: Box) -> Iterator[tuple[Box, list[Box], list[Box]]]:
    """Each box from this one up to the root, with its siblings before and after."""
    while box is not page.root and box.parent:
        siblings = box.parent.children
        at = siblings.index(box)
        yield box, siblings[:at], siblings[at + 1 :]
        box = box.parent


def _drop_before(page: Layout, core: Box) -> None:
    """Content starts at the headline, or else at the core. Only prose is kept from before that."""
    start = page.headline if page.headline and page.root in page.spine else core
    before = [box for _, earlier, _ in _way_up(page, start) for box in earlier if not page.spares(box)]
    before = [box for box in before if not (box.mostly_prose or box.prose >= STORY or _is_paragraph(box))]
    if not page.facts.has_subject:
        before = [box for box in before if not (box.few_links and box.has_sentence)]
        before = [box for box in before if not _is_kicker(box, start) and not _is_summary(box)]
    if start is core:  # a weaker sign than a headline, so more is spared
        before = [box for box in before if not (box.prose or box.amid_prose or _is_document_part(box))]
    # If much would go, the start was misjudged.
    if sum(box.plain for box in before) * 2 >= page.root.plain:
        return
    if sum(box.teasing for box in before) * 4 <= page.root.size:
        page.drop(before)
        if start is not core:
            _drop_pictures_before(page, start)


def _drop_pictures_before(page: Layout, start: Box) -> None:
    """Logos and banners, which have no text and so no box."""
    for box, _, _ in _way_up(page, start):
        # One that stands right beside the headline is the page's own.
        for part in elements_before(box.element) if box is not start else ():
            if part.tag == "img":
                part.extract()
            elif not part.text.strip():
                part.remove("img")


def _drop_after(page: Layout, core: Box) -> None:
    """Content ends with the core, apart from what looks like more of the same document."""
    may_be_manual = not page.facts.has_subject
    for box, _, later in _way_up(page, core):
        for previous, other in pairwise([box, *later]):
            if (
                other.tag in _PARTS
                or other.tag == "table"
                or (other.kind == box.kind and box.kind[1])
                or previous.tag in HEADINGS
            ):
                continue
            # Once a box holds both headline and core, what follows it is seldom the same matter.
            if box in page.spine and not page.facts.discussion:
                has_data = other.few_links and other.element.select_one("th + td, th + th, pre") is not None
                stays = has_data or (may_be_manual and (other.mostly_prose or _is_document_part(other)))
            else:
                stays = (
                    (other.few_links and (may_be_manual or other.prose > 0))
                    or other.plain * 2 > box.plain
                    or _is_document_part(other)
                )
            if not (stays or (may_be_manual and _is_index(other, box))):
                page.drop([other])


def _restore_headline(page: Layout) -> None:
    """Bring in a headline that stood outside `<main>`."""
    if page.headline and page.root not in page.spine and page.headline not in page.root.lineage():
        page.root.element.insert(0, page.headline.element)


def _is_paragraph(box: Box) -> bool:
    return box.amid_prose and box.tag in RUNNING_TEXT and box.few_links


def _is_index(box: Box, opening: Box) -> bool:
    """Whether this is the list of chapters or modules that a page's few opening words lead into."""
    is_titled = bool(box.children) and box.children[0].tag == "h2"
    is_list = is_titled or box.kind[1].lower() == "toc" or box.element.select_one("li li, dd dt") is not None
    return is_list and opening.size < max(LONG_STORY, box.size)


def _is_kicker(box: Box, headline: Box) -> bool:
    """A heading just above the headline, which says what kind of thing the page is about."""
    return box.tag in HEADINGS and not box.linked and box.parent is headline.parent


def _is_summary(box: Box) -> bool:
    """A table with a heading, in which a manual lists a module's members."""
    return box.tag == "table" and box.element.select_one("h2, h3") is not None


def _is_document_part(box: Box) -> bool:
    if box.few_links and (box.tag in _PARTS or box.element.select_one(_SUBHEAD)):
        return True
    return box.element.select_one("pre, th") is not None
