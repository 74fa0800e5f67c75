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
        self.notes = self._find_notes()
        """The footnotes and their ancestors."""

    def select(self, selector: str, within: Box | None = None) -> list[Box]:
        found = map(self._boxes.get, (within or self.root).element.select(selector))
        return [box for box in found if box]

    def spares(self, box: Box) -> bool:
        return box in self.spine or box in self.notes

    def drop(self, boxes: Iterable[Box]) -> None:
        for box in boxes:
            if not self.spares(box):
                box.drop()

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
            if box.linked and (box.element.closest(_HOME) or box.element.select_one(_HOME)) and not box.plain:
                return 0
            repeated = len(text) if text in title else 0
            if box.tag == "h1" and text and (box.plain or repeated > _TITLE_SHARE * len(title)):
                return repeated + 8
            return repeated + (box.tag in HEADINGS) if repeated > _TITLE_SHARE * len(title) else 0

        best = max([box for box in self.titles if box.tag not in ("h4", "h5")], key=score, default=None)
        if not best or not score(best):
            return None
        # "Class Tide" outranks its constructor, "Tide".
        words = _squash(best.element.text)
        fuller = (
            box
            for box in self.titles
            if box.tag == "h1" and score(box) and words in _squash(box.element.text)
        )
        return best if best.tag == "h1" else next(fuller, best)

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
