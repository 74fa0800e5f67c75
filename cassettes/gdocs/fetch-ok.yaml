metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: gdocs
  role: fetch
  keyless: true
  setup:
    request:
      url: https://docs.google.com/spreadsheets/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - Marées | 15 characters
version: 1
interactions:
- request:
    method: GET
    uri: https://docs.google.com/spreadsheets/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/export?format=xlsx
    body: ''
    headers: {}
  response:
    status: {code: 307, message: Temporary Redirect}
    headers:
      content-type: [application/json]
      location: ['https://doc-0s-docs.googleusercontent.com/download/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms']
    body: {string: ''}
- request:
    method: GET
    uri: https://doc-0s-docs.googleusercontent.com/download/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms
    body: ''
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/octet-stream]
      content-disposition: [attachment; filename="Mares.docx"; filename*=UTF-8''Mar%C3%A9es.docx]
    body:
      string: !!binary |
        UEsDBBQAAAAAAAAAIQBpA46D7wAAAO8AAAALAAAAX3JlbHMvLnJlbHM8UmVsYXRpb25zaGlwcyB4
        bWxucz0iaHR0cDovL3NjaGVtYXMub3BlbnhtbGZvcm1hdHMub3JnL3BhY2thZ2UvMjAwNi9yZWxh
        dGlvbnNoaXBzIj48UmVsYXRpb25zaGlwIElkPSJyIiBUeXBlPSJodHRwOi8vc2NoZW1hcy5vcGVu
        eG1sZm9ybWF0cy5vcmcvb2ZmaWNlRG9jdW1lbnQvMjAwNi9yZWxhdGlvbnNoaXBzL29mZmljZURv
        Y3VtZW50IiBUYXJnZXQ9IndvcmQvZG9jdW1lbnQueG1sIi8+PC9SZWxhdGlvbnNoaXBzPlBLAwQU
        AAAAAAAAACEAJRa/uIsAAACLAAAAEQAAAHdvcmQvZG9jdW1lbnQueG1sPGRvY3VtZW50IHhtbG5z
        PSJodHRwOi8vc2NoZW1hcy5vcGVueG1sZm9ybWF0cy5vcmcvd29yZHByb2Nlc3NpbmdtbC8yMDA2
        L21haW4iPjxib2R5PjxwPjxyPjx0PlRoZSB0aWRlIGlzIGluLjwvdD48L3I+PC9wPjwvYm9keT48
        L2RvY3VtZW50PlBLAQIUAxQAAAAAAAAAIQBpA46D7wAAAO8AAAALAAAAAAAAAAAAAACAAQAAAABf
        cmVscy8ucmVsc1BLAQIUAxQAAAAAAAAAIQAlFr+4iwAAAIsAAAARAAAAAAAAAAAAAACAARgBAAB3
        b3JkL2RvY3VtZW50LnhtbFBLBQYAAAAAAgACAHgAAADSAQAAAAA=
