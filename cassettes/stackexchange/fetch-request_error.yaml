metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: stackexchange
  role: fetch
  setup:
    request:
      url: https://stackoverflow.com/questions/11227809
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: request_error
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://api.stackexchange.com/2.3/questions/11227809?site=stackoverflow.com&key=SCRUBBED&filter=withbody
    body: ''
    headers: {}
  response:
    status: {code: 400, message: Bad Request}
    headers:
      content-type: [application/json]
    body: {string: '{"error_id": 400, "error_name": "bad_parameter", "error_message": "site"}'}
- request:
    method: GET
    uri: https://api.stackexchange.com/2.3/questions/11227809/answers?site=stackoverflow.com&key=SCRUBBED&page=1&filter=withbody&sort=votes&order=desc&pagesize=100
    body: ''
    headers: {}
  response:
    status: {code: 400, message: Bad Request}
    headers:
      content-type: [application/json]
    body: {string: '{"error_id": 400, "error_name": "bad_parameter", "error_message": "site"}'}
