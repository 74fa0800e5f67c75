"""The Wayback Machine's playback and its index."""

import re
from datetime import UTC, datetime
from email.utils import format_datetime
from urllib.parse import urlencode

from ..messages import Reply
from ..provider import Provider

PAGE = f"<title>Tides</title><h1>Tides</h1><p>{'The tide comes in twice a day. ' * 8}</p>"
EXCLUDED = Reply(
    403,
    "<p>Sorry.",
    {"X-Archive-Wayback-Runtime-Error": "AdministrativeAccessControlException: Blocked Site"},
)
_PLAYBACK = re.compile(r"/web/(\d{14})id_/(.+)")


class Wayback(Provider):
    """Tests may set `captures`: a URL to the site's `Reply` at each timestamp."""

    errors = {
        "rate_limited": Reply(429, "<h1>429 Too Many Requests</h1>"),
        "server_error": Reply(503, "<h1>Temporarily Offline</h1>"),
    }

    def __init__(self, name, base_url):
        super().__init__(name, base_url)
        self.captures = {"https://example.com/": {"20240305101500": Reply(200, PAGE)}}
        self.captures["https://example.com/article"] = self.captures["https://example.com/"]

    def route(self, request):
        return "fetch" if request.method == "GET" else None

    def authenticate(self, request):
        return None

    def invalid(self, problem):
        return Reply(400, problem)

    def fetch(self, request):
        if request.path == "/cdx/search/cdx":
            return self._index(request.params)
        self.require(playback := _PLAYBACK.fullmatch(request.path), "not a playback address")
        request.url = url = playback[2] + (f"?{urlencode(request.params)}" if request.params else "")
        if request.fault == "page_not_found" or not (captures := self.captures.get(url)):
            return Reply(404, "<p>The Wayback Machine has not archived that URL.")
        if (nearest := min(captures, key=lambda it: abs(int(it) - int(playback[1])))) != playback[1]:
            return Reply(302, "", {"Location": f"https://web.archive.org/web/{nearest}id_/{url}"})
        reply = captures[nearest]
        moment = datetime.strptime(nearest, "%Y%m%d%H%M%S").replace(tzinfo=UTC)
        headers = {"Memento-Datetime": format_datetime(moment, usegmt=True), **(reply.headers or {})}
        if "Location" in headers:
            headers["Location"] = f"/web/{nearest}id_/{headers['Location']}"
        return Reply(reply.status, reply.body, headers)

    def _index(self, params):
        self.require(params.get("filter") == "statuscode:200" and params.get("fl") == "timestamp", "fields")
        good = sorted(
            when for when, reply in self.captures.get(params["url"], {}).items() if reply.status == 200
        )
        limit = int(params["limit"])
        lines = "".join(f"{when}\n" for when in (good[limit:] if limit < 0 else good[:limit]))
        return Reply(200, lines, {"Content-Type": "text/plain"})
