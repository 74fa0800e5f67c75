metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: parallel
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
    uri: https://api.parallel.ai/v1/extract
    body: '{"urls":["https://example.com/no-such-page"],"advanced_settings":{"full_content":true,"fetch_policy":{"max_age_seconds":600,"disable_cache_fallback":true,"timeout_seconds":8.0}}}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"extract_id": "simulated", "results": [], "errors": [{"url": "https://example.com/no-such-page",
        "content": null, "error_type": "http_error", "http_status_code": 404}], "session_id": "simulated", "warnings":
        null}'}
