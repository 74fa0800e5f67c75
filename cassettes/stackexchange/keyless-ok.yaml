metadata:
  provenance: Recorded from the simulator in tests/simulator, not from the real provider.
  engine: stackexchange
  role: fetch
  keyless: true
  setup:
    request:
      url: https://stackoverflow.com/questions/11227809
    now: '2026-10-01T12:00:00Z'
    timeout: 10.0
  outcome: ok
  found:
  - Sorting & speed | 581 characters
version: 1
interactions:
- request:
    method: GET
    uri: https://api.stackexchange.com/2.3/questions/11227809?site=stackoverflow.com&filter=withbody
    body: ''
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"items": [{"owner": {"display_name": "Ren&#233;e", "link": "https://stackoverflow.com/users/7/renee"},
        "score": 12, "creation_date": 1340805096, "content_license": "CC BY-SA 4.0", "body": "<p>Why is it <em>slow</em>?</p>",
        "question_id": 11227809, "title": "Sorting &amp; speed", "link": "https://stackoverflow.com/questions/11227809/sorting-speed",
        "tags": ["java", "c++"]}], "has_more": false, "quota_max": 300, "quota_remaining": 299}'}
- request:
    method: GET
    uri: https://api.stackexchange.com/2.3/questions/11227809/answers?site=stackoverflow.com&page=1&filter=withbody&sort=votes&order=desc&pagesize=100
    body: ''
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"items": [{"owner": {"display_name": "Ren&#233;e", "link": "https://stackoverflow.com/users/7/renee"},
        "score": 9, "creation_date": 1340805096, "content_license": "CC BY-SA 4.0", "body": "<p>Answer 22.</p>",
        "answer_id": 22, "question_id": 11227809, "is_accepted": false}, {"owner": {"display_name": "Ren&#233;e",
        "link": "https://stackoverflow.com/users/7/renee"}, "score": 5, "creation_date": 1340805096, "content_license":
        "CC BY-SA 4.0", "body": "<p>Answer 21.</p>", "answer_id": 21, "question_id": 11227809, "is_accepted": true}],
        "has_more": false, "quota_max": 300, "quota_remaining": 299}'}
- request:
    method: GET
    uri: https://api.stackexchange.com/2.3/posts/11227809;22;21/comments?site=stackoverflow.com&filter=withbody&sort=votes&order=desc&pagesize=100
    body: ''
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body: {string: '{"items": [{"owner": {"display_name": "Ren&#233;e", "link": "https://stackoverflow.com/users/7/renee"},
        "score": 2, "creation_date": 1340805096, "content_license": "CC BY-SA 4.0", "body": "Not since <code>3.0</code>.",
        "comment_id": 31, "post_id": 22}], "has_more": false, "quota_max": 300, "quota_remaining": 299}'}
