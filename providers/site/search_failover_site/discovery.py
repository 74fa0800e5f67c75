"""Works out which index files a site is likely to have, from its front page and `robots.txt`."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from search_failover import Page
from search_failover_site import indexes
from search_failover_site.links import absolute
from search_failover_site.query import Query
from search_failover_site.scope import Scope

# A file competes with pages for a request. These compare with a page's priority, where a link that has the
# whole query is worth about 1.4.
SURE, _NAMED, _USUAL, _GUESSED = 3.0, 0.9, 0.45, 0.08
_MOST_SITEMAPS = 3
_FEW_LINKS = 30

_SPHINX = re.compile(r"(.*/)(?:_static/(?:documentation_options|doctools)\.js|genindex(?:\.html|/))")
# A script that a generator puts on every page, which shows the site's root, and the index's place under it.
_SCRIPTS = (
    (re.compile(r"(.*/)search/main\.js"), "search/search_index.json"),  # MkDocs
    (re.compile(r"(.*/)assets/javascripts/bundle\.\w+\.min\.js"), "search/search_index.json"),  # Material
    (re.compile(r"(.*/)searcher\.js"), "searchindex.js"),  # mdBook
    (re.compile(r"(.*/)assets/js/just-the-docs\.js"), "assets/js/search-data.json"),
    (re.compile(r"(.*/)assets/documenter\.js"), "search_index.js"),
    (re.compile(r"(.*/)(?:pkgdown\.js|site_libs/quarto-search/quarto-search\.js)"), "search.json"),
)
_SEARCH_INDEX = re.compile(r"(.*/)search[-_]?index(?:[-.]\w+)?\.js(?:on)?")
_DOXYGEN_MENU = re.compile(r"(.*/)(?:menudata|navtreedata)\.js")


class IndexFile(NamedTuple):
    url: str
    parser: indexes.Parser
    root: str
    """What the addresses in it are relative to."""
    priority: float


def index_files(
    scope: Scope, front: Page, url: str, sitemaps: Sequence[str], query: Query
) -> list[IndexFile]:
    """`front` is the page at `url`, and `sitemaps` are those that `robots.txt` names."""
    folder, top = absolute(".", url), f"{scope.origin}/"
    if scope.address(folder) is None:
        folder = f"{scope.origin}{scope.path}/"
    files = list(_shown_by(front, scope))
    if not any(file.priority == SURE for file in files):
        files.append(IndexFile(f"{folder}searchindex.js", indexes.search_index, folder, _GUESSED))
        files.append(IndexFile(f"{folder}search/search_index.json", indexes.search_index, folder, _GUESSED))
    named = sitemap_files(sitemaps, scope, query)
    # The whole site's lists are a long shot, unless the front page offers little else.
    links = sum(bool(scope.address(link.url)) for link in front.links or ())
    offers_little = links < _FEW_LINKS and all(file.priority < SURE for file in files)
    for place, priority in ((folder, _USUAL), (top, _USUAL if offers_little else _GUESSED)):
        files.append(IndexFile(f"{place}llms.txt", indexes.llms_txt, place, priority))
        files.append(
            IndexFile(f"{place}sitemap.xml", indexes.sitemap, place, _GUESSED if named else priority)
        )
    return [*files, *named]


def sitemap_files(urls: Sequence[str], scope: Scope, query: Query) -> list[IndexFile]:
    """The few sitemaps of a list that are likeliest to have the pages wanted, judging by their addresses."""
    here = [url for url in dict.fromkeys(map(scope.on_site, urls)) if url]
    matches = query.near_matches(here)
    folders = [name for name in scope.path.split("/") if name]

    def promise(number: int) -> tuple[int, int]:
        return sum(name in here[number][len(scope.origin) :] for name in folders), len(
            matches.get(number, ())
        )

    chosen = sorted(range(len(here)), key=promise, reverse=True)[:_MOST_SITEMAPS]
    return [
        IndexFile(here[number], indexes.sitemap, absolute(".", here[number]), _NAMED / place)
        for place, number in enumerate(chosen, 1)
    ]


def _shown_by(front: Page, scope: Scope) -> Iterator[IndexFile]:
    links = [url for link in front.links or () if (url := scope.on_site(link.url))]
    scripts = [url.partition("?")[0] for script in front.scripts if (url := scope.on_site(script))]
    if sphinx := next(filter(None, map(_SPHINX.fullmatch, scripts + links)), None):
        root = sphinx[1]
        has_files = any(link.startswith(root) and link.endswith(".html") for link in links)
        parser = partial(indexes.search_index, suffix=".html" if has_files else "/")
        yield IndexFile(f"{root}searchindex.js", parser, root, SURE)
        return
    for script in scripts:
        if found := _SEARCH_INDEX.fullmatch(script):
            yield IndexFile(script, indexes.search_index, found[1], SURE)
        elif found := _DOXYGEN_MENU.fullmatch(script):
            yield IndexFile(script, indexes.menu, found[1], SURE)
        for pattern, place in _SCRIPTS:
            if found := pattern.fullmatch(script):
                yield IndexFile(found[1] + place, indexes.search_index, found[1], SURE)
    for link in links:
        if link.endswith("/llms.txt"):
            yield IndexFile(link, indexes.llms_txt, absolute(".", link), _NAMED)
