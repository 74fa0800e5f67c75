metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: jina
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: server_error
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://r.jina.ai/
    body: '{"url":"https://example.com/"}'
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
    status: {code: 500, message: Internal Server Error}
    headers:
      content-type: [application/json]
    body: {string: '{"data": null, "code": 500, "name": "InternalServerError", "status": 50001, "message": "Internal
        error"}'}
