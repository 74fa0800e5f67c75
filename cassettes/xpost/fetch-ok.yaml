metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: xpost
  role: fetch
  keyless: true
  setup:
    request:
      url: https://x.com/jack/status/20
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - Ada (@ada) on X | 75 characters
version: 1
interactions:
- request:
    method: GET
    uri: https://cdn.syndication.twimg.com/tweet-result?id=20&lang=en&token=6dq1a2xwd93
    body: ''
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"__typename": "Tweet", "id_str": "20", "created_at": "2026-09-14T10:00:00.000Z", "text": "The
        tide is in.", "entities": {"urls": []}, "user": {"name": "Ada", "screen_name": "ada"}, "isStaleEdit": false}'}
