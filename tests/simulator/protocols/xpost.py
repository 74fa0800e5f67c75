"""The service behind X's embedded posts."""

from ..messages import Reply
from ..provider import Provider


def post(number, text, handle="ada", **fields):
    return {
        "__typename": "Tweet",
        "id_str": str(number),
        "created_at": "2026-09-14T10:00:00.000Z",
        "text": text,
        "entities": {"urls": []},
        "user": {"name": handle.title(), "screen_name": handle},
        "isStaleEdit": False,
        **fields,
    }


class XPost(Provider):
    """Tests may set `posts`: an id, as text, to its object."""

    routes = {("GET", "/tweet-result"): "fetch"}
    errors = {
        "rate_limited": Reply(429, "Too Many Requests"),
        "server_error": Reply(500, "<h1>Something is technically wrong</h1>"),
        "request_error": Reply(400, {"error": "Bad request."}),
    }

    def __init__(self, name, base_url):
        super().__init__(name, base_url)
        self.posts = {"20": post(20, "The tide is in.")}

    def authenticate(self, request):
        return None

    def fetch(self, request):
        self.require(request.params.get("id", "").isdecimal(), "id")
        if not request.params.get("token"):
            return Reply(200, {})
        found = None if request.fault == "page_not_found" else self.posts.get(request.params["id"])
        return Reply(404, "<h1>Nothing to see here</h1>") if found is None else Reply(200, found)
