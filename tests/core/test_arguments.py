"""Arguments are read as models and people write them."""

import pytest

from search_failover import InvalidRequest, Page
from tests.support.fakes import FakeFetch, engine, gateway_with

URL = "https://example.com/wiki/Tide_(sea)?a=1"


def reader(**facts):
    return engine("reader", kind=FakeFetch, delay=0, floor=True, **facts)


@pytest.mark.parametrize("word", ["NULL", "None", "null", "none"])
async def test_a_word_for_nothing_can_be_the_query_of_a_fetch(word):
    page = "A line about tides.\n\n" * 100 + f"A missing reading is {word}."
    async with gateway_with(reader(answer=Page(page))) as gateway:
        reply = await gateway.fetch(URL, query=word, max_length=300, start_index="null", provider="None")
    assert f"is {word}." in reply.content


async def test_a_word_for_nothing_can_be_one_of_more_queries_but_is_no_list_of_them():
    searcher = engine("one", delay=0)
    async with gateway_with(searcher) as gateway:
        await gateway.search("nil", more_queries=["NULL", None, " "])
        await gateway.search("void", more_queries="null")
    assert sorted(seen.request.query for seen in searcher.seen) == ["NULL", "nil", "void"]


@pytest.mark.parametrize(
    "written",
    [
        *(
            "`{}`",
            "```\n{}\n```",
            '"{}"',
            "'{}'",
            "“{}”",
            "「{}」",
            "<{}>",
            "({})",
            "**{}**",
            "`{}`.",
            "[{}]",
        ),
        *("[Tides]({})", "[{0}]({0})", '[A [b] c](<{}> "Title")', "![x]({})", '"[Tides]({})"', '["{}"]'),
    ],
)
async def test_a_url_is_taken_out_of_quotes_and_markup(written):
    fetcher = reader()
    async with gateway_with(fetcher) as gateway:
        await gateway.fetch(written.format(URL))
    assert [seen.request.url for seen in fetcher.seen] == [URL]


@pytest.mark.parametrize(
    "written", ["`python.org`", "<python.org>", "[The Python site](https://python.org/)"]
)
async def test_a_domain_is_too(written):
    searcher = engine("one", delay=0)
    async with gateway_with(searcher) as gateway:
        reply = await gateway.search("tides", include_domains=[written, "one.example"])
    assert reply.results


@pytest.mark.parametrize(
    "written",
    [
        *(
            "{0} {0}",
            "{0}\n{0}",
            "{0}, {0}",
            "{0} and {0}",
            "`{0}` `{0}`",
            "[a]({0}) [b]({0})",
            '["{0}","{0}"]',
        ),
        *("https://a.example/x,{0}", "https://a.example/x；{0}", "a.example/x b.example/y", "<{0}><{0}>"),
    ],
)
async def test_two_urls_in_one_string_are_refused_before_any_request(written):
    fetcher = reader()
    async with gateway_with(fetcher) as gateway:
        with pytest.raises(InvalidRequest, match="url must be one address"):
            await gateway.fetch(written.format(URL))
    assert not fetcher.seen


@pytest.mark.parametrize(
    "url",
    [
        "https://archive.example/web/2020/https://example.com/",
        "https://example.com/compare?urls=https://a.example,https://b.example",
        "https://example.com/the%20dogs'",
    ],
)
async def test_a_url_may_hold_another_or_end_in_a_quote(url):
    fetcher = reader()
    async with gateway_with(fetcher) as gateway:
        await gateway.fetch(url)
    assert fetcher.seen[0].request.url == url
