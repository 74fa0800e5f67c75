"""Searches and cuts that every reader of a page needs."""

import re
from collections.abc import Iterator

WINDOW = 200_000
"""The most that a regular expression is given at once, because it keeps every other thread waiting."""

LINE_ENDS = ("\n", "。", ". ", " ")
SENTENCE_ENDS = (".\n", "。\n", "。", ". ", "\n", "；", "，", ", ", " ")

_LONGEST_LINK = 2000

# A fence may open on the line of a list item's marker, or of a definition's.
_FENCE = re.compile(r"\n[ \t]*+(?:(?:[-*+:]|\d{1,9}[.)]) ++)*+(`{3,}+|~{3,}+)([^\n]*)")
# Without a path or a known ending, `handlers[name](a.b)` is no link.
_AFTER_BRACKET = r"""((?:[^][\n]++ | \[[^][\n]{0,200}+\](?:\([^()\s]*+\))?)*+) \]
    \( (?=<|[^()\s]*?[/\#]|mailto:|[\w-]++\.(?:md|html?|rst|pdf)\b)
       (?:<[^<>\n]*+> | (?:[^()\s]++|\([^()\s]*+\))++) (?:\ "[^"\n]*+")? \)"""
# The groups are what stays: a link's words, and all of inline code. Each branch opens with a plain character,
# which makes the search several times quicker.
_LINK = re.compile(rf"`(?<=(`))([^`\n]{{1,200}}+`) | !\[{_AFTER_BRACKET} | \[{_AFTER_BRACKET}", re.VERBOSE)


def line_matches(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """The matches of a pattern that starts with a line feed and stays within one line."""
    while 0 <= start < end:
        stop = text.find("\n", start + WINDOW, end)
        yield from pattern.finditer(text, start, stop if stop >= 0 else end)
        start = stop


def fence_end(text: str, marks: str, start: int) -> int:
    """Where the fenced code ends whose opening line ends at `start`."""
    for fence in line_matches(_FENCE, text, start, len(text)):
        if fence[1].startswith(marks) and fence[0].strip() == fence[1]:
            return fence.end()
    return len(text)


def outside_code(markdown: str) -> Iterator[tuple[int, int]]:
    """The spans between fenced blocks."""
    text, start = f"\n{markdown}", 0
    for fence in line_matches(_FENCE, text, 0, len(text)):
        if fence.start() >= start and "`" not in fence[2]:
            yield start, fence.start()
            start = fence_end(text, fence[1], fence.end()) - 1
    yield start, len(markdown)


def soft_end(text: str, start: int, limit: int, marks: tuple[str, ...] = LINE_ENDS) -> int:
    """Where to break inside one long block: after the first kind of mark that its second half has."""
    for mark in marks:
        if (found := text.rfind(mark, start + limit // 2, start + limit)) >= 0:
            return found + len(mark)
    return start + limit


def past_link(markdown: str, cut: int, end: int) -> int:
    """`cut`, or the end of the link that it would break."""
    opening = markdown.rfind("[", max(0, cut - _LONGEST_LINK), cut)
    link = _LINK.match(markdown, opening, min(end, cut + _LONGEST_LINK)) if opening >= 0 else None
    return max(cut, link.end()) if link else cut


def without_targets(markdown: str) -> str:
    """Links and images as their words alone."""
    for _ in ("the link", "an image inside it"):
        if "](" in markdown:
            markdown = "".join(filter(None, _LINK.split(markdown)))
    return markdown
