"""Puts the page and its API behind the guards."""

import secrets
from importlib.resources import files

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from search_failover import Gateway
from search_failover_hosts.ui.api import Api
from search_failover_hosts.web_guard import WebGuard

# Spelled out because on Windows `mimetypes` follows the registry, which often has .js wrong.
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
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
        static = _static_files()
        routes = [Route(path, response, methods=["GET"]) for path, response in static.items()]
        routes += [Route(self.one_time_path, self._open), *Api(gateway).routes()]
        self._app = WebGuard(
            Starlette(routes=routes),
            token=token,
            token_in_query=True,
            open_paths={*static, self.one_time_path} - {"/"},
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A copy, since the static files' responses are used again.
                message["headers"] = list(message["headers"])
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        await self._app(scope, receive, send_with_headers)

    async def _open(self, request: Request) -> Response:
        if self._opened:
            return PlainTextResponse(
                "This link works once. Use the one that was printed in the terminal.", 410
            )
        self._opened = True
        return RedirectResponse(self.path, 303)


def _static_files() -> dict[str, Response]:
    return {
        f"/{file.name}".removesuffix("index.html"): Response(file.read_bytes(), media_type=media_type)
        for file in (files(__package__) / "static").iterdir()
        if (media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]))
    }
