"""Arranges a PDF page's words into paragraphs, headings, lists, code and tables, in reading order.

liteparse says where each block lies and what it is. Its own text is not used: it includes hidden text,
loses some words, and changes dashes and quotes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import median_low
from typing import TYPE_CHECKING, NamedTuple

from search_failover_local.pdf.bookmarks import Bookmark
from search_failover_local.pdf.characters import Word
from search_failover_local.pdf.lines import as_drawn, lines_of, listing, one_line, paragraph
from search_failover_local.pdf.rules import Area, rules_of
from search_failover_local.pdf.table_cells import Table
from search_failover_local.pdf.tables import find_tables

if TYPE_CHECKING:
    from liteparse import AnnotationRect, ParsedPage, TextItem

_LIKE_MARKUP = re.compile(r"^(?=#{1,6} |```|~~~|\[Page \d)", re.MULTILINE)
_ENDS_CODE = re.compile(r"^(?= *```|\[Page \d)", re.MULTILINE)
_BULLET = re.compile(r"^(?:[•●▪■◦○‣∙·\ue000-\uf8ff] ?|[*-] )")
_BAND = 8
_TALLEST = 14_400


class PlacedText(NamedTuple):
    words: list[Word]
    angle: int
    """The degrees clockwise by which the page's text appears turned in a viewer."""


@dataclass(eq=False)
class _Block:
    kind: str
    level: int = 0
    words: list[Word] = field(default_factory=list)
    table: Table | None = None


def escaped(text: str) -> str:
    """Put a backslash before each line that only looks like markup, such as a shell's `#` prompt."""
    return _LIKE_MARKUP.sub(r"\\", text)


def lay_out(
    content: bytes, pages: dict[int, PlacedText], bookmarks: dict[int, list[Bookmark]]
) -> Iterator[tuple[int, str]]:
    """The Markdown of each page, by its index. A page that liteparse fails on is left out."""
    from liteparse import LiteParse, ParseError

    parser = LiteParse(
        ocr_enabled=False,
        quiet=True,
        extract_blocks=True,
        extract_links=False,
        extract_vector_graphics=True,
        keep_headers_footers=True,
        continue_on_page_error=True,
        target_pages=",".join(str(index + 1) for index in pages),
        page_orientation_corrections=[(index + 1, page.angle) for index, page in pages.items() if page.angle],
    )
    bookmark_depth = max((bookmark.level for some in bookmarks.values() for bookmark in some), default=0)
    with suppress(ParseError):
        for parsed in parser.parse(content).pages:
            words = pages[parsed.page_num - 1].words
            blocks = _blocks(parsed, words)
            if bookmarks.get(parsed.page_num - 1):
                _keep_only_large_headings(blocks, words)
            suspected = [block.words for block in blocks if block.kind == "table"]
            code = {word for block in blocks if block.kind == "code" for word in block.words}
            tables = find_tables(words, suspected, code, rules_of(parsed.vector_graphics))
            yield parsed.page_num - 1, _markdown(_with_tables(blocks, tables), bookmark_depth)


def _blocks(parsed: "ParsedPage", words: list[Word]) -> list[_Block]:
    """Put each word in the block whose text lies where the word does."""
    blocks = []
    bands: dict[int, list[tuple[Area, _Block]]] = defaultdict(list)
    for found in parsed.blocks or ():
        blocks.append(block := _Block(found.kind, found.level or 0))
        boxes: list[TextItem | AnnotationRect] = [
            parsed.text_items[index] for index in found.text_item_indices
        ]
        if found.kind == "table" and found.bbox:
            boxes = [found.bbox]
        for box in boxes:
            area = Area(
                box.x - 1,
                max(box.y, 0),
                box.x + box.width + 1,
                min(box.y + box.height, parsed.height, _TALLEST),
            )
            for band in range(int(area.top // _BAND), int(area.bottom // _BAND) + 1):
                bands[band].append((area, block))
    strays: dict[_Block | None, _Block] = {}
    previous, last = None, None
    for word in words:
        x, y = word.middle, word.baseline - word.height / 4
        if near := [(area, block) for area, block in bands.get(int(y // _BAND), ()) if area.holds(x, y)]:
            _, home = min(near, key=lambda it: (it[1].kind == "table", abs(it[0].top + it[0].bottom - 2 * y)))
            last = home
        elif not (previous and _follows(word, previous)):
            # liteparse lost this word, so it follows the block that was drawn before it.
            home = strays.setdefault(last, _Block("unknown"))
        home.words.append(word)
        previous = word
    ordered = [strays.get(None), *(it for block in blocks for it in (block, strays.get(block)))]
    return [block for block in ordered if block and block.words]


def _keep_only_large_headings(blocks: list[_Block], words: list[Word]) -> None:
    """liteparse makes a heading of any line that has a bookmark's words in it. `bookmarks` is stricter."""
    body = median_low([word.height for word in words] or [0])
    for block in blocks:
        if block.kind == "heading" and max(word.height for word in block.words) < 1.05 * body:
            block.kind = "paragraph"


def _follows(word: Word, previous: Word) -> bool:
    return max(abs(word.baseline - previous.baseline), abs(word.left - previous.right)) < word.height


def _with_tables(blocks: list[_Block], tables: list[Table]) -> Iterator[_Block]:
    """Each table takes its words from the blocks that had them, and stands where the first of those did."""
    owners = {word: number for number, table in enumerate(tables) for word in table.words}
    waiting = dict(enumerate(tables))
    for block in blocks:
        before = [word for word in block.words if word not in owners]
        for number in sorted({owners[word] for word in block.words if word in owners} & waiting.keys()):
            table = waiting.pop(number)
            top = min(word.baseline for word in table.words)
            if above := [word for word in before if word.baseline < top]:
                yield _Block(block.kind, block.level, above)
            before = [word for word in before if word.baseline >= top]
            yield _Block("table", table=table)
        if before:
            yield _Block(block.kind, block.level, before)


def _markdown(blocks: Iterable[_Block], bookmark_depth: int) -> str:
    parts, kind_before = [], ""
    for block in blocks:
        lines = lines_of(block.words)
        if block.table:
            text = block.table.markdown()
        elif block.kind in ("table", "unknown"):
            text = escaped(as_drawn(block.words))
        elif block.kind == "heading":
            text = f"{'#' * min(block.level + bookmark_depth, 6)} {one_line(lines)}"
        elif block.kind in ("code", "grid_fallback"):
            text = "```\n" + _ENDS_CODE.sub(r"\\", listing(lines)) + "\n```"
        elif block.kind == "list_item":
            text = _BULLET.sub("- ", escaped(paragraph(block.words)))
        else:
            text = escaped(paragraph(block.words))
        parts += ["\n" if kind_before == block.kind == "list_item" else "\n\n", text]
        kind_before = block.kind
    return "".join(parts[1:])
