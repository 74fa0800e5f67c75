"""Finds the blocks of Markdown, plain text and source code, and which block owns which.

A heading owns its section, and a table's header its rows. The terms above a line that starts with `: ` own
that definition. Any line owns the more deeply indented lines under it. Where a site has flattened its
definition lists, a short paragraph of code owns everything up to the next such paragraph, rule or heading.
"""

import re
from typing import NamedTuple

from search_failover.text import LINE_ENDS, fence_end, line_matches, soft_end
from search_failover_local.passages.blocks import (
    BLOCK_CHARS,
    PAGE_MARK,
    SENTENCE_ENDS,
    Blocks,
    Kind,
    block_size,
    is_too_dense,
)
from search_failover_local.passages.links import without_targets

_ITEM = r"(?:[-*+•]|\d{1,3}[.)])\ ++"
_BLOCK = re.compile(
    rf"""(?:[ \t]*+\n)*+ (?P<indent>[ \t]*+) (?P<defines>:\ ++)?
    (?: (?P<heading>\#{{1,6}})\ [^\n]*+ (?!\n[ \t]*+\#[ \n])   # not a comment of several lines
      | (?:{_ITEM})*+ (?P<fence>`{{3,}}+|~{{3,}}+) [^`\n]*+ (?![^\n])
      | (?P<table>\|[^\n]*+ \n[ \t]*+\|[-:|\ ]++) (?![^\n])
      | [^\n]{{1,200}}+ \n(?P<underline>={{3,}}+|-{{3,}}+|~{{3,}}+) (?![^\n])
      | (?P<item>{_ITEM})? [^\n]*+
        (?: \n(?P=indent) (?(defines)\ ++) (?(item)\ *+) (?!{_ITEM}|:\ |\#{{2,6}}\ |```|~~~)
            (?!\|[^\n]*+\n[ \t]*+\|[\ :]*-) \S[^\n]*+ )*+
    )""",
    re.VERBOSE,
)
_NO_ROW = re.compile(r"\n(?![ \t]*+\|)")
# Where definition lists were flattened, a term is a short paragraph of names and code.
_LABEL = re.compile(r"--?[A-Za-z]|\*{0,3}`|\*\*\w|(?:\*\w+\* )?[A-Za-z_][\w.]*+(?:\(|$)", re.ASCII)
_MARKED_UP = re.compile(
    r"`[^`]*+`|\*++[^*]*+\*++|\([^()]*+\)|[\w.]++\((?:[^()]|\([^()]*+\))*+\)|[-\w.=<>]*[-_.][-\w.=<>]*|\s",
    re.ASCII,
)
_TARGET = re.compile(r"\]\([^()\s]*+")
_RULE = re.compile(r"-{3,}|\* \* \*")
_CLOSING = (".", "!", "?", "。", "！", "？")
_NO_LABEL = (*_CLOSING, ":", "：", ",", ";", ":**", ".**", "：**", ")*")
_LONGEST_MATCH = 20_000
_LONGEST_TERM = 1500
_LONGEST_LABEL = 200
_LONGEST_UNMARKED = 20
_ROW_CHARS = 200
_LONGEST_ROW = 1800
_DEEPEST = 12
# Ranks: a heading's is its level. An owner lasts until a block at its own indentation has its rank or less.
_LABEL_RANK, _TEXT_RANK, _HANGING_RANK = 7, 8, 9


class _Open(NamedTuple):
    """A block that may own what comes next."""

    indent: int
    rank: int
    block: int


