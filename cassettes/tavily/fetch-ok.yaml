metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: tavily
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - A page read by tavily | 390 characters
version: 1
interactions:
- request:
    method: POST
    uri: https://api.tavily.com/extract
    body: '{"urls":["https://example.com/"],"format":"markdown","extract_depth":"basic","timeout":8}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"results": [{"url": "https://example.com/", "title": "A page read by tavily", "raw_content":
        "# A page read by tavily\n\nThis is the text of https://example.com/, as tavily read it. This is the text
        of https://example.com/, as tavily read it. This is the text of https://example.com/, as tavily read it.
        This is the text of https://example.com/, as tavily read it. This is the text of https://example.com/, as
        tavily read it. This is the text of https://example.com/, as tavily read it."}], "failed_results": []}'}
