metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: linkup
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: auth_failure
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://api.linkup.so/v1/search
    body: '{"q":"python release notes","depth":"fast","outputType":"searchResults","maxResults":2}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 401, message: Unauthorized}
    headers:
      content-type: [application/json]
    body: {string: '{"error": {"code": "UNAUTHORIZED", "details": [], "message": "Refused"}, "statusCode": 401}'}
