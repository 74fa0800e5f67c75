"""Where in the Markdown each of a page's fragments leads.

A numbered mark goes into the first words at or after each anchor, travels with them through the conversion,
and is then taken out. Inside words, it changes nothing about how the page is laid out.
"""

import re
from html import unescape
from typing import Any, cast

from search_failover_local.html.dom import Element, Text
from search_failover_local.html.outline import HEADINGS

PERMALINK_MARKS = " \n\t#¶§🔗\u200b\uf0c1"
_NOT_WORDS = f"{PERMALINK_MARKS}\r\f\xa0"
_ANCHOR = "[id], a[name]"
_TITLE = ", ".join(sorted({*HEADINGS, "dt"}))
_IN_CODE = "data-anchor-lines"
_NAME_OR_LINE_END = re.compile(r'(\n)|<\w[^<>]*? (?:id|name)="([^"\n]*+")')
# Control characters, which no reply may hold.
_OPEN, _CLOSE = "\x01", "\x02"
_MARK = re.compile(f"{_OPEN}([0-9]{{1,9}}){_CLOSE}")
_LONGEST_LINE = 2000


def note_anchors_in_code(body: Element) -> None:
    """Code is about to lose its markup, so each block takes note of the names on each of its lines."""
    for pre in list(body.iter_elements("pre")):
        if pre.select_one(_ANCHOR) and not pre.parent.closest("pre"):
            source = cast(Any, pre).inner_html.replace("<br>", "\n").lstrip("\n")
            pre.attrs[_IN_CODE] = unescape("".join(map("".join, _NAME_OR_LINE_END.findall(source))))


def mark_anchors(root: Element) -> list[tuple[str, int]]:
    """Returns each name with the number of its mark. Number 0 is the start of the content."""
    around = (element for element in (root, *root.ancestors) if hasattr(element, "tag"))
    numbered = [(element.attr("id", ""), 0) for element in around]
    anchors = root.select(f"{_ANCHOR}, pre[{_IN_CODE}]")
    for pre in anchors:
        if pre.tag == "pre" and pre.attr(_IN_CODE, ""):
            _mark_code(pre, numbered)
    numbers: dict[Element | Text, int | None] = {}
    # Backwards, so that the search from one empty anchor ends at the next.
    for anchor in reversed(anchors):
        start = anchor.closest(_TITLE) or anchor
        number = numbers[start] = numbers[anchor] = _mark_first_words(start, root, numbers, len(numbered))
        if number is not None:
            numbered.append((anchor.attr("id", ""), number))
            if anchor.tag == "a":
                numbered.append((anchor.attr("name", ""), number))
    return numbered


def _mark_first_words(node: Any, root: Element, numbers: dict[Any, int | None], unused: int) -> int | None:
    """The number on the first text that says anything, from `node` on in the order of the page."""
    while node not in numbers:
        if type(node) is not Text:
            if (child := next(iter(node), None)) is not None:
                node = child
                continue
        elif (text := node.data).strip(_NOT_WORDS):
            node.data = _marked(text, unused)
            numbers[node] = unused
            return unused
        while node != root and node.next_sibling is None:
            node = node.parent
        if node == root:
            return None
        node = node.next_sibling
    return numbers[node]


def _mark_code(pre: Element, numbered: list[tuple[str, int]]) -> None:
    lines = pre.text.split("\n")
    for line, names in enumerate(pre.attr(_IN_CODE, "").split("\n")[: len(lines)]):
        if names:
            number = len(numbered)
            lines[line] = f"{_OPEN}{number}{_CLOSE}{lines[line]}"
            numbered += [(name, number) for name in names.split('"')]
    pre.text = "\n".join(lines)


def _marked(text: str, number: int) -> str:
    words = text.lstrip()
    return f"{text[: -len(words)]}{_OPEN}{number}{_CLOSE}{words}"


def unmarked(text: str) -> str:
    return _MARK.sub("", text) if _OPEN in text else text


def take_anchors(marked: str, numbered: list[tuple[str, int]]) -> tuple[str, dict[str, int]]:
    """The Markdown without its marks, and for each name the start of the line that its mark was on."""
    texts = _MARK.split(marked)
    markdown = "".join(texts[::2])
    starts = {0: 0}
    offset = line_start = 0
    for before, number in zip(texts[::2], map(int, texts[1::2]), strict=False):
        if (line_break := before.rfind("\n")) >= 0:
            line_start = offset + line_break + 1
        offset += len(before)
        starts.setdefault(number, line_start if offset - line_start < _LONGEST_LINE else offset)
    # Of several anchors with one name, a browser goes to the first, which was marked last.
    return markdown, {name: starts[number] for name, number in numbered if name and number in starts}
