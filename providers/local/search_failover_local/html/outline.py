"""How much text, and of what kind, each part of a page holds."""

from collections.abc import Iterator

from search_failover_local.html.dom import Element, Text


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
# No rule asks about these, so they get no box: their text counts for the element around them.
_EMPHASIS = word_set("abbr b bdi big br cite code del em font img ins kbd mark q s samp strong sub tt u var")
INLINE = word_set("a i label small span sup time")
_MOST_BOXES = 15_000
_BLURB = 60
LONGEST_CARD = 1000
SENTENCE = 80
"""The size from which a block's text counts as prose rather than as a label."""


class Box:
    """An element and the sizes of its text, in UTF-8 bytes: a Chinese character says more than a letter.

    `size` is all the text inside, `linked` the part in links, and `prose` the part in sentences and code.
    `teasing` is the part of `linked` that is a heading or a sentence, as on a card rather than in a menu.
    `block` is the nearest box that starts a new line, and `own` the unlinked text directly in a block.
    `children` leaves out elements with no text. `order` grows from the top of the page.
    """

    __slots__ = (
        "_kind",
        "block",
        "children",
        "element",
        "has_paragraphs",
        "linked",
        "order",
        "own",
        "parent",
        "prose",
        "size",
        "tag",
        "teasing",
    )

    def __init__(self, element: Element, tag: str, parent: "Box | None", order: int) -> None:
        self.element = element
        self.tag = tag
        self.parent = parent
        self.children: list[Box] = []
        self.size = self.linked = self.prose = self.own = self.teasing = 0
        self.order = order
        self.has_paragraphs = False
        self._kind: tuple[str, str] | None = None
        self.block: Box = parent.block if parent and tag in INLINE else self

    @property
    def plain(self) -> int:
        return self.size - self.linked

    @property
    def mostly_prose(self) -> bool:
        return self.prose * 2 > self.size

    @property
    def few_links(self) -> bool:
        return self.linked * 2 < self.size

    @property
    def has_sentence(self) -> bool:
        """Prose, or at least a short paragraph."""
        if self.prose or self.plain < SENTENCE / 2:
            return self.prose > 0
        return self.tag == "p" or self.element.select_one("p, dd, th") is not None

    @property
    def kind(self) -> tuple[str, str]:
        """Tag and first class, which the items of one template share."""
        if self._kind is None:
            self._kind = self.tag, self.element.attr("class", "").strip().partition(" ")[0]
        return self._kind

    @property
    def is_first(self) -> bool:
        """Whether no sibling with text comes before."""
        return self.parent is not None and self.parent.children[:1] == [self]

    @property
    def amid_prose(self) -> bool:
        """Whether this stands among paragraphs, where an author put it, rather than among other boxes."""
        return self.parent is not None and self.parent.has_paragraphs

    def lineage(self) -> Iterator["Box"]:
        """This box, its parent, and so on up to the body."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent

    def is_left(self) -> bool:
        """Whether neither this nor a box around it has been dropped."""
        box: Box | None = self
        while box and box.size:
            box = box.parent
        return box is None

    def drop(self) -> None:
        """Take the element out of the page, and its text out of every sum."""
        self.element.extract()
        size, linked, prose, teasing = self.size, self.linked, self.prose, self.teasing
        for box in self.lineage() if self.is_left() else ():
            box.teasing -= teasing
            box.size -= size
            box.linked -= linked
            box.prose -= prose
        self.children = []


class Outline:
    """The boxes of a page, from `root` down. This is the inner loop of every conversion."""

    def __init__(self, body: Element) -> None:
        self.root = Box(body, "body", None, 0)
        self.boxes: dict[Element, Box] = {}
        self._fill(self.root, body, False)
        if self.root.own >= SENTENCE:
            _count_prose(self.root)

    @property
    def is_rough(self) -> bool:
        """Whether the page is so large that its later parts were each taken whole, and called prose."""
        return len(self.boxes) >= _MOST_BOXES

    def close(self) -> None:
        """Unlink the boxes, so that they and the page are freed at once and not by the garbage collector."""
        for box in (self.root, *self.boxes.values()):
            del box.parent, box.block

    def _fill(self, box: Box, element: Element, in_link: bool) -> None:
        boxes, own = self.boxes, 0
        for node in element:
            if type(node) is Text:
                if text := node.data.strip():
                    own += len(text) if text.isascii() else len(text.encode())
            elif not len(node):
                continue
            elif (tag := node.tag) in _EMPHASIS or (tag == "span" and not node.attrs):
                self._fill(box, node, in_link)
            else:
                child = Box(node, tag, box, order := len(boxes))
                if order >= _MOST_BOXES or (tag == "table" and _is_bare_data(node)):
                    child.size = child.own = len(node.text.strip().encode())
                else:
                    self._fill(child, node, in_link or (tag == "a" and _is_link(child)))
                if size := child.size:
                    boxes[node] = child
                    box.children.append(child)
                    box.size += size
                    if child.prose or child.linked or child.own >= SENTENCE or tag == "pre":
                        _add_kinds(box, child)
                else:
                    del child.block
        if own:
            box.size += own
            if in_link:
                box.linked += own
            else:
                box.block.own += own


def _add_kinds(box: Box, child: Box) -> None:
    """Add a child's prose and links to its parent's."""
    if child.own >= SENTENCE or child.tag == "pre":
        _count_prose(child)
    box.prose += child.prose
    if linked := child.linked:
        if child.tag in HEADINGS or (linked >= _BLURB and not child.children):
            child.teasing = linked
        box.linked += linked
        box.teasing += child.teasing


def _is_link(anchor: Box) -> bool:
    """A heading that points to itself, or back to the table of contents, is still plain text."""
    target = anchor.element.attr("href", "")
    return target != "" and not (target[0] == "#" and anchor.block.tag in HEADINGS)


def _is_bare_data(table: Element) -> bool:
    return table.select_one("th") is not None and table.select_one("a, div, span, table") is None


def _count_prose(box: Box) -> None:
    box.prose += box.own
    (box.parent if box.parent and box.tag in ("p", "pre") else box).has_paragraphs = True
    # Some pages write their paragraphs as a run of `<div>`.
    if box.tag == "div" and box.parent and any(other.own >= SENTENCE for other in box.parent.children[-4:-1]):
        box.parent.has_paragraphs = True
