metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: serpapi
  role: search
  setup:
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - '{"balance":250.0,"unit":"searches","plan":"Free Plan","exhausted":false,"prepaid":250.0}'
version: 1
interactions:
- request:
    method: GET
    uri: https://serpapi.com/account.json?api_key=SCRUBBED
    body: ''
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"plan_name": "Free Plan", "plan_searches_left": 250, "total_searches_left": 250}'}
