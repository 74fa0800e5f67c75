metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: wayback
  role: fetch
  keyless: true
  setup:
    request:
      url: https://example.com/
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - Tides | 328 characters
version: 1
interactions:
- request:
    method: GET
    uri: https://web.archive.org/web/20261001235959id_/https://example.com/
    body: ''
    headers: {}
  response:
    status: {code: 302, message: Found}
    headers:
      content-type: [application/json]
      location: ['https://web.archive.org/web/20240305101500id_/https://example.com/']
    body: {string: ''}
- request:
    method: GET
    uri: https://web.archive.org/web/20240305101500id_/https://example.com/
    body: ''
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [text/html; charset=utf-8]
      memento-datetime: ['Tue, 05 Mar 2024 10:15:00 GMT']
    body: {string: <title>Tides</title><h1>Tides</h1><p>The tide comes in twice a day. The tide comes in twice a
        day. The tide comes in twice a day. The tide comes in twice a day. The tide comes in twice a day. The tide
        comes in twice a day. The tide comes in twice a day. The tide comes in twice a day. </p>}
