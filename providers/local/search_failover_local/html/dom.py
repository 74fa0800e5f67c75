"""The HTML library. No other module imports it, and they use only what `Element` lists."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Protocol, cast

import turbohtml
from turbohtml import Markdown
from turbohtml import Text as Text
from turbohtml.detect import Detection, detect

from search_failover_local.typography import lowered, raised

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# UTF-8 with a bad byte fits no legacy encoding, and the library's guess would then be windows-1252.
_ON_EVIDENCE = Detection(threshold=0.01)
_SCHEMES = ("http://", "https://", "mailto:", "ftp://")
_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(?::[0-9]+)?(?=/|$)")
_PLAIN_ADDRESS = re.compile(
    r"(?:https?://(?:[a-z0-9-]++\.)++[a-z]++)?(?:/[\w~-][\w~%.-]*+)++/?(?:\?[\w=&%.+-]++)?(?:#[\w.-]++)?",
    re.ASCII,
)
_LONGEST_SUBSCRIPT = 20
_parse = partial(turbohtml.parse, detect_encoding=True, positions=False, allow_declarative_shadow_roots=False)


def _between(before: str, after: str) -> Callable[[turbohtml.Element, str], str]:
    def convert(element: turbohtml.Element, inner: str) -> str:
        inner = _unescaped(element, inner)
        words = inner.strip()
        # Marks around `*args` could not be told from its own.
        if not words or "\n" in words or ("*" in before and "*" in element.text):
            return inner
        return inner.replace(words, before + words + after)

    return convert


def _unescaped(element: turbohtml.Element, inner: str) -> str:
    """Undo the escaping of bars in a cell, since the library escapes what a converter returns."""
    return inner.replace("\\|", "|") if "|" in inner and element.closest("td, th") else inner


def _superscript(element: turbohtml.Element, inner: str) -> str:
    if "](" in inner or "\n" in inner:  # a footnote's link, whose address would pass for a sum
        return _between("^", "")(element, inner)
    return raised(_unescaped(element, inner), _level_text(element.next_sibling))


def _subscript(element: turbohtml.Element, inner: str) -> str:
    inner = _unescaped(element, inner)
    if "](" in inner or "\n" in inner or len(inner) > _LONGEST_SUBSCRIPT:  # small print
        return inner
    return lowered(inner, _level_text(element.previous_sibling), _level_text(element.next_sibling))


def _level_text(neighbour: Any) -> str:
    """The text of a node, unless it is raised or lowered too."""
    return "" if neighbour is None or getattr(neighbour, "tag", "") in ("sup", "sub") else neighbour.text


def _inline_code(element: turbohtml.Element, _: str) -> str:
    code = " ".join(element.text.split())
    ticks = "`" * (1 + max(map(len, re.findall("`+", code)), default=0))
    padding = " " if "`" in code else ""
    return f"{ticks}{padding}{code}{padding}{ticks}" if code else ""


# A model reads the result. Left to itself the library aims at an exact round trip, and so writes
# `snake\_case`, a backslash for an empty line, and raw HTML for emphasis or code that touches other marks.
_STYLE = Markdown(
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
    tables=Markdown.Tables(cell_blocks="text"),
    converters={
        "br": lambda _element, _inner: "\n",
        **dict.fromkeys(("code", "kbd", "samp", "tt"), _inline_code),
        "sup": _superscript,
        "sub": _subscript,
        **dict.fromkeys(("b", "strong"), _between("**", "**")),
        **dict.fromkeys(("em", "i"), _between("*", "*")),
        **dict.fromkeys(("del", "s", "strike"), _between("~~", "~~")),
    },
)


class Element(Protocol):
    """A node of the tree. Equal and hashable by identity; the parser nests it at most 512 deep."""

    tag: str
    text: str

    @property
    def parent(self) -> "Element": ...
    @property
    def ancestors(self) -> Iterator["Element"]: ...
    @property
    def previous_sibling(self) -> "Element | None": ...
    @property
    def inner_html(self) -> str: ...
    @property
    def attrs(self) -> MutableMapping[str, str]: ...
    def __iter__(self) -> Iterator["Element | Text"]: ...
    def __len__(self) -> int: ...
    def attr(self, name: str, default: str, /) -> str: ...
    def iter_elements(self, tags: str | Iterable[str] | None = None, /) -> Iterator["Element"]: ...
    def select(self, selector: str, /) -> list["Element"]: ...
    def select_one(self, selector: str, /) -> "Element | None": ...
    def matches(self, selector: str, /) -> bool: ...
    def closest(self, selector: str, /) -> "Element | None": ...
    def remove(self, selector: str, /) -> object: ...
    def append(self, child: "Element | Text", /) -> None: ...
    def insert(self, index: int, child: "Element", /) -> None: ...
    def insert_before(self, sibling: "Element", /) -> None: ...
    def insert_after(self, sibling: "Element", /) -> None: ...
    def replace_with(self, other: "Element", /) -> None: ...
    def set_inner_html(self, html: str, /) -> None: ...
    def resolve_links(self, base_url: str, /) -> None: ...
    def unwrap(self) -> object: ...
    def extract(self) -> object: ...


class Document(NamedTuple):
    root: Element
    base_url: str
    """What the links are relative to."""
    tree: turbohtml.Document

    @property
    def refresh_url(self) -> str | None:
        """Where a `<meta http-equiv=refresh>` leads within seconds. A later one is only a timer."""
        with suppress(ValueError):  # an address that does not parse
            if (refresh := self.tree.meta_refresh(self.base_url)) and refresh[0] <= 10:
                return refresh[1]
        return None


def parse(content: bytes, charset: str | None, url: str) -> Document:
    try:
        document = _parse(content, encoding=charset or None)
    except (LookupError, ValueError):  # no such charset
        document = _parse(content)
    document.remove("svg > :not(title)")  # often a third of the elements, which each later step would search
    with suppress(ValueError):  # an address that does not parse
        url = document.base_url(url)
    return Document(cast(Element, document.root), url, document)


def decode(content: bytes, charset: str | None) -> str:
    """Text that is not HTML, read as a browser would."""
    declared = None if content.startswith(_BYTE_ORDER_MARKS) else _codec(charset)
    codec = declared or detect(content, _ON_EVIDENCE).codec or "utf-8"
    return content.decode(codec, "replace").removeprefix("\ufeff")


def absolute_url(target: str, base_url: str) -> str | None:
    """The address that `target` leads to from `base_url`. None for a script, inline data or bad syntax."""
    # Most addresses need no resolving, which takes longer than all else that is done to a link.
    if _PLAIN_ADDRESS.fullmatch(target):
        if target[0] != "/":
            return target
        if origin := _ORIGIN.match(base_url):
            return origin[0] + target
    link = turbohtml.Element("a", {"href": target})
    try:
        link.resolve_links(base_url)
    except ValueError:
        return None
    url = cast(Element, link).attr("href", "")
    return url if url[:8].lower().startswith(_SCHEMES) else None


def new_element(tag: str, text: str = "") -> Element:
    return cast(Element, turbohtml.Element(tag, children=[Text(text)] if text else None))


def children(parent: Element) -> list[Element]:
    return list(filter(_is_element, cast(Any, parent)))


def sides(element: Element) -> tuple[Iterator[Element], Iterator[Element]]:
    """The nodes before `element` and those after it, texts included, each with the nearest first."""
    node = cast(Any, element)
    return node.previous_siblings, node.next_siblings


def siblings(element: Element) -> Iterator[Element]:
    return chain(*sides(element))


def elements_before(element: Element) -> list[Element]:
    return list(filter(_is_element, cast(Any, element).previous_siblings))


def element_before(element: Element) -> Element | None:
    return next(filter(_is_element, cast(Any, element).previous_siblings), None)


def element_after(element: Element) -> Element | None:
    return next(filter(_is_element, cast(Any, element).next_siblings), None)


def _is_element(node: Element) -> bool:
    return isinstance(node, turbohtml.Element)


def texts(root: Element) -> Iterator[tuple[Element, str]]:
    """Each run of text that is not blank, stripped, with the element it stands in."""
    for node in cast(turbohtml.Element, root).descendants:
        if type(node) is Text and (text := node.data.strip()):
            yield node.parent, text  # type: ignore[misc]


def first_words(element: Element) -> str:
    """The first run of text that is not blank, found without joining all the others."""
    return next(cast(turbohtml.Element, element).stripped_strings, "")


def to_markdown(root: Element) -> str:
    return cast(turbohtml.Element, root).to_markdown(_STYLE)


def _codec(charset: str | None) -> str | None:
    """The library's codec for a label; None for the many that servers misspell."""
    try:
        return codecs.lookup(f"whatwg-{charset}").name
    except (LookupError, ValueError):
        return None
