"""A page as a list of short blocks. A heading, term or table header "owns" the blocks under it."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from search_failover.text import soft_end
from search_failover_local.passages.links import past_link

BLOCK_CHARS = 450
PAGE_MARK = re.compile(r"\[Page \d+\]")
SENTENCE_ENDS = (".\n", "。\n", "。", ". ", "\n", "；", "，", ", ", " ")
_FREE_STEPS, _CHARS_A_STEP = 4000, 60


def block_size(sample: str) -> int:
    """How long a block of such text may be: a Chinese character says more than a letter."""
    is_dense = not sample.isascii() and len(sample.encode(errors="replace")) > 2 * len(sample)
    return BLOCK_CHARS // 2 if is_dense else BLOCK_CHARS


def is_too_dense(steps: int, position: int) -> bool:
    """Whether a page has so many tiny blocks that, to bound the time, some must be read as plain text."""
    return steps > _FREE_STEPS + position // _CHARS_A_STEP


class Kind(Enum):
    TEXT = auto()
    CODE = auto()
    ROWS = auto()
    HEADING = auto()
    TERM = auto()
    """A definition's term, or a line above deeper ones: an option, a signature, a key."""
    ITEM = auto()
    """A list's item, which owns what is indented under it but is no name for it."""
    HEADER = auto()
    """The names of a table's columns."""


@dataclass(slots=True)
class Blocks:
    """The blocks of `text`, as columns. They leave no gaps, and what one owns comes right after it."""

    text: str
    starts: list[int] = field(default_factory=list)
    kinds: list[Kind] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    """The index of each block's owner, or -1."""
    reaches: dict[int, int] = field(default_factory=dict)
    """For each owner, the index after the last block under it."""
    fences: dict[int, str] = field(default_factory=dict)
    """For each block that starts inside fenced code, the line that opened the code."""

    def __len__(self) -> int:
        return len(self.starts)

    def add(self, start: int, kind: Kind, owner: int) -> int:
        self.starts.append(start)
        self.kinds.append(kind)
        self.owners.append(owner)
        return len(self.starts) - 1

    def add_pieces(self, start: int, end: int, kind: Kind, owner: int, marks: tuple[str, ...]) -> None:
        """Add a stretch of any length, cut after `marks`."""
        self.add(start, kind, owner)
        size = block_size(self.text[start : min(end, start + 100)])
        while end - start > size:
            # The last two pieces are evened out, so that neither is a scrap.
            start = soft_end(self.text, start, min(size, (end - start) * 2 // 3), marks)
            start = past_link(self.text, start, end) if kind is not Kind.CODE else start
            if start == end:
                break
            self.add(start, kind, owner)

    def finish(self) -> "Blocks":
        for index in range(len(self) - 1, -1, -1):
            if (owner := self.owners[index]) >= 0 and owner not in self.reaches:
                self.reaches[owner] = self.reaches.get(index, index + 1)
        return self

    def split(self, index: int, offset: int) -> "Blocks":
        """A copy in which a block that owns nothing is cut in two at `offset`."""
        after = index + 1
        fences = {block + (block > index): opening for block, opening in self.fences.items()}
        if self.kinds[index] is Kind.CODE:
            fences[after] = self.fences.get(index) or self.fences.get(after) or "```"
        owners = [owner + (owner > index) for owner in self.owners]
        starts = [*self.starts[:after], offset, *self.starts[after:]]
        kinds = self.kinds[:after] + self.kinds[index:]
        return Blocks(self.text, starts, kinds, owners[:after] + owners[index:], fences=fences).finish()

    def end(self, index: int) -> int:
        return self.starts[index + 1] if index + 1 < len(self.starts) else len(self.text)

    def source(self, index: int) -> str:
        return self.text[self.starts[index] : self.end(index)]

    def entry(self, index: int) -> range:
        """A block and all that it owns."""
        return range(index, self.reaches.get(index, index + 1))

    def size(self, blocks: range) -> int:
        return self.end(blocks[-1]) - self.starts[blocks.start]

    def lineage(self, index: int) -> list[int]:
        """The owners of a block, innermost first."""
        owners = []
        while (index := self.owners[index]) >= 0:
            owners.append(index)
        return owners
