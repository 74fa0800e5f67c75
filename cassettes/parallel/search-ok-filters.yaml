metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: parallel
  role: search
  setup:
    request:
      query: python release notes
      max_results: 2
      include_domains:
      - python.org
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - https://python.org/parallel/python-release-notes/1 | python release notes (parallel 1) | 2026-09-14
  - https://python.org/parallel/python-release-notes/2 | python release notes (parallel 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://api.parallel.ai/v1/search
    body: '{"objective":"python release notes","search_queries":["python release notes"],"mode":"fast","advanced_settings":{"max_results":2,"excerpt_settings":{"max_chars_per_result":2850},"source_policy":{"include_domains":["python.org"]}}}'
    headers:
      x-api-key: [SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"search_id": "simulated", "results": [{"url": "https://python.org/parallel/python-release-notes/1",
        "title": "python release notes (parallel 1)", "publish_date": "2026-09-14", "excerpts": ["Result 1 about
        python release notes."]}, {"url": "https://python.org/parallel/python-release-notes/2", "title": "python
        release notes (parallel 2)", "publish_date": null, "excerpts": ["Result 2 about python release notes."]}],
        "session_id": "simulated", "warnings": null}'}
