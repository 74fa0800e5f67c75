metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: keenable
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
      include_domains:
      - python.org
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - https://python.org/keenable/python-release-notes/1 | python release notes (keenable 1) | 2026-09-14
  - https://python.org/keenable/python-release-notes/2 | python release notes (keenable 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://api.keenable.ai/v1/search
    body: '{"query":"python release notes","max_results":2,"snippet_max_length":2850,"site":"python.org"}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"query": "python release notes", "mode": "pro", "results": [{"title": "python release notes
        (keenable 1)", "url": "https://python.org/keenable/python-release-notes/1", "description": "", "snippet":
        "Result 1 about python release notes.", "published_at": "2026-09-14T09:00:00Z"}, {"title": "python release
        notes (keenable 2)", "url": "https://python.org/keenable/python-release-notes/2", "description": "", "snippet":
        "Result 2 about python release notes."}]}'}
