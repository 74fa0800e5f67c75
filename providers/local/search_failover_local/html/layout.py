"""A page while it is pruned: what is left of it, and what no rule may take."""

from collections.abc import Iterable

from search_failover_local.html.dom import Element
from search_failover_local.html.facts import Facts
from search_failover_local.html.outline import HEADINGS, INLINE, Box, Outline

# Sizes of prose, as `Box` counts them.
SHORT_STORY = 100
STORY = 300
LONG_STORY = 2000
RUNNING_TEXT = HEADINGS | {"p", "pre", "ul", "ol", "dl", "blockquote", "figure", "details"}

_CORE_SHARE = 0.6  # of the prose, which the core must hold
_TITLE_SHARE = 0.4  # of the `<title>`, which a headline other than an `<h1>` must repeat
_HOME = "a[href='/'], a[rel=home]"
# An archive or a dialog may repeat the title too.
_ELSEWHERE = "aside, dialog, [role=dialog], [hidden], [class*=modal]:not(body, html), #comments"
_NOTE_MARK = "a[href^='#']:is(sup *, :has(> sup), [role=doc-noteref], [class*=note], [class*=cite])"


class Layout:
    """The boxes of a page from `root` down, and its headline."""

    def __init__(self, outline: Outline, facts: Facts) -> None:
        self.facts = facts
        self.root = outline.root
        self._boxes = outline.boxes
        self.titles = self.select("h1, h2, h3, h4, h5, [class*=title]")
        self.headline = self._find_headline()
        self.spine = set(self.headline.lineage()) if self.headline else set()
        """The headline and its ancestors."""
        self.mains = self.select("main:not([hidden]), [role=main]")
        self._spared = self.spine | self._find_notes()
        self._spared.update(box for main in self.mains for box in main.lineage())

    def select(self, selector: str, within: Box | None = None) -> list[Box]:
        found = map(self._boxes.get, (within or self.root).element.select(selector))
        return [box for box in found if box]

    def spares(self, box: Box) -> bool:
        """Whether this is or holds the headline, a footnote or `<main>`."""
        return box in self._spared

    def drop(self, boxes: Iterable[Box]) -> None:
        for box in boxes:
            if not self.spares(box):
                box.drop()

    def has_story(self) -> bool:
        """Whether some block still holds a run of paragraphs."""
        return any(
            box.own + sum(part.own for part in box.children if part.prose) > STORY and box.is_left()
            for box in (self.root, *self._boxes.values())
            if box.has_paragraphs
        )

    def core(self) -> Box:
        """The innermost container of most of the prose."""
        core = self.root
        while best := max(core.children, key=lambda box: box.prose, default=None):
            if best.prose <= _CORE_SHARE * self.root.prose or best.tag in RUNNING_TEXT or best.tag in INLINE:
                break
            if best.tag == "table" and _is_data(best.element):
                return best  # no cell of data is the whole
            # The longest of several posts or sections is not the whole.
            if best.kind[1] and sum(box.kind == best.kind for box in core.children if box.prose) > 2:
                break
            core = best
        return core

    def _find_headline(self) -> Box | None:
        """The heading that repeats most of the `<title>`. An `<h1>` has a head start, unless it is a logo."""
        title = _squash(self.facts.title)
        longest = 2 * len(title.encode())

        def score(box: Box) -> int:
            if box.size > 400 or (box.tag != "h1" and not _TITLE_SHARE * len(title) < box.size < longest):
                return 0
            text = _squash(box.element.text)
            if not box.plain and box.element.select_one(_HOME):
                return 0
            repeated = len(text) if text in title else 0
            if box.tag == "h1" and (box.plain or repeated > _TITLE_SHARE * len(title)):
                return repeated + 8
            return repeated + (box.tag in HEADINGS) if repeated > _TITLE_SHARE * len(title) else 0

        titles = [box for box in self.titles if box.tag not in ("h4", "h5") and score(box)]
        titles = [box for box in titles if not box.element.closest(_ELSEWHERE)] or titles
        best = max(titles, key=score, default=None)
        if not best or best.tag == "h1":
            return best
        # "Class Tide" outranks its constructor, "Tide".
        words = _squash(best.element.text)
        return next((box for box in titles if box.tag == "h1" and words in _squash(box.element.text)), best)

    def _find_notes(self) -> set[Box]:
        body = self.root.element
        names = {mark.attr("href", "")[1:] for mark in body.select(_NOTE_MARK)} - {""}
        notes: set[Box] = set()
        for target in body.select("[id], a[name]") if names else ():
            if (target.attr("id", "") or target.attr("name", "")) in names:
                box = self._boxes.get(target) or self._boxes.get(target.parent)
                notes.update(box.lineage() if box else ())
        return notes


def prose_in(boxes: Iterable[Box]) -> int:
    return sum(box.prose for box in boxes)


def _is_data(table: Element) -> bool:
    return table.select_one("th + th") is not None and table.select_one("table") is None


def _squash(text: str) -> str:
    return "".join(text.casefold().split()).strip("¶#")
