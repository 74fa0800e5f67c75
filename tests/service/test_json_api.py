"""Our own JSON API, and the guards that every API shares."""

import asyncio
import json
import socket

import jsonschema
import pytest

from search_failover.hosting import FETCH, SEARCH
from search_failover_hosts.server.http import MAX_CALLS_VARIABLE
from search_failover_local.slots import SLOTS
from tests.service.scenery import LONG_PAGE
from tests.service.servers import until
from tests.simulator import Reply

SEARCHES = {
    "/v1/search": "query",
    "/searxng/search": "q",
    "/tavily/search": "query",
    "/v2/search": "query",
}


def search(http, path, words="tides", **options):
    return http.post(path, json={SEARCHES[path]: words}, **options)


async def test_a_fetch_that_never_gets_its_turn_is_busy(service, web, site, monkeypatch):
    monkeypatch.setitem(SLOTS, "quick child", 0)
    site.pages["/a.pdf"] = Reply(200, "%PDF-1.4", {"content-type": "application/pdf"})
    async with service() as http:
        await http.get("/v1/fetch", params={"url": f"{site.url}/short"})
        reply = await http.get("/v1/fetch", params={"url": f"{site.url}/a.pdf", "budget_ms": 600})
    assert (reply.status_code, reply.json()["code"], reply.headers["retry-after"]) == (503, "busy", "5")
    assert "local had too many requests at once" in reply.json()["error"]


async def test_get_and_post_give_the_tools_replies_as_the_document_describes_them(service, web, site):
    async with service() as http:
        document = (await http.get("/openapi.json")).json()

        async def checked(method, path, **options):
            reply = await http.request(method, path, **options)
            responses = document["paths"][path][method]["responses"]
            schema = responses.get(str(reply.status_code), responses["default"])["content"][
                "application/json"
            ]
            jsonschema.validate(reply.json(), schema["schema"] | {"components": document["components"]})
            return reply.status_code, reply.json()

        query = "query=tides&max_results=2&exclude_domains=a.example&exclude_domains=b.example&topic=&odd=1"
        _, got = await checked("get", "/v1/search", params=query)
        assert [result["title"] for result in got["results"]] == ["Tides", "Short"]
        assert got["meta"]["fallback_chain"][0]["outcome"] == "quota_exhausted"
        assert got["meta"]["note"].endswith('Unknown arguments were ignored: "odd".')
        assert web.searches[0].json["exclude_domains"] == ["a.example", "b.example"]

        _, posted = await checked("post", "/v1/search", json={"query": "moon", "read": 1})
        assert "The moon pulls" in posted["results"][0]["content"]
        _, part = await checked("get", "/v1/fetch", params={"url": f"{site.url}/long", "max_length": 100})
        assert LONG_PAGE[: part["next_start_index"]] == part["content"]
        _, whole = await checked("post", "/v1/fetch", json={"url": f"{site.url}/long", "whole": True})
        assert whole["content"] == LONG_PAGE
        several = {"url": f"{site.url}/gone", "more_urls": [f"{site.url}/short", f"{site.url}/long"]}
        status, pages = await checked("get", "/v1/fetch", params=several)
        assert (status, pages["content"], pages["more"][0]["content"]) == (200, "", "A short page.")
        assert (await checked("get", "/v1/status"))[1]["chains"]

        status, gone = await checked("get", "/v1/fetch", params={**several, "more_urls": f"{site.url}/lost"})
        assert (status, gone["code"]) == (404, "page_missing")
        assert "does not exist" in gone["more"][0]["meta"]["note"]
        status, wrong = await checked("get", "/v1/search", params={"q": "tides"})
        assert (status, wrong["code"]) == (400, "invalid_request")
        assert wrong["error"].endswith('ignored: "q".')
        web.fail("request_error")
        status, failed = await checked("get", "/v1/search", params={"query": "other"})
        assert (status, failed["code"], len(failed["meta"]["fallback_chain"])) == (503, "failed", 2)
        assert "results" not in failed

    for tool in (SEARCH, FETCH):
        operations = document["paths"][f"/v1/{tool.name}"]
        body = operations["post"]["requestBody"]["content"]["application/json"]["schema"]
        assert (
            [it["name"] for it in operations["get"]["parameters"]]
            == [*body["properties"]]
            == [*tool.arguments]
        )
    assert "provider_used" in document["components"]["schemas"]["Meta"]["properties"]


