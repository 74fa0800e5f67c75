"""What each engine sends. The simulator refuses any field that its provider would."""

from unittest.mock import ANY

import httpx
import pytest

from search_failover import Context, EngineError, PageRequest, SearchRequest, installed_engines
from tests.providers.rig import NOW, PAGE, SEARCHERS, VARIANTS, outcome, plugin

# The fields for 5 results of "rust" from the last week, in a.com and not in b.a.com.
FILTERED = {
    "tinyfish": {
        "query": "rust",
        "recency_minutes": "10080",
        "include_domains": "a.com",
        "exclude_domains": "b.a.com",
    },
    "bocha": {
        "query": "rust",
        "count": 5,
        "summary": True,
        "freshness": "oneWeek",
        "include": "a.com",
        "exclude": "b.a.com",
    },
    "zhipu": {
        "search_query": "rust",
        "search_engine": "search_std",
        "search_intent": False,
        "count": 5,
        "search_recency_filter": "oneWeek",
        "search_domain_filter": "a.com",
    },
    "tavily": {
        "query": "rust",
        "max_results": 5,
        "search_depth": "basic",
        "include_published_date": True,
        "time_range": "week",
        "filter_by_published_date": True,
        "include_domains": ["a.com"],
        "exclude_domains": ["b.a.com"],
    },
    "qianfan": {
        "messages": [{"role": "user", "content": "rust"}],
        "search_source": "baidu_search_v2",
        "resource_type_filter": [{"type": "web", "top_k": 5}],
        "search_recency_filter": "week",
        "search_filter": {"match": {"site": ["a.com"]}},
        "block_websites": ["b.a.com"],
    },
    "brave": {
        "q": "rust site:a.com -site:b.a.com",
        "count": "5",
        "freshness": "pw",
        "text_decorations": "false",
        "result_filter": "web",
    },
    "serper": {"q": "rust site:a.com -site:b.a.com", "tbs": "qdr:w"},
    "exa": {
        "query": "rust",
        "numResults": 5,
        "type": "auto",
        "contents": {"highlights": {"maxCharacters": 1050}},
        "startPublishedDate": "2026-09-01T18:00:00.000Z",
        "includeDomains": ["a.com"],
    },
    "searxng": {
        "q": "rust site:a.com",
        "format": "json",
        "categories": "general",
        "time_range": "week",
        "locale": "en",
    },
    "firecrawl": {
        "query": "rust",
        "limit": 5,
        "sources": ["web"],
        "highlights": False,
        "tbs": "qdr:w",
        "includeDomains": ["a.com"],
    },
    "duckduckgo": {"q": "rust site:a.com -site:b.a.com", "kl": "wt-wt", "df": "w", "b": ""},
    "keenable": {
        "query": "rust",
        "max_results": 5,
        "snippet_max_length": 1050,
        "site": "a.com",
        "published_after": "2026-09-01",
    },
    "linkup": {
        "q": "rust",
        "depth": "fast",
        "outputType": "searchResults",
        "maxResults": 5,
        "includeDomains": ["a.com"],
        "excludeDomains": ["b.a.com"],
        "fromDate": "2026-09-01",
    },
    "parallel": {
        "objective": "rust",
        "search_queries": ["rust"],
        "mode": "fast",
        "advanced_settings": {
            "max_results": 5,
            "excerpt_settings": {"max_chars_per_result": 1050},
            "source_policy": {"include_domains": ["a.com"], "after_date": "2026-09-01"},
        },
    },
    "youcom": {"query": "rust", "count": 5, "freshness": "week", "include_domains": ["a.com"]},
    "jina": {"q": "rust site:a.com -site:b.a.com after:2026-09-01", "num": 5},
    "serpapi": {"engine": "google", "q": "rust site:a.com -site:b.a.com", "tbs": "qdr:w", "api_key": ANY},
    "perplexity": {
        "query": "rust",
        "max_results": 5,
        "max_tokens_per_page": 262,
        "search_domain_filter": ["a.com"],
        "search_recency_filter": "week",
    },
    "official": {"query": "rust site:a.com -site:b.a.com after:2026-09-01", "count": 5},
}
ENDPOINTS = {
    "tinyfish": "api.search.tinyfish.ai/ api.fetch.tinyfish.ai/ agent.tinyfish.ai/v1/wallet",
    "bocha": "api.bochaai.com/v1/web-search api.bochaai.com/v1/fund/remaining",
    "zhipu": "open.bigmodel.cn/api/paas/v4/web_search",
    "tavily": "api.tavily.com/search api.tavily.com/extract api.tavily.com/usage",
    "qianfan": "qianfan.baidubce.com/v2/ai_search/web_search",
    "brave": "api.search.brave.com/res/v1/web/search",
    "serper": "google.serper.dev/search google.serper.dev/account",
    "exa": "api.exa.ai/search api.exa.ai/contents",
    "firecrawl": "api.firecrawl.dev/v2/search api.firecrawl.dev/v2/scrape "
    "api.firecrawl.dev/v2/team/credit-usage",
    "duckduckgo": "html.duckduckgo.com/html/",
    "keenable": "api.keenable.ai/v1/search api.keenable.ai/v1/fetch",
    "keenable keyless": "api.keenable.ai/v1/search/public api.keenable.ai/v1/fetch/public",
    "exa keyless": "mcp.exa.ai/mcp mcp.exa.ai/mcp",
    "parallel": "api.parallel.ai/v1/search api.parallel.ai/v1/extract",
    "parallel keyless": "search.parallel.ai/mcp search.parallel.ai/mcp",
    "youcom": "ydc-index.io/v1/search ydc-index.io/v1/contents",
    "youcom keyless": "api.you.com/mcp ydc-index.io/v1/contents",
    "linkup": "api.linkup.so/v1/search api.linkup.so/v1/fetch api.linkup.so/v1/credits/balance",
    "jina": "s.jina.ai/ r.jina.ai/",
    "serpapi": "serpapi.com/search serpapi.com/account.json",
    "perplexity": "api.perplexity.ai/search",
    "official": "api.deepseek.com/v1/tools/search api.deepseek.com/user/balance",
}


