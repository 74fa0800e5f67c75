"""`fetch` with `format: "links"` and `format: "text"`."""

import pytest

from search_failover import Gateway
from search_failover_local import engine, passages_plugin
from search_failover_local.passages import list_links, without_links
from tests.local.pages import story
from tests.simulator import Reply
from tests.support.site import Site

CONFIG = {"providers": ["local"], "network": {"allow": ["127.0.0.0/8"]}}
URL = "https://example.com/docs/page"
PAGE = (
    '<nav><a href="/">Home</a><a href="/berths">Booking a berth</a><a href="/guide/fees.html">Money</a>'
    '<a href="/x(1)">Harbour fees [new]</a></nav><main><h1>Tides</h1><p>See <a href="/t">the table</a>.'
    f'{story()}<h2 id="ice">Ice</h2><p>Read <a href="/ice">about ice</a>.</main>'
)


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        site.pages["/"] = Reply(200, PAGE, {"content-type": "text/html"})
        yield site


@pytest.fixture
async def fetch(site):
    async with Gateway(CONFIG, plugins=[engine, passages_plugin], discover=False) as gateway:
        yield lambda path="/", **options: gateway.fetch(site.url + path, **options)


async def test_links_include_menus_even_after_the_page_was_read_without_them(site, fetch):
    assert "Home" not in (await fetch()).content
    reply = await fetch(format="links")
    assert reply.content.replace(site.url, "").splitlines() == [
        "[Home](/)",
        "[Booking a berth](/berths)",
        "[Money](/guide/fees.html)",
        r"[Harbour fees \[new\]](</x(1)>)",
        "[the table](/t)",
        "[about ice](/ice)",
    ]
    assert reply.total_chars == len(reply.content)
    assert site.requests[-1][1]["accept"].startswith("text/html")


async def test_links_that_match_come_first_and_are_paged_like_any_text(fetch):
    whole = (await fetch(format="links", query="fee")).content
    assert [line[:6] for line in whole.splitlines()][:5] == ["[Harbo", "[Money", "", "Other ", "[Home]"]
    parts, start = [], 0
    while start is not None:
        reply = await fetch(format="links", query="fee", max_length=100, start_index=start)
        parts, start = [*parts, reply.content], reply.next_start_index
    assert (len(parts) > 2, "".join(parts).split()) == (True, whole.split())
    assert (await fetch(format="links", query="zebra")).content.startswith("No link matches")


def test_links_to_sections_follow_the_links_to_pages():
    targets = ["#top", "/a", "/a#one", "/b", "/b#/route", "/c#only"]
    listed = list_links(" ".join(f"[x]({target})" for target in targets), URL, (), None)
    assert listed.replace("[x](https://example.com", "").replace(")", "").splitlines() == [
        *("/a", "/b", "/b#/route", "/c#only"),
        *("", "Links to sections:", "/docs/page#top", "/a#one"),
    ]


async def test_text_has_no_targets_in_a_page_a_passage_or_a_fragment(fetch):
    assert "See the table.\n" in (await fetch(format="text")).content
    assert "Read about ice." in (await fetch(format="text", query="ice")).content
    assert (await fetch("/#ice", format="text")).content == "## Ice\n\nRead about ice."


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (
            'A [b](https://e.com/x_(y) "t"), [`c[0]`](../c.md) and <https://e.com>.',
            "A b, `c[0]` and <https://e.com>.",
        ),
        ("| [1](https://e.com/1) | x[2](https://e.com/2) |", "| 1 | x2 |"),
        ("[![CI](https://e.com/b.svg)](https://e.com) ![](https://e.com/a.png)", "[image: CI] [image]"),
        (
            "See [a].\n\n[a]: https://e.com/a\n[^1]: https://e.com/note",
            "See [a].\n\n[^1]: https://e.com/note",
        ),
        ("- Item\n\n    More of [it](/it).", "- Item\n\n    More of it."),
        ("```\nx\n```\n[a](/b)", "```\nx\n```\na"),
    ],
)
def test_text_keeps_a_links_words(markdown, expected):
    assert without_links(markdown, {})[0] == expected


@pytest.mark.parametrize(
    "code",
    [
        "Write `[a](https://e.com)` or `` `[a](https://e.com)` ``.",
        "````md\n```\n[a](https://e.com)\n```\n````",
        "> - ~~~\n>   [a](https://e.com)\n>   ~~~",
        "So:\n\n    [a](https://e.com)\n\n    [b]: https://e.com",
        "x = handlers[name](a/b) + rows[0][1](c.py)",
    ],
)
def test_code_is_untouched_and_has_no_links(code):
    assert without_links(code, {})[0] == code
    assert "[a]" not in list_links(code, URL, (), None)


def test_a_document_that_is_not_html_has_the_links_in_its_text():
    markdown = "[Next](b.md), [the chapter](b.md), ![x](x.png), https://e.com/a_(b).\n\n[Spec]: /spec"
    assert list_links(markdown, URL, (), None).splitlines() == [
        "[the chapter](https://example.com/docs/b.md)",
        "<https://e.com/a_(b)>",
        "[Spec](https://example.com/spec)",
    ]
    assert list_links("Text.", URL, (), None) == "The page has no links."
