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
  outcome: request_error
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://searxng.example/search?q=python+release+notes&format=json&categories=general&locale=en
    body: ''
    headers: {}
  response:
    status: {code: 400, message: Bad Request}
    headers:
      content-type: [application/json]
    body: {string: '{"error": "No query"}'}
