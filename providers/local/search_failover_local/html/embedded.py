"""Text that a page carries only as data for its scripts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from search_failover_local.html.dom import Element
from search_failover_local.html.facts import NOT_FREE

_ASSIGNED = re.compile(r"""(?:__|[Ss]tate|STATE|[Dd]ata|DATA)['"\]]*\s*=\s*(?:JSON\.parse\()?(?=[{\["])""")
_BODY_KEY = re.compile(
    r"(body|content|html|markdown|^text|(body|full|content)_?text|cooked|rendered|^transcript)$",
    re.IGNORECASE,
)
_NOT_THIS_PAGE = re.compile(
    r"i18n|locale|translat|dictionar|cookie|consent|footer|header|menu|banner|modal|related|recommend|style|css",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"</(p|div|h\d|li|pre|a)>|<(br|img)\b")
_TAG = re.compile(r"<[^<>]*>|\[/?[a-z]+(=[^][]*)?\]|&#?\w+;|\]\([^()\s]*\)")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_SHORTEST = 40
_LONGEST_MESSAGE = 200  # of the interface's own; a post that is shorter has markup or an author
_SAMPLES = 12
_SAMPLE_LETTERS = 16
_SHOWN_SHARE = 0.6
_MOST_PASSAGES = 500
_OPENING = 1000  # of a script, in which its data must start
_MOST_ASSIGNMENTS = 10
_LONGEST_NAME = 80


class Passage(NamedTuple):
    text: str
    is_html: bool
    author: str


def scripts_with_data(root: Element) -> list[str]:
    """No scripts at all, if the page declares its text to be for subscribers."""
    scripts = [script.text for script in root.select("script:not([src])")]
    return [] if any(map(NOT_FREE.search, scripts)) else scripts


def passages_missing_from(shown: str, scripts: list[str]) -> list[Passage]:
    """The bodies of posts and articles in `scripts` that the text `shown` lacks."""
    passages = (passage for script in scripts for data in _data_in(script) for passage in _passages(data))
    distinct = dict.fromkeys(islice(passages, _MOST_PASSAGES))
    known = _letters(shown) if distinct else ""
    missing = [passage for passage in distinct if not _is_among(_letters(passage.text), known)]
    # A page that shows most of its posts was written out whole, and the others are there in another form.
    return missing if 2 * len(missing) >= len(distinct) else []


def is_shown(text: str, shown: str) -> bool:
    return _is_among(_letters(text), _letters(shown))


def _is_among(letters: str, known: str) -> bool:
    """By samples from start to end: a page may show the opening alone, or write it a little otherwise."""
    starts = range(0, len(letters), 1 + len(letters) // _SAMPLES)
    found = sum(letters[start : start + _SAMPLE_LETTERS] in known for start in starts)
    return found >= _SHOWN_SHARE * len(starts)


def _data_in(script: str) -> Iterator[object]:
    script = script.strip()
    starts = (
        [0]
        if script.startswith(("{", "["))
        else [found.end() for found in _ASSIGNED.finditer(script, 0, _OPENING)]
    )
    for start in starts[:_MOST_ASSIGNMENTS]:
        with suppress(ValueError, RecursionError):
            data, _ = json.JSONDecoder(strict=False).raw_decode(script, start)
            yield json.loads(data) if isinstance(data, str) else data


def _passages(data: object) -> Iterator[Passage]:
    pending = [data]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += reversed(node)
        elif isinstance(node, dict):
            # A post often has its text twice, as Markdown and as HTML.
            texts = list(_texts_of(node))
            yield from [text for text in texts if text.is_html] or texts[:1]
            parts = [(key, part) for key, part in node.items() if isinstance(part, dict | list)]
            pending += [part for key, part in reversed(parts) if not _NOT_THIS_PAGE.search(key)]


def _texts_of(post: dict[str, object]) -> Iterator[Passage]:
    for key, text in post.items():
        if isinstance(text, str) and _BODY_KEY.search(key) and not _NOT_THIS_PAGE.search(key):
            # JSON allows half a character.
            passage = Passage(
                text.encode(errors="replace").decode(), bool(_MARKUP.search(text)), _author(post)
            )
            if key == "transcript":
                passage = passage._replace(author="Transcript")
            shortest = 1 if passage.author else _SHORTEST if passage.is_html else _LONGEST_MESSAGE
            is_worded = " " in text or not text.isascii()
            if len(text) >= shortest and is_worded and not text.startswith(("{", "[{")):
                yield passage


def _author(post: dict[str, object]) -> str:
    author = post.get("author") or post.get("user") or post.get("username")
    if isinstance(author, dict):
        author = author.get("login") or author.get("username") or author.get("name")
    return author if isinstance(author, str) and author.isprintable() and len(author) < _LONGEST_NAME else ""


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", _TAG.sub("", text))
