metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: youcom
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: quota_exhausted
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://ydc-index.io/v1/search
    body: '{"query":"python release notes","count":2}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 402, message: Payment Required}
    headers:
      content-type: [application/json]
    body: {string: '{"error": "payment_required", "message": "No credit", "upgrade_url": ""}'}
