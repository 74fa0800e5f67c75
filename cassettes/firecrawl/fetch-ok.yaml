metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: firecrawl
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - A page read by firecrawl | 411 characters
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
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"success": true, "data": {"markdown": "# A page read by firecrawl\n\nThis is the text of https://example.com/,
        as firecrawl read it. This is the text of https://example.com/, as firecrawl read it. This is the text of
        https://example.com/, as firecrawl read it. This is the text of https://example.com/, as firecrawl read
        it. This is the text of https://example.com/, as firecrawl read it. This is the text of https://example.com/,
        as firecrawl read it.", "metadata": {"title": "A page read by firecrawl", "sourceURL": "https://example.com/",
        "url": "https://example.com/", "statusCode": 200, "contentType": "text/html"}}}'}
