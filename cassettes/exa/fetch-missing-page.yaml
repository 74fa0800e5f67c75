metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: exa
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
    uri: https://api.exa.ai/contents
    body: '{"urls":["https://example.com/no-such-page"],"text":true,"maxAgeHours":0,"livecrawlTimeout":8000}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"requestId": "simulated", "results": [], "statuses": [{"id": "https://example.com/no-such-page",
        "status": "error", "error": {"tag": "CRAWL_NOT_FOUND", "httpStatusCode": 404}}], "costDollars": {"total":
        0.001}}'}
