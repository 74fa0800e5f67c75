"""Turns text that a style raises or lowers into `<sup>` and `<sub>`, so that 10⁴ is not read as 104."""

import re

from search_failover_local.html.dom import Element

_SHIFT = re.compile(
    r"""(?ix) (?:vertical-align|font-variant-position|baseline-shift) \s*:\s* (?:
        (?P<sup>super) | (?P<sub>sub\b)
        | (?P<small>(?:text-)?top|[0-9.]*[1-9]) | (?P<small_sub>-[0-9.]*[1-9]))
    | (?<![-\w]) (?: (?P<moved>top\s*:\s*-|bottom\s*:\s*[0-9.]*[1-9])
        | (?P<moved_sub>top\s*:\s*[0-9.]*[1-9]|bottom\s*:\s*-))"""
)
_SMALL = re.compile(
    r"(?i)font-size\s*:\s*(?:(?:x+-)?small|0?\.\d+r?em|[4-8]\d(?:\.\d+)?%|[4-9](?:\.\d+)?p[tx])"
)
_NAMED = {
    "sup": ("sup", "super", "superscript", "align-super"),
    "sub": ("subscript", "align-sub"),
}
_CLASS = re.compile(r"(?:span)?\.([A-Za-z][\w-]*)", re.ASCII)
_LONGEST_SHEET = 100_000  # a word processor's export, rather than a site's theme
_SHIFTING_RULE = re.compile(r"vertical-align\s*:\s*(?:su|baseline|-?[0-9.]*[1-9])")
_LONGEST_RULE = 600
_MOST_CLASSES = 200
_LONGEST_RAISED = 40


def mark_raised_text(body: Element, sheets: list[str]) -> None:
    tags = {name: tag for tag, names in _NAMED.items() for name in names} | _classes_in(sheets)
    named = ", ".join(f".{name}" for name in tags)
    for span in body.select(f":is(span, small, font):is({named}, [style*=-align], [style*=position])"):
        by_class = (tags.get(name) for name in span.attr("class", "").split())
        tag = _tag_for(span.attr("style", "")) or next(filter(None, by_class), None)
        is_short = tag and len(span.text) <= _LONGEST_RAISED and not span.select_one("sup, sub")
        if tag and is_short and not span.closest("pre, sup, sub, .katex, .MathJax"):
            span.tag = tag


def _classes_in(sheets: list[str]) -> dict[str, str]:
    """The classes that a style sheet raises or lowers, each with the tag that it stands for."""
    tags: dict[str, str] = {}
    for sheet in sheets:
        for hint in _SHIFTING_RULE.finditer(sheet, 0, _LONGEST_SHEET):
            before = sheet[max(0, hint.start() - _LONGEST_RULE) : hint.start()].rpartition("}")[2]
            selectors, _, style = before.rpartition("{")
            tag = _tag_for(style + sheet[hint.start() : hint.start() + _LONGEST_RULE].partition("}")[0])
            for selector in selectors.split(","):
                if tag and (name := _CLASS.fullmatch(selector.strip())) and len(tags) < _MOST_CLASSES:
                    tags[name[1]] = tag
    return tags


def _tag_for(style: str) -> str | None:
    """`super` and `sub` say it outright. Other shifts also line up icons, so the type must be small too."""
    if not (shift := _SHIFT.search(style)):
        return None
    if (kind := shift.lastgroup or "") in ("sup", "sub"):
        return kind
    if not _SMALL.search(style) or (kind.startswith("moved") and "relative" not in style):
        return None
    return "sub" if kind.endswith("sub") else "sup"
