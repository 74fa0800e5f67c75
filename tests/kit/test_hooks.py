"""Hooks follow pluggy's rules, and one plugin's failure stops no other."""

import asyncio

import pytest

from search_failover import ConfigError, Excerpt, Gateway, Page, hookimpl
from search_failover.stores import SqliteStore
from tests.support.clock import virtual_time
from tests.support.fakes import FakeFetch, Plugin, engine, gateway_with

URL = "https://example.com/page"
PAGE = "# Tides\n\n" + "The sea rises and falls.\n\n" * 100 + "## Moon\n\nThe moon pulls it."


def plugin(name, hook, function, **options):
    return type(name, (), {hook: staticmethod(hookimpl(**options)(function))})()


def reader():
    return engine("reader", kind=FakeFetch, floor=True, delay=0, answer=Page(PAGE))


async def problems_after_a_search(*plugins, **options):
    async with gateway_with(engine("one", delay=0), plugins=plugins, **options) as gateway:
        assert (await gateway.search("q")).results
        await asyncio.sleep(0)
        return (await gateway.status()).plugin_errors


async def test_observers_run_in_pluggys_order_inside_wrappers():
    seen = []

    def wrapper():
        seen.append("before")
        result = yield
        seen.append("after")
        return result

    def old_wrapper():
        yield
        seen.append("old")

    assert not await problems_after_a_search(
        plugin("first", "call_finished", lambda: seen.append("first"), tryfirst=True),
        plugin("usual", "call_finished", lambda call: seen.append(call.outcome)),
        plugin("last", "call_finished", lambda: seen.append("last"), trylast=True),
        plugin("wrapper", "call_finished", wrapper, wrapper=True),
        plugin("old", "call_finished", old_wrapper, hookwrapper=True),
    )
    assert seen == ["before", "first", "ok", "last", "after", "old"]


def raises():
    raise SystemExit("broken")


async def raises_later():
    raise RuntimeError("broken")


def raises_before_yielding():
    raise RuntimeError("broken")
    yield


def raises_after_yielding():
    yield
    raise RuntimeError("broken")


def forces_an_error():
    (yield).force_exception(RuntimeError("broken"))


@pytest.mark.parametrize("hook", ["call_finished", "search_engines", "open_store"])
@pytest.mark.parametrize(
    ("function", "options"),
    [
        (raises, {}),
        (raises_later, {}),
        (raises_before_yielding, {"wrapper": True}),
        (raises_after_yielding, {"wrapper": True}),
        (forces_an_error, {"hookwrapper": True}),
    ],
)
async def test_a_failing_hook_is_named_and_stops_no_other(hook, function, options):
    seen = []
    observer = plugin("observer", "call_finished", lambda: seen.append(1))
    problems = await problems_after_a_search(observer, plugin("broken", hook, function, **options))
    assert (list(problems), seen) == (["broken"], [1])


@virtual_time
async def test_async_observers_delay_no_call_and_finish_before_shutdown_which_is_called_once():
    seen = []

    async def observe():
        await asyncio.sleep(2)
        seen.append("observed")

    async def shutdown():
        await asyncio.sleep(1)
        seen.append("shut down")

    async def hang():
        await asyncio.Event().wait()

    plugins = [
        plugin("slow", "attempt_finished", observe),
        plugin("closer", "shutdown", shutdown),
        plugin("stuck", "shutdown", hang),
    ]
    async with gateway_with(engine("one"), plugins=plugins) as gateway:
        await gateway.search("q")
        assert not seen
    await gateway.aclose()
    assert seen == ["observed", "shut down"]


async def test_a_rejected_plugin_leaves_no_engine_and_no_observer():
    rejected = Plugin(engine("sound"), engine("Bad Name", kind=FakeFetch))
    async with gateway_with(engine("one", delay=0), plugins=[rejected]) as gateway:
        await gateway.search("q")
        assert [it.name for it in gateway.engines] == ["one"]
    assert not rejected.attempts


def test_a_wrapper_may_change_the_engines():
    def swap():
        offered = yield
        return [[it for each in offered for it in each if it.name != "one"], [engine("three")]]

    swapper = plugin("swapper", "search_engines", swap, wrapper=True)
    gateway = gateway_with(engine("one"), engine("two"), plugins=[swapper])
    assert [it.name for it in gateway.engines] == ["two", "three"]


async def test_a_memory_store_counts_and_caches_without_a_file(home):
    environ = {"SEARCH_FAILOVER_HOME": str(home)}
    async with gateway_with(engine("one", delay=0), config={"store": "memory"}, environ=environ) as gateway:
        replies = [await gateway.search("q") for _ in range(2)]
        assert (await gateway.status()).providers[0].used_requests == 1
    assert [(reply.meta.cache_hit, reply.meta.note) for reply in replies] == [(False, None), (True, None)]
    assert not home.exists()


async def test_a_plugins_store_is_used_and_its_failure_fails_no_search():
    store = SqliteStore()
    opener = plugin("opener", "open_store", lambda url: store if url == "acme://me:hunter2@db" else None)
    async with gateway_with(
        engine("one", delay=0), config={"store": "acme://me:hunter2@db"}, plugins=[opener]
    ) as gateway:
        await gateway.search("q")
        assert await store.count_answers() == 1
        store.changes = store.swap = store.get_answer = None
        reply = await gateway.search("other")
    assert reply.results and "store is unavailable (it failed with TypeError)" in reply.meta.note


async def test_a_store_that_no_plugin_opens_is_named_without_its_password():
    async with gateway_with(engine("one", delay=0), config={"store": "acme://me:hunter2@db"}) as gateway:
        note = (await gateway.search("q")).meta.note
    assert "no installed plugin opens acme://" in note and "hunter2" not in note
    with pytest.raises(ConfigError, match="store"):
        Gateway({"store": "memroy"}).config  # noqa: B018


async def test_a_plugin_may_replace_the_passage_finder_and_its_failure_costs_only_the_passages():
    class Finder:
        def excerpts(self, pages, query, limit, *, start=0):
            return [Excerpt({"moon": "Chosen."}[query])]

    async with gateway_with(reader(), plugins=[plugin("own", "passage_finder", lambda: Finder())]) as gateway:
        assert (await gateway.fetch(URL, query="moon")).content == "Chosen."
        assert (await gateway.fetch(URL, query="sun")).content == PAGE
        assert list((await gateway.status()).plugin_errors) == ["Finder"]


async def test_without_a_passage_finder_a_query_or_a_fragment_gets_the_start_and_a_note(monkeypatch):
    monkeypatch.setattr("search_failover_local.passages_plugin.passage_finder", None)
    async with gateway_with(reader(), engine("one", delay=0)) as gateway:
        for reply in (
            await gateway.fetch(URL, query="moon", max_length=200),
            await gateway.fetch(f"{URL}#moon", max_length=200),
        ):
            assert reply.content.startswith("# Tides") and reply.next_start_index and not reply.outline
            assert "search-failover-local" in reply.meta.note
        reply = await gateway.search("moon", read=2, max_length=200)
    assert [result.content[:7] for result in reply.results[:2]] == ["# Tides"] * 2
    assert "search-failover-local" in reply.meta.note
