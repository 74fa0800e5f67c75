metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: firecrawl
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
    uri: https://api.firecrawl.dev/v2/scrape
    body: '{"url":"https://example.com/no-such-page","formats":["markdown"],"onlyMainContent":true,"parsers":[{"type":"pdf","maxPages":20}],"timeout":8000,"maxAge":0,"storeInCache":false,"skipTlsVerification":false}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"success": true, "data": {"markdown": "# Not found", "metadata": {"title": "A page read by
        firecrawl", "sourceURL": "https://example.com/no-such-page", "url": "https://example.com/no-such-page",
        "statusCode": 404, "contentType": "text/html"}}}'}
