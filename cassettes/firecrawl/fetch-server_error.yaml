metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: firecrawl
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
    uri: https://api.firecrawl.dev/v2/scrape
    body: '{"url":"https://example.com/","formats":["markdown"],"onlyMainContent":true,"parsers":[{"type":"pdf","maxPages":20}],"timeout":8000,"maxAge":0,"storeInCache":false,"skipTlsVerification":false}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 500, message: Internal Server Error}
    headers:
      content-type: [application/json]
    body: {string: '{"success": false, "error": "An unexpected error occurred.", "code": "UNKNOWN_ERROR"}'}
