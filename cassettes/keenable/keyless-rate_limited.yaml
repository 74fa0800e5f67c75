metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: keenable
  role: search
  keyless: true
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: rate_limited
  retry_after: 10.0
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://api.keenable.ai/v1/search/public
    body: '{"query":"python release notes","max_results":2,"snippet_max_length":2850}'
    headers:
      x-keenable-title: [search-failover]
      content-type: [application/json]
  response:
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [application/json]
      retry-after: ['10']
    body: {string: '{"error": "Rate limit exceeded", "message": ""}'}
