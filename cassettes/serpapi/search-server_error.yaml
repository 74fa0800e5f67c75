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
  outcome: server_error
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://serpapi.com/search?engine=google&q=python+release+notes&api_key=SCRUBBED
    body: ''
    headers: {}
  response:
    status: {code: 503, message: Service Unavailable}
    headers:
      content-type: [application/json]
    body: {string: '{"error": "We couldn''t get valid results for this search."}'}
