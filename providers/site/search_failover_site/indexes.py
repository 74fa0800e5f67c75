"""Reads the files in which a site lists its pages: search indexes, menus, `llms.txt` and sitemaps."""

import html
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile
from typing import Any, NamedTuple

from search_failover_local.passages import Term, Texts
from search_failover_site.links import MOST_MENTIONS, Mention, absolute, mentions_in
from search_failover_site.query import Query, matches_in, share

_MOST_CHARS = 20_000_000
_LOCATION = re.compile(r"<(?:\w{1,10}:(?<!image:)(?<!video:))?loc>\s*+(?:<!\[CDATA\[)?([^<>\]\s]{1,2000}+)")
_SITEMAP_INDEX = re.compile(r"<(?:\w{1,10}:)?sitemapindex")
_MENU_ENTRY = re.compile(r'"([^"\n]{1,200}+)",\s?(?:url:)?"([^"\s]{1,300}?\.html)')
_TAG = re.compile(r"<[^<>]{0,500}+>")
_STRING_OR_BARE_KEY = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|(?<=[{,])(\w++)(?=:)')
# What generators call the fields of a search index's records.
_URL_KEYS = ("location", "href", "url", "path", "permalink", "uri")
_TITLE_KEYS = ("doc", "page", "breadcrumbs", "title", "section")
_TEXT_KEYS = ("text", "content", "body")
_LONGEST_PREFIX = 100
_LENGTH_EFFECT = 0.175


@dataclass(slots=True)
class Index:
    """What one file says about the site's pages."""

    mentions: list[Mention] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    """How well each page's whole text matches the query, from 0 to 1."""
    has_text: bool = False
    """Whether it has the pages' text, and not only their titles or addresses."""
    sitemaps: list[str] = field(default_factory=list)
    """The sitemaps that a sitemap index lists."""


Parser = Callable[[str, str, Query], Index]
"""Takes a file's text, the address that its entries are relative to, and the query."""


class _Section(NamedTuple):
    url: str
    title: str
    text: str


def parsed(parser: Parser, text: str, root: str, query: Query) -> Index:
    """The index, or an empty one if the file is too large or is something else, such as an error page."""
    if len(text) <= _MOST_CHARS:
        with suppress(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
            return parser(text, root, query)
    return Index()


def sitemap(text: str, root: str, query: Query) -> Index:
    urls = [html.unescape(found[1]) for found in islice(_LOCATION.finditer(text), MOST_MENTIONS)]
    urls = urls or [word for word in text.split()[:MOST_MENTIONS] if word.startswith("http")]
    if _SITEMAP_INDEX.search(text, 0, 2000):
        return Index(sitemaps=[absolute(url, root) for url in urls])
    return Index([Mention(absolute(url, root), "") for url in _moved(urls, root)])


def _moved(urls: list[str], root: str) -> list[str]:
    """A mirror or a preview keeps the sitemap of the site that it copies, with that site's addresses."""
    here = root.split("/")[:-1]
    # The folders that the first and the last in order share, all of them share.
    ends = (pick(urls, default="").split("/")[:-1] for pick in (min, max))
    there = [part for part, _ in takewhile(lambda pair: pair[0] == pair[1], zip(*ends, strict=False))]
    if len(there) < 3 or there[1] or there[2] == here[2]:
        return urls
    if there[3 : len(here)] == here[3:] and here[3:]:  # only the host differs
        there = there[: len(here)]
    return [root + url[len("/".join(there)) + 1 :] for url in urls]


def llms_txt(text: str, root: str, query: Query) -> Index:
    return Index(mentions_in(text, root))


def menu(text: str, root: str, query: Query) -> Index:
    """A menu that a script draws, from pairs of a title and an address."""
    entries = islice(_MENU_ENTRY.finditer(text), MOST_MENTIONS)
    return Index([Mention(absolute(entry[2], root), entry[1]) for entry in entries])


def search_index(text: str, root: str, query: Query, *, suffix: str = ".html") -> Index:
    """The data of a site's search box. `suffix` is what Sphinx adds to a page's name to make its address."""
    data = _json_in(text)
    if isinstance(data, dict) and "docnames" in data:
        return _sphinx(data, root, suffix, query)
    if isinstance(data, dict) and "doc_urls" in data:  # mdBook
        records = data["index"]["documentStore"]["docs"]
        data = [record | {"url": data["doc_urls"][int(number)]} for number, record in records.items()]
    if isinstance(data, dict):
        data = data.get("docs") or data.get("items") or list(data.values())
    return _full_text(list(islice(_sections(data), MOST_MENTIONS)), root, query)


def _json_in(script: str) -> Any:
    """The JSON that a file consists of, or that it passes to a function."""
    start = 0 if script.lstrip().startswith("[") else script.index("{")
    text = script[start:].lstrip()
    if script.endswith("JSON.parse('", 0, start):
        text = re.sub(r"\\([\\'])", r"\1", text)
    elif re.match(r"\{\w", text):
        # Before version 5, Sphinx left most keys without quotes.
        text = _STRING_OR_BARE_KEY.sub(lambda found: found[1] or f'"{found[2]}"', text)
    return json.JSONDecoder(strict=False).raw_decode(text)[0]


def _sections(records: Any) -> Iterator[_Section]:
    for record in records:
        urls, titles, texts = (
            [value for key in keys if isinstance(value := record.get(key), str)]
            for keys in (_URL_KEYS, _TITLE_KEYS, _TEXT_KEYS)
        )
        if urls:
            url = urls[0].partition("#")[0]
            yield _Section(url, _TAG.sub("", " ".join(dict.fromkeys(titles))), _TAG.sub(" ", " ".join(texts)))


def _full_text(sections: Sequence[_Section], root: str, query: Query) -> Index:
    """A page scores as its best section."""
    relative = list(dict.fromkeys(section.url for section in sections))
    urls = {url: absolute(moved, root) for url, moved in zip(relative, _moved(relative, root), strict=True)}
    written = [f"{section.title} {section.text}" for section in sections]
    counts = query.counts(Texts(written), written)
    query.learn(counts, len(written))
    weights, usual = query.weights(), sum(map(len, written)) / len(written)
    scores = dict.fromkeys(urls.values(), 0.0)
    for number, match in matches_in(counts).items():
        url = urls[sections[number].url]
        score = share(match.items(), weights) * _brevity(len(written[number]), usual) ** 0.5
        scores[url] = max(scores[url], score)
    mentions = [Mention(urls[section.url], section.title) for section in sections]
    return Index(mentions, scores, has_text=any(section.text for section in sections))


def _sphinx(data: Any, root: str, suffix: str, query: Query) -> Index:
    paths = [name + suffix for name in data["docnames"][:MOST_MENTIONS]]
    urls = [root + re.sub(r"(^|/)index/$", r"\1", path) for path in paths]
    titles = enumerate(_TAG.sub("", title) for title in data["titles"])
    entries = islice(chain(titles, _sphinx_entries(data)), MOST_MENTIONS)
    mentions = [Mention(urls[page], f"{words}") for page, words in entries]

    lengths = Counter(chain.from_iterable(pages for pages in data["terms"].values() if type(pages) is list))
    usual = lengths.total() / max(1, len(lengths))
    # Sphinx takes `max_size` for one word, and `os.path` for two.
    parts = (literal.last_part.lower().removesuffix("()") for literal in query.literals)
    names = [Term(name, name, name, name) for name in parts if "_" in name]
    sums: dict[int, float] = defaultdict(float)
    whole = 0.0
    for term in (*query.terms, *names):
        if pages := _sphinx_pages(data, term):
            rarity = math.log(1 + len(urls) / len(pages))
            whole += rarity
            for page in pages:
                sums[page] += rarity
    scores = {
        url: sums[page] / (whole or 1) * _brevity(lengths[page], usual) for page, url in enumerate(urls)
    }
    return Index(mentions, scores, has_text=True)


def _sphinx_entries(data: Any) -> Iterator[tuple[int, str]]:
    """The page and the words of each heading, documented object and entry of the general index."""
    for title, places in data.get("alltitles", {}).items():
        yield from ((place[0], title) for place in places)
    for prefix, members in data.get("objects", {}).items():
        if isinstance(members, dict):
            yield from ((place[0], f"{prefix[-_LONGEST_PREFIX:]}.{name}") for name, place in members.items())
        else:
            yield from ((member[0], f"{prefix[-_LONGEST_PREFIX:]}.{member[4]}") for member in members)
    for entry, places in data.get("indexentries", {}).items():
        # An entry with parentheses repeats one of the objects.
        if "(" not in entry:
            yield from ((place[0], entry) for place in places)


def _sphinx_pages(data: Any, term: Term) -> set[int]:
    """The pages that have a term. Sphinx's stemmer varies by version and language, and may cut more."""
    word = term.word
    shorter = (word[:length] for length in range(len(word) - 1, max(3, len(word) - 6), -1))
    for spellings in ((term.stem, word, word[:-1] + "i"), *zip(shorter)):
        found = [data[table].get(each, []) for table in ("terms", "titleterms") for each in spellings]
        if pages := set(chain.from_iterable(each if isinstance(each, list) else [each] for each in found)):
            return pages
    return set()


def _brevity(length: float, usual: float) -> float:
    """A long text has more words by chance, so having the query's says less."""
    return float((max(usual, 1) / max(length, usual, 1)) ** _LENGTH_EFFECT)
