metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: bocha
  role: search
  setup:
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - '{"balance":10.0,"unit":"CNY","exhausted":false}'
version: 1
interactions:
- request:
    method: GET
    uri: https://api.bochaai.com/v1/fund/remaining
    body: ''
    headers:
      authorization: [Bearer SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"success": true, "code": "200", "data": {"remaining": 10}}'}