async def requests_of(name, base_url=None, **options):
    """What an engine sends in each of its roles, caught before any socket is opened."""
    sent = []
    name, _, keyless = name.partition(" ")
    module = plugin(name)
    engine = module.search_engines()[0]
    transport = httpx.MockTransport(lambda request: sent.append(request) or httpx.Response(500))
    async with httpx.AsyncClient(transport=transport) as http:
        context = Context(http, "" if keyless else "key", engine.options(**options), NOW, 10, base_url)
        calls = [engine.search(SearchRequest("rust"), context)]
        calls += [e.fetch(PageRequest(PAGE), context) for e in getattr(module, "fetch_engines", list)()]
        for call in [*calls, engine.usage(context)]:
            with pytest.raises((EngineError, NotImplementedError)):
                await call
    return sent


@pytest.mark.parametrize("name", ENDPOINTS)
async def test_without_a_base_url_each_role_goes_to_the_providers_own_endpoint(name):
    urls = [str(request.url.copy_with(query=None)) for request in await requests_of(name)]
    assert urls == [f"https://{endpoint}" for endpoint in ENDPOINTS[name].split()]


def test_engines_that_are_set_up_have_this_order():
    found = sorted(
        (engine.position, engine.name) for engine in installed_engines() if engine.role == "search"
    )
    assert tuple(name for _, name in found if name in SEARCHERS) == SEARCHERS


@pytest.mark.parametrize("name", SEARCHERS)
async def test_filters_are_spelled_as_the_provider_wants(rig, name):
    engine = rig(name)
    reply = await engine.search(
        "rust", max_results=5, freshness="week", include_domains=["a.com"], exclude_domains=["b.a.com"]
    )
    assert engine.sent == FILTERED[name]
    assert [result.url for result in reply.results] == [f"https://a.com/{name}/rust/{n}" for n in range(1, 6)]
    assert reply.results[0].snippet == "Result 1 about rust."
    assert str(reply.results[0].published_date) == (
        "None" if name in ("firecrawl", "linkup") else "2026-09-14"
    )


@pytest.mark.parametrize("name", VARIANTS)
async def test_the_largest_requests_stay_within_the_providers_limits(rig, name):
    engine = rig(name)
    domains = [f"site-{number}.example.com" for number in range(20)]
    for query, arguments in [
        ("go " * 200, {"freshness": "day", "include_domains": domains[:5], "exclude_domains": domains[5:]}),
        ("天气" * 200, {"freshness": "month", "exclude_domains": domains}),
        ("!a " * 200, {"freshness": "year", "include_domains": domains[:1]}),
        ("東京の天気", {"include_domains": domains}),
        ("서울 날씨", {}),
    ]:
        await engine.search(query, max_results=20, **arguments)
    assert [request.status for request in engine.provider.searches] == [200] * 5


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("brave", "search_lang", "jp"),
        ("duckduckgo", "kl", "jp-jp"),
        ("serper", "hl", "ja"),
        ("tinyfish", "language", "ja"),
        ("searxng", "language", "ja"),
    ],
)
async def test_the_language_hint_is_in_the_providers_own_code(rig, name, field, value):
    engine = rig(name)
    await engine.search("東京の天気")
    assert engine.sent[field] == value


