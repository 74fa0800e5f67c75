metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: parallel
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
    uri: https://api.parallel.ai/v1/search
    body: '{"objective":"\"qzxjvk wqpfhg 73019482 zzkqxv\"","search_queries":["\"qzxjvk wqpfhg 73019482 zzkqxv\""],"mode":"fast","advanced_settings":{"max_results":2,"excerpt_settings":{"max_chars_per_result":2850}}}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"search_id": "simulated", "results": [], "session_id": "simulated", "warnings": null}'}
