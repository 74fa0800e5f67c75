"""Replies that real providers sent, as others saved them."""

from pathlib import Path

import pytest

from tests.providers.rig import SEARCHERS, outcome
from tests.simulator import Reply
from tests.simulator.tools import result

SAMPLES = Path(__file__).parents[3] / "shared" / "wire" / "samples"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the recorded samples are not here")

# Sample: the number of results, the start of the first URL, and the first date among them.
ANSWERS = {
    "bocha/search_ok.json": (2, "https://m.waitang.com/report/", "2024-07-24"),
    "bocha/search_ok_no_date_published.json": (1, "https://www.alibabagroup.com/", "2024-07-22"),
    "brave/search_ok.json": (5, "https://www.python.org", "2023-09-09"),
    "deepseek/search_ok.json": (3, "https://ultra-portalstatic.ultradns.com/", "2026-09-25"),
    "deepseek/anthropic_messages_ok.json": (3, "https://developer.apple.com/news/", None),
    "duckduckgo/html_results_direct.html": (10, "https://rust-lang.org/", "2026-02-28"),
    "duckduckgo/html_results_uddg_with_ad.html": (10, "https://www.rtings.com/keyboard/", "2026-03-02"),
    "exa/search_highlights.json": (3, "https://www.ruby-lang.org/en/", "2024-01-18"),
    "exa/search_no_contents.json": (10, "https://www.ruby-lang.org/en/", "2014-02-06"),
    "exa-keyless/mcp_search_ok.txt": (3, "https://developer.mozilla.org/en-US/", "2025-07-10"),
    "jina/search_ok.json": (3, "https://www.reddit.com/r/IndoorGarden/", "2024-03-20"),
    "keenable/search_ok.json": (3, "https://getmacha.com/blog/", "2026-09-16"),
    "parallel/mcp_search_ok.json": (2, "https://developer.mozilla.org/es/", None),
    "parallel/mcp_search_tool_text.json": (2, "https://trendshift.io/", "2026-08-30"),
    "perplexity/search_ok.json": (3, "https://www.pi.gov.br/governo", "2024-11-06"),
    "serpapi/search_ok.json": (10, "https://en.wikipedia.org/wiki/", "2022-11-11"),
    "youcom/search_ok.json": (2, "https://thehacksmith.dev/", None),
    "firecrawl/search_with_scrape.json": (5, "https://www.firecrawl.dev/", None),
    "qianfan/search_ok.json": (3, "https://www.weather.com.cn/", "2025-04-27"),
    "searxng/search_ok.json": (8, "https://www.python.org/", None),
    "serper/search_ok.json": (3, "https://www.elastic.co/docs/", "2024-09-08"),
    "serper/search_ok_2.json": (8, "https://www.apple.com/", "2022-08-31"),
    "tavily/search_ok.json": (5, "https://medium.com/ai-agent-insider/", None),
    "tavily/search_include_domains.json": (2, "https://arxiv.org/abs/2601.03329", None),
    "tinyfish/search_ok.json": (4, "https://vercel.com/pricing", "2026-09-14"),
    "zhipu/search_ok.json": (4, "https://en.wikipedia.org/wiki/Test_method", "2023-10-07"),
}
# Sample: words of the title, and of the text.
PAGES = {
    "exa/contents_ok.json": ("Large Language Models", "arXiv:2307.06435"),
    "exa-keyless/mcp_fetch_ok.json": ("React vs Vue", "9 min read"),
    "jina/read_ok.json": ("Example Domain", "documentation examples"),
    "keenable/fetch_ok.json": ("Workflow Builder", "no-code approach"),
    "parallel/mcp_fetch_tool_text.json": ("systemd.service", "Implicit Dependencies"),
    "firecrawl/scrape_ok.json": ("Web Data API", "Series A"),
    "tinyfish/fetch_ok.json": ("Vercel Pricing", "Hobby"),
}
# Sample: status, outcome and seconds of cooling.
FAILURES = {
    "bocha/error_400_missing_key.json": (400, "auth_failure", 3600),
    "bocha/error_400_missing_query.json": (400, "request_error", 0),
    "bocha/error_401_bad_key.json": (401, "auth_failure", 3600),
    "bocha/error_403_no_balance.json": (403, "quota_exhausted", 21600),
    "bocha/error_429_rate_limit.json": (429, "rate_limited", 60),
    "brave/402_usage_limit.json": (402, "quota_exhausted", 21600),
    "brave/422_invalid_key.json": (422, "auth_failure", 3600),
    "brave/422_missing_key.json": (422, "auth_failure", 3600),
    "brave/429_quota_limited.json": (429, "quota_exhausted", 21600),
    "brave/429_rate_limited.json": (429, "rate_limited", 1),
    "deepseek/error_400_count.json": (400, "request_error", 0),
    "deepseek/error_401_bad_key.json": (401, "auth_failure", 3600),
    "duckduckgo/html_anomaly.html": (200, "rate_limited", 3600),
    "exa/websets_400_invalid_key.json": (400, "auth_failure", 3600),
    "exa-keyless/mcp_200_rate_limited.txt": (200, "rate_limited", 600),
    "jina/401_missing_key.json": (401, "auth_failure", 3600),
    "jina/402_no_balance.json": (402, "quota_exhausted", 21600),
    "jina/422_no_results.json": (422, "no_results", 0),
    "keenable/400_missing_title.json": (400, "request_error", 0),
    "linkup/401_invalid_key.json": (401, "auth_failure", 3600),
    "linkup/402_missing_key.json": (402, "auth_failure", 3600),
    "linkup/429_no_credit.json": (429, "quota_exhausted", 21600),
    "linkup/500_burst.json": (500, "server_error", 60),
    "parallel/401_invalid_key.json": (401, "auth_failure", 3600),
    "parallel/422_extra_fields.json": (422, "request_error", 0),
    "parallel/mcp_200_rate_limited.json": (200, "rate_limited", 600),
    "parallel/mcp_no_credit.json": (200, "quota_exhausted", 21600),
    "perplexity/401_invalid_key.json": (401, "auth_failure", 3600),
    "perplexity/401_no_credit.json": (401, "quota_exhausted", 21600),
    "perplexity/429_rate_limited.json": (429, "rate_limited", 60),
    "serpapi/401_invalid_key.json": (401, "auth_failure", 3600),
    "firecrawl/keyless_429_daily.json": (429, "quota_exhausted", 81741),
    "qianfan/error_216003_bad_key.json": (200, "auth_failure", 3600),
    "qianfan/error_daily_free_quota.json": (429, "quota_exhausted", 22 * 3600),
    "serper/403_invalid_key.json": (403, "auth_failure", 3600),
    "zhipu/error_401_1002_bad_key.json": (401, "auth_failure", 3600),
    "zhipu/error_429_1113_no_balance.json": (429, "quota_exhausted", 21600),
    "zhipu/error_429_1308_window.json": (429, "quota_exhausted", 3 * 3600 + 38 * 60 + 28),
}
# Sample: status, and words of the note.
REFUSED_PAGES = {
    "jina/401_anonymous_blocked.json": (401, "jina refuses keyless use from this address"),
    "jina/451_domain_blocked.json": (451, "jina could not serve this request"),
}
BALANCE = "deepseek/balance_ok.json"
LITE = "duckduckgo/lite_results_excerpt.html"


