metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: exa
  role: search
  keyless: true
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: rate_limited
  retry_after: 1.0
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://mcp.exa.ai/mcp?tools=web_search_advanced_exa
    body: '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"web_search_advanced_exa","arguments":{"query":"python
      release notes","numResults":2,"type":"auto","enableHighlights":true,"highlightsMaxCharacters":2850,"textMaxCharacters":1}}}'
    headers:
      accept: ['application/json, text/event-stream']
      content-type: [application/json]
  response:
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [application/json]
      retry-after: ['1']
    body: {string: '{"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": "You''ve hit the free MCP rate
        limit. Sign up for a key to continue."}}'}
