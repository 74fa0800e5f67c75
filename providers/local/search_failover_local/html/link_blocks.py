"""The rules about blocks that only lead to other pages."""

import re
from collections import Counter
from itertools import takewhile

from search_failover_local.html.anchors import PERMALINK_MARKS
from search_failover_local.html.layout import SHORT_STORY, STORY, Layout, prose_in
from search_failover_local.html.outline import HEADINGS, INLINE, Box

_BYLINE = 40
_NEAR_SECTIONS = 20
_LONGEST_TITLE = 60
_FEWEST_POSTS = 2
_LONGEST_TEASER = 700
_SHORTEST_TEASER_TITLE = 20
_TEASER_SHARE = 0.7  # of a row's text, in cards
_SIDESHOW = 1 / 3  # of the page; more suggestions or teasers than this are what the page is for
_WORDED = ":is(p, dd, h2, h3, h4):has(a)"
# Narrow on purpose: "Recommended settings" and "Similar triangles" are content.
_SUGGESTIONS = re.compile(
    r"""((explore|shop|see|view|browse|discover)\ )?
      (related|similar|suggested|recommended|popular|trending|sponsored|latest|recent|more|other
        | most\ (read|popular))
        (\ (posts?|articles?|blogs|stories|news|content|reading|threads|topics|discussions|questions|items
            | products|videos|recipes|searches|now|pages|reports|listings|categories))?\W*$
    | (frequently|often)\ bought\ together | (complete|shop|get)\ the\ look | pairs\ well\ with
    | (\w+\ ){1,2}for\ you$ | keep\ reading
    | you\ (may|might)\ (also\ )?(like|enjoy|be\ interested) | (people|customers)\ (who\ .*)?also
    | more\ (from|like\ this) | recently\ viewed | read\ next
    | .{0,4}((相[关關]|推[荐薦]|热门|熱門)(文章|阅读|閱讀|新闻|新聞|问题)
        | (相[关關]|热门|熱門|编辑|精彩|为[你您])推[荐薦] | 排行榜? | 猜你.. | [也还還][在想]看)$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_VAGUE = re.compile("other|more|similar|recent|latest|recommended", re.I)
_INDEX = re.compile(
    "latest|recent|popular|trending|most|more|other|sponsored|recommended|.*(热门|熱門|排行)", re.I
)


def drop_suggestions(page: Layout) -> None:
    """Drop the links under a heading such as "You may also like"."""
    for heading in page.titles:
        if heading.tag == "h1" or not 0 < heading.size < _LONGEST_TITLE:
            continue
        if not _SUGGESTIONS.match(words := heading.element.text.strip(PERMALINK_MARKS)):
            continue
        section = heading  # climb out of the wrappers that hold little but the heading
        while section.size < 2 * heading.size + 40 and section.parent and section.is_first:
            section = section.parent
        if page.facts.product and (cards := _with_cards(page, section)):
            if page.root.plain - cards.plain >= SHORT_STORY:
                page.drop([cards])
            continue
        is_unfilled = section is not heading and section.size < heading.size + 20
        # "Other" and "More" also head the last part of a manual or a changelog.
        leads_away = not section.few_links if _VAGUE.fullmatch(words) else section.linked * 10 > section.size
        may_be_the_page = not page.facts.has_subject and _INDEX.match(words)
        if (
            (leads_away or is_unfilled)
            and page.root.prose - section.prose >= SHORT_STORY
            and not (may_be_the_page and section.size >= _SIDESHOW * page.root.size)
        ):
            page.drop([section])


def _with_cards(page: Layout, section: Box) -> Box | None:
    """The nearest box that opens with this one and has a row of links and pictures."""
    for box in takewhile(lambda box: not page.spares(box), section.lineage()):
        if len(box.element.select("a[href]")) >= 3 and len(box.element.select("img")) >= 3:
            return box
        if not box.is_first:
            break
    return None


def drop_teasers(page: Layout) -> None:
    """Drop rows of cards that each lead to another page, unless they are much of this one and unlabelled."""
    rows = []
    pending = list(page.root.children)
    for box in pending:
        if not box.linked or box.tag in ("p", "table"):
            continue
        if len(box.children) >= 3 and not page.spares(box) and not box.amid_prose:
            cards = [child.size for child in box.children if _is_teaser(page, child)]
            if len(cards) >= 3 and sum(cards) > _TEASER_SHARE * box.size:
                rows.append(box)
                continue
        pending += box.children
    if sum(box.size for box in rows) >= _SIDESHOW * page.root.size:
        rows = [
            box for box in rows if _SUGGESTIONS.match(label := _label_above(box)) and not _INDEX.match(label)
        ]
    if page.root.prose - prose_in(rows) >= STORY:
        page.drop(rows)


def _label_above(box: Box) -> str:
    """The text just before a box, if it is short enough to be its title."""
    while box.is_first and box.parent:
        box = box.parent
    above = box.parent.children[box.parent.children.index(box) - 1] if box.parent else box
    return above.element.text.strip() if above.size < _LONGEST_TITLE else ""


def _is_teaser(page: Layout, box: Box) -> bool:
    """A short block with a title, on a line of its own, that links to another page."""
    if not box.linked or box.size > _LONGEST_TEASER:
        return False
    links = [box] if box.tag == "a" else page.select("a", box)
    return any(
        link.size >= _SHORTEST_TEASER_TITLE > link.block.own and link.element.attr("href", "#")[:1] != "#"
        for link in links
    )


def drop_link_clusters(page: Layout) -> None:
    """Drop blocks that are mostly links, unless the text leads into them."""
    pending = [page.root]
    holding_replies = set() if page.facts.single_subject else _around_replies(page)
    for parent in pending:
        # In a thread, a byline is mostly links; so is a short reply, built like the long ones beside it.
        posts = {box.kind for box in parent.children if box.prose and box.linked and box.kind[1]}
        for box in parent.children:
            if not box.linked or box.tag in INLINE or box.tag in HEADINGS or box.tag in ("p", "dt", "table"):
                continue
            if page.facts.discussion and not box.prose and (box.kind in posts or box.size < _BYLINE):
                continue
            if (
                box.prose
                or box.linked * 2 <= box.size
                or box.tag == "li"
                or box in page.spine
                or box in holding_replies
            ):
                pending.append(box)
            elif not (box.amid_prose or parent.tag in ("li", "dd") or _is_worded(page, box)):
                page.drop([box])


def _around_replies(page: Layout) -> set[Box]:
    """The boxes around each post that is only a link, known by being built like the posts that are prose."""
    bodies = {box.parent for box in page.select("p") if box.parent}
    kinds = Counter(box.kind for box in bodies if box.prose and box.kind[1])
    replies = (box for box in bodies if not box.prose and kinds[box.kind] >= _FEWEST_POSTS)
    return {above for reply in replies for above in reply.lineage()}


def _is_section(box: Box) -> bool:
    """Whether this has a heading, and is built like a section of prose beside it, as "See also" is."""
    if not (box.parent and box.kind[1] and box.children and box.children[0].tag in HEADINGS):
        return False
    return any(other.prose and other.kind == box.kind for other in box.parent.children[:_NEAR_SECTIONS])


def _is_worded(page: Layout, box: Box) -> bool:
    """Whether the links are no menu: there is only one, or they are code, cards or part of a sentence."""
    if len(box.element.select("a")) <= 1 or box.element.select_one("code"):
        return True
    wording = max([box.own, *(line.own for line in page.select(_WORDED, box))])
    if page.facts.has_subject:
        return wording >= _BYLINE
    return (
        wording > box.own
        or (box.own > 0 and ", " in box.element.text)
        or box.teasing * 4 > box.size
        or box.size * 4 > page.root.size
        or len(box.element.select("a img")) > 2
        or box.tag == "dd"
        or (box.plain >= max(_BYLINE / 2, box.size / 4) and box.element.select_one("li") is not None)
        or _is_section(box)
        or "signature" in box.kind[1]
    )
