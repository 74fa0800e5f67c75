metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: parallel
  role: search
  keyless: true
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: rate_limited
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://search.parallel.ai/mcp
    body: '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"web_search","arguments":{"objective":"python
      release notes","search_queries":["python release notes"]}}}'
    headers:
      accept: ['application/json, text/event-stream']
      content-type: [application/json]
  response:
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [application/json]
    body: {string: '{"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": "You''ve hit the free-tier
        rate limit. Sign up and add your own API key to continue."}}'}
