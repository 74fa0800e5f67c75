metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: bocha
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - https://bocha.example/bocha/python-release-notes/1 | python release notes (bocha 1) | 2026-09-14
  - https://bocha.example/bocha/python-release-notes/2 | python release notes (bocha 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://api.bochaai.com/v1/web-search
    body: '{"query":"python release notes","count":2,"summary":true}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"code": 200, "log_id": "simulated", "msg": null, "data": {"_type": "SearchResponse", "queryContext":
        {"originalQuery": "python release notes"}, "webPages": {"totalEstimatedMatches": 10000000, "value": [{"name":
        "python release notes (bocha 1)", "url": "https://bocha.example/bocha/python-release-notes/1", "snippet":
        "Result 1 about python release notes.", "datePublished": "2026-09-14T00:00:00+08:00", "summary": "Result
        1 about python release notes."}, {"name": "python release notes (bocha 2)", "url": "https://bocha.example/bocha/python-release-notes/2",
        "snippet": "Result 2 about python release notes.", "datePublished": null, "summary": "Result 2 about python
        release notes."}], "someResultsRemoved": true}}}'}
