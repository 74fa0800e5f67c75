"""`search-failover usage`, and the interfaces that it counts."""

import json


async def test_commands_and_stdio_are_counted(installation, run):
    installation.configure({"name": "tavily", "price": 0.25, "min_interval_ms": 0})
    assert run("usage").stdout.startswith("No calls from ")
    run("search", "a secret question")
    async with installation.mcp() as client:
        await client.call_tool("search", {"query": "from an agent"})
    run("search", "a secret question")

    rows = json.loads(run("usage", "--by", "token", "--json").stdout)["rows"]
    counts = [(row["name"], row["calls"], row["requests"], row["failures"], row["cost"]) for row in rows]
    assert counts == [("(cli)", 2, 1, 0, 0.25), ("(stdio)", 1, 1, 0, 0.25)]
    shown = run("usage").stdout
    assert ["tavily", "3", "0", "1", "2", "0", "$0.50"] in map(str.split, shown.splitlines())
    assert "Of 3 calls, failover rescued 0, the cache answered 1, and 0 failed." in shown
    assert len(json.loads(run("usage", "--by", "day", "--days", "90", "--json").stdout)["rows"]) == 90
    assert run("usage", "--days", "91").exit_code == 2
