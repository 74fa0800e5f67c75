metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: github
  role: fetch
  setup:
    request:
      url: https://github.com/python/cpython/pull/1
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: auth_failure
  found: []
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
    status: {code: 401, message: Unauthorized}
    headers:
      content-type: [application/json]
    body: {string: '{"message": "Bad credentials"}'}
- request:
    method: GET
    uri: https://api.github.com/repos/python/cpython/issues/1/comments?per_page=100
    body: ''
    headers:
      accept: [application/vnd.github+json]
      x-github-api-version: ['2026-03-10']
      authorization: [Bearer SCRUBBED]
  response:
    status: {code: 401, message: Unauthorized}
    headers:
      content-type: [application/json]
    body: {string: '{"message": "Bad credentials"}'}
