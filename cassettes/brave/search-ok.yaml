metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: brave
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - https://brave.example/brave/python-release-notes/1 | python release notes (brave 1) | 2026-09-14
  - https://brave.example/brave/python-release-notes/2 | python release notes (brave 2) | undated
version: 1
interactions:
- request:
    method: GET
    uri: https://api.search.brave.com/res/v1/web/search?q=python+release+notes&count=2&text_decorations=false&result_filter=web
    body: ''
    headers:
      x-subscription-token: [SCRUBBED]
      accept: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
      x-ratelimit-limit: ['50, 0']
      x-ratelimit-remaining: ['49, 0']
      x-ratelimit-reset: ['1, 1209600']
    body: {string: '{"type": "search", "query": {"original": "python release notes", "bad_results": false}, "web":
        {"type": "search", "results": [{"title": "python release notes (brave 1)", "url": "https://brave.example/brave/python-release-notes/1",
        "description": "Result 1 about python release notes.", "page_age": "2026-09-14T12:54:03"}, {"title": "python
        release notes (brave 2)", "url": "https://brave.example/brave/python-release-notes/2", "description": "Result
        2 about python release notes."}]}}'}
