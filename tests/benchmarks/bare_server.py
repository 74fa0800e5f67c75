"""A bare SDK server whose one tool makes one httpx call. `python bare_server.py URL`"""

import sys

import httpx
from mcp.server import MCPServer

server = MCPServer("bare", log_level=None)
http = httpx.AsyncClient(limits=httpx.Limits(max_connections=None), timeout=None)


@server.tool(structured_output=False)
async def search(query: str) -> str:
    return (await http.post(sys.argv[1], json={"query": query, "limit": 8})).text


if __name__ == "__main__":
    server.run()
