"""What a page says about the pages that it links to."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import urljoin

from search_failover import Page

_LINK = re.compile(
    r"\[((?:[^][\n]|\[[^][\n]{0,100}+\]){0,300}+)\]\(<?((?:[^()\s<>]|\([^()\s]{0,200}+\)){1,2000}+)"
)
_TARGET = re.compile(r"\]\((?:[^()\s]++|\([^()\s]*+\)){0,20}+\)")
_AROUND_CHARS = 160
_LONGEST_ENTRY = 2000
MOST_MENTIONS = 50_000


class Mention(NamedTuple):
    """Words that describe the page at `url`."""

    url: str
    words: str
    """The link's own words, or the title that an index gives."""
    around: str = ""
    """The rest of its sentence, list item or index entry."""


def mentions_on(page: Page, url: str) -> list[Mention]:
    """The links of a page's content with their surroundings, and then those of its menus."""
    mentions = mentions_in(page.markdown, url)
    in_content = {mention.url for mention in mentions}
    menus = (Mention(link.url, link.text) for link in page.links or () if link.url not in in_content)
    return [*mentions, *islice(menus, MOST_MENTIONS)]


def mentions_in(markdown: str, url: str) -> list[Mention]:
    """The links of some Markdown that was found at `url`."""
    return list(islice(_mentions(markdown.split("\n"), url), MOST_MENTIONS))


def absolute(link: str, base: str) -> str:
    """The whole address, or nothing if the link is not one."""
    try:
        return link if link.startswith(("https://", "http://")) else urljoin(base, link)
    except ValueError:
        return ""


def _mentions(lines: list[str], url: str) -> Iterator[Mention]:
    term = ""
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        # An index is often a definition list: a term on one line, and its links or summary below it.
        is_definition = line.startswith((": ", "  "))
        if not is_definition:
            term = _opening(line)
        if "](" not in line:
            continue
        summary = _opening(below) if below.lstrip().startswith(": ") else ""
        entry = f"{term if is_definition else ''} {summary}"
        links = list(islice(_LINK.finditer(line), MOST_MENTIONS))
        starts = [0, *(link.end() for link in links)]
        ends = [*(link.start() for link in links[1:]), len(line)]
        for link, start, end in zip(links, starts, ends, strict=False):
            before = line[max(start, link.start() - _AROUND_CHARS) : link.start()]
            after = line[link.end() : min(end, link.end() + _AROUND_CHARS)]
            yield Mention(absolute(link[2], url), link[1], f"{before} {after} {entry}")


def _opening(line: str) -> str:
    return _TARGET.sub("", line[:_LONGEST_ENTRY])[:_AROUND_CHARS]
