metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tavily
  role: search
  setup:
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - '{"used":0.0,"limit":1000.0,"unit":"credits","plan":"Researcher","exhausted":false,"prepaid":1000.0}'
version: 1
interactions:
- request:
    method: GET
    uri: https://api.tavily.com/usage
    body: ''
    headers:
      authorization: [Bearer SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"key": {"usage": 0, "limit": null, "search_usage": 0, "extract_usage": 0}, "account": {"current_plan":
        "Researcher", "plan_usage": 0, "plan_limit": 1000, "paygo_usage": 0, "paygo_limit": null}}'}
