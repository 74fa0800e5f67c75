metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: searxng
  role: search
  keyless: true
  setup:
    request:
      query: python release notes
      max_results: 2
    base_url: https://searxng.example
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - https://searxng.example/searxng/python-release-notes/1 | python release notes (searxng 1) | 2026-09-14
  - https://searxng.example/searxng/python-release-notes/2 | python release notes (searxng 2) | undated
version: 1
interactions:
- request:
    method: GET
    uri: https://searxng.example/search?q=python+release+notes&format=json&categories=general&locale=en
    body: ''
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"query": "python release notes", "results": [{"url": "https://searxng.example/searxng/python-release-notes/1",
        "title": "python release notes (searxng 1)", "content": "Result 1 about python release notes.", "publishedDate":
        "2026-09-14T00:00:00", "engine": "bing", "engines": ["bing"], "score": 1.0, "category": "general"}, {"url":
        "https://searxng.example/searxng/python-release-notes/2", "title": "python release notes (searxng 2)", "content":
        "Result 2 about python release notes.", "publishedDate": null, "engine": "bing", "engines": ["bing"], "score":
        1.0, "category": "general"}], "answers": [], "corrections": [], "infoboxes": [], "suggestions": [], "unresponsive_engines":
        []}'}
