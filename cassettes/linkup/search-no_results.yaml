metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: linkup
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
    uri: https://api.linkup.so/v1/search
    body: '{"q":"\"qzxjvk wqpfhg 73019482 zzkqxv\"","depth":"fast","outputType":"searchResults","maxResults":2}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 400, message: Bad Request}
    headers:
      content-type: [application/json]
    body: {string: '{"error": {"code": "SEARCH_QUERY_NO_RESULT", "details": [], "message": "Refused"}, "statusCode":
        400}'}
