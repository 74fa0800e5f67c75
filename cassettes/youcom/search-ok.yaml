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
  outcome: ok
  found:
  - https://youcom.example/youcom/python-release-notes/1 | python release notes (youcom 1) | 2026-09-14
  - https://youcom.example/youcom/python-release-notes/2 | python release notes (youcom 2) | undated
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
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"results": {"web": [{"url": "https://youcom.example/youcom/python-release-notes/1", "title":
        "python release notes (youcom 1)", "description": "Result 1 about python release notes.", "snippets": [],
        "page_age": "2026-09-14T09:00:00"}, {"url": "https://youcom.example/youcom/python-release-notes/2", "title":
        "python release notes (youcom 2)", "description": "Result 2 about python release notes.", "snippets": []}]},
        "metadata": {"query": "python release notes", "latency": 0.6}}'}
