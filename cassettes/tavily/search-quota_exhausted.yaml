metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tavily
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
    uri: https://api.tavily.com/search
    body: '{"query":"python release notes","max_results":2,"search_depth":"basic","include_published_date":true}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 432, message: ''}
    headers:
      content-type: [application/json]
    body: {string: '{"detail": {"error": "This request exceeds your plan''s set usage limit. Please upgrade."}}'}
