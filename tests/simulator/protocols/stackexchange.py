import re

from ..messages import Reply
from ..provider import Provider
from ..rules import digits, host, one_of, text

QUESTION = 11227809
_METHOD = re.compile(r"/2\.3/(questions|answers|posts)/([\d;]+)(?:/(answers|comments))?")


def error(number, name, message):
    return Reply(400, {"error_id": number, "error_name": name, "error_message": message})


def post(body, score=0, **fields):
    owner = {"display_name": "Ren&#233;e", "link": "https://stackoverflow.com/users/7/renee"}
    facts = {"score": score, "creation_date": 1340805096, "content_license": "CC BY-SA 4.0"}
    return {"owner": owner, **facts, "body": body, **fields}


def answer(number, body=None, **fields):
    facts = {"answer_id": number, "question_id": QUESTION, "is_accepted": False}
    return post(body or f"<p>Answer {number}.</p>", **facts | fields)


class _Methods:
    def get(self, route):
        return "fetch" if route[0] == "GET" and _METHOD.fullmatch(route[1]) else None


class StackExchange(Provider):
    """Tests may set `question`, `answers` and `comments`, and `wrapper`, the further fields of each reply."""

    key_format = "rl_{:.25}"
    routes = _Methods()
    errors = {
        "auth_failure": error(400, "bad_parameter", "`key` doesn't match a known application"),
        "rate_limited": error(502, "throttle_violation", "more requests available in 7200 seconds"),
        "server_error": error(500, "internal_error", "this error has been logged"),
        "request_error": error(400, "bad_parameter", "site"),
    }

    def __init__(self, name, base_url):
        super().__init__(name, base_url)
        self.question = post(
            "<p>Why is it <em>slow</em>?</p>",
            score=12,
            question_id=QUESTION,
            title="Sorting &amp; speed",
            link=f"https://stackoverflow.com/questions/{QUESTION}/sorting-speed",
            tags=["java", "c++"],
        )
        self.answers = [answer(21, score=5, is_accepted=True), answer(22, score=9)]
        self.comments = [post("Not since <code>3.0</code>.", score=2, comment_id=31, post_id=22)]
        self.wrapper = {}

    def authenticate(self, request):
        request.key = request.params.get("key")
        return request.key and super().authenticate(request)

    def fetch(self, request):
        fields = self.check(
            request.params,
            required=["site"],
            site=host,
            key=text(),
            filter=one_of("withbody"),
            sort=one_of("votes"),
            order=one_of("desc"),
            pagesize=digits(1, 100),
            page=digits(1, 25),
        )
        kind, ids, part = _METHOD.fullmatch(request.path).groups()
        ids = list(map(int, ids.split(";")))
        self.require(len(ids) <= 100, "ids")
        pool, field = {
            ("questions", None): ([self.question], "question_id"),
            ("questions", "answers"): (self.answers, "question_id"),
            ("answers", None): (self.answers, "answer_id"),
            ("posts", "comments"): (self.comments, "post_id"),
        }[kind, part]
        found = [] if request.fault == "page_not_found" else [it for it in pool if it[field] in ids]
        if "sort" in fields:
            found.sort(key=lambda item: -item["score"])
        if "filter" not in fields:
            found = [{name: value for name, value in item.items() if name != "body"} for item in found]
        size, page = int(fields.get("pagesize", 30)), int(fields.get("page", 1))
        listing = {"items": found[(page - 1) * size : page * size], "has_more": len(found) > page * size}
        return Reply(200, listing | {"quota_max": 300, "quota_remaining": 299} | self.wrapper)
