metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: youcom
  role: fetch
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
    method: POST
    uri: https://ydc-index.io/v1/contents
    body: '{"urls":["https://example.com/no-such-page"],"formats":["markdown"],"crawl_timeout":8,"max_age":0}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '[{"url": "https://example.com/no-such-page", "title": "A page read by youcom", "markdown": null}]'}
