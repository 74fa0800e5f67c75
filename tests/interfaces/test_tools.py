"""The plain functions for Python agents. tests/apps registers them in real frameworks."""

import asyncio
import inspect
import re
import subprocess
import sys

import pytest
from pydantic import TypeAdapter

import search_failover
from search_failover.hosting import FETCH, SEARCH
from search_failover.tools import web_fetch, web_fetch_async, web_search, web_search_async
from tests.service.servers import until
from tests.support.site import text

TWINS = {"search": (web_search, web_search_async), "fetch": (web_fetch, web_fetch_async)}


@pytest.fixture
def configured(installation, monkeypatch):
    tavily = {"name": "tavily", "min_interval_ms": 0}
    installation.configure(tavily, network={"allow": ["127.0.0.0/8"]}, cache={"enabled": False})
    for name, value in installation.environ.items():
        monkeypatch.setenv(name, value)


def untimed(reply):
    return re.sub(r'("elapsed_?[mM]s":)\d+', r"\1", reply)


async def test_they_return_the_mcp_tools_text_whatever_happens(configured, installation, simulator, site):
    site.pages["/"] = text("Hello.")
    calls = [
        ("search", {"query": "tides", "maxResults": "2", "freshness": "past week"}, '"url":"https://tavily'),
        ("search", {"query": "tides", "smart": False, "budget_ms": 1}, "Unknown arguments were ignored"),
        ("search", {"query": "tides", "freshness": "soon"}, "Error, and no engine was asked. freshness"),
        ("search", {"query": None}, "query is empty"),
        ("fetch", {"url": site.url}, "\n\nHello."),
        ("fetch", {"url": f"{site.url}/gone"}, "The fetch failed."),
        ("search", {"query": "refused"}, "The search failed"),
    ]
    async with installation.mcp() as client:
        for tool, arguments, expected in calls:
            if arguments.get("query") == "refused":
                simulator["tavily"].fail("request_error")
            blocking, twin = TWINS[tool]
            over_mcp = (await client.call_tool(tool, arguments)).content[0].text
            assert expected in over_mcp
            assert untimed(blocking(**arguments)) == untimed(await twin(**arguments)) == untimed(over_mcp)


def test_a_broken_config_is_a_text_too(configured, home):
    (home / "config.json").write_text('{"provders": []}')
    assert web_search("q").startswith("Error, and no engine was asked. Mistake in")


@pytest.mark.parametrize("tool", [SEARCH, FETCH], ids=lambda tool: tool.name)
def test_their_descriptions_and_arguments_are_the_mcp_tools(tool):
    declared = tool.schema()["properties"]
    if "format" in declared:
        declared["format"]["enum"].remove("image")  # they return only text
    for function in TWINS[tool.name]:
        schema = TypeAdapter(function).json_schema()
        assert inspect.getdoc(function) == tool.description
        assert (list(schema["properties"]), schema["required"]) == (list(declared), [tool.subject])
        for name, found in schema["properties"].items():
            shape = found.get("anyOf", [{"type": found.get("type")}])[0]
            assert shape | {"description": found["description"]} == declared[name]


async def test_cancelling_an_async_twin_stops_its_search(configured, simulator):
    tavily = simulator["tavily"]
    tavily.fail("hang")
    searching = asyncio.create_task(web_search_async("q"))
    await until(lambda: tavily.searches)
    searching.cancel()
    await until(lambda: tavily.searches[0].abandoned, seconds=5)


def test_they_need_no_mcp(configured):
    script = (
        "import sys; sys.modules.update(mcp=None, search_failover_hosts=None, starlette=None, click=None)\n"
        "from search_failover.tools import web_search; print(web_search('q'))"
    )
    assert '"provider_used":"tavily"' in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_a_whole_page_has_no_limit_and_no_place(configured, site):
    page = "# Guide\n\n" + "Some words. " * 2000 + "\n\n## Usage\n\nCall it."
    site.pages["/"] = text(page)
    assert search_failover.fetch(f"{site.url}/#usage").content == "## Usage\n\nCall it."
    assert search_failover.fetch(f"{site.url}/#usage", whole=True).content == page
