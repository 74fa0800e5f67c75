"""Groups placed words into lines, and lines into text."""

import itertools
import re
from math import inf
from operator import attrgetter

from search_failover_local.pdf.characters import LINE_END_HYPHEN, RIGHT_TO_LEFT, Word

Line = list[Word]
"""Words on one baseline, from left to right."""

BULLETS = "•●▪■◦"
_UNSPACED = re.compile("[\u2e80-\u9fff\uff00-\uffef]{2}")
_DASH_AFTER_WORD = re.compile(r"\S[-\u2010]$")
# Text that is narrower than this many times its height is a label or an address, not wrapped prose.
_NARROWEST_PROSE = 9


def lines_of(words: list[Word]) -> list[Line]:
    lines: list[Line] = []
    baseline, height, widest = -inf, 0.0, 0.0
    for word in sorted(words, key=attrgetter("baseline")):
        step = word.baseline - baseline
        if step > 2.7 and step > 0.45 * min(word.height, height):
            lines.append([])
            widest = -inf
        # The widest word is the least likely to be raised or lowered.
        if (width := word.right - word.left) > widest:
            baseline, height, widest = word.baseline, word.height, width
        lines[-1].append(word)
    return [sorted(line, key=attrgetter("left")) for line in lines]


def line_text(line: Line) -> str:
    text = " ".join([word.text for word in line])
    if RIGHT_TO_LEFT.search(text):
        return " ".join(word.text for word in sorted(line, key=attrgetter("order")))
    return text


def is_monospaced(words: list[Word]) -> bool:
    return all(word.is_monospaced for word in words)


def is_wrapped(line: Line, following: Line, width: float) -> bool:
    """Whether the next line's first word would not have fitted on this one, in a column of that width."""
    first = following[0]
    needed = first.height if _UNSPACED.match(first.text) else first.right - first.left + first.height / 2
    return line[-1].right - line[0].left + needed > width


def join(text: str, following: str) -> str:
    """The separator between two lines of one sentence."""
    return "" if _UNSPACED.match(text[-1] + following[0]) or _DASH_AFTER_WORD.search(text[-2:]) else " "


def one_line(lines: list[Line]) -> str:
    texts = list(map(line_text, lines))
    return "".join((join(texts[n - 1], text) if n else "") + text for n, text in enumerate(texts))


def paragraph(words: list[Word]) -> str:
    """The text of a paragraph, which may run on from the foot of one column to the head of the next."""
    columns: list[list[Word]] = []
    right = float("-inf")
    for word in sorted(words, key=attrgetter("left")):
        if word.left - right > word.height / 2:
            columns.append([])
        columns[-1].append(word)
        if word.right > right:
            right = word.right
    lines = lines_of(words)
    pieces = list(map(lines_of, columns)) if len(columns) > 1 else [lines]
    widths = (max(word.right for word in column) - column[0].left for column in columns)
    # Gaps in a single line, or between a label and its value, are not gutters.
    side_by_side = sum(map(len, pieces)) > len(lines)
    if len(lines) == 1 or (
        side_by_side and (len(lines) < 3 or min(widths) < _NARROWEST_PROSE * words[0].height)
    ):
        pieces = [lines]
    if _are_interleaved([line for piece in pieces for line in piece]):
        return as_drawn(words)
    texts = list(map(_unwrapped, pieces))
    if len(pieces) > 1 and (not side_by_side or RIGHT_TO_LEFT.search(texts[0])):
        order = [min(word.order for word in column) for column in columns]
        texts = [text for _, text in sorted(zip(order, texts, strict=True))]
    return " ".join(texts)


def _are_interleaved(lines: list[Line]) -> bool:
    """Whether many lines hold parts of two texts that were drawn apart, such as cells that touch."""
    mixed = sum(abs(line[-1].order - line[0].order) > len(line) + 2 for line in lines)
    return mixed > max(1, len(lines) / 3)


def _unwrapped(lines: list[Line]) -> str:
    """Join the lines that were only wrapped, and keep the breaks that the author made."""
    right = max(line[-1].right for line in lines)
    left = min(line[0].left for line in lines)
    parts = [line_text(lines[0])]
    for line, following in itertools.pairwise(lines):
        text, height = line_text(following), line[0].height
        # An indent counts as filled, and a ragged margin leaves some slack.
        width = right - (left if RIGHT_TO_LEFT.search(text) else line[0].left) - height
        is_close = following[0].baseline - line[0].baseline < 2.2 * height
        wrapped = right - left > _NARROWEST_PROSE * height and is_wrapped(line, following, width)
        wrapped = wrapped and is_close and text[0] not in BULLETS
        wrapped = wrapped and not (is_monospaced(line) and is_monospaced(following))
        parts += [join(parts[-1], text) if wrapped or parts[-1].endswith(LINE_END_HYPHEN) else "\n", text]
    return "".join(parts)


def listing(lines: list[Line]) -> str:
    """Code, with the indents and gaps that its words' places show."""
    words = [word for line in lines for word in line]
    pitch = max(sorted((word.right - word.left) / len(word.text) for word in words)[len(words) // 2], 2)
    margin = min(line[0].left for line in lines)
    texts = []
    for line in lines:
        ends = [margin, *(word.right for word in line)]
        gaps = [min(round((word.left - end) / pitch), 80) for word, end in zip(line, ends, strict=False)]
        texts.append("".join(" " * max(gaps[n], n > 0) + word.text for n, word in enumerate(line)))
    return "\n".join(texts).replace(LINE_END_HYPHEN, "-")


def as_drawn(words: list[Word]) -> str:
    """The words in the order of drawing, which is the best guess for text that has no clear layout."""
    lines: list[Line] = []
    for word in sorted(words, key=attrgetter("order")):
        last = lines[-1][-1] if lines else None
        is_phrase = last and last.is_askew and word.is_askew and word.order == last.order + 1
        if not (is_phrase or (last and abs(word.baseline - last.baseline) <= word.height / 2)):
            lines.append([])
        lines[-1].append(word)
    return "\n".join(" ".join(word.text for word in line) for line in lines)
