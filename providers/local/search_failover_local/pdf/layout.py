"""Arranges a PDF page's words into paragraphs, headings, lists, code and tables, in reading order.

liteparse says where each block lies and what it is. Its own text is not used: it includes hidden text,
loses some words, and changes dashes and quotes.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, groupby, pairwise
from statistics import fmean, median_low
from typing import TYPE_CHECKING, NamedTuple

from search_failover_local.pdf.bookmarks import Bookmark
from search_failover_local.pdf.characters import Word
from search_failover_local.pdf.lines import (
    BULLETS,
    as_drawn,
    is_monospaced,
    lines_of,
    listing,
    one_line,
    paragraph,
)
from search_failover_local.pdf.rules import Area, rules_of
from search_failover_local.pdf.table_cells import Table, area_of, phrases_of
from search_failover_local.pdf.tables import find_tables

if TYPE_CHECKING:
    from liteparse import AnnotationRect, ParsedPage, TextItem

_LIKE_MARKUP = re.compile(r"^(?=#{1,6} |```|~~~|\[Page \d)", re.MULTILINE)
_ENDS_CODE = re.compile(r"^(?= *```|\[Page \d)", re.MULTILINE)
_BULLET = re.compile(rf"^(?:[{BULLETS}○‣∙·\ue000-\uf8ff] ?|[*-] )")
_BAND = 8
_FEWEST_ROWS = 3
_FARTHEST_MOVE = 50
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
    content: bytes, pages: dict[int, PlacedText], bookmarks: dict[int, list[Bookmark]], deadline: float
) -> Iterator[tuple[int, str]]:
    """The Markdown of each page, by its index. A page that fails, or is not done in time, is left out."""
    bookmark_depth = max((bookmark.level for some in bookmarks.values() for bookmark in some), default=0)
    is_typewritten = (
        fmean([word.is_monospaced for page in pages.values() for word in page.words] or [0]) > 0.9
    )
    for parsed in _parsed(content, pages, deadline):
        if time.monotonic() > deadline:
            return
        words = pages[parsed.page_num - 1].words
        blocks = _blocks(parsed, words)
        if bookmarks.get(parsed.page_num - 1):
            _keep_only_large_headings(blocks, words)
        if not is_typewritten:
            blocks = [part for block in blocks for part in _with_code_apart(block)]
        suspected = [block.words for block in blocks if block.kind == "table"]
        code = {word for block in blocks if block.kind == "code" for word in block.words}
        tables = find_tables(words, suspected, code, rules_of(parsed.vector_graphics))
        blocks = _with_rows_whole(_rejoined(_in_order(_with_tables(blocks, tables))), words)
        yield parsed.page_num - 1, _markdown(blocks, bookmark_depth)


def _parsed(content: bytes, pages: dict[int, PlacedText], deadline: float) -> list["ParsedPage"]:
    """liteparse cannot be interrupted, so it runs in a thread that is abandoned at the deadline."""
    if time.monotonic() > deadline:
        return []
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
    pool = ThreadPoolExecutor(1)
    try:
        return list(pool.submit(parser.parse, content).result(deadline - time.monotonic()).pages)
    except (ParseError, TimeoutError):
        return []
    finally:
        pool.shutdown(wait=False)


def _blocks(parsed: "ParsedPage", words: list[Word]) -> list[_Block]:
    """Put each word in the block whose text lies where the word does."""
    tall = median_low([item.height for item in parsed.text_items] or [0])
    if words and tall > 3 * median_low([word.height for word in words]):
        return [
            _Block("unknown", words=words)
        ]  # the font overstates its height, so liteparse mixes its lines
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
    previous: Word | None = None
    last, home = None, _Block("unknown")
    for word in words:
        if word.is_askew:
            home = strays.setdefault(last, _Block("unknown"))  # or a watermark's words would enter sentences
        elif previous and _continues_line(word, previous):
            pass  # liteparse may take a gap in a line for a gutter
        elif holder := _holder(word, bands):
            home = last = holder
        elif not (previous and _follows(word, previous)):
            # liteparse lost this word, so it follows the block that was drawn before it.
            home = strays.setdefault(last, _Block("unknown"))
        home.words.append(word)
        previous = word
    ordered = [strays.get(None), *(it for block in blocks for it in (block, strays.get(block)))]
    return [block for block in ordered if block and block.words]


def _holder(word: Word, bands: dict[int, list[tuple[Area, _Block]]]) -> _Block | None:
    x, y = word.middle, word.baseline - word.height / 4
    near = [
        (block.kind == "table", abs(area.top + area.bottom - 2 * y), block)
        for area, block in bands.get(int(y // _BAND), ())
        if area.left <= x <= area.right and area.top <= y <= area.bottom
    ]
    return min(near, key=lambda it: it[:2])[2] if near else None


def _keep_only_large_headings(blocks: list[_Block], words: list[Word]) -> None:
    """liteparse makes a heading of any line that has a bookmark's words in it. `bookmarks` is stricter."""
    body = median_low([word.height for word in words] or [0])
    for block in blocks:
        if block.kind == "heading" and max(word.height for word in block.words) < 1.05 * body:
            block.kind = "paragraph"


