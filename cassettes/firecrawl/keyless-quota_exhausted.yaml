metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: firecrawl
  role: search
  keyless: true
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: quota_exhausted
  retry_after: 80000.0
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://api.firecrawl.dev/v2/search
    body: '{"query":"python release notes","limit":2,"sources":["web"],"highlights":false}'
    headers:
      content-type: [application/json]
  response:
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [application/json]
    body: {string: '{"success": false, "error": "You''ve hit the keyless free tier rate limit. To continue now,
        create a free API key.", "reason": "credits", "retry_after_seconds": 80000}'}
