metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: jina
  role: fetch
  setup:
    request:
      url: https://example.com/no-such-page
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: not_found
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://r.jina.ai/
    body: '{"url":"https://example.com/no-such-page"}'
    headers:
      accept: [application/json]
      authorization: [Bearer SCRUBBED]
      x-timeout: ['8']
      x-token-budget: ['50000']
      x-retain-images: [none]
      x-no-cache: ['true']
      dnt: ['1']
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"code": 200, "status": 20000, "data": {"title": "A page read by jina", "description": "", "url":
        "https://example.com/no-such-page", "content": "# A page read by jina\n\nThis is the text of https://example.com/no-such-page,
        as jina read it. This is the text of https://example.com/no-such-page, as jina read it. This is the text
        of https://example.com/no-such-page, as jina read it. This is the text of https://example.com/no-such-page,
        as jina read it. This is the text of https://example.com/no-such-page, as jina read it. This is the text
        of https://example.com/no-such-page, as jina read it.", "httpStatus": 404, "warning": "Target URL returned
        error 404: Refused"}}'}