def prose_blocks(text: str) -> Blocks:
    return _Reader(text).read()


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.blocks = Blocks(text)
        self.open = [_Open(-1, 0, -1)]

    def read(self) -> Blocks:
        text, position, steps = self.text, 0, 0
        while position < len(text):
            steps += 1
            if is_too_dense(steps, position):
                self.blocks.add(position, Kind.TEXT, self._owner(0, _TEXT_RANK))
                position = soft_end(text, position, BLOCK_CHARS)
            else:
                position = self._block(position)
        return self.blocks.finish()

    def _block(self, position: int) -> int:
        """Add the next block, and return where the one after it may start."""
        found = _BLOCK.match(self.text, position, position + _LONGEST_MATCH)
        assert found
        start, end = found.start("indent"), found.end()
        words = max(found.end("indent"), found.end("defines"))
        indent, form = words - start, found.lastgroup
        if end == position + _LONGEST_MATCH and words < end:
            end = soft_end(self.text, start, end - start, SENTENCE_ENDS)
        elif self.text.startswith("\n", end):
            end += 1
        if (
            start - position > BLOCK_CHARS or words - start > BLOCK_CHARS
        ):  # a wide blank is no part of its neighbours
            self.blocks.add(position, Kind.TEXT, self._owner(0, _HANGING_RANK))
            return words
        if words == found.end():
            return end
        if form == "fence":
            return self._code(start, found, indent)
        if form == "table":
            return self._table(start, found, indent)
        if form in ("heading", "underline") and end - start <= _LONGEST_TERM:
            level = len(found[form]) if form == "heading" else "=-~".index(found[form][0]) + 1
            self._add_owner(start, Kind.HEADING, indent, level)
        else:
            self._paragraph(start, self.text[words:end].rstrip(), end, indent, form == "item")
        return end

    def _paragraph(self, start: int, words: str, end: int, indent: int, is_item: bool) -> None:
        if self.text.startswith(": ", end + indent) and len(words) <= 10 * _LONGEST_TERM:
            self._add_owner(start, Kind.TERM, indent, _HANGING_RANK, closes=_LABEL_RANK)
        elif len(words) > BLOCK_CHARS // 2 and _is_long(words):
            self.blocks.add_pieces(start, end, Kind.TEXT, self._owner(indent, _TEXT_RANK), SENTENCE_ENDS)
        elif is_item:
            self._add_owner(start, Kind.ITEM, indent, _HANGING_RANK, closes=_TEXT_RANK)
        elif words.endswith(_CLOSING) or PAGE_MARK.fullmatch(words):
            self.blocks.add(start, Kind.TEXT, self._owner(indent, _TEXT_RANK))
        elif not indent and (_is_label(words) or self._opens_section(start, words)):
            self._label(start)
        elif _RULE.fullmatch(words):
            self.blocks.add(start, Kind.TEXT, self._owner(indent, _LABEL_RANK))
        else:
            self._add_owner(start, Kind.TEXT, indent, _HANGING_RANK, closes=_TEXT_RANK)

    def _opens_section(self, start: int, words: str) -> bool:
        """Where rules separate the entries, the short paragraph after one is a title."""
        return len(words) <= _LONGEST_LABEL and self.text.endswith("\n\n---\n\n", 0, start)

    def _label(self, start: int) -> None:
        """Labels in a row, such as an option's short and long forms, are one."""
        above = self.open[-1]
        in_a_row = above.rank == _LABEL_RANK and above.block == len(self.blocks) - 1
        if not in_a_row or start - self.blocks.starts[-1] > _LONGEST_LABEL:
            self._add_owner(start, Kind.TERM, 0, _LABEL_RANK)

    def _code(self, start: int, found: re.Match[str], indent: int) -> int:
        end = fence_end(self.text, found["fence"], found.end())
        first = len(self.blocks)
        self.blocks.add_pieces(start, end, Kind.CODE, self._owner(indent, _TEXT_RANK), ("\n\n", *LINE_ENDS))
        if len(self.blocks) > first + 1:
            opening = self.text[found.start("fence") : found.end()]
            opening = " " * min(found.start("fence") - start, 40) + opening[:60]
            self.blocks.fences.update(dict.fromkeys(range(first + 1, len(self.blocks)), opening))
        return end + 1

    def _table(self, start: int, found: re.Match[str], indent: int) -> int:
        after = line_matches(_NO_ROW, self.text, found.end("table"), len(self.text))
        end = next((line.start() for line in after), len(self.text))
        add_table(self.blocks, start, found.end("table") + 1, end, self._owner(indent, _TEXT_RANK))
        return end + 1

    def _add_owner(self, start: int, kind: Kind, indent: int, rank: int, closes: int = 0) -> None:
        block = self.blocks.add(start, kind, self._owner(indent, closes or rank))
        if len(self.open) <= _DEEPEST:
            self.open.append(_Open(indent, rank, block))

    def _owner(self, indent: int, rank: int) -> int:
        """Close the owners that a new block ends, and return the innermost one left."""
        stack = self.open
        while (top := stack[-1]).indent > indent or (top.indent == indent and top.rank >= rank):
            stack.pop()
        if top.rank == _HANGING_RANK and self.blocks.kinds[top.block] is Kind.TEXT:
            self.blocks.kinds[top.block] = Kind.TERM
        return top.block


def _is_long(words: str) -> bool:
    """Link targets are not shown, so they do not count."""
    size = block_size(words[:100])
    return len(words) > size and (len(words) > _LONGEST_TERM or len(_TARGET.sub("", words)) > size)


def _is_label(words: str) -> bool:
    if not _LABEL.match(words) or words.endswith(_NO_LABEL):
        return False
    if words.isalpha():  # "Note" and "Example" stand within an entry
        return False
    words = without_targets(words)
    is_short = len(words) <= _LONGEST_LABEL and words.count("\n") < 3
    return is_short and len(_MARKED_UP.sub("", words).encode(errors="replace")) <= _LONGEST_UNMARKED


def add_table(blocks: Blocks, start: int, rows: int, end: int, owner: int, *, quoted: bool = False) -> None:
    """Add a header that owns the rows from `rows` to `end`. Short rows go a few to a block."""
    text = blocks.text
    if rows - start <= _LONGEST_TERM:
        owner = blocks.add(start, Kind.HEADER, owner)
        start = rows
    while start < end:
        stop = text.rfind("\n", start, min(end, start + _ROW_CHARS)) + 1
        stop = stop or text.find("\n", start, end) + 1 or end
        # A quoted field may hold line breaks.
        while quoted and stop < min(end, start + _LONGEST_ROW) and text.count('"', start, stop) % 2:
            stop = text.find("\n", text.find('"', stop, start + _LONGEST_ROW) + 1 or stop, end) + 1 or end
        if stop - start > _LONGEST_ROW:
            blocks.add_pieces(start, stop, Kind.ROWS, owner, LINE_ENDS)
        else:
            blocks.add(start, Kind.ROWS, owner)
        start = stop
