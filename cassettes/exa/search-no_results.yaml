metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: exa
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
    uri: https://api.exa.ai/search
    body: '{"query":"\"qzxjvk wqpfhg 73019482 zzkqxv\"","numResults":2,"type":"auto","contents":{"highlights":{"maxCharacters":2850}}}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"requestId": "simulated", "results": [], "resolvedSearchType": "neural", "searchTime": 400.5,
        "costDollars": {"total": 0.007}}'}
