"""Each provider's documented failures: the class that each gets, and how long it cools."""

import pytest

from tests.providers.rig import HOUR, SEARCHERS, VARIANTS, outcome
from tests.simulator import Reply
from tests.simulator.tools import result, stream

AUTH = ("auth_failure", HOUR)
QUOTA = ("quota_exhausted", 6 * HOUR)
RATE = ("rate_limited", 60)
SERVER = ("server_error", 60)
REQUEST = ("request_error", 0)
EMPTY = ("no_results", 0)
FIREWALL = "<html><h1>Forbidden</h1></html>"
UNTIL_MIDNIGHT_IN_CHINA = ("quota_exhausted", 22 * HOUR)


def quota(seconds):
    return "quota_exhausted", seconds


def rate(seconds):
    return "rate_limited", seconds


def tavily(status, **headers):
    return Reply(status, {"detail": {"error": "text"}}, headers)


def tavily_cap(code, status=429, **fields):
    return Reply(status, {"error": {"code": code, "message": "Pay now", **fields}})


def brave(status, code=None, meta=None):
    body = {"type": "ErrorResponse", "error": {"code": code, "meta": meta or {}}}
    return Reply(status, body, {"X-RateLimit-Reset": "7, 500000"})


def nested(status, code, message="text", **headers):
    return Reply(status, {"error": {"code": str(code), "message": message}}, headers)


def flat(status, code, message="text"):
    return Reply(status, {"request_id": "r", "code": code, "message": message})


def firecrawl(status, text="text", headers=None, **fields):
    return Reply(status, {"success": False, "error": text, **fields}, headers)


def searxng(*reasons):
    return Reply(200, {"results": [], "unresponsive_engines": [["brave", reason] for reason in reasons]})


def exa(status, tag, **headers):
    return Reply(status, {"requestId": "r", "error": "text", "tag": tag}, headers)


def serper(status, message):
    return Reply(status, {"message": message, "statusCode": status})


def searches(*contents):
    return Reply(200, {"content": [{"type": "web_search_tool_result", "content": c} for c in contents]})


