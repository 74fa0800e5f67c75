metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: keenable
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
    method: POST
    uri: https://api.keenable.ai/v1/search
    body: '{"query":"\"qzxjvk wqpfhg 73019482 zzkqxv\"","max_results":2,"snippet_max_length":2850}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"query": "\"qzxjvk wqpfhg 73019482 zzkqxv\"", "mode": "pro", "results": []}'}
