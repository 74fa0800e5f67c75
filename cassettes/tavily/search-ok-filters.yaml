metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tavily
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
      freshness: year
      include_domains:
      - python.org
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - https://python.org/tavily/python-release-notes/1 | python release notes (tavily 1) | 2026-09-14
  - https://python.org/tavily/python-release-notes/2 | python release notes (tavily 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://api.tavily.com/search
    body: '{"query":"python release notes","max_results":2,"search_depth":"basic","include_published_date":true,"time_range":"year","filter_by_published_date":true,"include_domains":["python.org"]}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"query": "python release notes", "results": [{"url": "https://python.org/tavily/python-release-notes/1",
        "title": "python release notes (tavily 1)", "content": "Result 1 about python release notes.", "score":
        0.9, "raw_content": null, "published_date": "Mon, 14 Sep 2026 10:00:00 GMT"}, {"url": "https://python.org/tavily/python-release-notes/2",
        "title": "python release notes (tavily 2)", "content": "Result 2 about python release notes.", "score":
        0.9, "raw_content": null, "published_date": null}], "request_id": "simulated", "answer": null, "follow_up_questions":
        null, "images": [], "response_time": 0.4}'}
