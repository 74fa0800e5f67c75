"""What becomes of odd results, and of odd arguments."""

import json
import logging
from datetime import date

import pytest

from search_failover import (
    ANY_FRESHNESS,
    AuthFailure,
    Filters,
    Hit,
    InvalidRequest,
    QueryLimit,
    site_operators,
)
from tests.support.clock import run_in_virtual_time
from tests.support.fakes import engine, gateway_with, outcome


def search(only, query="q", config=None, **arguments):
    async def once():
        async with gateway_with(only, config=config) as gateway:
            return await outcome(gateway.search(query, **arguments))

    return run_in_virtual_time(once())


def cleaned(*hits, **arguments):
    return search(engine("a", answer=list(hits)), **arguments).results


def test_a_bad_item_spoils_only_itself():
    bad = [
        "javascript:alert(1)",
        "/url?q=x",
        "http:///url",
        "",
        None,
        7,
        "https://a.example/\x1b[2J",
        "https://a.example/" + "x" * 3000,
    ]
    results = cleaned(*map(Hit, bad), Hit("https://ok.example/a b", title="  ", snippet={"not": "text"}))
    assert [result.model_dump(exclude_none=True) for result in results] == [
        {"title": "https://ok.example/a%20b", "url": "https://ok.example/a%20b"}
    ]


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ("<strong>Py</strong>thon&#x27;s <br/>way &amp; more", "Python's way & more"),
        ('<a href="x">link</a><script>alert(1)</script>', "link"),
        ("use &lt;div&gt; here", "use <div> here"),
        ("List<String> when a < b and c > d", "List<String> when a < b and c > d"),
        ("<div>: the element; impl<A> From<B>; i <a and x == y> 0",) * 2,
        ("<P>cut <b>short<img src=x onerror=y></P>", "cut short"),
        ("?a=1&copy=2", "?a=1&copy=2"),
        ("red\x1b[31m\x00 \x1b]0;title\x07text\u202e\n\tend&#27;[2J", "red text end[2J"),
        ("half \ud83d pair, whole 😀, 中\x04文", "half pair, whole 😀, 中文"),
    ],
)
def test_text_is_only_text(sent, expected):
    [result] = cleaned(Hit("https://a.example", sent, sent))
    assert (result.title, result.snippet) == (expected, expected)


def test_a_huge_title_is_cut_with_a_note():
    reply = search(engine("a", answer=[Hit("https://a.example", "😀" * 100_000, "Kept.")]))
    assert (reply.results[0].title, reply.results[0].snippet) == ("😀" * 199 + "…", "Kept.")
    assert "shortened" in reply.meta.note


def test_duplicates_merge_in_first_place_with_the_longer_text():
    results = cleaned(
        Hit("https://A.example:443/?utm_source=x#top", "first", "short"),
        Hit("https://a.example/?ref=v1"),
        Hit("https://a.example/?ref=v2"),
        Hit("https://a.example", "second", "the longer text"),
    )
    assert [(result.url, result.snippet) for result in results] == [
        ("https://A.example:443/?utm_source=x#top", "the longer text"),
        ("https://a.example/?ref=v1", None),
        ("https://a.example/?ref=v2", None),
    ]


@pytest.mark.parametrize(
    ("other", "is_copy"),
    [
        ("http://en.shop.example/cart", True),
        ("https://en.shop.example/cart/", True),
        ("https://www.en.shop.example/cart", True),
        ("https://m.en.shop.example/cart", True),
        ("https://en.m.shop.example/cart?srsltid=AfmBOo", True),
        ("https://en.shop.m.example/cart", False),
        ("https://en.mshop.example/cart", False),
        ("https://de.shop.example/cart", False),
        ("https://en.shop.example/Cart", False),
        ("https://en.shop.example:8443/cart", False),
    ],
)
def test_copies_of_a_page_are_one_result(other, is_copy):
    results = cleaned(Hit("https://en.shop.example/cart"), Hit(other))
    assert [result.url for result in results] == ["https://en.shop.example/cart", other][: 2 - is_copy]


def test_domain_filters_are_enforced_by_host():
    urls = [
        "https://docs.python.org/",
        "https://notpython.org/",
        "https://python.org@evil.example/",
        "https://bugs.python.org/",
    ]
    results = cleaned(*map(Hit, urls), include_domains="python.org", exclude_domains="bugs.python.org")
    assert [result.url for result in results] == urls[:1]


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("2024-07-24T23:00:00+08:00", date(2024, 7, 24)),
        ("2025-07-09T00:00:00.0000000", date(2025, 7, 9)),
        ("Sun, 19 Jul 2026 22:10:00 GMT", date(2026, 7, 19)),
        ("Sept 14, 2026", date(2026, 9, 14)),
        ("December 21st 2015", date(2015, 12, 21)),
        ("2023年10月7日", date(2023, 10, 7)),
        ("2 weeks ago", date(2027, 2, 24)),
        ("3天前", date(2027, 3, 7)),
        ("yesterday", date(2027, 3, 9)),
        *(
            (junk, None)
            for junk in ("01/02/2024", "2024", "2024-13-45", "9999 years ago", "1970-01-01", 5, "")
        ),
    ],
)
def test_dates_become_days_or_are_left_out(spelling, expected):
    assert cleaned(Hit("https://a.example", published=spelling))[0].published_date == expected


