"""Finds the address at which a thread, a list or an article in several pages continues.

Manuals call their next chapter "next" too, and blogs their next post. So a link counts only if its address
is this page's own with a later page number, or if a row of page numbers shows it to be.
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urldefrag, urlsplit

from search_failover_local.html.dom import Document, Element, absolute_url, texts

_LABEL = re.compile(
    r"""\W*+(page\s*)?[0-9]{1,6}\W*
    | \W*+(next|older|(show|load|view|see)?\ ?more|weiter|nächste|suivante?|siguiente|próxim[ao]|successiva
        | volgende|далее|впер.д|следующая|下一?[页頁]|[后後][页頁]|次へ|次のページ|다음)(\ \w+){0,2}\W*
    | [>\u203a»→]{1,2}""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER = re.compile(r"(?i)\W*(?:page\s*)?([0-9]{1,6})\W*")
_PAGE_KEY = re.compile(
    r"(?i)(.*[-_\[])?((cur(rent)?)?page(d|[-_]?(no|num|number|index))?|pg|pgn|pn|pagina|seite"
    r"|start|offset|skip)\]?"
)
_CURSOR_KEY = re.compile(r"(?i)(.*[-_])?(after|before|cursor|marker|next|(page|continuation)_?token|max_id)")
_PAGE_IN_PATH = re.compile(r"(?i)[-_/,](?<!comment-)(?:page|pagina|seite)[-_/=]?([0-9]{1,6})(?=/?$|\.\w+$)")
_ENDING = re.compile(r"(/index)?\.(s?html?|php|aspx?)$|/$")
_NUMBERING = re.compile(r"(?i)(?<![a-z])(pages?|pg?|pn|index|list)(?![a-z])|[\W\d_]")
_CHAPTER = re.compile(r"(?i)(?<![a-z])(ch|chap|chapter|lesson|sect?|section|node|episode)[-_/=]?\d+\D*$")
_PAGE_OF_PAGES = re.compile(r"(?i)\bpage\s+\d+\s*(of|/)\s*\d+|第\s*\d+\s*/\s*\d+\s*[页頁]")
_CURRENT = "[aria-current], [class*=active i], [class*=current i], [class*=selected i]"
_NO_PAGER = "pre, [class*=calendar], [id*=calendar], .comment-navigation, .comments-pagination"
_LONGEST_LABEL = 40
_MOST_CANDIDATES = 30
_MOST_LINKS = 1500
_WRAPPERS = 3
_MOST_PAGER_TEXTS = 120


class _Address(NamedTuple):
    """A URL, split into the document that it names and the place in that document."""

    document: tuple[str, str]
    """The host and the path, without a page number."""
    query: dict[str, str]
    """The parameters that do not say where the page starts."""
    number: int | None
    cursor: str | None


def next_page(document: Document, url: str) -> str | None:
    """Call this before menus are removed, since a pager is usually one."""
    root = document.root
    labelled, numbered = _candidates(root)
    if not (labelled or numbered):
        return None
    here = _address(url)
    canonical = root.select_one("head > link[rel=canonical]")
    declared = canonical and absolute_url(canonical.attr("href", ""), document.base_url)
    names = [here, *([_address(declared)] if declared else [])]
    for link, target in _targets(labelled, document.base_url, url):
        there = _address(target)
        is_same = any(_is_same_document(name, there) for name in names)
        if (is_same and _is_later(here, there)) or _is_next_by_number(link, url, target):
            return target
    for link, target in _targets(numbered, document.base_url, url):
        there = _address(target)
        is_renumbered = any(_is_renumbered(name, there) for name in names) and not _CHAPTER.search(target)
        if is_renumbered and _follows_current_number(link, document.base_url, url):
            return target
    return None


def _candidates(root: Element) -> tuple[list[Element], list[Element]]:
    """The links that say "next", and those that show a number."""
    labelled = root.select("[rel~=next], a:is([class*=next], [aria-label*=ext], [title*=ext])")
    labelled = [link for link in labelled if _is_marked_next(link)]
    numbered: list[Element] = []
    for link in _at_ends(list(root.iter_elements("a")), _MOST_LINKS):
        if len(label := link.text.strip()) < _LONGEST_LABEL and _LABEL.fullmatch(label):
            (numbered if _NUMBER.fullmatch(label) else labelled).append(link)
    return labelled, numbered


def _at_ends(links: list[Element], count: int) -> list[Element]:
    """The first and the last links, since a pager is near the start or the end of a long page."""
    return links if len(links) <= 2 * count else links[:count] + links[-count:]


