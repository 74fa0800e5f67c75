metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: qianfan
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: server_error
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://qianfan.baidubce.com/v2/ai_search/web_search
    body: '{"messages":[{"role":"user","content":"python release notes"}],"search_source":"baidu_search_v2","resource_type_filter":[{"type":"web","top_k":2}]}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"request_id": "simulated", "code": "InternalError", "message": "Internal error"}'}
