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
  outcome: ok
  found:
  - https://firecrawl.example/firecrawl/python-release-notes/1 | python release notes (firecrawl 1) | undated
  - https://firecrawl.example/firecrawl/python-release-notes/2 | python release notes (firecrawl 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://api.firecrawl.dev/v2/search
    body: '{"query":"python release notes","limit":2,"sources":["web"],"highlights":false}'
    headers:
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"success": true, "data": {"web": [{"url": "https://firecrawl.example/firecrawl/python-release-notes/1",
        "title": "python release notes (firecrawl 1)", "description": "Result 1 about python release notes.", "position":
        1}, {"url": "https://firecrawl.example/firecrawl/python-release-notes/2", "title": "python release notes
        (firecrawl 2)", "description": "Result 2 about python release notes.", "position": 2}]}, "creditsUsed":
        2}'}
