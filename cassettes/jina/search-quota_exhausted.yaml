metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: jina
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: quota_exhausted
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://s.jina.ai/
    body: '{"q":"python release notes","num":2}'
    headers:
      accept: [application/json]
      authorization: [Bearer SCRUBBED]
      x-respond-with: [no-content]
      content-type: [application/json]
  response:
    status: {code: 402, message: Payment Required}
    headers:
      content-type: [application/json]
    body: {string: '{"data": null, "code": 402, "name": "InsufficientBalanceError", "status": 40203, "message":
        "Please recharge."}'}
