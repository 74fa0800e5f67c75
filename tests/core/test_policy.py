"""`policy.deny` and `policy.only` hold for results, pages, redirects, the cache and remote engines."""

import json

import pytest

from search_failover import CallFailed, ConfigError, Filters, Gateway, Hit, InvalidRequest, Page, PageBlocked
from tests.support.clock import virtual_time
from tests.support.fakes import FakeFetch, Plugin, engine, gateway_with, outcome, public_resolver
from tests.support.site import redirect, text

DENY = {"policy": {"deny": ["bad.example", "https://docs.example/Internal/"]}}
ONLY = {"policy": {"only": ["docs.example/public"]}}


def reader(**facts):
    return engine("reader", kind=FakeFetch, **facts)


@pytest.mark.parametrize(
    ("config", "url", "rule"),
    [
        (DENY, "https://bad.example", "policy.deny lists bad.example"),
        (DENY, "http://user@WWW.Bad.Example.:8080/x", "policy.deny lists bad.example"),
        (DENY, "https://archive.example/web/2020/https://bad.example/x", "policy.deny lists bad.example"),
        *(
            (DENY, f"https://docs.example{path}", "policy.deny lists docs.example/internal")
            for path in (
                "/internal?a=1",
                "/%69nternal/x",
                "//internal/x",
                "/public/%2e%2e/internal",
                "/public/..;/internal",
                "/internal;v=1/x",
            )
        ),
        (DENY, "https://notbad.example/", None),
        (DENY, "https://docs.example/internals", None),
        (ONLY, "https://docs.example/public/page", None),
        (ONLY, "https://docs.example/public/%2e%2e/other", "policy.only does not list docs.example/"),
        (ONLY, "https://docs.example.other.example/public", "policy.only does not list docs.example.other"),
    ],
)
@virtual_time
async def test_a_forbidden_page_is_asked_of_no_engine_and_the_refusal_names_the_rule(config, url, rule):
    remote = reader()
    async with gateway_with(remote, config=config) as gateway:
        reply = await outcome(gateway.fetch(url, provider="reader"))
    assert (reply.failed, len(remote.seen)) == (bool(rule), not rule)
    assert (rule or "only its final address") in reply.meta.note


async def test_a_redirect_to_a_forbidden_site_is_not_followed_here_or_remotely(site):
    site.pages = {"/away": redirect("http://bad.example/page"), "/page": text("Forbidden words.")}
    remote = reader(delay=0)
    config = {**DENY, "providers": ["reader"], "network": {"proxy": site.url}}
    async with Gateway(config, plugins=[Plugin(remote)], environ={}, resolver=public_resolver) as gateway:
        with pytest.raises(CallFailed, match=r"policy\.deny lists bad\.example"):
            await gateway.fetch("http://good.example/away")
    assert (len(site.requests), remote.seen) == (1, [])


@virtual_time
async def test_a_remote_engines_final_address_is_checked():
    engines = (
        engine("floor", kind=FakeFetch, floor=True, answer=PageBlocked()),
        reader(answer=Page("Forbidden words.", url="https://bad.example/")),
    )
    async with gateway_with(*engines, config=DENY) as gateway:
        with pytest.raises(CallFailed, match=r"policy\.deny"):
            await gateway.fetch("https://good.example/")


@virtual_time
async def test_what_was_cached_before_the_policy_is_not_served(clock):
    hits = [Hit("https://bad.example/"), Hit("https://good.example/")]
    moved = Page("Forbidden words.", url="https://bad.example/")
    for config in ({}, DENY):
        async with gateway_with(
            engine("web", answer=hits), reader(answer=moved), config=config, clock=clock
        ) as gateway:
            found, page = await gateway.search("q"), await outcome(gateway.fetch("https://good.example/"))
    assert [result.url for result in found.results] == ["https://good.example/"]
    assert "policy.deny lists bad.example" in found.meta.note
    assert page.failed


