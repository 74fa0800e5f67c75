metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: gdocs
  role: fetch
  keyless: true
  setup:
    request:
      url: https://docs.google.com/spreadsheets/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: rate_limited
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://docs.google.com/spreadsheets/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/export?format=xlsx
    body: ''
    headers: {}
  response:
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [text/html; charset=utf-8]
    body: {string: <title>Too Many Requests</title>}
