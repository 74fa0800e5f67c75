metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tavily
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
    uri: https://api.tavily.com/search
    body: '{"query":"\"qzxjvk wqpfhg 73019482 zzkqxv\"","max_results":2,"search_depth":"basic","include_published_date":true}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"query": "\"qzxjvk wqpfhg 73019482 zzkqxv\"", "results": [], "request_id": "simulated", "answer":
        null, "follow_up_questions": null, "images": [], "response_time": 0.4}'}
