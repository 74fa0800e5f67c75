"""Finds and strips the links in Markdown."""

import re

_LONGEST_LINK = 2000

# Without a path or a known ending, `handlers[name](a.b)` is no link.
_AFTER_BRACKET = r"""((?:[^][\n]++ | \[[^][\n]{0,200}+\](?:\([^()\s]*+\))?)*+) \]
    \( (?=<|[^()\s]*?[/\#]|mailto:|[\w-]++\.(?:md|html?|rst|pdf)\b)
       (?:<[^<>\n]*+> | (?:[^()\s]++|\([^()\s]*+\))++) (?:\ "[^"\n]*+")? \)"""
# The groups are what stays: a link's words, and all of inline code. Each branch opens with a plain character,
# which makes the search several times quicker.
_LINK = re.compile(rf"`(?<=(`))([^`\n]{{1,200}}+`) | !\[{_AFTER_BRACKET} | \[{_AFTER_BRACKET}", re.VERBOSE)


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


def outside_links(markdown: str) -> str:
    """The text without its links, words and all."""
    return _LINK.sub(r"\2", markdown)
