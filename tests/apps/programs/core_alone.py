"""Core and a few engines, installed without the command and its servers."""

from importlib.util import find_spec

from given import LONG

from search_failover.tools import web_fetch, web_search


def check_the_tools_work_without_mcp():
    assert not any(map(find_spec, ("mcp", "starlette", "click", "search_failover_hosts")))
    assert LONG in web_search("tides")
    assert "The moon pulls" in web_fetch(LONG, query="moon")
