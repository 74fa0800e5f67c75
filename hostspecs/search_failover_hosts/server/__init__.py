"""The servers: MCP over stdio or HTTP, and the JSON APIs beside it."""
