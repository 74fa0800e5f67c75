metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: official
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: request_error
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://api.deepseek.com/v1/tools/search
    body: '{"query":"python release notes","count":2}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 400, message: Bad Request}
    headers:
      content-type: [application/json]
    body: {string: '{"error": {"message": "''count'' must be between 1 and 50", "type": "invalid_request_error",
        "param": null, "code": "invalid_request_error"}}'}
