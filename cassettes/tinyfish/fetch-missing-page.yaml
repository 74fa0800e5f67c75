metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tinyfish
  role: fetch
  setup:
    request:
      url: https://example.com/no-such-page
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: not_found
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://api.fetch.tinyfish.ai/
    body: '{"urls":["https://example.com/no-such-page"],"format":"markdown","ttl":0,"per_url_timeout_ms":8000}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"results": [], "errors": [{"url": "https://example.com/no-such-page", "error": "page_not_found",
        "status": 404}]}'}