RETRY_7 = {"Retry-After": "7"}
TABLES = {
    "tavily": [
        (tavily(400), REQUEST),
        (Reply(422, {"detail": [{"type": "missing", "loc": ["body"], "msg": "Field required"}]}), REQUEST),
        (tavily(401), AUTH),
        (tavily(403), REQUEST),
        (tavily(429), RATE),
        (tavily(429, **RETRY_7), rate(7)),
        (tavily(432), QUOTA),
        (tavily(433), QUOTA),
        (tavily(434), ("server_error", 10)),
        (tavily(502), SERVER),
        (tavily_cap("hourly_cap_reached", retry_after_seconds=900), rate(900)),
        (tavily_cap("hourly_cap_reached", status=403), RATE),
        (tavily_cap("daily_cap_reached", retry_after_seconds=5000), quota(5000)),
        (tavily_cap("monthly_cap_reached_bonus_eligible"), QUOTA),
    ],
    "brave": [
        (brave(422, "VALIDATION"), REQUEST),
        (brave(429, "RATE_LIMITED", {"quota_limit": 2000, "quota_current": 15}), rate(7)),
        (brave(429, "QUOTA_LIMITED"), quota(500_000)),
        (brave(429, meta={"quota_limit": 2000, "quota_current": 2001}), quota(500_000)),
        (brave(429, meta={"quota_limit": 0, "quota_current": 40}), rate(7)),
        (Reply(422, {"errors": [{"code": "SUBSCRIPTION_TOKEN_INVALID"}]}), AUTH),
        (Reply(402), QUOTA),
        (brave(401), AUTH),
        (brave(403), AUTH),
        (Reply(403, FIREWALL), SERVER),
        (Reply(503), SERVER),
        (Reply(200, {"query": {"bad_results": True}}), EMPTY),
    ],
    "tinyfish": [
        (nested(422, "INVALID_INPUT"), REQUEST),
        (nested(401, "MISSING_API_KEY"), AUTH),
        (nested(402, "INSUFFICIENT_CREDITS"), quota(6 * HOUR)),
        (nested(402, "FREE_ALLOWANCE_EXHAUSTED"), quota(6 * HOUR)),
        (nested(403, "FORBIDDEN"), SERVER),
        (nested(404, "NOT_FOUND"), SERVER),
        (nested(408, "TIMEOUT"), SERVER),
        (nested(429, "RATE_LIMIT_EXCEEDED"), RATE),
        (nested(429, "RATE_LIMIT_EXCEEDED", **RETRY_7), rate(7)),
        (nested(503, "SERVICE_BUSY"), SERVER),
        (Reply(200, {"results": [{"url": "/url?q=CAESabc&sa=U", "title": "Opaque"}]}), SERVER),
    ],
    "firecrawl": [
        (firecrawl(200), SERVER),
        (firecrawl(413), REQUEST),
        (firecrawl(401, "Unauthorized: Invalid token"), AUTH),
        (firecrawl(402, "Insufficient credits"), QUOTA),
        (firecrawl(403, "The key lacks this scope"), AUTH),
        (firecrawl(408), SERVER),
        (firecrawl(429, "Rate limit exceeded, please retry after 12s"), rate(12)),
        (firecrawl(429, "Rate limit exceeded, please retry after 12s", RETRY_7), rate(7)),
        (firecrawl(429, "Concurrency limit reached"), RATE),
        (Reply(403, FIREWALL), SERVER),
        (firecrawl(500, code="UNKNOWN_ERROR"), SERVER),
        (Reply(200, {"success": True, "data": {"web": []}}), EMPTY),
        (Reply(200, {"success": True}), SERVER),
        (Reply(200, {"success": True, "data": {}}), ("server_error", 5)),
    ],
    "firecrawl keyless": [
        (firecrawl(429, reason="requests", retry_after_seconds=20), rate(20)),
        (firecrawl(429, reason="requests", retry_after_seconds=50_000), quota(50_000)),
        (firecrawl(429), rate(600)),
    ],
    "keenable": [
        (Reply(403, {"error": "Forbidden"}), AUTH),
        (Reply(403, FIREWALL), SERVER),
        (Reply(429, {"error": "Rate limit exceeded"}), RATE),
    ],
    "exa keyless": [
        (Reply(429, "", {"Retry-After": "30000"}), quota(30_000)),
        (stream(result("No search results found. Please try a different query.")), EMPTY),
        (stream(result("web_search_advanced_exa error (500): Internal error", isError=True)), SERVER),
        (stream(result({"status": "maintenance"})), SERVER),
    ],
    "youcom": [
        (Reply(403, {"detail": "Missing required scopes"}), REQUEST),
        (Reply(403, FIREWALL), SERVER),
        (Reply(200, {"results": {"web": [], "news": [{"url": "https://a.example/"}]}}), ("ok", 0)),
    ],
    "linkup": [
        (nested(400, "SEARCH_QUERY_NO_RESULT"), EMPTY),
        (nested(403, "IP_NOT_WHITELISTED"), AUTH),
        (nested(429, "EXCEED_BUDGET_LIMIT"), QUOTA),
        (nested(429, "TOO_MANY_REQUESTS"), rate(1)),
        (nested(504, "REQUEST_DEADLINE_EXCEEDED"), ("timeout", 30)),
        (Reply(403, FIREWALL), SERVER),
    ],
    "jina": [
        (flat(422, 422, "Failed to search"), REQUEST),
        (flat(200, 402), QUOTA),
        (flat(200, 422, "No search results available"), EMPTY),
        (flat(200, 503), SERVER),
    ],
    "serpapi": [
        (Reply(403, {"error": "The account was deleted."}), AUTH),
        (Reply(403, FIREWALL), SERVER),
        (Reply(200, {"search_metadata": {"status": "Error"}, "error": "We couldn't get results."}), SERVER),
    ],
    "searxng": [
        (searxng("Suspended: too many requests"), REQUEST),
        (searxng("timeout", "CAPTCHA"), REQUEST),
        (Reply(400, {"error": "No query"}), REQUEST),
        (Reply(401, FIREWALL), AUTH),
        (Reply(403, FIREWALL), REQUEST),
        (Reply(302, "", {"Location": "https://elsewhere.example/"}), REQUEST),
        (Reply(302, "", {"Location": "/"}), RATE),
        (Reply(301, "", {"Location": "https://127.0.0.1/search"}), SERVER),
        (Reply(429, "Too Many Requests"), rate(HOUR)),
        (Reply(500, {"error": "search error"}), SERVER),
        (Reply(200, {"results": [{"url": "http:///url?opi=1", "title": "Hostless"}]}), SERVER),
    ],
    "duckduckgo": [
        (Reply(202), rate(HOUR)),
        (Reply(500, '<form id="challenge-form"></form>'), rate(HOUR)),
        (Reply(403), rate(HOUR)),
        (Reply(429, "", RETRY_7), rate(7)),
        (Reply(303, "", {"Location": "https://elsewhere.example/"}), REQUEST),
        (Reply(200, '<div id="links" class="results"></div>'), SERVER),
        (Reply(200, '<div class="no-results">Nothing about captcha challenge anomaly</div>'), EMPTY),
        (Reply(503), SERVER),
    ],
    "bocha": [
        (Reply(429, {"code": "429"}, RETRY_7), rate(7)),
        (flat(500, "500"), SERVER),
        (flat(200, "403"), QUOTA),
        (flat(200, 401), AUTH),
        (flat(200, "777"), SERVER),
        (Reply(200, {"code": 200, "data": {"webPages": None}}), EMPTY),
        (Reply(200, {"code": "200", "data": {"webPages": {"value": []}}}), EMPTY),
        (Reply(200, {"code": 200}), SERVER),
    ],
    "official": [
        (nested(422, "invalid_request_error"), REQUEST),
        (nested(402, "invalid_request_error", "Insufficient Balance"), QUOTA),
        (nested(429, "invalid_request_error"), rate(2)),
        (nested(503, "invalid_request_error"), SERVER),
    ],
    "official messages": [
        (nested(400, "", "Your credit balance is too low"), QUOTA),
        (Reply(403, {"error": "forbidden"}), AUTH),
        (Reply(429, "busy", RETRY_7), rate(7)),
        (Reply(529, {"error": "overloaded"}), SERVER),
        (Reply(200, {"content": [{"type": "text", "text": "See https://invented.example/"}]}), SERVER),
        (searches([]), EMPTY),
        (searches({"error_code": "too_many_requests"}), RATE),
        (searches([], {"error_code": "unavailable"}), SERVER),
        (searches({"error_code": "query_too_long"}), REQUEST),
        (searches([{"url": "https://a.example/"}], {"error_code": "max_uses_exceeded"}), ("ok", 0)),
    ],
    "exa": [
        (exa(400, "INVALID_NUM_RESULTS"), REQUEST),
        (exa(401, "INVALID_API_KEY"), AUTH),
        (exa(402, "TEAM_BUDGET_EXCEEDED"), QUOTA),
        (exa(402, "X402_PAYMENT_REQUIRED"), AUTH),
        (exa(403, "TEAM_BLOCKED"), AUTH),
        (exa(403, "CONTENT_FILTER_ERROR"), REQUEST),
        (Reply(429, {"error": "Slow down"}), rate(1)),
        (exa(429, "RATE_LIMIT_EXCEEDED", **RETRY_7), rate(7)),
        (exa(502, "INTERNAL_ERROR"), SERVER),
        (exa(503, "SERVICE_OVERLOADED"), ("server_error", 10)),
    ],
    "serper": [
        (serper(400, "Not enough credits"), QUOTA),
        (serper(400, "Query pattern not allowed for free accounts."), REQUEST),
        (serper(401, "Unauthorized."), AUTH),
        (Reply(403, FIREWALL), SERVER),
        (serper(402, "Payment required"), QUOTA),
        (serper(429, "Rate limit exceeded."), rate(1)),
        (serper(500, "Internal"), SERVER),
        (Reply(200, {"searchParameters": {"q": "rust"}}), EMPTY),
    ],
    "qianfan": [
        (flat(401, 216003), AUTH),
        (flat(403, "AccessDenied"), AUTH),
        (flat(200, "QUOTA_USER_DAILY_FREE"), UNTIL_MIDNIGHT_IN_CHINA),
        (flat(429, "QUOTA_USER_DAILY_REQUEST"), UNTIL_MIDNIGHT_IN_CHINA),
        (flat(200, 17), UNTIL_MIDNIGHT_IN_CHINA),
        (flat(429, "BILLING_INSUFFICIENT_BALANCE"), QUOTA),
        (flat(429, "RATE_LIMIT_SEARCH_QPS"), rate(2)),
        (flat(200, "RATE_LIMIT_OTHER"), RATE),
        (flat(429, "SOMETHING_NEW"), RATE),
        (flat(200, 18), rate(2)),
        (flat(200, "InvalidArgument"), REQUEST),
        (flat(200, 400), REQUEST),
        (flat(200, 501), SERVER),
        (flat(200, "SOMETHING_NEW"), SERVER),
        (flat(200, 0), EMPTY),
    ],
    "zhipu": [
        (nested(403, 1220), AUTH),
        (nested(429, 1112), AUTH),
        (nested(429, 1310, "Resets at 2026-09-10 02:00:00"), quota(24 * HOUR)),
        (nested(429, 1321, "Reset at 2026-09-01 00:00:00"), QUOTA),
        (nested(429, 1304), UNTIL_MIDNIGHT_IN_CHINA),
        (nested(429, 1309), QUOTA),
        (nested(429, 1305), RATE),
        (nested(429, 9999), RATE),
        (nested(429, 1313), rate(HOUR)),
        (nested(400, 1701), RATE),
        (nested(200, 1702), SERVER),
        (nested(500, 1703), EMPTY),
        (nested(400, 1214), REQUEST),
        (nested(400, 1301), REQUEST),
        (nested(400, 1234), SERVER),
        (Reply(429), RATE),
        (Reply(200, {"search_result": [{"link": "", "title": "No link"}]}), SERVER),
    ],
}


