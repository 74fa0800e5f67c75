metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tinyfish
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
    uri: https://api.search.tinyfish.ai/?query=python+release+notes
    body: ''
    headers:
      x-api-key: [SCRUBBED]
  response:
    status: {code: 500, message: Internal Server Error}
    headers:
      content-type: [application/json]
    body: {string: '{"error": {"code": "INTERNAL_ERROR", "message": "Internal error"}}'}
