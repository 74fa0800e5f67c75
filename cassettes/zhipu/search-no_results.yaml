metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: zhipu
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
    uri: https://open.bigmodel.cn/api/paas/v4/web_search
    body: '{"search_query":"\"qzxjvk wqpfhg 73019482 zzkqxv\"","search_engine":"search_std","search_intent":false,"count":2}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"id": "simulated", "created": 1790000000, "search_intent": [{"query": "\"qzxjvk wqpfhg 73019482
        zzkqxv\"", "intent": "SEARCH_ALWAYS", "keywords": "\"qzxjvk wqpfhg 73019482 zzkqxv\""}], "search_result":
        []}'}