def _with_code_apart(block: _Block) -> Iterator[_Block]:
    """Make a block of code of the lines that are wholly monospaced, but for the end of a sentence."""
    if block.kind in ("code", "heading") or not any(word.is_monospaced for word in block.words):
        yield block
        return
    lines = lines_of(block.words)
    if block.kind == "table":
        # Among a table's lines, a wholly monospaced one is a row whose other cells are empty.
        others = [line for line in lines if not is_monospaced(line)]
        if len(others) > len(lines) / 4 and any(phrases_of(line, [])[1:] for line in others):
            yield block
            return
    prose = "paragraph" if block.kind == "table" else block.kind
    margin = min(line[0].left for line in lines)
    parts: list[_Block] = []
    for is_code, group in groupby(lines, is_monospaced):
        first, *rest = group
        stands_apart = rest or not parts or first[0].left > margin + 1 or block.kind == "table"
        kind = "code" if is_code and stands_apart else prose
        if not parts or parts[-1].kind != kind:
            parts.append(_Block(kind))
        parts[-1].words += chain(first, *rest)
    yield from parts


def _in_order(blocks: Iterable[_Block]) -> list[_Block]:
    """Move a block back past those that were drawn after it and also lie under it."""
    ordered: list[_Block] = []
    for block in blocks:
        place = len(ordered)
        while place > max(0, len(ordered) - _FARTHEST_MOVE) and _precedes(block, ordered[place - 1]):
            place -= 1
        ordered.insert(place, block)
    return ordered


def _precedes(block: _Block, other: _Block) -> bool:
    if not (block.words and other.words) or block.words[-1].order > other.words[0].order:
        return False
    upper, lower = area_of(block.words), area_of(other.words)
    return upper.bottom < lower.top and upper.left < lower.right and lower.left < upper.right


def _rejoined(blocks: Iterable[_Block]) -> list[_Block]:
    """liteparse cuts a listing at each change of indent, and sometimes a paragraph in mid-sentence."""
    joined: list[_Block] = []
    for block in blocks:
        if joined and block.words and joined[-1].words and _goes_on(joined[-1], block):
            joined[-1].words += block.words
        else:
            joined.append(block)
    return joined


def _goes_on(block: _Block, following: _Block) -> bool:
    if following.kind not in ("code", "paragraph") or block.kind == "heading":
        return False
    last, first = lines_of(block.words[-40:])[-1], lines_of(following.words[:40])[0]
    step = (first[0].baseline - last[0].baseline) / last[0].height
    if block.kind == following.kind == "code":
        return 0.5 < step < 2.5
    is_prose = block.kind in ("paragraph", "list_item") and following.kind == "paragraph"
    is_under = 0.5 < step < 1.4 and abs(first[0].left - last[0].left) < 3 * last[0].height
    is_unfinished = len(last) > 8 and last[-1].text[-1] not in ".:;!?"
    return is_prose and is_under and (is_unfinished or first[0].text[0].islower())


def _follows(word: Word, previous: Word) -> bool:
    return max(abs(word.baseline - previous.baseline), abs(word.left - previous.right)) < word.height


def _continues_line(word: Word, previous: Word) -> bool:
    """Whether the word is a space away from the one drawn before it, or both are on one line of code."""
    is_near = word.left - previous.right < previous.height / 2
    return (is_near or (word.is_monospaced and previous.is_monospaced)) and _is_beside(word, previous)


def _is_beside(word: Word, previous: Word) -> bool:
    is_level = abs(word.baseline - previous.baseline) < previous.height / 2
    return is_level and word.left > previous.left and not (word.is_askew or previous.is_askew)


def _with_rows_whole(blocks: list[_Block], words: list[Word]) -> list[_Block]:
    """Merge the blocks that were drawn row by row across them. Read as columns, values would lose labels."""
    is_prose = cache(lambda block: len(block.words) > 5 * len(lines_of(block.words)))
    homes = {word: block for block in blocks for word in block.words}
    groups: dict[_Block, list[_Block]] = {}
    crossings: list[_Block] = []
    for previous, word in pairwise(words):
        before, block = homes.get(previous), homes.get(word)
        if before is block or not (before and block):
            continue
        if _is_beside(word, previous) and not (is_prose(before) and is_prose(block)):
            crossings.append(block)
            merged = list(dict.fromkeys(groups.get(before, [before]) + groups.get(block, [block])))
            groups |= dict.fromkeys(merged, merged)
    whole, done = [], set[_Block]()
    for block in blocks:
        group = groups.get(block, ())
        if sum(it in group for it in crossings) < _FEWEST_ROWS:
            whole.append(block)
        elif block not in done:
            done.update(group)
            whole.append(_Block("unknown", words=[word for it in group for word in it.words]))
    return whole


def _with_tables(blocks: list[_Block], tables: list[Table]) -> Iterator[_Block]:
    """Each table takes its words from the blocks that had them, and stands where the first of those did."""
    if not tables:
        yield from blocks
        return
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
        if block.table:
            text = block.table.markdown()
        elif block.kind in ("table", "unknown"):
            text = escaped(as_drawn(block.words))
        elif block.kind == "heading":
            text = f"{'#' * min(block.level + bookmark_depth, 6)} {one_line(lines_of(block.words))}"
        elif block.kind in ("code", "grid_fallback"):
            text = "```\n" + _ENDS_CODE.sub(r"\\", listing(lines_of(block.words))) + "\n```"
        elif block.kind == "list_item":
            text = _BULLET.sub("- ", escaped(paragraph(block.words)))
        else:
            text = escaped(paragraph(block.words))
        parts += ["\n" if kind_before == block.kind == "list_item" else "\n\n", text]
        kind_before = block.kind
    return "".join(parts[1:])
