metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: serpapi
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - https://serpapi.example/serpapi/python-release-notes/1 | python release notes (serpapi 1) | 2026-09-14
  - https://serpapi.example/serpapi/python-release-notes/2 | python release notes (serpapi 2) | undated
version: 1
interactions:
- request:
    method: GET
    uri: https://serpapi.com/search?engine=google&q=python+release+notes&api_key=SCRUBBED
    body: ''
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"search_metadata": {"id": "simulated", "status": "Success"}, "search_parameters": {"q": "python
        release notes"}, "organic_results": [{"position": 1, "title": "python release notes (serpapi 1)", "link":
        "https://serpapi.example/serpapi/python-release-notes/1", "snippet": "Result 1 about python release notes.",
        "date": "Sep 14, 2026"}, {"position": 2, "title": "python release notes (serpapi 2)", "link": "https://serpapi.example/serpapi/python-release-notes/2",
        "snippet": "Result 2 about python release notes."}]}'}
