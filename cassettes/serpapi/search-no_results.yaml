metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: serpapi
  role: search
  setup:
    request:
      query: '"qzxjvk wqpfhg 73019482 zzkqxv"'
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: no_results
  found: []
version: 1
interactions:
- request:
    method: GET
    uri: https://serpapi.com/search?engine=google&q=%22qzxjvk+wqpfhg+73019482+zzkqxv%22&api_key=SCRUBBED
    body: ''
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"search_metadata": {"id": "simulated", "status": "Success"}, "search_parameters": {"q": "\"qzxjvk
        wqpfhg 73019482 zzkqxv\""}, "search_information": {"organic_results_state": "Fully empty"}, "error": "Google
        found nothing."}'}
