metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: serper
  role: search
  setup:
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - '{"balance":2500.0,"unit":"credits","exhausted":false,"prepaid":2500.0}'
version: 1
interactions:
- request:
    method: GET
    uri: https://google.serper.dev/account
    body: ''
    headers:
      x-api-key: [SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"balance": 2500, "rateLimit": 5}'}
