metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: wayback
  role: fetch
  keyless: true
  setup:
    request:
      url: https://example.com/no-such-page
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: request_error
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://web.archive.org/web/20261001235959id_/https://example.com/no-such-page
    body: ''
    headers: {}
  response:
    status: {code: 404, message: Not Found}
    headers:
      content-type: [text/html; charset=utf-8]
    body: {string: <p>The Wayback Machine has not archived that URL.}
