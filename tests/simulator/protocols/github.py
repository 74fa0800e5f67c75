"""The API and both hosts for raw files, on one port."""

import re
from urllib.parse import unquote

from ..messages import Reply
from ..provider import Provider
from ..rules import digits

REPOSITORY = "/repos/python/cpython"
LIMITS = "https://docs.github.com/rest/overview/resources-in-the-rest-api#rate-limiting"
NOT_FOUND = Reply(404, {"message": "Not Found", "status": "404"})
NOW = {"Date": "Thu, 01 Oct 2026 12:00:00 GMT"}
IN_TEN_MINUTES = 1790856600


def post(number, body=None, login="ada", day=1, **fields):
    return {
        "id": number,
        "user": {"login": login},
        "author_association": "NONE",
        "created_at": f"2026-09-{day:02}T10:00:00Z",
        "body": body or f"Comment {number}.",
        **fields,
    }


def thread(number, kind="issues", **fields):
    url = f"https://github.com/python/cpython/{kind}/{number}"
    facts = {"title": "Sorting is slow", "number": number, "state": "open", "html_url": url, "labels": []}
    return post(9000 + number, "It takes an hour.") | facts | fields


class _EveryGet:
    def get(self, route):
        return "fetch" if route[0] == "GET" else None


class GitHub(Provider):
    """Tests may set:

    content     a path to its object, its list (which is served in pages), a raw file's bytes, or a `Reply`
    private     paths that need a token
    remaining   how many API requests the hour still allows
    """

    key_format = "github_pat_{:.32}"
    routes = _EveryGet()
    errors = {
        "auth_failure": Reply(401, {"message": "Bad credentials"}),
        "rate_limited": Reply(
            403,
            {"message": "API rate limit exceeded for 192.0.2.1.", "documentation_url": LIMITS},
            {**NOW, "x-ratelimit-remaining": 0, "x-ratelimit-reset": IN_TEN_MINUTES},
        ),
        "server_error": Reply(500, {"message": "Server Error"}),
        "request_error": Reply(422, {"message": "Validation Failed"}),
    }

    def __init__(self, name, base_url):
        super().__init__(name, base_url)
        self.private = set()
        self.remaining = 5000
        self.content = {
            f"{REPOSITORY}/issues/1": thread(1, "pull", pull_request={"url": "…"}),
            f"{REPOSITORY}/issues/1/comments": [post(1)],
            f"{REPOSITORY}/pulls/1": thread(1, "pull", head={"label": "ada:fix"}, base={"label": "main"}),
            f"{REPOSITORY}/pulls/1/reviews": [],
            f"{REPOSITORY}/pulls/1/comments": [],
        }

    def authenticate(self, request):
        return request.key and super().authenticate(request)

    def fetch(self, request):
        path = unquote(request.path)
        hidden = request.fault == "page_not_found" or (path in self.private and not request.key)
        found = None if hidden else self.content.get(path)
        if not re.match("/(repos|repositories|gists)/", path):
            return self._raw(request, found)
        self.require(request.headers.get("x-github-api-version") == "2026-03-10", "unknown version")
        if not self.remaining:
            return self.errors["rate_limited"]
        self.remaining -= 1
        headers = {**NOW, "x-ratelimit-remaining": self.remaining, "x-ratelimit-reset": IN_TEN_MINUTES}
        if found is None or isinstance(found, Reply):
            return found or NOT_FOUND
        if isinstance(found, list):
            return self._page(request, found, headers)
        return Reply(200, found, headers)

    def _page(self, request, items, headers):
        fields = self.check(request.params, per_page=digits(1, 100), page=digits(1, 10_000))
        size, page = int(fields.get("per_page", 30)), int(fields.get("page", 1))
        if page < (last := -(-len(items) // size)):
            link = f"<https://api.github.com{request.path}?per_page={size}&page={{}}>"
            headers["Link"] = f'{link.format(page + 1)}; rel="next", {link.format(last)}; rel="last"'
        return Reply(200, items[(page - 1) * size : page * size], headers)

    def _raw(self, request, found):
        if found is None or isinstance(found, Reply):
            return found or Reply(404, "404: Not Found")
        tag = f'"{len(found)}"'
        if request.headers.get("if-none-match") == tag:
            return Reply(304)
        headers = {"content-type": "text/plain; charset=utf-8", "cache-control": "max-age=300", "etag": tag}
        return Reply(200, found, headers)
