metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: gdocs
  role: fetch
  keyless: true
  setup:
    request:
      url: https://docs.google.com/document/d/1NoSuchDocument00000000000000000000000000000/edit
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: request_error
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://docs.google.com/document/d/1NoSuchDocument00000000000000000000000000000/export?format=docx
    body: ''
    headers: {}
  response:
    status: {code: 404, message: Not Found}
    headers:
      content-type: [text/html; charset=utf-8]
    body: {string: <title>Page Not Found</title>}
