"""Remote fetch: a page's failure is never the engine's."""

import pytest

from tests.providers.rig import FETCH_VARIANTS, FETCHERS, PAGE, outcome
from tests.simulator import Reply

SENT = {
    "tinyfish": {"urls": [PAGE], "format": "markdown", "ttl": 0, "per_url_timeout_ms": 4000},
    "tavily": {"urls": [PAGE], "format": "markdown", "extract_depth": "basic", "timeout": 4},
    "exa": {"urls": [PAGE], "text": True, "maxAgeHours": 0, "livecrawlTimeout": 4000},
    "keenable": {"url": PAGE, "live": "true", "max_chars": "50000"},
    "linkup": {"url": PAGE, "renderJs": True},
    "parallel": {
        "urls": [PAGE],
        "advanced_settings": {
            "full_content": True,
            "fetch_policy": {"max_age_seconds": 600, "disable_cache_fallback": True, "timeout_seconds": 4},
        },
    },
    "youcom": {"urls": [PAGE], "formats": ["markdown"], "crawl_timeout": 4, "max_age": 0},
    "jina": {"url": PAGE},
    "firecrawl": {
        "url": PAGE,
        "formats": ["markdown"],
        "onlyMainContent": True,
        "parsers": [{"type": "pdf", "maxPages": 20}],
        "timeout": 4000,
        "maxAge": 0,
        "storeInCache": False,
        "skipTlsVerification": False,
    },
}


def tinyfish(error, status=None):
    return Reply(200, {"results": [], "errors": [{"url": PAGE, "error": error, "status": status}]})


def exa(tag):
    status = {"id": PAGE, "status": "error", "error": {"tag": tag, "httpStatusCode": None}}
    return Reply(200, {"results": [], "statuses": [status]})


def firecrawl(status, code=None, text="text"):
    return Reply(status, {"success": False, "code": code, "error": text})


def scraped(**metadata):
    return Reply(200, {"success": True, "data": {"markdown": "Some text.", "metadata": metadata}})


@pytest.mark.parametrize(
    ("name", "cost"),
    [
        *[("tavily", 0.2), ("exa", 1 / 7), ("firecrawl", 0.5), ("tinyfish", 0), ("keenable", 1)],
        *[("linkup", 1), ("parallel", 1), ("youcom", 0.2), ("jina", 5)],
    ],
)
async def test_a_page_is_fetched_live_within_our_timeout_and_counted(rig, name, cost):
    engine = rig(name, timeout_ms=5000)
    engine.provider.pages[PAGE] = "# Heading\n\n`a < b`"
    page = await engine.fetch()
    assert (page.url, page.content) == (PAGE, "# Heading\n\n`a < b`")
    assert page.title == (None if name == "linkup" else f"A page read by {name}")
    assert engine.sent == SENT[name]
    assert (await engine.account()).quota_used == pytest.approx(cost, abs=0.01)


@pytest.mark.parametrize("name", FETCH_VARIANTS)
async def test_a_sites_fault_is_named_and_cools_nothing(rig, name):
    engine = rig(name)
    outcomes = []
    for fault in ("page_not_found", "page_blocked", "page_timeout"):
        engine.provider.fail(fault, times=1)
        outcomes.append(outcome(await engine.fetch()))
    # Some do not say what the site answered.
    vague = {"tavily": [], "youcom": [], "linkup": ["not_found"]}
    assert outcomes == [*vague.get(name, ["not_found", "blocked"]), *["request_error"] * 3][:3]
    assert await engine.cooling_s("fetch") == 0


@pytest.mark.parametrize(
    ("name", "reply", "expected"),
    [
        ("tinyfish", tinyfish("target_http_error", 403), "blocked"),
        ("tinyfish", tinyfish("target_http_error", 500), "request_error"),
        ("tinyfish", tinyfish("login_required"), "blocked"),
        ("tinyfish", tinyfish("content_too_large"), "request_error"),
        ("tinyfish", Reply(200, {"results": [{"url": PAGE, "text": None}], "errors": []}), "request_error"),
        ("tinyfish", Reply(403, {"error": {"code": "FORBIDDEN"}}), "request_error"),
        ("tavily", Reply(200, {"results": [{"url": PAGE, "raw_content": None}]}), "request_error"),
        ("exa", exa("CRAWL_NOT_FOUND"), "not_found"),
        ("exa", exa("SOURCE_NOT_AVAILABLE"), "blocked"),
        ("exa", exa("UNSUPPORTED_URL"), "request_error"),
        ("exa", Reply(403, {"tag": "ROBOTS_FILTER_FAILED"}), "request_error"),
        ("exa", Reply(422, {"tag": "FETCH_DOCUMENT_ERROR"}), "request_error"),
        ("firecrawl", firecrawl(200, "SCRAPE_DNS_RESOLUTION_ERROR"), "request_error"),
        ("firecrawl", firecrawl(500, "SCRAPE_ALL_ENGINES_FAILED"), "request_error"),
        ("firecrawl", firecrawl(403, text="This website is no longer supported"), "request_error"),
        ("firecrawl", scraped(statusCode=410), "not_found"),
        ("firecrawl", scraped(statusCode=503), "request_error"),
    ],
)
async def test_a_documented_page_failure_cools_nothing(rig, name, reply, expected):
    engine = rig(name, reply)
    assert (outcome(await engine.fetch()), await engine.cooling_s("fetch")) == (expected, 0)


@pytest.mark.parametrize("name", FETCHERS)
async def test_the_providers_own_failures_keep_their_class(rig, name):
    engine = rig(name)
    for fault in engine.provider.errors:
        engine.provider.fail(fault, times=1)
        assert outcome(await engine.fetch()) == fault
        await engine.gateway.reset()


async def test_firecrawl_refusing_a_keyless_address_is_not_the_pages_fault(rig):
    assert outcome(await rig("firecrawl", "auth_failure", key="", keyless=True).fetch()) == "auth_failure"


async def test_firecrawls_list_of_titles_and_final_address_are_read(rig):
    page = await rig(
        "firecrawl", scraped(title=["First", "Second"], url="https://site.example/moved")
    ).fetch()
    assert (page.title, page.url) == ("First", "https://site.example/moved")


@pytest.mark.parametrize(("total", "noted"), [(300, True), (6, False)])
async def test_firecrawl_bounds_what_a_pdf_costs_and_says_when_it_cut_one(rig, total, noted):
    engine = rig("firecrawl", scraped(numPages=6, totalPages=total), options={"max_pdf_pages": 6})
    page = await engine.fetch("https://site.example/paper.pdf")
    assert engine.sent["parsers"] == [{"type": "pdf", "maxPages": 6}]
    assert (await engine.account()).quota_used == 3
    assert ("max_pdf_pages" in (page.meta.note or "")) == noted


@pytest.mark.parametrize(("name", "words"), [("keenable", "first 50000"), ("exa keyless", "first 200000")])
async def test_a_page_that_the_provider_cut_says_so(rig, name, words):
    engine = rig(name)
    engine.provider.pages[PAGE] = "Some words. " * 20_000
    assert words in (await engine.fetch()).meta.note


async def test_jina_is_not_paid_for_a_page_past_its_budget(rig):
    engine = rig("jina", options={"max_page_tokens": 1000})
    engine.provider.pages[PAGE] = "Some words. " * 1000
    assert "max_page_tokens" in (await engine.fetch()).meta.note
    assert await engine.cooling_s("fetch") == 0
