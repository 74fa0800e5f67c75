metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: exa
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - A page read by exa | 369 characters
version: 1
interactions:
- request:
    method: POST
    uri: https://api.exa.ai/contents
    body: '{"urls":["https://example.com/"],"text":true,"maxAgeHours":0,"livecrawlTimeout":8000}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"requestId": "simulated", "results": [{"id": "https://example.com/", "url": "https://example.com/",
        "title": "A page read by exa", "author": null, "text": "# A page read by exa\n\nThis is the text of https://example.com/,
        as exa read it. This is the text of https://example.com/, as exa read it. This is the text of https://example.com/,
        as exa read it. This is the text of https://example.com/, as exa read it. This is the text of https://example.com/,
        as exa read it. This is the text of https://example.com/, as exa read it."}], "statuses": [{"id": "https://example.com/",
        "status": "success"}], "costDollars": {"total": 0.001}}'}
