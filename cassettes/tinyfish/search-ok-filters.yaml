metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tinyfish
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
  - https://python.org/tinyfish/python-release-notes/1 | python release notes (tinyfish 1) | 2026-09-14
  - https://python.org/tinyfish/python-release-notes/2 | python release notes (tinyfish 2) | undated
version: 1
interactions:
- request:
    method: GET
    uri: https://api.search.tinyfish.ai/?query=python+release+notes&recency_minutes=525600&include_domains=python.org
    body: ''
    headers:
      x-api-key: [SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"query": "python release notes", "results": [{"position": 1, "site_name": "example", "title":
        "python release notes (tinyfish 1)", "url": "https://python.org/tinyfish/python-release-notes/1", "snippet":
        "Result 1 about python release notes.", "date": "Sep 14, 2026"}, {"position": 2, "site_name": "example",
        "title": "python release notes (tinyfish 2)", "url": "https://python.org/tinyfish/python-release-notes/2",
        "snippet": "Result 2 about python release notes."}], "total_results": 2, "page": 0}'}
