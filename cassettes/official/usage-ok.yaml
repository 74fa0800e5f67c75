metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: official
  role: search
  setup:
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - '{"balance":110.0,"unit":"CNY","exhausted":false}'
version: 1
interactions:
- request:
    method: GET
    uri: https://api.deepseek.com/user/balance
    body: ''
    headers:
      authorization: [Bearer SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"is_available": true, "balance_infos": [{"currency": "CNY", "total_balance": "110.00", "granted_balance":
        "0.00", "topped_up_balance": "110.00"}]}'}
