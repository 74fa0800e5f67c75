"""A page's blocks and searchable text, remembered for the last few pages."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

from search_failover_local.passages.blocks import Blocks, Kind
from search_failover_local.passages.lazy import lazy
from search_failover_local.passages.links import without_targets
from search_failover_local.passages.prose import prose_blocks
from search_failover_local.passages.records import csv_blocks, json_blocks
from search_failover_local.passages.terms import Texts

_HUMP = re.compile("([a-z])(?=[A-Z])")
_LETTERS = re.compile("[A-Za-z]+")
_LARGEST_REMEMBERED = 2_000_000


class Structure:
    """A parsed page, ready for any query. It is shared between threads, and never changed."""

    def __init__(self, blocks: Blocks, *, is_markdown: bool) -> None:
        self.blocks = blocks
        self.is_markdown = is_markdown

    def from_offset(self, offset: int) -> tuple["Structure", int]:
        """A structure in which a block starts at `offset` or just after, and that block's index."""
        blocks = self.blocks
        index = bisect_right(blocks.starts, offset) - 1
        if index < 0 or blocks.starts[index] == offset:
            return self, max(index, 0)
        if index in blocks.reaches or not blocks.text[offset : blocks.end(index)].strip():
            return self, index + 1
        return Structure(blocks.split(index, offset), is_markdown=self.is_markdown), index + 1

    @lazy
    def titles(self) -> list[int]:
        """The headings and the terms."""
        return [i for i, kind in enumerate(self.blocks.kinds) if kind is Kind.HEADING or kind is Kind.TERM]

    @lazy
    def words(self) -> list[str]:
        """Each block without its link targets."""
        text, starts = self.blocks.text, self.blocks.starts
        words = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]
        if self.is_markdown:
            for index, block in enumerate(words):
                if "](" in block and self.blocks.kinds[index] is not Kind.CODE:
                    words[index] = without_targets(block)
        return words

    @lazy
    def prose(self) -> list[int]:
        """The paragraphs and the items of lists."""
        return [i for i, kind in enumerate(self.blocks.kinds) if kind is Kind.TEXT or kind is Kind.ITEM]

    def blocks_matching(self, pattern: re.Pattern[str]) -> list[int]:
        """The blocks in which a match begins, in the page's lower-case words."""
        text, starts = self._lowered
        indexes: list[int] = []
        while found := pattern.search(text, starts[indexes[-1] + 1] if indexes else 0):
            indexes.append(bisect_right(starts, found.start()) - 1)
        return indexes

    @lazy
    def _lowered(self) -> tuple[str, list[int]]:
        words = [block.lower() for block in self.words]
        return "".join(words), [0, *accumulate(map(len, words))]

    def titles_with(self, needle: str) -> list[int]:
        return [self.titles[number] for number in self._title_texts.having(needle)]

    @lazy
    def _title_texts(self) -> Texts:
        return Texts([self.words[index] for index in self.titles])

    @lazy
    def texts(self) -> Texts:
        searched = self.words.copy()
        for index in self.titles:
            # `autoSetupRemote` is also three words.
            if _HUMP.search(searched[index]):
                humped = " ".join(word for word in _LETTERS.findall(searched[index]) if _HUMP.search(word))
                searched[index] += " " + _HUMP.sub(r"\1 ", humped)
        return Texts(searched)

    @lazy
    def texts_with_targets(self) -> Texts:
        return Texts([self.blocks.source(index) for index in range(len(self.blocks))])


def structure_of(text: str) -> Structure:
    return _remembered(text) if len(text) <= _LARGEST_REMEMBERED else _parse(text)


def _parse(text: str) -> Structure:
    data = json_blocks(text) or csv_blocks(text)
    return Structure(data or prose_blocks(text), is_markdown=not data)


_remembered = lru_cache(maxsize=6)(_parse)
