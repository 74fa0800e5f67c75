"""A damaged `robots.txt`, sitemap or index never costs more than its own help."""

import json
import os
import random

import pytest

from search_failover import Context, Options, Page, PageNotFound, PageRefused, SearchRequest
from search_failover_site import Site
from tests.site.pages import ANSWER, HOME, QUERY
from tests.site.test_finding import MDBOOK, MDBOOK_QUOTED, MKDOCS, OLD_SPHINX, OWN_SITEMAP, SPHINX

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 8))
RICH_SPHINX = SPHINX | {
    "alltitles": {"Feeding": [[1, "feeding"]]},
    "objects": {"zoo": [[1, 0, 1, "", "quokka"]], "old": {"quokka": [1, 0, 1, ""]}},
    "indexentries": {"quokka": [[1, "x"]]},
}
FILES = [
    (
        "/robots.txt",
        f"User-agent: *\nDisallow: /a*b$\nAllow: /%7E\nCrawl-delay: 1\nSitemap: {HOME}/map.xml\n",
    ),
    ("/sitemap.xml", OWN_SITEMAP),
    ("/sitemap.xml", f"<sitemapindex><loc>{HOME}/sitemap.xml</loc><loc>{HOME}/b.xml</loc></sitemapindex>"),
    ("/llms.txt", f"# Zoo\n\n- [Quokka](q.md): feeding\n- [Wombat]({HOME}/w?a=(1))\n"),
    ("/searchindex.js", json.dumps(RICH_SPHINX)),
    ("/searchindex.js", f"Search.setIndex({{{OLD_SPHINX}}})"),
    ("/searchindex.js", json.dumps(MDBOOK)),
    ("/searchindex.js", f"JSON.parse('{MDBOOK_QUOTED}')"),
    ("/search/search_index.json", MKDOCS),
]
PIECES = (
    "[",
    "]",
    "{",
    '"',
    "\\",
    "%",
    "*",
    "\n",
    "//[",
    "http://",
    "://",
    "..",
    "\x00",
    r"\ud800",
    "é",
    "1e999",
)
VALUES = (None, True, -1, 10**30, 1.5, "", "//[", "\ud800", "http://", [], [[]], [None], [-9], {}, {"": None})


def damaged(text, choose):
    if text.startswith('{"') and choose.random() < 0.7:
        return json.dumps(with_another_value(json.loads(text), choose))
    for _ in range(choose.randint(1, 4)):
        at = choose.randrange(len(text) + 1)
        text = text[:at] + choose.choice(PIECES) + text[at + choose.choice((0, 0, 1, 9)) :]
    return text


def with_another_value(value, choose):
    if not (value and isinstance(value, dict | list)) or choose.random() < 0.15:
        return choose.choice(VALUES)
    key = choose.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_another_value(value[key], choose)
    return value


async def search_with(files):
    """Search a site that has these files, and a front page with the answer."""

    async def read_page(url, allow):
        if not allow(url):
            raise PageRefused
        if (text := files.get(url.removeprefix(HOME))) is None:
            raise PageNotFound
        return Page(text, url=url)

    files = {"/": ANSWER, **files}
    context = Context(None, "", Options(), None, timeout=50, read_page=read_page)
    return await Site().search(SearchRequest(QUERY, start_urls=(HOME,)), context)


@pytest.mark.parametrize("number", range(len(FILES)))
async def test_fuzzed_files(number):
    path, text = FILES[number]
    for seed in range(ROUNDS):
        mutant = damaged(text, random.Random(seed))
        try:
            assert await search_with({path: mutant}), mutant
        except PageRefused:
            assert path == "/robots.txt", mutant
