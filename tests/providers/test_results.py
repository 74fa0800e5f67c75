"""Oddities in providers' results."""

import pytest

from tests.providers.rig import VARIANTS
from tests.simulator import Reply


@pytest.mark.parametrize("name", VARIANTS)
async def test_an_odd_item_spoils_only_itself(rig, name):
    engine = rig(name)
    engine.provider.results = [
        {"title": "", "url": "https://a.example/untitled", "snippet": "First"},
        {"title": "Script", "url": "javascript:alert(1)", "snippet": "Second"},
        {"title": "No snippet", "url": "https://a.example/bare?x=1&y=%25", "date": "someday"},
        {"title": "Captcha challenge anomaly", "url": "https://a.example/last", "snippet": "Tom & Jerry's"},
    ]
    results = (await engine.search()).results
    assert [(result.title, result.url, result.snippet, result.published_date) for result in results] == [
        ("https://a.example/untitled", "https://a.example/untitled", "First", None),
        ("No snippet", "https://a.example/bare?x=1&y=%25", None, None),
        ("Captcha challenge anomaly", "https://a.example/last", "Tom & Jerry's", None),
    ]


async def test_tinyfish_redirects_are_decoded_once_and_opaque_ones_dropped(rig):
    engine = rig("tinyfish")
    engine.provider.results = [
        {"url": "/url?opi=89978449&q=https://news.example/item%3Fid%3D1&sa=U", "date": "16 Aug 2026"},
        {"url": "/url?q=&url=https%3A%2F%2Fa.example%2F100%2525+c", "date": "Sept 3, 2026"},
        {"url": "/url?q=CAESabc&sa=U"},
        {"url": "https://b.example/url?q=https://c.example/", "date": "yesterday"},
    ]
    assert [(result.url, str(result.published_date)) for result in (await engine.search()).results] == [
        ("https://news.example/item?id=1", "2026-08-16"),
        ("https://a.example/100%25+c", "2026-09-03"),
        ("https://b.example/url?q=https://c.example/", "2026-09-07"),
    ]


async def test_duckduckgo_drops_unmarked_ads_and_keeps_escaped_markup(rig):
    engine = rig("duckduckgo")
    engine.provider.results = [
        {"url": "https://www.bing.com/aclick?ld=1"},
        {"url": "https://duckduckgo.com/y.js?ad_domain=shop.example"},
        {"url": "https://a.example/y.js", "title": "The <div> element"},
    ]
    assert [result.title for result in (await engine.search()).results] == ["The <div> element"]


async def test_deepseeks_passages_of_one_page_are_merged(rig):
    engine = rig("official")
    engine.provider.results = [{"url": "https://a.example/p#26"}, {"url": "https://a.example/p"}]
    assert [result.url for result in (await engine.search()).results] == ["https://a.example/p"]


@pytest.mark.parametrize(
    ("name", "body"),
    [
        (
            "bocha",
            {
                "code": 200,
                "data": {
                    "webPages": {"value": [{"url": "https://a.example/", "summary": " ", "snippet": "Text"}]}
                },
            },
        ),
        ("official", {"results": [{"url": "https://a.example/", "snippet": " ", "summary": "Text"}]}),
        ("qianfan", {"references": [{"url": "https://a.example/", "content": " ", "snippet": "Text"}]}),
    ],
)
async def test_a_blank_text_does_not_displace_the_other(rig, name, body):
    assert (await rig(name, Reply(200, body)).search()).results[0].snippet == "Text"


async def test_qianfan_gives_only_web_references(rig):
    references = [{"type": kind, "url": f"https://a.example/{kind}"} for kind in ("image", "web", "video")]
    results = (await rig("qianfan", Reply(200, {"references": references})).search()).results
    assert [result.url for result in results] == ["https://a.example/web"]


async def test_braves_relative_age_becomes_a_date(rig):
    body = {"web": {"results": [{"url": "https://a.example/", "age": "4 days ago"}]}}
    assert str((await rig("brave", Reply(200, body)).search()).results[0].published_date) == "2026-09-04"


async def test_searxngs_results_stand_although_one_of_its_engines_failed(rig):
    body = {"results": [{"url": "https://a.example/"}], "unresponsive_engines": [["brave", "CAPTCHA"]]}
    assert len((await rig("searxng", Reply(200, body)).search()).results) == 1