@pytest.mark.parametrize(
    ("query", "filler", "answer"),
    [
        ("how are threads cancelled", "Nothing of note is said here. ", "Cancelling a thread needs a flag."),
        ("线程如何取消", "这里没有任何值得注意的内容。", "取消线程需要一个标志。"),
    ],
)
def test_long_snippets_keep_the_sentences_that_match(query, filler, answer):
    hits = [
        Hit("https://a.example/1", "1", f"{filler * 60}{answer} {filler * 60}"),
        Hit("https://a.example/2", "2", "Short."),
    ]
    reply = search(engine("a", answer=hits), query, {"defaults": {"max_output_chars": 200}})
    assert answer in reply.results[0].snippet
    assert reply.results[1].snippet == "Short."
    assert sum(len(result.title + result.url + result.snippet) for result in reply.results) <= 200
    assert "max_output_chars" in reply.meta.note


def test_a_token_that_is_not_ours_is_kept_out_of_errors_too():
    reply = search(engine("a", answer=AuthFailure("login ya29.a0AfH6SMBx7-abcdefgh expired")))
    assert reply.meta.fallback_chain[0].detail == "login [redacted] expired"


def test_a_key_reaches_no_reply_log_or_file(home, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    echo = "x" * 190 + "a-secret-0 and a-secret-1 at https://user:hunter2@host/"
    only = engine("a", keys=2)
    only.answer = lambda seen: (
        [Hit("https://a.example/?k=a-secret-0", echo[:215], echo[190:215])]
        if len(only.seen) > 1
        else AuthFailure(echo)
    )
    reply = search(only)
    logging.getLogger("httpx").info("GET https://a.example/?k=%s", "a-secret-0")
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("ledger*"))
    assert reply.results
    assert b"auth_failure" in stored
    for text in (reply.to_json(), caplog.text, stored.decode("latin-1")):
        assert "a-sec" not in text
        assert "hunter2" not in text


FILTERING = {"filters": Filters(ANY_FRESHNESS, 20, 20)}


@pytest.mark.parametrize(
    ("arguments", "field", "expected"),
    [
        ({"max_results": "5"}, "max_results", 5),
        ({"max_results": 99.4}, "max_results", 20),
        ({"max_results": "null"}, "max_results", 8),
        ({"freshness": " Week "}, "freshness", "week"),
        ({"freshness": ""}, "freshness", None),
        ({"exclude_domains": '["B.com", "a.com"]'}, "exclude_domains", ("a.com", "b.com")),
        ({"exclude_domains": "a.com, b.com"}, "exclude_domains", ("a.com", "b.com")),
        (
            {"exclude_domains": ["https://a.com:8080/?y", "site:*.b.com.", None]},
            "exclude_domains",
            ("a.com", "b.com"),
        ),
        ({"exclude_domains": "中文.com"}, "exclude_domains", ("xn--fiq228c.com",)),
        ({"query": 2027}, "query", "2027"),
        ({"query": " two\n\x00words\ud800 "}, "query", "two words"),
        ({"query": "x" * 1_000_000}, "query", "x" * 400),
    ],
    ids=lambda value: json.dumps(value)[:40],
)
def test_arguments_are_taken_as_models_send_them(arguments, field, expected):
    only = engine("a", **FILTERING)
    search(only, **arguments)
    assert getattr(only.seen[0].request, field) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"query": " \n"}, "query is empty"),
        ({"query": ["a", "b"]}, "one string"),
        ({"max_results": "many"}, "max_results must be a whole number"),
        ({"max_results": float("nan")}, "max_results must be a whole number"),
        ({"freshness": "weak"}, "Did you mean 'week'"),
        ({"source": "reddit"}, "web, x, both"),
        ({"provider": "alfa"}, "Did you mean 'alpha'"),
        ({"use_cache": "perhaps"}, "use_cache"),
        ({"include_domains": ["a..b"]}, "not a domain"),
        ({"include_domains": "a.b.com", "exclude_domains": "b.com"}, "excludes every"),
        ({"include_domains": {"a": 1}}, "list of domains"),
        ({"include_domains": [f"{n}.com" for n in range(21)]}, "at most 20"),
    ],
)
def test_bad_arguments_are_explained_and_spend_nothing(arguments, message):
    only = engine("alpha")
    with pytest.raises(InvalidRequest, match=message):
        search(only, **arguments)
    assert not only.seen


@pytest.mark.parametrize(
    ("limit", "query", "domains", "expected"),
    [
        (QueryLimit(10, non_ascii_weight=2), "一二三四五六七", None, "一二三四五"),
        (QueryLimit(words=3), "one two three four", None, "one two three"),
        (QueryLimit(50), "word " * 20, "a.example", "word " * 7 + "site:a.example"),
        (QueryLimit(50), "word " * 20, "a.example b.example", ("word " * 10).strip()),
    ],
)
def test_a_long_query_is_cut_around_whole_operators_with_a_note(limit, query, domains, expected):
    only = engine(
        "a", query_limit=limit, operators=lambda _, request, now: site_operators(request), **FILTERING
    )
    reply = search(only, query, include_domains=domains)
    assert only.seen[0].request.query == expected
    assert "query was cut" in reply.meta.note
