metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: wayback
  role: fetch
  keyless: true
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
    method: GET
    uri: https://web.archive.org/web/20261001235959id_/https://example.com/
    body: ''
    headers: {}
  response:
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [text/html; charset=utf-8]
    body: {string: <h1>429 Too Many Requests</h1>}
