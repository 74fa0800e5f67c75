metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: github
  role: fetch
  setup:
    request:
      url: https://github.com/python/cpython/pull/1
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - Sorting is slow | 185 characters
version: 1
interactions:
- request:
    method: GET
    uri: https://api.github.com/repos/python/cpython/pulls/1
    body: ''
    headers:
      accept: [application/vnd.github+json]
      x-github-api-version: ['2026-03-10']
      authorization: [Bearer SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
      date: ['Thu, 01 Oct 2026 12:00:00 GMT']
      x-ratelimit-remaining: ['4999']
      x-ratelimit-reset: ['1790856600']
    body: {string: '{"id": 9001, "user": {"login": "ada"}, "author_association": "NONE", "created_at": "2026-09-01T10:00:00Z",
        "body": "It takes an hour.", "title": "Sorting is slow", "number": 1, "state": "open", "html_url": "https://github.com/python/cpython/pull/1",
        "labels": [], "head": {"label": "ada:fix"}, "base": {"label": "main"}}'}
- request:
    method: GET
    uri: https://api.github.com/repos/python/cpython/issues/1/comments?per_page=100
    body: ''
    headers:
      accept: [application/vnd.github+json]
      x-github-api-version: ['2026-03-10']
      authorization: [Bearer SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
      date: ['Thu, 01 Oct 2026 12:00:00 GMT']
      x-ratelimit-remaining: ['4999']
      x-ratelimit-reset: ['1790856600']
    body: {string: '[{"id": 1, "user": {"login": "ada"}, "author_association": "NONE", "created_at": "2026-09-01T10:00:00Z",
        "body": "Comment 1."}]'}
- request:
    method: GET
    uri: https://api.github.com/repos/python/cpython/pulls/1/reviews?per_page=100
    body: ''
    headers:
      accept: [application/vnd.github+json]
      x-github-api-version: ['2026-03-10']
      authorization: [Bearer SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
      date: ['Thu, 01 Oct 2026 12:00:00 GMT']
      x-ratelimit-remaining: ['4999']
      x-ratelimit-reset: ['1790856600']
    body: {string: '[]'}
- request:
    method: GET
    uri: https://api.github.com/repos/python/cpython/pulls/1/comments?per_page=100
    body: ''
    headers:
      accept: [application/vnd.github+json]
      x-github-api-version: ['2026-03-10']
      authorization: [Bearer SCRUBBED]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
      date: ['Thu, 01 Oct 2026 12:00:00 GMT']
      x-ratelimit-remaining: ['4999']
      x-ratelimit-reset: ['1790856600']
    body: {string: '[]'}
