metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: youcom
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - A page read by youcom | 390 characters
version: 1
interactions:
- request:
    method: POST
    uri: https://ydc-index.io/v1/contents
    body: '{"urls":["https://example.com/"],"formats":["markdown"],"crawl_timeout":8,"max_age":0}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '[{"url": "https://example.com/", "title": "A page read by youcom", "markdown": "# A page read
        by youcom\n\nThis is the text of https://example.com/, as youcom read it. This is the text of https://example.com/,
        as youcom read it. This is the text of https://example.com/, as youcom read it. This is the text of https://example.com/,
        as youcom read it. This is the text of https://example.com/, as youcom read it. This is the text of https://example.com/,
        as youcom read it."}]'}
