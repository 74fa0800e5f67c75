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
  outcome: quota_exhausted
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
    body: {string: '{"error": {"code": "1113", "message": "\u4f59\u989d\u4e0d\u8db3\uff0c\u8bf7\u5145\u503c\u3002"}}'}
