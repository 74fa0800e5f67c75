metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: xpost
  role: fetch
  keyless: true
  setup:
    request:
      url: https://x.com/jack/status/20
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: rate_limited
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://cdn.syndication.twimg.com/tweet-result?id=20&lang=en&token=6dq1a2xwd93
    body: ''
    headers: {}
  response:
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [application/json]
    body: {string: Too Many Requests}