def _is_marked_next(link: Element) -> bool:
    marks = " ".join(link.attr(name, "")[:200] for name in ("rel", "class", "aria-label", "title"))
    return "next" in marks.lower()


def _targets(links: list[Element], base_url: str, url: str) -> Iterator[tuple[Element, str]]:
    """Each link that leads to another page, with its address."""
    for link in _at_ends(links, _MOST_CANDIDATES):
        href = link.attr("href", "").strip().partition("#")[0]
        target = absolute_url(href, base_url) if href else None
        if (
            target
            and target.startswith("http")
            and target != urldefrag(url).url
            and not link.closest(_NO_PAGER)
        ):
            yield link, target


def _address(url: str) -> _Address:
    parts = urlsplit(url)
    path, query, number, cursor = unquote(parts.path), {}, None, None
    if in_path := _PAGE_IN_PATH.search(path):
        path, number = path[: in_path.start()], int(in_path[1])
    for key, value in parse_qsl(parts.query[:2000]):
        if _PAGE_KEY.fullmatch(key) and re.fullmatch("[0-9]{1,9}", value):
            number = int(value)
        elif _CURSOR_KEY.fullmatch(key):
            cursor = value
        elif key != "count":  # of the items so far, beside a cursor
            query[key] = value
    return _Address((parts.netloc.removeprefix("www."), _ENDING.sub("", path)), query, number, cursor)


def _is_same_document(here: _Address, there: _Address) -> bool:
    """A pager may add parameters, such as a session's, or drop them, but changes none."""
    shared = here.query.keys() & there.query.keys()
    return here.document == there.document and all(here.query[key] == there.query[key] for key in shared)


def _is_later(here: _Address, there: _Address) -> bool:
    if there.cursor:
        return there.cursor != here.cursor
    return (there.number or 0) > (here.number or 0)


def _is_renumbered(here: _Address, there: _Address) -> bool:
    """Whether the two differ only in numbers, wherever the site puts its page number."""
    paths = {_NUMBERING.sub("", address.document[1]) for address in (here, there)}
    changed = [key for key in here.query.keys() & there.query.keys() if here.query[key] != there.query[key]]
    return here.document[0] == there.document[0] and len(paths) == 1 and len(changed) <= 1


def _is_next_by_number(link: Element, url: str, target: str) -> bool:
    """A number that the address does not call a page's, as in `/story/2` or `?p=2`, needs another sign."""
    here, there = _address(url), _address(target)
    if not _is_renumbered(here, there) or _CHAPTER.search(target):
        return False
    if there.document == here.document and "p" in there.query:
        # Alone on a site's front page, `p` is the number of a blog post.
        is_post = "p" in here.query and len(here.query) == 1 and not here.document[1]
        page = here.query.get("p", "1")
        return not is_post and page.isdecimal() and there.query["p"] == str(int(page[:9]) + 1)
    if there.document[1] == f"{here.document[1]}/2":
        return True
    around = [box for box in islice(link.ancestors, _WRAPPERS) if hasattr(box, "tag")]
    return link.tag == "a" and any(
        _PAGE_OF_PAGES.search(" ".join(text for _, text in _pager(box))) for box in around
    )


def _follows_current_number(link: Element, base_url: str, url: str) -> bool:
    """Whether the number before this one in its row is one less, and is shown as the page that is open."""
    for row in islice(link.ancestors, _WRAPPERS):
        found = [(holder, _NUMBER.fullmatch(text)) for holder, text in _pager(row)]
        numbers = [(holder, int(number[1])) for holder, number in found if number]
        for (before, previous), (holder, number) in pairwise(numbers):
            if holder.closest("a") == link:
                return number == previous + 1 and _is_current(before, base_url, url)
    return False


def _pager(row: Element) -> list[tuple[Element, str]]:
    """The texts of an element that is small enough to be a pager, or else none."""
    found = list(islice(texts(row), _MOST_PAGER_TEXTS + 1))
    is_small = len(found) <= _MOST_PAGER_TEXTS and all(len(text) < 2 * _LONGEST_LABEL for _, text in found)
    return found if is_small else []


def _is_current(number: Element, base_url: str, url: str) -> bool:
    link = number.closest("a[href]")
    if (
        not link
        or link.matches(_CURRENT)
        or (link.parent.matches(_CURRENT) and len(link.parent.select("a")) == 1)
    ):
        return True
    return absolute_url(link.attr("href", "").partition("#")[0], base_url) == urldefrag(url).url