@pytest.mark.parametrize("table", TABLES)
async def test_each_documented_reply_gets_its_class_and_cooling(rig, table):
    name, _, route = table.partition(" ")
    engine = rig(name, options={"route": route}) if route == "messages" else rig(table)
    for reply, expected in TABLES[table]:
        engine.provider.fail(reply, times=1)
        assert (outcome(await engine.search()), await engine.cooling_s()) == expected, reply
        await engine.gateway.reset()


@pytest.mark.parametrize("name", SEARCHERS)
async def test_the_simulators_replies_get_the_class_that_they_stand_for(rig, name):
    engine = rig(name)
    for fault in ("no_results", *engine.provider.errors):
        engine.provider.fail(fault, times=1)
        assert outcome(await engine.search(budget_ms=1000)) == fault
        await engine.gateway.reset()


@pytest.mark.parametrize("name", VARIANTS)
async def test_a_broken_success_is_never_an_empty_answer(rig, name):
    engine = rig(name)
    for fault in ("html", "cut_json", Reply(200, {}), Reply(200, []), Reply(204)):
        engine.provider.fail(fault, times=1)
        assert outcome(await engine.search()) == "server_error", fault
    assert len(engine.provider.searches) == 5


@pytest.mark.parametrize(
    ("retry_after", "cooling_s"),
    [
        ("-5", 60),
        ("NaN", 60),
        ("inf", 60),
        ("soon", 60),
        ("0", 0),
        ("Tue, 08 Sep 2026 17:00:00 GMT", 0),
        ("Tue, 08 Sep 2026 18:05:00 GMT", 300),
    ],
)
async def test_retry_after_is_obeyed_unless_it_is_junk(rig, retry_after, cooling_s):
    engine = rig(
        "tavily", Reply(429, {}, {"Retry-After": retry_after, "Date": "Tue, 08 Sep 2026 18:00:00 GMT"})
    )
    await engine.search(budget_ms=1000)
    assert await engine.cooling_s() == cooling_s


