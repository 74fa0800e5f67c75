metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: parallel
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: request_error
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://api.parallel.ai/v1/extract
    body: '{"urls":["https://example.com/"],"advanced_settings":{"full_content":true,"fetch_policy":{"max_age_seconds":600,"disable_cache_fallback":true,"timeout_seconds":8.0}}}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 422, message: Unprocessable Entity}
    headers:
      content-type: [application/json]
    body: {string: '{"type": "error", "error": {"ref_id": "simulated", "message": "Request validation error.", "detail":
        {}}}'}
