metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: duckduckgo
  role: search
  keyless: true
  setup:
    request:
      query: python release notes
      max_results: 2
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: rate_limited
  found: []
version: 1
interactions:
- request:
    method: POST
    uri: https://html.duckduckgo.com/html/
    body: q=python+release+notes&kl=wt-wt&b=
    headers:
      user-agent: ['Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0
          Safari/537.36']
      accept: ['text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8']
      accept-language: ['en-US,en;q=0.9']
      origin: ['https://html.duckduckgo.com']
      referer: ['https://html.duckduckgo.com/']
      sec-fetch-site: [same-origin]
      content-type: [application/x-www-form-urlencoded]
  response:
    status: {code: 202, message: Accepted}
    headers:
      content-type: [text/html; charset=utf-8]
    body: {string: <!DOCTYPE html><html><head><title>DuckDuckGo</title></head><body class="body--html"><form id="challenge-form"
        action="//duckduckgo.com/anomaly.js" method="POST"><div class="anomaly-modal__title">Select all squares
        with a duck.</div></form></body></html>}