async def test_deepseeks_echo_of_a_rejected_key_is_withheld(rig):
    reply = await rig("official", key="sk-0123456789abcdef-wxyz").search()
    assert outcome(reply) == "auth_failure"
    assert "wxyz" not in reply.to_json()


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("tavily", "rate_limited"),
        ("tavily", "quota_exhausted"),
        ("firecrawl", "quota_exhausted"),
        ("firecrawl", "auth_failure"),
    ],
)
async def test_a_keyless_refusal_does_not_pass_on_its_call_to_sign_up(rig, name, fault):
    reply = await rig(name, fault, key="", keyless=True).search()
    assert outcome(reply) == fault
    assert not [words for words in ("Sign up", "continue") if words in reply.to_json()]


async def test_searxng_without_json_names_the_setting(rig):
    assert "search.formats" in (await rig("searxng", Reply(403, FIREWALL)).search()).meta.note


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({}, "no_results"),
        ({"time_range_support": False}, "request_error"),
        ({"enabled": False}, "request_error"),
        ({"categories": ["images"]}, "request_error"),
    ],
)
async def test_searxng_has_found_nothing_recent_only_if_one_of_its_engines_could_look(rig, facts, expected):
    engine = rig("searxng", "no_results")
    engine.provider.engines = [engine.provider.engines[0] | facts]
    assert (outcome(await engine.search(freshness="week")), await engine.cooling_s()) == (expected, 0)


