"""How much text, and of what kind, each element of a page holds."""

from collections.abc import Iterator

from search_failover_local.html.dom import Element, texts


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
INLINE = word_set(
    "a abbr b bdi big cite code del em font i ins kbd label mark q s samp small span strong sub sup "
    "time tt u var"
)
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
        "holds_paragraphs",
        "in_link",
        "linked",
        "own",
        "parent",
        "prose",
        "size",
        "tag",
    )

    def __init__(self, element: Element, parent: "Box | None") -> None:
        self.element = element
        self.tag = tag = element.tag
        self.parent = parent
        self.children: list[Box] = []
        self.size = self.linked = self.prose = self.own = 0
        self.holds_paragraphs = False
        self.block: Box = parent.block if parent and tag in INLINE else self
        self.in_link: bool = parent is not None and (
            parent.in_link or (tag == "a" and element.attr("href", "") != "")
        )

    @property
    def plain(self) -> int:
        return self.size - self.linked

    def lineage(self) -> Iterator["Box"]:
        """This box, its parent, and so on up to the body."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent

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
        return self.parent is not None and self.parent.holds_paragraphs

    def drop(self) -> None:
        """Take the element out of the page, and its text out of every sum."""
        self.element.extract()
        size, linked, prose = self.size, self.linked, self.prose
        box: Box | None = self
        while box:
            box.size -= size
            box.linked -= linked
            box.prose -= prose
            box = box.parent
        self.children = []


def measure(body: Element) -> dict[Element, Box]:
    """A box for `body` and for every element in it."""
    boxes = {body: Box(body, None)}
    for element in body.iter_elements():
        boxes[element] = Box(element, boxes[element.parent])
    for element, text in texts(body):
        box = boxes[element]
        size = len(text) if text.isascii() else len(text.encode())
        box.size += size
        if box.in_link:
            box.linked += size
        else:
            box.block.own += size
    for box in reversed(boxes.values()):
        if box.size:
            if box.own >= SENTENCE or box.tag == "pre":
                box.prose += box.own
                (box.parent if box.parent and box.tag in ("p", "pre") else box).holds_paragraphs = True
            box.children.reverse()
            if parent := box.parent:
                parent.children.append(box)
                parent.size += box.size
                parent.linked += box.linked
                parent.prose += box.prose
    return boxes
