"""Puts the page and its API behind the guards."""

import secrets
from importlib.resources import files

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from search_failover import Gateway
from search_failover_hosts.ui.api import Api
from search_failover_hosts.ui.looks import Looks
from search_failover_hosts.web_guard import WebGuard

# Spelled out because on Windows `mimetypes` follows the registry, which often has .js wrong.
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; frame-ancestors {}"
)


class SettingsPage:
    """An ASGI app. `embedder` is the one origin that may frame it."""

    def __init__(self, gateway: Gateway, embedder: str | None = None) -> None:
        token = secrets.token_urlsafe(32)
        self.path = f"/?token={token}"
        self.one_time_path = f"/open/{secrets.token_urlsafe(16)}"
        """Leads to `path` once. It is for the browser's command line, which other users can read."""
        self._opened = False
        self._headers = {
            "Content-Security-Policy": _POLICY.format(embedder or "'none'"),
            "Cache-Control": "no-store",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }
        self._api = Api(gateway)
        static = _static_files()
        self._index = bytes(static.pop("/index.html").body).decode()
        routes = [Route(path, response, methods=["GET"]) for path, response in static.items()]
        routes += [Route("/", self._page), Route(self.one_time_path, self._open)]
        # These hold nothing of the user's, and with a stale token the page can say what to do.
        open_paths = {route.path for route in routes}
        self._app = WebGuard(
            Starlette(routes=routes + self._api.routes()), token=token, open_paths=open_paths
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A copy, since the static files' responses are used again.
                message["headers"] = list(message["headers"])
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        await self._app(scope, receive, send_with_headers)

    async def _page(self, request: Request) -> Response:
        looks = Looks.read(self._api.looks_file).model_dump(exclude_none=True)
        attributes = "".join(f' data-{name}="{value}"' for name, value in looks.items())
        return HTMLResponse(self._index.replace("<html", f"<html{attributes}", 1))

    async def _open(self, request: Request) -> Response:
        path, self._opened = "/" if self._opened else self.path, True
        return RedirectResponse(path, 303)


def _static_files() -> dict[str, Response]:
    return {
        f"/{file.name}": Response(file.read_bytes(), media_type=media_type)
        for file in (files(__package__) / "static").iterdir()
        if (media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]))
    }
