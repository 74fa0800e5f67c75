"""The rules that find a page's main content. None of them knows any particular site.

Each rule takes things away, and gives way when that would cost the headline or much of the prose:
a little clutter does a reader less harm than a missing paragraph.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from search_failover_local.html.dom import Element
from search_failover_local.html.facts import Facts
from search_failover_local.html.names import Purpose, Purposes
from search_failover_local.html.outline import HEADINGS, INLINE, Box, Outline

# Sizes, as `Box` counts them.
_SHORT_STORY = 100
_STORY = 300
_LONG_STORY = 2000
_BYLINE = 40
_LONGEST_TEASER = 700
_SHORTEST_TEASER_TITLE = 20
_MAIN_SHARE = 0.3  # of the page's text, for `<main>` to be believed
_CORE_SHARE = 0.6  # of the prose, which the core must hold
_TEASER_SHARE = 0.7  # of a row's text, in cards
_TITLE_SHARE = 0.4  # of the `<title>`, which a headline other than an `<h1>` must repeat
_LISTING_PROSE = 0.25  # of the text; a page with less prose is a listing, and its links are its content

_MAIN = "main, [role=main]"
# Often half of a page's elements, so they go before the measuring, unless one encloses the content.
_MENUS = ":is(nav, [role=navigation], [role=menu]):not(:has(h1, main, article, pre))"
_RUNNING_TEXT = HEADINGS | {"p", "pre", "ul", "ol", "dl", "blockquote", "figure", "details"}
_WORDED = ":is(p, dd, h2, h3, h4):has(a)"
# Narrow on purpose: "Recommended settings" and "Similar triangles" are content.
_SUGGESTIONS = re.compile(
    r"""(related|similar|recommended|popular|trending|sponsored|latest|recent|more|most\ (read|popular))
        (\ (posts|articles|stories|news|content|threads|questions|items|products|videos|for\ you|now))?\W*$
    | you\ (may|might)\ (also\ )?(like|enjoy|be\ interested) | (people|customers)\ (who\ .*)?also
    | more\ (from|like\ this) | recently\ viewed | read\ next
    | .{0,4}((相[关關]|推[荐薦]|热门|熱門)(文章|阅读|閱讀|新闻|新聞|问题)
        | (相[关關]|热门|熱門|编辑|精彩|为[你您])推[荐薦] | 排行榜? | 猜你.. | [也还還][在想]看)$
    """,
    re.IGNORECASE | re.VERBOSE,
)


def main_content(body: Element, facts: Facts) -> Element:
    """Prune `body`, and return the element that holds what is left."""
    body.remove(_MENUS)
    outline = Outline(body)
    page = _Pruner(outline, facts)
    comments = page.drop_furniture()
    if outline.is_rough:  # a book, a standard or a data dump: nearly all of it is content
        return body
    if facts.single_subject:
        page.drop_comments(comments)
    page.enter_main()
    page.drop_suggestions()
    if facts.single_subject:
        page.drop_teasers()
    listing = page.root.prose < _LISTING_PROSE * page.root.size
    core = page.root if listing else page.core()
    page.drop_before(core)
    page.drop_after(core)
    if not listing:
        page.drop_link_clusters()
    page.restore_headline()
    return page.root.element


class _Pruner:
    def __init__(self, outline: Outline, facts: Facts) -> None:
        self.facts = facts
        self.boxes = outline.boxes
        self.root = outline.root
        self.headline = self._find_headline()
        # The boxes that no rule drops: the headline and its ancestors.
        self.spine = set(self.headline.lineage()) if self.headline else set()

    def _select(self, selector: str, within: Box | None = None) -> list[Box]:
        found = map(self.boxes.get, (within or self.root).element.select(selector))
        return [box for box in found if box]

    def _find_headline(self) -> Box | None:
        """The heading that repeats most of the `<title>`. An `<h1>` has a head start, unless it is a logo."""
        title = _squash(self.facts.title)

        def score(box: Box) -> int:
            text = _squash(box.element.text) if box.size < 400 else ""
            repeated = len(text) if text in title else 0
            if box.tag == "h1" and text and (box.plain or repeated > _TITLE_SHARE * len(title)):
                return repeated + 8
            return repeated + (box.tag in HEADINGS) if repeated > _TITLE_SHARE * len(title) else 0

        best = max(self._select("h1, h2, h3, [class*=title]"), key=score, default=None)
        if not best or not score(best):
            return None
        # "Class Tide" outranks its constructor, "Tide".
        words = _squash(best.element.text)
        fuller = (box for box in self._select("h1") if score(box) and words in _squash(box.element.text))
        return best if best.tag == "h1" else next(fuller, best)

    def drop_furniture(self) -> list[Box]:
        """Drop what is hidden or marked as the site's, unless it is half the page. Returns the comments."""
        purposes = Purposes(self.root.element, discussion=self.facts.discussion)
        most_text = self.root.plain / 2
        most_prose = max(self.root.prose / 2, self.root.plain / 10)
        comments: list[Box] = []
        pending = list(self.root.children)
        while pending:
            # Boxes of one kind are weighed together: forty results named `promo` are the page.
            suspects: defaultdict[tuple[str, str], list[Box]] = defaultdict(list)
            for box in pending:  # grows as it goes
                purpose = None if box in self.spine else purposes.of(box)
                if purpose is Purpose.FURNITURE or (purpose is Purpose.TRIMMING and not box.mostly_prose):
                    suspects[box.kind].append(box)
                    continue
                if purpose is Purpose.COMMENTS:
                    comments.append(box)
                pending += box.children
            pending = []
            for boxes in suspects.values():
                if sum(box.plain for box in boxes) > most_text or _prose(boxes) > most_prose:
                    pending += [child for box in boxes for child in box.children]
                else:
                    _drop(boxes)
        return comments

    def drop_comments(self, comments: list[Box]) -> None:
        """Drop comments and reviews, provided that there is something for them to be about."""
        named = set(comments)
        outermost = [box for box in comments if box.parent and named.isdisjoint(box.parent.lineage())]
        if self.root.prose - _prose(outermost) >= _STORY:
            _drop(outermost)

    def enter_main(self) -> None:
        """Believe a `<main>` that holds a fair share of the text, unless the story lies outside it."""
        body = self.root
        main = max(self._select(_MAIN), key=lambda box: box.size, default=None)
        if not main or not (main.size > _MAIN_SHARE * body.size or main.plain > _MAIN_SHARE * body.plain):
            return
        shared = next((box for box in main.lineage() if box in self.spine), main)
        if body.prose - main.prose > max(_LONG_STORY, 2 * main.prose):
            self.spine.update(main.lineage())
        elif _prose([box for box in shared.children if box in self.spine]) >= _SHORT_STORY:
            self.root = shared
        else:
            self.root = main

    def drop_suggestions(self) -> None:
        """Drop a section of links that opens with a heading such as "You may also like"."""
        for heading in self._select("h2, h3, h4, h5, [class*=title]"):
            if not (0 < heading.size < 60 and _SUGGESTIONS.match(heading.element.text.strip())):
                continue
            section = heading  # climb out of the wrappers that hold little but the heading
            while section.size < 2 * heading.size + 40 and section.parent and section.is_first:
                section = section.parent
            if (
                section.linked * 10 > section.size
                and section not in self.spine
                and self.root.prose - section.prose >= _SHORT_STORY
            ):
                section.drop()

    def drop_teasers(self) -> None:
        """Drop rows of cards that each lead to another page, unless they are most of this one."""
        rows = []
        pending = list(self.root.children)
        for box in pending:
            if not box.linked or box.tag in ("p", "table"):
                continue
            if len(box.children) >= 3 and box not in self.spine and not box.amid_prose:
                cards = [child.size for child in box.children if self._is_teaser(child)]
                if len(cards) >= 3 and sum(cards) > _TEASER_SHARE * box.size:
                    rows.append(box)
                    continue
            pending += box.children
        if sum(box.size for box in rows) * 2 < self.root.size and self.root.prose - _prose(rows) >= _STORY:
            _drop(rows)

    def _is_teaser(self, box: Box) -> bool:
        """A short block with a title, on a line of its own, that links to another page."""
        if not box.linked or box.size > _LONGEST_TEASER or box.tag == "p":
            return False
        links = [box] if box.tag == "a" else self._select("a", box)
        return any(
            link.size >= _SHORTEST_TEASER_TITLE > link.block.own and link.element.attr("href", "#")[:1] != "#"
            for link in links
        )

    def core(self) -> Box:
        """The innermost container of most of the prose."""
        core = self.root
        while best := max(core.children, key=lambda box: box.prose, default=None):
            if best.prose <= _CORE_SHARE * self.root.prose or best.tag in _RUNNING_TEXT or best.tag in INLINE:
                break
            if (
                best.tag == "table"
                and best.element.select_one("th + th")
                and not best.element.select_one("table")
            ):
                return best  # no cell of data is the whole
            # The longest of several posts or sections is not the whole.
            if best.kind[1] and sum(box.kind == best.kind for box in core.children if box.prose) > 2:
                break
            core = best
        return core

    def _way_up(self, box: Box) -> Iterator[tuple[Box, list[Box], list[Box]]]:
        """Each box from this one up to the root, with its siblings before and after."""
        while box is not self.root and box.parent:
            siblings = box.parent.children
            at = siblings.index(box)
            yield box, siblings[:at], siblings[at + 1 :]
            box = box.parent

    def drop_before(self, core: Box) -> None:
        """Content starts at the headline, or else at the core. Only prose is kept from before that."""
        start = self.headline if self.headline and self.root in self.spine else core
        before = [box for _, earlier, _ in self._way_up(start) for box in earlier]
        before = [box for box in before if not (box.mostly_prose or box.prose >= _STORY or box in self.spine)]
        if start is core:  # a weaker sign than a headline, so more is spared
            before = [box for box in before if not (box.prose or box.amid_prose or _is_document_part(box))]
        # If much would go, the start was misjudged.
        if sum(box.plain for box in before) * 2 < self.root.plain and _prose(before) * 5 <= self.root.prose:
            _drop(before)

    def drop_after(self, core: Box) -> None:
        """Content ends with the core, apart from what looks like more of the same document."""
        for box, _, later in self._way_up(core):
            # Once a box holds both headline and core, what follows it is another matter.
            complete = box in self.spine and not self.facts.discussion
            for previous, other in pairwise([box, *later]):
                continues = (
                    other.tag in _RUNNING_TEXT
                    or (previous.tag in HEADINGS and not self.facts.single_subject)
                    or other.tag in ("section", "table", "main")
                    or other in self.spine
                )
                if continues or (other.kind == box.kind and box.kind[1]):
                    continue
                if complete or not (
                    other.mostly_prose or other.plain * 2 > box.plain or _is_document_part(other)
                ):
                    other.drop()

    def drop_link_clusters(self) -> None:
        """Drop blocks that are mostly links, unless the text leads into them."""
        pending = [self.root]
        for parent in pending:
            # In a thread, a byline is mostly links; so is a short reply, built like the long ones beside it.
            posts = {box.kind for box in parent.children if box.prose and box.linked and box.kind[1]}
            for box in parent.children:
                if not box.linked or box.tag in INLINE or box.tag in HEADINGS or box.tag in ("p", "table"):
                    continue
                if self.facts.discussion and not box.prose and (box.kind in posts or box.size < _BYLINE):
                    continue
                if box.prose or box.linked * 2 <= box.size or box.tag == "li" or box in self.spine:
                    pending.append(box)
                elif not (box.amid_prose or parent.tag in ("li", "dd") or self._is_worded(box)):
                    box.drop()

    def _is_worded(self, box: Box) -> bool:
        """Whether the links are no menu: there is only one, or they are part of a signature or a sentence."""
        if len(box.element.select("a")) <= 1:
            return True
        if self.facts.single_subject or self.facts.discussion:
            return False
        if box.tag == "dd" or "signature" in box.kind[1] or box.element.select_one("code"):
            return True
        punctuated = box.own > 0 and ", " in box.element.text
        return punctuated or any(line.own for line in self._select(_WORDED, box))

    def restore_headline(self) -> None:
        """Bring in a headline that stood outside `<main>`."""
        if self.headline and self.root not in self.spine and self.headline not in self.root.lineage():
            self.root.element.insert(0, self.headline.element)


def _squash(text: str) -> str:
    return "".join(text.casefold().split()).strip("¶#")


def _is_document_part(box: Box) -> bool:
    if (box.tag in _RUNNING_TEXT or box.tag == "section") and box.linked * 2 < box.size:
        return True
    return box.element.select_one(f"pre, th, {_MAIN}") is not None


def _prose(boxes: list[Box]) -> int:
    return sum(box.prose for box in boxes)


def _drop(boxes: list[Box]) -> None:
    for box in boxes:
        box.drop()
