metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: keenable
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: rate_limited
  retry_after: 10.0
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://api.keenable.ai/v1/fetch?url=https%3A%2F%2Fexample.com%2F&live=true&max_chars=50000
    body: ''
    headers:
      x-api-key: [SCRUBBED]
  response:
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [application/json]
      retry-after: ['10']
    body: {string: '{"error": "Rate limit exceeded", "message": ""}'}
