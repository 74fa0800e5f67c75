metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: linkup
  role: fetch
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - untitled | 390 characters
version: 1
interactions:
- request:
    method: POST
    uri: https://api.linkup.so/v1/fetch
    body: '{"url":"https://example.com/","renderJs":true}'
    headers:
      authorization: [Bearer SCRUBBED]
      content-type: [application/json]
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"markdown": "# A page read by linkup\n\nThis is the text of https://example.com/, as linkup
        read it. This is the text of https://example.com/, as linkup read it. This is the text of https://example.com/,
        as linkup read it. This is the text of https://example.com/, as linkup read it. This is the text of https://example.com/,
        as linkup read it. This is the text of https://example.com/, as linkup read it.", "favicon": ""}'}