async def test_zhipu_without_links_names_a_backend_that_has_them(rig):
    reply = await rig("zhipu", Reply(200, {"search_result": [{"link": "", "title": "No link"}]})).search()
    assert "search_pro_sogou" in reply.meta.note


async def test_serpapis_key_stays_out_of_errors_and_logs_although_it_is_in_the_url(rig, caplog):
    engine = rig("serpapi")
    caplog.set_level("DEBUG")
    for fault in ("drop", Reply(400, {"error": f"Bad request: /search?api_key={engine.key}"}), Reply(302)):
        engine.provider.fail(fault, times=1)
        assert engine.key[:12] not in (await engine.search()).to_json() + caplog.text


async def test_a_searxng_url_that_ends_in_search_is_named_as_the_mistake(rig, simulator):
    reply = await rig("searxng", base_url=f"{simulator['searxng'].base_url}/search").search()
    assert "without /search" in reply.meta.fallback_chain[0].detail


async def test_keenables_400_for_a_malformed_key_is_a_rejected_key(rig):
    assert outcome(await rig("keenable", key="malformed-0123456789").search()) == "auth_failure"


async def test_an_error_without_a_body_has_only_its_status_for_detail(rig):
    assert (await rig("zhipu", Reply(500)).search()).meta.fallback_chain[0].detail == "http_500"


@pytest.mark.parametrize(
    ("fault", "timeout_ms", "expected"),
    [
        ("hang", 50, "timeout"),
        ("stall_body", 50, "timeout"),
        ("drop", 5000, "network"),
        ("oversized", 5000, "server_error"),
        ("endless", 5000, "server_error"),
    ],
)
async def test_a_fault_in_transit_gets_its_class(rig, fault, timeout_ms, expected):
    assert outcome(await rig("brave", fault, timeout_ms=timeout_ms).search()) == expected
