"""The yardsticks for `load`: an SDK tool or a Starlette route that returns one httpx call's body."""

import asyncio
import sys

import httpx
from mcp.server.lowlevel import Server
from mcp.types import CallToolResult, TextContent
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from search_failover_hosts.listener import Listener


async def main(kind, base_url, key):
    # httpx's pool slows down with its size, so each call takes an idle client, as a tuned server would.
    idle = []

    async def search(query):
        client = idle.pop() if idle else httpx.AsyncClient(verify=False, trust_env=False, timeout=30)
        response = await client.post(
            f"{base_url}/search",
            headers={"Authorization": f"Bearer {key}"},
            json={"query": query, "max_results": 8},
        )
        idle.append(client)
        return response

    async def call_tool(context, params):
        response = await search(params.arguments["query"])
        return CallToolResult(content=[TextContent(type="text", text=response.text)])

    async def route(request):
        response = await search((await request.json())["query"])
        return Response(response.content, media_type="application/json")

    if kind == "mcp":
        app = Server("bare", on_call_tool=call_tool).streamable_http_app()
    else:
        app = Starlette(routes=[Route("/v1/search", route, methods=["POST"])])
    listener = Listener("127.0.0.1", 0)
    print(f"Serving MCP at {listener.url}/mcp", file=sys.stderr, flush=True)
    await listener.serve(app)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
