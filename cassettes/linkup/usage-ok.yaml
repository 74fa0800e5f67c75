metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: linkup
  role: search
  setup:
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - '{"balance":20.0,"unit":"USD","exhausted":false,"prepaid":4000.0}'
version: 1
interactions:
- request:
    method: GET
    uri: https://api.linkup.so/v1/credits/balance
    body: ''
    headers:
      authorization: [Bearer SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"balance": 20}'}