async def test_a_caller_can_switch_smart_search_off_but_not_on(service, installation, simulator):
    installation.configure("tavily", {"name": "official", "min_interval_ms": 0})
    async with service() as http:
        for path in SEARCHES:
            await search(http, path, path, headers={"X-Smart-Search": "off"})
        await http.get("/v1/search?query=a&smart=false")
        installation.configure("tavily", "official", defaults={"smart_search": False})
        await http.get("/v1/search?query=b&smart=true")
    assert (len(simulator["tavily"].requests), len(simulator["official"].searches)) == (0, 6)


async def test_a_web_page_cannot_use_a_server_that_has_no_token(service, simulator):
    async with service() as http:
        for path, field in SEARCHES.items():
            prefetch = {"sec-fetch-site": "none", "sec-purpose": "prefetch"}
            for headers in ({"sec-fetch-site": "cross-site"}, {"sec-fetch-site": "same-site"}, prefetch):
                reply = await http.get(path, params={field: "q"}, headers=headers)
                assert (reply.status_code, "A web page may not" in reply.text) == (403, True)
            for header in ({"origin": "https://site.example"}, {"host": "rebound.example"}):
                assert (await search(http, path, headers=header)).status_code == 403
        assert not simulator["tavily"].requests
        typed, inspector = (
            {"sec-fetch-site": "none"},
            {"sec-fetch-site": "cross-site", "origin": "http://localhost:6274"},
        )
        for headers in (typed, inspector):
            assert (await http.get("/v1/search?query=q", headers=headers)).status_code == 200


async def test_one_bound_on_calls_covers_every_path_and_hanging_up_makes_room(service, simulator):
    tavily = simulator["tavily"]
    tavily.fail("hang", times=1)
    async with service(**{MAX_CALLS_VARIABLE: "1"}) as http:
        hanging = asyncio.create_task(search(http, "/searxng/search"))
        await until(lambda: tavily.searches)
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "status"}}
        for reply in [await search(http, path) for path in SEARCHES] + [await http.post("/mcp", json=call)]:
            assert (reply.status_code, reply.headers["retry-after"], "is busy" in reply.text) == (
                503,
                "1",
                True,
            )
        hanging.cancel()
        await until(lambda: tavily.searches[0].abandoned, seconds=5)
        assert (await search(http, "/v1/search")).status_code == 200


async def test_refusals_take_each_apis_own_shape(service):
    async with service() as http:
        replies = [await http.post(path, content=b" " * 1_000_001) for path in SEARCHES]
        assert {reply.status_code for reply in replies} == {413}
        said = "The request's body is larger than 1,000,000 bytes."
        assert [reply.json() for reply in replies] == [
            {"error": said, "code": "too_large"},
            {"error": said},
            {"detail": {"error": said}},
            {"success": False, "error": said, "code": "TOO_LARGE"},
        ]
        wrong = await http.get("/tavily/search")
        assert (wrong.status_code, wrong.headers["allow"]) == (405, "POST")
        as_curl_sends_it = {"content-type": "application/x-www-form-urlencoded"}
        for body in (json.dumps({"query": "q"}), "query=q"):
            assert (await http.post("/v1/search", content=body, headers=as_curl_sends_it)).status_code == 200


@pytest.mark.parametrize(
    ("engine", "path"), [("searxng", "/searxng"), ("tavily", "/tavily"), ("firecrawl", "")]
)
async def test_a_gateway_pointed_at_itself_or_its_replica_refuses_at_once(
    service, installation, simulator, engine, path
):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    unpaced = {"min_interval_ms": 0}
    looping = {"name": engine, "base_url": f"http://127.0.0.1:{port}{path}", **unpaced}
    installation.configure(looping, {"name": "brave", **unpaced})
    async with service(port) as itself, service() as replica:
        for number, http in enumerate((itself, replica)):
            meta = (await search(http, "/v1/search", f"tides {number}")).json()["meta"]
            [step] = meta["fallback_chain"]
            assert (meta["provider_used"], step["outcome"]) == ("brave", "request_error")
            assert "pointed at itself" in step["detail"]
    first, second = simulator["brave"].searches
    assert first.headers == second.headers


async def test_a_gateway_may_be_another_ones_engine_but_not_its_page(service, installation, web, site):
    async with service() as team:
        address = str(team.base_url).rstrip("/")
        config = {
            "providers": [{"name": "searxng", "base_url": f"{address}/searxng"}],
            "network": {"allow": ["127.0.0.0/8"]},
        }
        async with installation.gateway(config=config) as laptop:
            assert (await laptop.search("tides")).results[0].url == f"{site.url}/long"
        fetched = await team.get("/v1/fetch", params={"url": f"{address}/v1/search?query=other"})
        assert "does not fetch a gateway" in fetched.json()["error"]
    assert len(web.searches) == 1
