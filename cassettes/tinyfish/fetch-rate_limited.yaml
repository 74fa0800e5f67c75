metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tinyfish
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: rate_limited
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://api.fetch.tinyfish.ai/
    body: '{"urls":["https://example.com/"],"format":"markdown","ttl":0,"per_url_timeout_ms":8000}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [application/json]
    body: {string: '{"error": {"code": "RATE_LIMIT_EXCEEDED", "message": "Rate limit exceeded"}}'}
