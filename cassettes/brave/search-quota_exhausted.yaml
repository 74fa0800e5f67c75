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
  outcome: quota_exhausted
  retry_after: 1209600.0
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
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [application/json]
      x-ratelimit-limit: ['1, 2000']
      x-ratelimit-remaining: ['0, 0']
      x-ratelimit-reset: ['1, 1209600']
    body: {string: '{"type": "ErrorResponse", "error": {"id": "simulated", "status": 429, "code": "QUOTA_LIMITED",
        "detail": "Request limit exceeded for plan.", "meta": {"plan": "Free", "rate_limit": 1, "rate_current":
        1, "quota_limit": 2000, "quota_current": 2001}}, "time": 1790000000}'}
