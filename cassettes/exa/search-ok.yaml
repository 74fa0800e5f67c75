metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: exa
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - https://exa.example/exa/python-release-notes/1 | python release notes (exa 1) | 2026-09-14
  - https://exa.example/exa/python-release-notes/2 | python release notes (exa 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://api.exa.ai/search
    body: '{"query":"python release notes","numResults":2,"type":"auto","contents":{"highlights":{"maxCharacters":2850}}}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"requestId": "simulated", "results": [{"id": "https://exa.example/exa/python-release-notes/1",
        "url": "https://exa.example/exa/python-release-notes/1", "title": "python release notes (exa 1)", "author":
        null, "publishedDate": "2026-09-14T00:00:00.000Z", "highlights": ["Result 1 about python release notes."]},
        {"id": "https://exa.example/exa/python-release-notes/2", "url": "https://exa.example/exa/python-release-notes/2",
        "title": "python release notes (exa 2)", "author": null, "highlights": ["Result 2 about python release notes."]}],
        "resolvedSearchType": "neural", "searchTime": 400.5, "costDollars": {"total": 0.007}}'}
