metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: zhipu
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: rate_limited
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://open.bigmodel.cn/api/paas/v4/web_search
    body: '{"search_query":"python release notes","search_engine":"search_std","search_intent":false,"count":2}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 429, message: Too Many Requests}
    headers:
      content-type: [application/json]
    body: {string: '{"error": {"code": "1302", "message": "\u5e76\u53d1\u6570\u8fc7\u9ad8"}}'}
