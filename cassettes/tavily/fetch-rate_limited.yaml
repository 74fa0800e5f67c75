metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tavily
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: rate_limited
  retry_after: 60.0
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://api.tavily.com/extract
    body: '{"urls":["https://example.com/"],"format":"markdown","extract_depth":"basic","timeout":8}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [application/json]
      retry-after: ['60']
    body: {string: '{"detail": {"error": "Blocked due to excessive requests."}}'}
