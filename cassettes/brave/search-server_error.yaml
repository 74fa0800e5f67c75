metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: brave
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: server_error
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://api.search.brave.com/res/v1/web/search?q=python+release+notes&count=2&text_decorations=false&result_filter=web
    body: ''
    headers:
      x-subscription-token: [SCRUBBED]
      accept: [application/json]
  response:
    status: {code: 500, message: Internal Server Error}
    headers:
      content-type: [application/json]
    body: {string: '{"type": "ErrorResponse", "error": {"id": "simulated", "status": 500, "code": "INTERNAL", "detail":
        "Internal error.", "meta": {}}, "time": 1790000000}'}
