"""A page in `fetch`'s other formats: its text without link targets, and a list of its links."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from urllib.parse import unquote, urljoin

from search_failover import Link
from search_failover_local.passages.terms import Texts, terms_of
from search_failover_local.passages.vocabulary import is_vague, synonyms

_FENCE = re.compile(r"[>\s]*+(?:(?:[-*+:]|\d+[.)]) [>\s]*+)*+(`{3,}+(?!.*`)|~{3,}+)(.*)")
_ITEM = re.compile(r"\s*+(?:[-*+:]|\d+[.)])\s")
_WORDS = r"(?:[^][\\`\n]++|\\.|`[^`\n]{0,200}+`|`|\[[^][\n]{0,300}+\](?:\([^()\s]*+\))?){0,40}+"
_TARGET = r"<[^<>\n]*+>|(?:[^()\s\\]++|\\.|\([^()\s]*+\))*+"
_CODE_OR_LINK = re.compile(
    r"(?<!`)(?P<ticks>`{1,4}+)(?!`).{1,2000}?(?<!`)(?P=ticks)(?!`)"
    rf"""|(?P<image>!?)\[(?P<words>{_WORDS})\]\((?P<target>{_TARGET})(?: "[^"\n]{{0,300}}+")?\)"""
)
_DEFINITION = re.compile(r""" {0,3}\[([^]^][^]]*+)\]: ++<?([^\s<>]*[/#.][^\s<>]*+)>?(?: ++["'(].*)?\s*+""")
_ADDRESS = re.compile(r"(?:https?|ftp)://|mailto:", re.IGNORECASE)
_PATH = re.compile(r".*[/#]|[\w-]+\.[a-z]{2,5}$")
_BARE_ADDRESS = re.compile(r"https?://(?:[^\s<>()\[\]`\"'|\\]++|\([^\s()]*+\))++")
_AWKWARD_IN_TARGET = str.maketrans({" ": "%20", "<": "%3C", ">": "%3E"})
# What a term of the query counts for, against its standing in a link's words.
_IN_ADDRESS, _SYNONYM, _VAGUE = 0.7, 0.4, 0.5


def without_links(markdown: str, anchors: Mapping[str, int]) -> tuple[str, dict[str, int]]:
    """The text with each link reduced to its words, and the anchors moved to match. Code stays as it is."""
    before, after = [], []
    for line, is_code in _lines(markdown):
        before.append(len(line))
        after.append(line if is_code else "" if _DEFINITION.fullmatch(line) else _unlinked(line))
    old, new = [0, *accumulate(before)], [0, *accumulate(map(len, after))]
    return "".join(after), {name: new[bisect_right(old, offset) - 1] for name, offset in anchors.items()}


def list_links(markdown: str, url: str, links: Sequence[Link], query: str | None) -> str:
    """One line for each of `links` or, if there are none, for each link in the text. Matches come first."""
    links = links or _links_in(markdown, url)
    if not links:
        return "The page has no links."
    scores = _scores(links, query) if query else {}
    matches = [_line(links[index]) for index in sorted(scores, key=lambda index: (-scores[index], index))]
    others = _pages_first([link for index, link in enumerate(links) if index not in scores], url)
    if not query:
        return "\n".join(others)
    divider = "\nOther links:" if matches else "No link matches the query. All links:"
    return "\n".join([*matches, divider, *others] if others else matches)


def _pages_first(links: Sequence[Link], url: str) -> list[str]:
    """Links to sections go last, so that the first part of a long table of contents has every chapter."""
    listed = {url, *(link.url for link in links)}
    pages, sections = list[str](), list[str]()
    for link in links:
        page, _, fragment = link.url.partition("#")
        # After "#/" or "#!" comes the address of an app's own page.
        is_section = fragment and page in listed and not fragment.startswith(("/", "!"))
        (sections if is_section else pages).append(_line(link))
    return [*pages, "\nLinks to sections:", *sections] if pages and sections else pages or sections


def _lines(markdown: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is in a block of code, fenced or indented."""
    fence, in_list, may_indent = "", False, True
    for line in markdown.splitlines(keepends=True):
        found = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence:
            if found and found[1].startswith(fence) and not found[2].strip():
                fence = ""
            yield line, True
        elif may_indent and not in_list and line.startswith(("    ", "\t")):
            yield line, True
        else:
            fence, may_indent = found[1] if found else "", line.isspace()
            in_list = bool(_ITEM.match(line)) or (in_list and line[0].isspace())
            yield line, bool(fence)


def _is_link(found: re.Match[str]) -> bool:
    """Source code has calls that look like links, such as `handlers[name](a/b)`."""
    if found["ticks"]:
        return False
    target, before = found["target"].strip("<>"), found.string[max(0, found.start() - 1) : found.start()]
    if found["image"] or _ADDRESS.match(target):
        return True
    return bool(_PATH.match(target)) and not (before.isascii() and (before.isalnum() or before in ("]", ")")))


def _unlinked(line: str) -> str:
    return _CODE_OR_LINK.sub(_words, line) if "](" in line else line


def _words(found: re.Match[str]) -> str:
    if not _is_link(found):
        return found[0]
    words = _unlinked(found["words"])
    return f"[image: {words}]" if words and found["image"] else "[image]" if found["image"] else words


def _links_in(markdown: str, url: str) -> list[Link]:
    """The links of a document that is not HTML, each address once."""
    written: dict[str, str] = {}
    for line, is_code in _lines(markdown):
        for target, words in () if is_code else _links_on(line):
            written[target] = max(written.get(target, ""), words, key=len)
    links: dict[str, str] = {}
    for target, words in written.items():
        with suppress(ValueError):
            if (address := urljoin(url, target)).startswith(("http://", "https://")):
                links.setdefault(address, words)
    return [Link(*link) for link in links.items()]


def _links_on(line: str) -> Iterator[tuple[str, str]]:
    if definition := _DEFINITION.fullmatch(line):
        yield definition[2], definition[1]
        return
    if "](" in line:
        for found in _CODE_OR_LINK.finditer(line):
            if _is_link(found) and not found["image"]:
                yield found["target"].strip("<>"), _unlinked(found["words"])
        line = _CODE_OR_LINK.sub(" ", line)
    if "://" in line:
        yield from ((address.rstrip(".,;:!?*"), "") for address in _BARE_ADDRESS.findall(line))


def _line(link: Link) -> str:
    """A link in Markdown, in which nothing that the page says can end the words or the target early."""
    address, words = link.url.translate(_AWKWARD_IN_TARGET), " ".join(link.text.split())
    if words in ("", link.url):
        return f"<{address}>"
    if "(" in address or ")" in address:
        address = f"<{address}>"
    words = words.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return f"[{words}]({address})"


def _scores(links: Sequence[Link], query: str) -> dict[int, float]:
    """Scores the links that match. A rare term counts for more, and so does a link with few other words."""
    words = Texts([link.text for link in links])
    paths = Texts([unquote(link.url.partition("://")[2]) for link in links])
    scores: dict[int, float] = {}
    for term in terms_of(query):
        worth = {index: _SYNONYM for synonym in synonyms(term) for index in words.counts(synonym)}
        worth |= dict.fromkeys(paths.counts(term), _IN_ADDRESS) | dict.fromkeys(words.counts(term), 1.0)
        rarity = math.log(1 + len(links) / (len(worth) + 1)) * (_VAGUE if is_vague(term) else 1)
        for index, share in worth.items():
            scores[index] = scores.get(index, 0) + share * rarity
    return {index: score / (1 + len(links[index].text) / 400) for index, score in scores.items()}