@pytest.mark.parametrize("config", [DENY, ONLY])
@pytest.mark.parametrize("costly", [{"last_resort": True}, {"opt_in": True}], ids=str)
@virtual_time
async def test_removed_results_bring_on_free_engines_but_no_costly_one(config, costly):
    engines = [engine(name, answer=[Hit("https://bad.example/")]) for name in "ab"] + [engine("z", **costly)]
    async with gateway_with(*engines, config={**config, "providers": ["a", "b", "z"]}) as gateway:
        with pytest.raises(CallFailed, match="Results were left out, because policy"):
            await gateway.search("q")
    assert [len(each.seen) for each in engines] == [1, 1, 0]


@pytest.mark.parametrize("arguments", [{"include_domains": ["other.example"]}, {"source": "x"}], ids=str)
@virtual_time
async def test_no_call_lifts_it(arguments):
    web, posts = engine("web"), engine("posts", role="social")
    async with gateway_with(web, posts, config=ONLY) as gateway:
        with pytest.raises(InvalidRequest, match=r"policy\.only"):
            await gateway.search("q", **arguments)
    assert not web.seen + posts.seen


@pytest.mark.parametrize(
    ("project", "allowed"),
    [
        ({"deny": []}, ["a.example/docs", "a.example/blog", "b.example"]),
        ({"only": ["c.example", "a.example/docs", "bad.a.example"]}, ["a.example/docs"]),
        ({"only": ["c.example"]}, []),
        ({"deny": ["b.example"]}, ["a.example/docs", "a.example/blog"]),
    ],
)
@virtual_time
async def test_a_projects_file_can_only_tighten_it(home, monkeypatch, tmp_path, project, allowed):
    users = {"only": ["a.example", "b.example"], "deny": ["bad.a.example"]}
    home.mkdir(exist_ok=True)
    (home / "config.json").write_text(json.dumps({"policy": users}))
    (tmp_path / "search-failover.json").write_text(json.dumps({"policy": project}))
    monkeypatch.chdir(tmp_path)
    places = ["a.example/docs", "a.example/blog", "b.example", "c.example", "bad.a.example"]
    async with gateway_with(reader(), environ={"SEARCH_FAILOVER_HOME": str(home)}) as gateway:
        assert [it for it in places if not (await outcome(gateway.fetch(it))).failed] == allowed


@pytest.mark.parametrize("policy", [{"only": []}, {"deny": ["not a site"]}, {"deny": "bad.example"}], ids=str)
async def test_an_unclear_policy_is_a_mistake(policy):
    with pytest.raises(ConfigError, match=r"policy\."):
        await gateway_with(reader(), config={"policy": policy}).fetch("https://good.example/")


@virtual_time
async def test_an_intranet_among_the_only_sites_is_told_to_no_engine_and_stops_no_search():
    index = engine("index", filters=Filters(include_domains=20), answer=[Hit("https://docs.example/page")])
    config = {"policy": {"only": ["docs.example", "wiki.corp"]}, "network": {"allow": ["wiki.corp"]}}
    async with gateway_with(index, config=config) as gateway:
        assert (await gateway.search("q")).results
        await outcome(gateway.search("q", include_domains=["docs.example", "wiki.corp"]))
    assert [seen.request.include_domains for seen in index.seen] == [("docs.example",)]


@virtual_time
async def test_the_only_sites_are_not_taken_for_the_calls_own_filter():
    posts = engine("posts", role="social", answer=[Hit("https://x.com/ada/status/20")])
    web = engine("index", answer=[Hit("https://old.docs.example/a"), Hit("https://docs.example/b")])
    config = {
        "policy": {"only": ["x.com", "docs.example", "old.docs.example"]},
        "defaults": {"exclude_domains": ["old.docs.example"]},
    }
    async with gateway_with(web, posts, config=config) as gateway:
        from_x = await gateway.search("what are people saying on X about python")
        assert (from_x.meta.provider_used, from_x.meta.note) == ("posts", None)
        assert [result.url for result in (await gateway.search("q")).results] == ["https://docs.example/b"]


@virtual_time
async def test_finding_nothing_within_the_only_sites_pays_no_engine():
    engines = engine("index", filters=Filters(include_domains=20), answer=[]), engine("paid", opt_in=True)
    async with gateway_with(*engines, config={**ONLY, "providers": ["index", "paid"]}) as gateway:
        assert "found nothing" in (await gateway.search("q")).meta.note
    assert not engines[1].seen
