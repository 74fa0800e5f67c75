metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: jina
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
    uri: https://s.jina.ai/
    body: '{"q":"\"qzxjvk wqpfhg 73019482 zzkqxv\"","num":2}'
    headers:
      accept: [application/json]
      authorization: [Bearer SCRUBBED]
      x-respond-with: [no-content]
      content-type: [application/json]
  response:
    status: {code: 422, message: Unprocessable Entity}
    headers:
      content-type: [application/json]
    body: {string: '{"data": null, "code": 422, "name": "AssertionFailureError", "status": 42206, "message": "No
        search results available for query \"qzxjvk wqpfhg 73019482 zzkqxv\""}'}
