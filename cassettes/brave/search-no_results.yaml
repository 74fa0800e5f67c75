metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: brave
  role: search
  setup:
    request:
      query: '"qzxjvk wqpfhg 73019482 zzkqxv"'
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: no_results
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://api.search.brave.com/res/v1/web/search?q=%22qzxjvk+wqpfhg+73019482+zzkqxv%22&count=2&text_decorations=false&result_filter=web
    body: ''
    headers:
      x-subscription-token: [SCRUBBED]
      accept: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
      x-ratelimit-limit: ['50, 0']
      x-ratelimit-remaining: ['49, 0']
      x-ratelimit-reset: ['1, 1209600']
    body: {string: '{"type": "search", "query": {"original": "\"qzxjvk wqpfhg 73019482 zzkqxv\"", "bad_results":
        true}}'}
