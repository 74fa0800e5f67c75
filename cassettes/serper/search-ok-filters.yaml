metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: serper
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
  - https://python.org/serper/python-release-notes/1 | python release notes (serper 1) | 2026-09-14
  - https://python.org/serper/python-release-notes/2 | python release notes (serper 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://google.serper.dev/search
    body: '{"q":"python release notes site:python.org","tbs":"qdr:y"}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"searchParameters": {"q": "python release notes site:python.org", "tbs": "qdr:y", "type": "search",
        "engine": "google"}, "organic": [{"title": "python release notes (serper 1)", "link": "https://python.org/serper/python-release-notes/1",
        "snippet": "Result 1 about python release notes.", "position": 1, "date": "Sep 14, 2026"}, {"title": "python
        release notes (serper 2)", "link": "https://python.org/serper/python-release-notes/2", "snippet": "Result
        2 about python release notes.", "position": 2}], "credits": 1}'}
