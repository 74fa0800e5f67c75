metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: firecrawl
  role: search
  keyless: true
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: server_error
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://api.firecrawl.dev/v2/search
    body: '{"query":"python release notes","limit":2,"sources":["web"],"highlights":false}'
    headers:
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"success": true, "data": {}}'}
