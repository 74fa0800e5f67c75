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
  outcome: ok
  found:
  - https://qianfan.example/qianfan/python-release-notes/1 | python release notes (qianfan 1) | 2026-09-14
  - https://qianfan.example/qianfan/python-release-notes/2 | python release notes (qianfan 2) | undated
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
    body: {string: '{"request_id": "simulated", "references": [{"id": 1, "type": "web", "title": "python release
        notes (qianfan 1)", "url": "https://qianfan.example/qianfan/python-release-notes/1", "date": "2026-09-14
        02:00:00", "content": "Result 1 about python release notes.", "icon": null, "web_anchor": ""}, {"id": 2,
        "type": "web", "title": "python release notes (qianfan 2)", "url": "https://qianfan.example/qianfan/python-release-notes/2",
        "date": null, "content": "Result 2 about python release notes.", "icon": null, "web_anchor": ""}]}'}
