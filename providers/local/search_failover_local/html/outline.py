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
SENTENCE = 80
"""The size from which a block's text counts as prose rather than as a label."""


class Box:
    """An element and the sizes of its text, in UTF-8 bytes: a Chinese character says more than a letter.

    `size` is all the text inside, `linked` the part in links, and `prose` the part in sentences and code.
    `block` is the nearest box that starts a new line, and `own` the unlinked text directly in a block.
    `children` leaves out elements with no text.
    """

    __slots__ = (
        "block",
        "children",
        "element",
        "has_paragraphs",
        "linked",
        "own",
        "parent",
        "prose",
        "size",
        "tag",
    )

    def __init__(self, element: Element, tag: str, parent: "Box | None") -> None:
        self.element = element
        self.tag = tag
        self.parent = parent
        self.children: list[Box] = []
        self.size = self.linked = self.prose = self.own = 0
        self.has_paragraphs = False
        self.block: Box = parent.block if parent and tag in INLINE else self

    @property
    def plain(self) -> int:
        return self.size - self.linked

    @property
    def mostly_prose(self) -> bool:
        return self.prose * 2 > self.size

    @property
    def kind(self) -> tuple[str, str]:
        """Tag and first class, which the items of one template share."""
        return self.tag, self.element.attr("class", "").strip().partition(" ")[0]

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

    def drop(self) -> None:
        """Take the element out of the page, and its text out of every sum."""
        self.element.extract()
        size, linked, prose = self.size, self.linked, self.prose
        for box in self.lineage():
            box.size -= size
            box.linked -= linked
            box.prose -= prose
        self.children = []


class Outline:
    """The boxes of a page, from `root` down. This is the inner loop of every conversion."""

    def __init__(self, body: Element) -> None:
        self.root = Box(body, "body", None)
        self.boxes: dict[Element, Box] = {}
        self._fill(self.root, body, False)
        if self.root.own >= SENTENCE:
            _count_prose(self.root)

    @property
    def is_rough(self) -> bool:
        """Whether the page is so large that its later parts were each taken whole, and called prose."""
        return len(self.boxes) >= _MOST_BOXES

    def _fill(self, box: Box, element: Element, in_link: bool) -> None:
        for node in element:
            if isinstance(node, Text):
                if text := node.data.strip():
                    size = len(text) if text.isascii() else len(text.encode())
                    box.size += size
                    if in_link:
                        box.linked += size
                    else:
                        box.block.own += size
            elif (tag := getattr(node, "tag", "br")) in _EMPHASIS:  # a comment is as empty as a <br>
                self._fill(box, node, in_link)
            else:
                child = Box(node, tag, box)
                if len(self.boxes) >= _MOST_BOXES or (tag == "table" and _is_bare_data(node)):
                    child.size = child.own = len(node.text.strip().encode())
                else:
                    self._fill(child, node, in_link or (tag == "a" and _is_link(child)))
                if child.size:
                    if child.own >= SENTENCE or tag == "pre":
                        _count_prose(child)
                    self.boxes[node] = child
                    box.children.append(child)
                    box.size += child.size
                    box.linked += child.linked
                    box.prose += child.prose


def _is_link(anchor: Box) -> bool:
    """A heading that points to itself, or back to the table of contents, is still plain text."""
    target = anchor.element.attr("href", "")
    return target != "" and not (target[0] == "#" and anchor.block.tag in HEADINGS)


def _is_bare_data(table: Element) -> bool:
    return table.select_one("th") is not None and table.select_one("a, div, span, table") is None


def _count_prose(box: Box) -> None:
    box.prose += box.own
    (box.parent if box.parent and box.tag in ("p", "pre") else box).has_paragraphs = True
