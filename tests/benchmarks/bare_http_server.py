"""The yardstick for `load`: an SDK server whose tool makes one httpx call and returns its body."""

import asyncio
import sys

import httpx
from mcp.server.lowlevel import Server
from mcp.types import CallToolResult, TextContent

from search_failover_hosts.web_guard import Listener


async def main(base_url, key):
    # httpx's pool slows down with its size, so each call takes an idle client, as a tuned server would.
    idle = []

    async def call_tool(context, params):
        client = idle.pop() if idle else httpx.AsyncClient(verify=False, trust_env=False, timeout=30)
        response = await client.post(
            f"{base_url}/search",
            headers={"Authorization": f"Bearer {key}"},
            json={"query": params.arguments["query"], "max_results": 8},
        )
        idle.append(client)
        return CallToolResult(content=[TextContent(type="text", text=response.text)])

    app = Server("bare", on_call_tool=call_tool).streamable_http_app()
    listener = Listener("127.0.0.1", 0)
    print(f"Serving MCP at {listener.url}/mcp", file=sys.stderr, flush=True)
    await listener.serve(app)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
