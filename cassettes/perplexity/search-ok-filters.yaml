metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: perplexity
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
      freshness: year
      include_domains:
      - python.org
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - https://python.org/perplexity/python-release-notes/1 | python release notes (perplexity 1) | 2026-09-14
  - https://python.org/perplexity/python-release-notes/2 | python release notes (perplexity 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://api.perplexity.ai/search
    body: '{"query":"python release notes","max_results":2,"max_tokens_per_page":712,"search_domain_filter":["python.org"],"search_recency_filter":"year"}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"id": "simulated", "results": [{"title": "python release notes (perplexity 1)", "url": "https://python.org/perplexity/python-release-notes/1",
        "snippet": "Result 1 about python release notes.", "last_updated": "2026-09-30", "date": "2026-09-14"},
        {"title": "python release notes (perplexity 2)", "url": "https://python.org/perplexity/python-release-notes/2",
        "snippet": "Result 2 about python release notes.", "last_updated": "2026-09-30"}]}'}
