metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: linkup
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: server_error
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://api.linkup.so/v1/fetch
    body: '{"url":"https://example.com/","renderJs":true}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 500, message: Internal Server Error}
    headers:
      content-type: [application/json]
    body: {string: '{"error": {"code": "INTERNAL_SERVER_ERROR", "details": [], "message": "Refused"}, "statusCode":
        500}'}
