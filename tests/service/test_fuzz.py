"""Seeded junk for every API. Anything but an answer or a classified error is a bug."""

import json
import math
import os
import random
from urllib.parse import urlencode

import httpx
import pytest

from search_failover.hosting import FETCH, SEARCH
from search_failover_hosts.server.access import Access
from search_failover_hosts.server.metrics import Metrics
from search_failover_hosts.server.service import Service
from search_failover_hosts.token_file import TokenFile
from tests.support.fakes import FakeFetch, engine, gateway_with

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 150))
URL = "https://page.example/a"
REQUESTS = {
    "/v1/search": ({"query": "tides"}, " ".join(SEARCH.arguments)),
    "/v1/fetch": ({"url": URL}, " ".join(FETCH.arguments)),
    "/searxng/search": ({"q": "tides"}, "q format pageno categories engines language time_range"),
    "/tavily/search": (
        {"query": "tides"},
        "query max_results topic time_range days start_date end_date country language include_domains "
        "exclude_domains include_domains_mode include_raw_content include_answer include_images",
    ),
    "/tavily/extract": ({"urls": [URL]}, "urls query timeout format"),
    "/v2/search": (
        {"query": "tides"},
        "query limit sources categories tbs country location timeout scrapeOptions "
        "includeDomains excludeDomains",
    ),
    "/v2/scrape": ({"url": URL}, "url formats actions timeout maxAge storeInCache zeroDataRetention"),
}
ATOMS = [
    *(None, True, False, 0, -1, 1, 3, 21, 0.5, -1e308, 1e308, 1e-300, 10**30, 10**400, math.nan, math.inf),
    *("", " ", "\x00", "\r\n", "\ud800", "\u202e", "💧", "ß" * 500, "a," * 3000, "%", "{x}", "[", "[[]]"),
    *("٣", "²", "null", "all", "news", "web", "images", "markdown", "prefer", "reddit", "zh-TW", "en-XX"),
    *("9999-12-31", "0000-00-00", "2026-02-30", "qdr:y9999", "qdr:h0", "cdr:1,cd_min:99/99/9999", "week"),
    *("site:", "-site:a.b", "*.com", "a.example", "a", "x"),
    *(URL, f"{URL}#/x", f"{URL}#%ff", "http://[", "http://xn--/", "http://a..b", "//", "file:///a"),
]


def junk(pick, depth=0):
    shape = pick.random() if depth < 2 else 1
    if shape < 0.15:
        return [junk(pick, depth + 1) for _ in range(pick.randrange(4))]
    if shape < 0.25:
        return {pick.choice(("type", "formats", "")): junk(pick, depth + 1)}
    return pick.choice(ATOMS)


def encoded(pick, fields):
    """As JSON, a query string or a form; and now and then with its bytes damaged."""
    way = pick.choice(("json", "json", "json", "query", "form"))
    sent = bytearray(
        (json.dumps(fields) if way == "json" else urlencode(fields, True, errors="replace")).encode()
    )
    if sent and pick.random() < 0.1:
        place = pick.randrange(len(sent))
        sent[place : place + pick.randrange(4)] = pick.choice(
            (b"%ff", b"[" * 300, b"&" * 300, b"=", b"\\", b"")
        )
    if way == "query":
        return f"?{sent.decode()[:30_000]}", b"", "text/plain"
    return "", bytes(sent), "application/json" if way == "json" else "application/x-www-form-urlencoded"


@pytest.mark.parametrize("path", REQUESTS)
async def test_junk_gets_an_answer_or_a_classified_error(path, caplog):
    pick, (usual, names) = random.Random(path), REQUESTS[path]
    gateway = gateway_with(engine("a", delay=0), engine("b", kind=FakeFetch, delay=0, floor=True), config={})
    service = Service(
        gateway, Access(TokenFile(), "secret"), Metrics(), loopback=True, smart=None, max_calls=9
    )
    statuses = set()
    async with (
        gateway,
        httpx.AsyncClient(transport=httpx.ASGITransport(service), base_url="http://localhost") as http,
    ):
        for _ in range(ROUNDS):
            fields = usual | {
                name: junk(pick) for name in pick.choices([*names.split(), "api_key"], k=pick.randrange(4))
            }
            query, body, content_type = encoded(pick, fields)
            authorization = pick.choice(
                ["Bearer secret"] * 9 + ["Basic =", "Basic /w==", b"Basic \xff", b"Bearer \xff"]
            )
            headers = {"content-type": content_type, "authorization": authorization}
            reply = await http.post(path + query, content=body, headers=headers)
            answer = json.loads(reply.content, parse_constant=pytest.fail)
            assert reply.status_code in (200, 400, 401, 403, 422, 503), (fields, caplog.text)
            assert reply.is_success != bool(answer.get("error") or answer.get("detail")), fields
            statuses.add(reply.status_code)
    assert statuses >= {200, 400, 401}
    assert not caplog.records
