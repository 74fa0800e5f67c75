metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: perplexity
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
    uri: https://api.perplexity.ai/search
    body: '{"query":"python release notes","max_results":2,"max_tokens_per_page":712}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 401, message: Unauthorized}
    headers:
      content-type: [application/json]
    body: {string: '{"error": {"message": "You exceeded your current quota.", "type": "insufficient_quota", "code":
        401}}'}
