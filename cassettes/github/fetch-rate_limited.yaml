metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: github
  role: fetch
  setup:
    request:
      url: https://github.com/python/cpython/pull/1
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: rate_limited
  retry_after: 600.0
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
    status: {code: 403, message: Forbidden}
    headers:
      content-type: [application/json]
      date: ['Thu, 01 Oct 2026 12:00:00 GMT']
      x-ratelimit-remaining: ['0']
      x-ratelimit-reset: ['1790856600']
    body: {string: '{"message": "API rate limit exceeded for 192.0.2.1.", "documentation_url": "https://docs.github.com/rest/overview/resources-in-the-rest-api#rate-limiting"}'}
- request:
    method: GET
    uri: https://api.github.com/repos/python/cpython/issues/1/comments?per_page=100
    body: ''
    headers:
      accept: [application/vnd.github+json]
      x-github-api-version: ['2026-03-10']
      authorization: [Bearer SCRUBBED]
  response:
    status: {code: 403, message: Forbidden}
    headers:
      content-type: [application/json]
      date: ['Thu, 01 Oct 2026 12:00:00 GMT']
      x-ratelimit-remaining: ['0']
      x-ratelimit-reset: ['1790856600']
    body: {string: '{"message": "API rate limit exceeded for 192.0.2.1.", "documentation_url": "https://docs.github.com/rest/overview/resources-in-the-rest-api#rate-limiting"}'}
