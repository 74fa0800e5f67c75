metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: firecrawl
  role: search
  setup:
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - '{"used":0.0,"limit":1000.0,"balance":1000.0,"unit":"credits","detail":"renews on 2026-10-01","exhausted":false,"prepaid":500.0}'
version: 1
interactions:
- request:
    method: GET
    uri: https://api.firecrawl.dev/v2/team/credit-usage
    body: ''
    headers:
      authorization: [Bearer SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"success": true, "data": {"remainingCredits": 1000, "planCredits": 1000, "billingPeriodStart":
        "2026-09-01T00:00:00Z", "billingPeriodEnd": "2026-10-01T00:00:00Z"}}'}
