metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tinyfish
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - A page read by tinyfish | 404 characters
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
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"results": [{"url": "https://example.com/", "final_url": "https://example.com/", "title": "A
        page read by tinyfish", "text": "# A page read by tinyfish\n\nThis is the text of https://example.com/,
        as tinyfish read it. This is the text of https://example.com/, as tinyfish read it. This is the text of
        https://example.com/, as tinyfish read it. This is the text of https://example.com/, as tinyfish read it.
        This is the text of https://example.com/, as tinyfish read it. This is the text of https://example.com/,
        as tinyfish read it.", "format": "markdown", "description": null, "language": null, "author": null, "published_date":
        null, "latency_ms": 900.5}], "errors": []}'}