@pytest.mark.parametrize(
    ("name", "sent"),
    [("duckduckgo", "css '!important' a!b :fr <3 ?go"), ("searxng", 'css "!important" a!b ":fr" "<3" "?go"')],
)
async def test_words_that_would_be_commands_are_quoted(rig, name, sent):
    engine = rig(name)
    assert outcome(await engine.search("css !important a!b :fr <3 ?go")) == "ok"
    assert engine.sent["q"] == sent


async def test_deepseek_keeps_operators_whole_and_shortens_the_words(rig):
    engine = rig("official")
    reply = await engine.search("word " * 60, freshness="day", include_domains=["a.com", "b.com"])
    assert engine.sent["query"].endswith("word site:a.com OR site:b.com after:2026-09-07")
    assert "cut" in reply.meta.note


async def test_deepseeks_messages_route_takes_links_only_from_search_blocks(rig):
    engine = rig("official", options={"route": "messages", "model": "deepseek-next", "max_uses": 2})
    reply = await engine.search(max_results=20, freshness="day")
    assert (engine.sent["model"], engine.sent["tools"][0]["max_uses"]) == ("deepseek-next", 2)
    assert len(reply.results) == 10
    assert reply.results[0].snippet == "Result 1 about rust async."
    assert "invented" not in reply.to_json()
    assert "freshness" in reply.meta.note


@pytest.mark.parametrize(
    ("backend", "count"),
    [("search_pro", 12), ("search_pro_sogou", 20), ("search_pro_quark", None), ("search-prime", 12)],
)
async def test_each_zhipu_backend_gets_only_what_it_takes(rig, backend, count):
    engine = rig("zhipu", environ={"ZHIPU_SEARCH_ENGINE": backend})
    await engine.search(max_results=12, include_domains=["zhipu.example"])
    assert engine.provider.searches[0].status == 200
    assert (engine.sent["search_engine"], engine.sent.get("count")) == (backend, count)


@pytest.mark.parametrize(
    "setting",
    [
        {"base_url": "https://api.z.ai"},
        {"base_url": "https://api.z.ai/api/paas/v4"},
        {"search_engine": "search-prime"},
    ],
)
async def test_either_z_ais_base_or_its_backend_selects_both(setting):
    [request] = await requests_of("zhipu", **setting)
    assert request.url == "https://api.z.ai/api/paas/v4/web_search"
    assert b'"search-prime"' in request.content


@pytest.mark.parametrize("name", ["keenable", "exa", "parallel", "firecrawl"])
async def test_with_no_key_an_engine_searches_but_fetches_only_by_consent(rig, name):
    engine = rig(name, key="")
    assert outcome(await engine.search()) == "ok"
    await engine.fetch()
    assert not engine.provider.fetches
    assert outcome(await rig(name, key="", keyless=True).fetch()) == "ok"
    assert not any(request.key for request in engine.provider.requests)


async def test_a_key_alone_does_not_switch_perplexity_on(installation, simulator):
    installation.configure("perplexity")
    (installation.home / "config.json").unlink()
    async with installation.gateway(refresh_usage=False) as gateway:
        assert "perplexity" not in (await gateway.status()).chains["search"]


async def test_jina_counts_news_as_five_searches(rig):
    engine = rig("jina")
    await engine.search(topic="news")
    assert (await engine.account()).quota_used == 5


async def test_tavily_is_keyless_only_by_consent(rig):
    engine = rig("tavily", key="")
    await engine.search()
    assert not engine.provider.requests
    assert outcome(await rig("tavily", key="", keyless=True).search()) == "ok"


@pytest.mark.parametrize(
    ("name", "cost"), [("firecrawl", 2), ("exa", 1 + 10 / 7), ("tavily", 1), ("parallel", 11), ("jina", 2)]
)
async def test_twenty_results_count_for_what_they_cost(rig, name, cost):
    engine = rig(name)
    await engine.search(max_results=20)
    assert (await engine.account()).quota_used == pytest.approx(cost, abs=0.01)
