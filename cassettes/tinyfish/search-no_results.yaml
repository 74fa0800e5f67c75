metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tinyfish
  role: search
  setup:
    request:
      query: '"qzxjvk wqpfhg 73019482 zzkqxv"'
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: no_results
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://api.search.tinyfish.ai/?query=%22qzxjvk+wqpfhg+73019482+zzkqxv%22
    body: ''
    headers:
      x-api-key: [SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"query": "\"qzxjvk wqpfhg 73019482 zzkqxv\"", "results": [], "total_results": 0, "page": 0}'}
