metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: perplexity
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
    uri: https://api.perplexity.ai/search
    body: '{"query":"\"qzxjvk wqpfhg 73019482 zzkqxv\"","max_results":2,"max_tokens_per_page":712}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"id": "simulated", "results": []}'}
