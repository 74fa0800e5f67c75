metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: xpost
  role: fetch
  keyless: true
  setup:
    request:
      url: https://x.com/jack/status/1
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: request_error
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://cdn.syndication.twimg.com/tweet-result?id=1&lang=en&token=bhi2ay3f28n
    body: ''
    headers: {}
  response:
    status: {code: 404, message: Not Found}
    headers:
      content-type: [text/html; charset=utf-8]
    body: {string: <h1>Nothing to see here</h1>}
