metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: searxng
  role: search
  keyless: true
  setup:
    request:
      query: '"qzxjvk wqpfhg 73019482 zzkqxv"'
      max_results: 2
    base_url: https://searxng.example
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: no_results
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://searxng.example/search?q=%22qzxjvk+wqpfhg+73019482+zzkqxv%22&format=json&categories=general&locale=en
    body: ''
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"query": "\"qzxjvk wqpfhg 73019482 zzkqxv\"", "results": [], "answers": [], "corrections":
        [], "infoboxes": [], "suggestions": [], "unresponsive_engines": []}'}
