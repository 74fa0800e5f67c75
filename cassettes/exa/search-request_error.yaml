metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: exa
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
    uri: https://api.exa.ai/search
    body: '{"query":"python release notes","numResults":2,"type":"auto","contents":{"highlights":{"maxCharacters":2850}}}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 400, message: Bad Request}
    headers:
      content-type: [application/json]
    body: {string: '{"requestId": "simulated", "error": "Invalid request body", "tag": "INVALID_REQUEST_BODY"}'}
