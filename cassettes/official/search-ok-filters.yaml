metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: official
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
  - https://python.org/official/python-release-notes/1 | python release notes (official 1) | 2026-09-14
  - https://python.org/official/python-release-notes/2 | python release notes (official 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://api.deepseek.com/v1/tools/search
    body: '{"query":"python release notes site:python.org after:2025-10-01","count":2}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"results": [{"title": "python release notes (official 1)", "url": "https://python.org/official/python-release-notes/1#4",
        "snippet": "Result 1 about python release notes.", "summary": "Result 1 about python release notes.", "date":
        "2026-09-13T16:00:00+00:00", "content": "", "site_name": null, "authority": 3, "rerank_score": 1.9}, {"title":
        "python release notes (official 2)", "url": "https://python.org/official/python-release-notes/2#4", "snippet":
        "Result 2 about python release notes.", "summary": "Result 2 about python release notes.", "date": null,
        "content": "", "site_name": null, "authority": 3, "rerank_score": 1.9}]}'}
