metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: jina
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - https://jina.example/jina/python-release-notes/1 | python release notes (jina 1) | 2026-09-14
  - https://jina.example/jina/python-release-notes/2 | python release notes (jina 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://s.jina.ai/
    body: '{"q":"python release notes","num":2}'
    headers:
      accept: [application/json]
      authorization: [Bearer SCRUBBED]
      x-respond-with: [no-content]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"code": 200, "status": 20000, "data": [{"title": "python release notes (jina 1)", "url": "https://jina.example/jina/python-release-notes/1",
        "description": "Result 1 about python release notes.", "content": "", "date": "Sep 14, 2026"}, {"title":
        "python release notes (jina 2)", "url": "https://jina.example/jina/python-release-notes/2", "description":
        "Result 2 about python release notes.", "content": ""}]}'}
