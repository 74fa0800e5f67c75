"""Finds the place that a URL's fragment names."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate
from urllib.parse import unquote

from search_failover import Place
from search_failover.text import WINDOW
from search_failover_local.passages.blocks import Kind
from search_failover_local.passages.links import without_targets
from search_failover_local.passages.structure import structure_of

_LINES = re.compile(r"L([0-9]{1,9})(?:C[0-9]+)?(?:-L?([0-9]{1,9})(?:C[0-9]+)?)?")
_END_OF_RANGE = re.compile(r"(?<=[0-9])-L[0-9]+$")
_PAGE = re.compile(r"(?:^|&)page=0*([0-9]{1,9})(?:&|$)")
_USER_CONTENT = "user-content-"
_OWN_ID = re.compile(r"\{ ?:? ?#([^\s{}]+) ?\}")
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")
_NO_LETTER = re.compile(r"[\W_]+")
_LONGEST_LINE = 2000


def locate(markdown: str, fragment: str, anchors: Mapping[str, int] | None) -> Place | None:
    """Where `fragment`, as the URL spells it, leads; None if the page has no such place."""
    name, _, directives = fragment.removeprefix("#").partition(":~:")
    for directive in directives.split("&"):
        if directive.startswith("text=") and (place := _quoted(markdown, directive.removeprefix("text="))):
            return place
    if not name:
        return None if directives else Place(0)
    start = _anchored(name, anchors or {})
    if lines := _LINES.fullmatch(name):
        # In HTML, only the page's own anchors say which lines are meant.
        if not anchors:
            return _lines(markdown, *sorted(int(number) for number in lines.groups(lines[1])))
        start = _anchored(f"L{lines[1]}", anchors) if start is None else start
    if start is None:
        start = _anchored(_END_OF_RANGE.sub("", name), anchors or {})
    if start is None:
        start = _titled(markdown, unquote(name).removeprefix(_USER_CONTENT))
    if start is None or not 0 <= start < len(markdown):
        return Place(0) if name.lower() == "top" else None
    return Place(_line_start(markdown, start))


def _anchored(name: str, anchors: Mapping[str, int]) -> int | None:
    if page := _PAGE.search(name):
        return anchors.get(f"page={page[1]}")
    decoded = unquote(name)
    spellings = (name, decoded, _USER_CONTENT + decoded, decoded.removeprefix(_USER_CONTENT))
    return next((anchors[spelling] for spelling in spellings if spelling in anchors), None)


def _line_start(markdown: str, offset: int) -> int:
    start = markdown.rfind("\n", max(0, offset - _LONGEST_LINE), offset) + 1
    return start if offset - start < _LONGEST_LINE else offset


def _titled(markdown: str, name: str) -> int | None:
    """The heading whose slug this is. Sites differ over punctuation, so a near match will do."""
    structure = structure_of(markdown)
    blocks = structure.blocks
    seen: Counter[str] = Counter()
    letters, near = _letters(name), None
    for index in structure.titles:
        title = without_targets(blocks.source(index)).strip().partition("\n")[0].strip("# ")
        if blocks.kinds[index] is Kind.HEADING:
            slug = _NOT_IN_SLUG.sub("", title.lower()).replace(" ", "-")
            numbered = f"{slug}-{seen[slug]}" if seen[slug] else slug
            if name.lower() == numbered or name in _OWN_ID.findall(title):
                return blocks.starts[index]
            seen[slug] += 1
        if near is None and letters and letters in (_letters(title), _letters(title.partition("(")[0])):
            near = blocks.starts[index]
    return near


def _lines(text: str, first: int, last: int) -> Place | None:
    start = _after_lines(text, 0, first - 1)
    if first < 1 or start >= len(text):
        return None
    return Place(start, _after_lines(text, start, last - first + 1) if last > first else None)


def _after_lines(text: str, start: int, count: int) -> int:
    while start < len(text) and (passed := text.count("\n", start, start + WINDOW)) < count:
        start, count = start + WINDOW, count - passed
    if start >= len(text):
        return len(text)
    window = text[start : start + WINDOW]
    return start + len(window) - len(window.split("\n", max(count, 0))[-1])


def _quoted(markdown: str, directive: str) -> Place | None:
    """The text of `[prefix-,]start[,end][,-suffix]`, compared by its letters: a browser shows no markup."""
    terms = directive.split(",")
    prefix = _letters(unquote(terms.pop(0))) if len(terms) > 1 and terms[0].endswith("-") else ""
    suffix = _letters(unquote(terms.pop())) if len(terms) > 1 and terms[-1].startswith("-") else ""
    first, last = _letters(unquote(terms[0])), _letters(unquote(terms[-1]))
    if not first or not last:
        return None
    structure = structure_of(markdown)
    blocks = [_letters(words) for words in structure.words]
    letters = "".join(blocks)
    is_range = len(terms) > 1
    start = letters.find(prefix + first + ("" if is_range else suffix))
    end = letters.find(last + suffix, start + len(prefix + first)) if is_range else start
    if start < 0 or end < 0:
        return None
    begin = structure.blocks.starts[_holder(blocks, start + len(prefix))]
    return Place(begin, structure.blocks.end(_holder(blocks, end + len(last) - 1)) if is_range else None)


def _holder(blocks: list[str], offset: int) -> int:
    """Which of the blocks, if they were joined, would hold `offset`."""
    return bisect_right(list(accumulate(map(len, blocks))), offset)


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", text.casefold())
