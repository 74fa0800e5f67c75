metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tinyfish
  role: search
  setup:
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - '{"balance":5.0,"unit":"USD","detail":"auto-reload: unknown","exhausted":false}'
version: 1
interactions:
- request:
    method: GET
    uri: https://agent.tinyfish.ai/v1/wallet
    body: ''
    headers:
      x-api-key: [SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"available_balance": "5.00", "currency": "USD", "auto_reload": null, "pending_top_up": null,
        "rates": null, "as_of": "2026-09-14T10:00:00Z"}'}
