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
  outcome: ok
  found:
  - https://zhipu.example/zhipu/python-release-notes/1 | python release notes (zhipu 1) | 2026-09-14
  - https://zhipu.example/zhipu/python-release-notes/2 | python release notes (zhipu 2) | undated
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
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"id": "simulated", "created": 1790000000, "search_intent": [{"query": "python release notes",
        "intent": "SEARCH_ALWAYS", "keywords": "python release notes"}], "search_result": [{"title": "python release
        notes (zhipu 1)", "link": "https://zhipu.example/zhipu/python-release-notes/1", "content": "Result 1 about
        python release notes.", "publish_date": "2026\u5e749\u670814\u65e5", "media": "", "icon": "", "refer": "ref_1"},
        {"title": "python release notes (zhipu 2)", "link": "https://zhipu.example/zhipu/python-release-notes/2",
        "content": "Result 2 about python release notes.", "publish_date": "", "media": "", "icon": "", "refer":
        "ref_2"}]}'}
