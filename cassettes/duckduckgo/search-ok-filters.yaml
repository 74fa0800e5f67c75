metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: duckduckgo
  role: search
  keyless: true
  setup:
    request:
      query: python release notes
      max_results: 2
      freshness: year
      include_domains:
      - python.org
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - https://python.org/duckduckgo/python-release-notes/1 | python release notes (duckduckgo 1) | 2026-09-14
  - https://python.org/duckduckgo/python-release-notes/2 | python release notes (duckduckgo 2) | undated
version: 1
interactions:
- request:
    method: POST
    uri: https://html.duckduckgo.com/html/
    body: q=python+release+notes+site%3Apython.org&kl=wt-wt&df=y&b=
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
    status: {code: 200, message: OK}
    headers:
      content-type: [text/html; charset=utf-8]
    body: {string: '<!DOCTYPE html><html><head><title>DuckDuckGo</title></head><body class="body--html"><div id="links"
        class="results"><div class="result results_links results_links_deep result--ad "><div class="links_main
        result__body"><h2 class="result__title"><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad_domain%3Dads.example&amp;rut=0f">An
        ad</a></h2><div class="result__extras"><div class="result__extras__url"><span class="result__icon"></span></div></div><a
        class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad_domain%3Dads.example&amp;rut=0f">Buy</a></div></div><div
        class="result results_links results_links_deep web-result "><div class="links_main result__body"><h2 class="result__title"><a
        class="result__a" href="https://python.org/duckduckgo/python-release-notes/1">python release notes (duckduckgo
        1)</a></h2><div class="result__extras"><div class="result__extras__url"><span class="result__icon"></span><span>&nbsp;
        &nbsp; 2026-09-14T00:00:00.0000000</span></div></div><a class="result__snippet" href="https://python.org/duckduckgo/python-release-notes/1">Result
        1 about python release notes.</a></div></div><div class="result results_links results_links_deep web-result
        "><div class="links_main result__body"><h2 class="result__title"><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fpython.org%2Fduckduckgo%2Fpython-release-notes%2F2&amp;rut=0f">python
        release notes (duckduckgo 2)</a></h2><div class="result__extras"><div class="result__extras__url"><span
        class="result__icon"></span></div></div><a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fpython.org%2Fduckduckgo%2Fpython-release-notes%2F2&amp;rut=0f">Result
        2 about python release notes.</a></div></div></div></body></html>'}
