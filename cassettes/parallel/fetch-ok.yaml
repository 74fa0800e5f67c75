metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: parallel
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - A page read by parallel | 404 characters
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
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"extract_id": "simulated", "results": [{"url": "https://example.com/", "title": "A page read
        by parallel", "publish_date": null, "excerpts": ["# A page read by parallel\n\nThis is the text of https://examp"],
        "full_content": "# A page read by parallel\n\nThis is the text of https://example.com/, as parallel read
        it. This is the text of https://example.com/, as parallel read it. This is the text of https://example.com/,
        as parallel read it. This is the text of https://example.com/, as parallel read it. This is the text of
        https://example.com/, as parallel read it. This is the text of https://example.com/, as parallel read it."}],
        "errors": [], "session_id": "simulated", "warnings": null}'}
