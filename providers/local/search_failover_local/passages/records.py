"""Finds the blocks of CSV and JSON: rows under their header, and members under their keys."""

import csv
import io
import re
from typing import NamedTuple

from search_failover.text import WINDOW
from search_failover_local.passages.blocks import BLOCK_CHARS, SENTENCE_ENDS, Blocks, Kind, is_too_dense
from search_failover_local.passages.links import without_targets
from search_failover_local.passages.prose import add_table

_SAMPLE_CHARS = 20_000
_SAMPLE_ROWS = 12
_LONGEST_COLUMN_NAME = 60
_DEEPEST = 12
_TABLE_ROW = re.compile(r"[ \t>]*+\|")
_TABLE_HEADER = re.compile(r"^[ \t>:]*+\|(.*)\| *+\n[ \t>]*+\|[-:| ]++$", re.MULTILINE)
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")

_JSON_START = re.compile(
    r'\s{0,100}+(?:\[\s{0,100}+){0,3}(?:\{\s{0,100}+"|(?<=[\[\s])(?<!^\s)"[^"\n]{0,500}",)'
)
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_NESTED = "(?!)"
for _ in range(6):
    _NESTED = rf'[\[{{](?:[^"\[\]{{}}]++|{_STRING}|{_NESTED})*+[\]}}]'
# A member ends with its comma, with its line if it is one of JSON Lines, or at the end of what holds it.
_MEMBER = rf'\s*+(?:[^"\[\]{{}},\n]++|{_STRING}|{_NESTED})++(?:,\n?|\n|(?=[\]}}]))'
_ONE_MEMBER = re.compile(_MEMBER)
_MEMBERS = re.compile(f"(?:{_MEMBER})++")
_OPENING = re.compile(rf"\s*+(?P<key>{_STRING}\s*+:\s*+)?(?P<bracket>[\[{{\"])\n?")
_CLOSING = re.compile(r"\s*+[\]}],?\n?")
_IN_STRING = re.compile(r'(?:[^"\\]++|\\.)*+')
_STRING_END = re.compile(r'"\s{0,100}?,\n?|"')
_RECORD_CHARS = 250
_IDENTITY_CHARS = 120


def csv_blocks(text: str) -> Blocks | None:
    if not (header := _csv_header(text)):
        return None
    blocks = Blocks(text)
    add_table(blocks, 0, text.find("\n") + 1, len(text), -1, quoted=header.delimiter != "\t")
    return blocks.finish()


def columns(markdown: str, offset: int) -> list[str]:
    """The names of the columns, if `offset` is among the rows of a table or of CSV."""
    line = markdown.rfind("\n", 0, offset) + 1
    if header := _csv_header(markdown):
        return header.names if line else []
    if not _TABLE_ROW.match(markdown, line):
        return []
    gap = markdown.rfind("\n\n", 0, line)
    table = _TABLE_HEADER.search(markdown, max(gap, 0), min(line, gap + _SAMPLE_CHARS))
    cells = _BETWEEN_CELLS.split(without_targets(table[1])) if table else []
    names = [cell.strip(" *").replace("\\|", "|") for cell in cells]
    return names if any(names) else []


class _CsvHeader(NamedTuple):
    names: list[str]
    delimiter: str


def _csv_header(text: str) -> _CsvHeader | None:
    """None unless the first rows all have the columns that the first line names."""
    header = text[:_SAMPLE_CHARS].partition("\n")[0]
    delimiter = max(",\t;|", key=header.count)
    if delimiter not in header or header.startswith(("|", "# ")):
        return None
    try:
        reader = csv.reader(io.StringIO(text[:_SAMPLE_CHARS]), delimiter=delimiter)
        rows = [row for row, _ in zip(reader, range(_SAMPLE_ROWS), strict=False)]
    except csv.Error:
        return None
    if len(text) > _SAMPLE_CHARS:
        rows.pop()  # it may have been cut
    if len(rows) < 3 or len(set(map(len, rows))) > 1 or max(map(len, rows[0])) > _LONGEST_COLUMN_NAME:
        return None
    return _CsvHeader(rows[0], delimiter)


def json_blocks(text: str) -> Blocks | None:
    """None unless the text opens as JSON does. Whatever does not parse is cut like prose."""
    if not _JSON_START.match(text):
        return None
    blocks = Blocks(text)
    owners = [-1]
    position = 0
    while position < len(text):
        owner = owners[min(len(owners) - 1, _DEEPEST)]
        if small := _MEMBERS.match(text, position, position + _RECORD_CHARS) or _ONE_MEMBER.match(
            text, position, position + BLOCK_CHARS
        ):
            blocks.add(position, Kind.ROWS, owner)
            position = small.end()
        elif len(owners) > 1 and (closing := _CLOSING.match(text, position, position + BLOCK_CHARS)):
            owners.pop()
            position = closing.end()
        elif not is_too_dense(2 * len(blocks), position) and (
            opening := _OPENING.match(text, position, position + BLOCK_CHARS)
        ):
            position = _open(blocks, opening, owners, owner)
        else:
            blocks.add(position, Kind.TEXT, owner)
            position += BLOCK_CHARS
    return blocks.finish()


def _open(blocks: Blocks, opening: re.Match[str], owners: list[int], owner: int) -> int:
    """Start on a value that is too long for one block, and return where its contents go on."""
    text, position = blocks.text, opening.end()
    block = blocks.add(opening.start(), Kind.TERM, owner)
    if opening["bracket"] == '"':
        end = _string_end(text, position)
        blocks.add_pieces(position, end, Kind.TEXT, block, ("\\n", *SENTENCE_ENDS))
        return end
    owners.append(block)
    # A record in a list has no key, so its first members say which one it is.
    if opening["bracket"] == "{" and not opening["key"]:
        identity = _MEMBERS.match(text, position, position + _IDENTITY_CHARS)
        return identity.end() if identity else position
    return position


def _string_end(text: str, position: int) -> int:
    while (inside := _IN_STRING.match(text, position, position + WINDOW)) and inside.end() > position:
        position = inside.end()
    closing = _STRING_END.match(text, position)
    return closing.end() if closing else min(position + 1, len(text))