def replaying(rig, sample, status=200, **settings):
    name = sample.split("/")[0].replace("deepseek", "official").removesuffix("-keyless")
    is_keyless = any(word in sample for word in ("/mcp_", "/keyless_", "anonymous"))
    body = (SAMPLES / sample).read_bytes()
    body = result(body.decode()) if "tool_text" in sample else body
    return rig(f"{name} keyless" if is_keyless else name, Reply(status, body), **settings)


def test_every_sample_has_an_expectation():
    folders = [name.replace("official", "deepseek") for name in (*SEARCHERS, "exa-keyless")]
    found = {f"{folder}/{path.name}" for folder in folders for path in (SAMPLES / folder).glob("*.[jht]*")}
    assert found == {*ANSWERS, *PAGES, *FAILURES, *REFUSED_PAGES, BALANCE, LITE}


@pytest.mark.parametrize("sample", ANSWERS)
async def test_a_real_answer_gives_its_results(rig, sample):
    count, first_url, first_date = ANSWERS[sample]
    options = {"route": "messages"} if "messages" in sample else {}
    results = (await replaying(rig, sample, options=options).search(max_results=20)).results
    assert len(results) == count
    assert results[0].url.startswith(first_url)
    assert next((str(r.published_date) for r in results if r.published_date), None) == first_date
    assert results[0].title != results[0].url
    assert any(result.snippet for result in results) == ("no_contents" not in sample)
    text = " ".join(f"{result.title} {result.snippet} {result.url}" for result in results)
    assert not [mark for mark in ("<b>", "<strong>", "&#x27;", "\x04", "uddg", "y.js", "#4") if mark in text]


@pytest.mark.parametrize("sample", PAGES)
async def test_a_real_page_gives_its_title_and_text(rig, sample):
    title, text = PAGES[sample]
    page = await replaying(rig, sample).fetch()
    assert title in page.title
    assert text in page.content


@pytest.mark.parametrize("sample", FAILURES)
async def test_a_real_failure_gives_its_class_and_cooling(rig, sample):
    status, *expected = FAILURES[sample]
    engine = replaying(rig, sample, status)
    assert [outcome(await engine.search()), await engine.cooling_s()] == expected


@pytest.mark.parametrize("sample", REFUSED_PAGES)
async def test_a_real_refusal_of_a_page_is_put_in_the_right_words(rig, sample):
    status, words = REFUSED_PAGES[sample]
    assert words in (await replaying(rig, sample, status).fetch()).meta.note


@pytest.mark.parametrize(
    ("sample", "published", "note"),
    [
        ("keenable/fetch_ok.json", "2026-01-27", None),
        ("exa-keyless/mcp_fetch_ok.json", "2025-06-08", None),
        ("parallel/mcp_fetch_tool_text.json", "None", "parallel gave only excerpts of this page."),
    ],
)
async def test_a_real_page_gives_its_date_and_says_if_it_is_partial(rig, sample, published, note):
    page = await replaying(rig, sample).fetch()
    assert (str(page.published), page.meta.note) == (published, note)


async def test_a_real_balance_is_read(rig):
    usage = (await replaying(rig, BALANCE, kind="usage").account(refresh=True)).usage
    assert (usage.balance, usage.unit) == (110, "CNY")


async def test_duckduckgos_lite_layout_gives_its_results(rig):
    results = (await replaying(rig, LITE).search()).results
    assert len(results) == 4
    assert all(result.snippet and "duckduckgo.com" not in result.url for result in results)
