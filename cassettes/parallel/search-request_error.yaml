metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: parallel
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
    uri: https://api.parallel.ai/v1/search
    body: '{"objective":"python release notes","search_queries":["python release notes"],"mode":"fast","advanced_settings":{"max_results":2,"excerpt_settings":{"max_chars_per_result":2850}}}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 422, message: Unprocessable Entity}
    headers:
      content-type: [application/json]
    body: {string: '{"type": "error", "error": {"ref_id": "simulated", "message": "Request validation error.", "detail":
        {}}}'}
