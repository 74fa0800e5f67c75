metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: linkup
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
  - https://python.org/linkup/python-release-notes/1 | python release notes (linkup 1) | undated
  - https://python.org/linkup/python-release-notes/2 | python release notes (linkup 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://api.linkup.so/v1/search
    body: '{"q":"python release notes","depth":"fast","outputType":"searchResults","maxResults":2,"includeDomains":["python.org"]}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"results": [{"type": "text", "name": "python release notes (linkup 1)", "url": "https://python.org/linkup/python-release-notes/1",
        "content": "Result 1 about python release notes.", "favicon": ""}, {"type": "text", "name": "python release
        notes (linkup 2)", "url": "https://python.org/linkup/python-release-notes/2", "content": "Result 2 about
        python release notes.", "favicon": ""}]}'}
