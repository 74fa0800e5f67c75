"""A loopback web site that also acts as an HTTP proxy for any name."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.simulator import Reply


class Site:
    """`pages` maps a path to a `Reply`, or to a function that writes to the handler itself."""

    def __init__(self, tls=None):
        self.pages = {}
        self.requests = []
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                site.requests.append((self.path, self.headers))
                self.rfile.read(int(self.headers.get("content-length", 0)))
                page = site.pages.get(urlsplit(self.path).path, Reply(404, "<h1>Not found</h1>"))
                if callable(page):
                    self.close_connection = True
                    page(self)
                else:
                    self.wfile.write(page.head(len(page.content())) + page.content())

            def handle(self):
                # Clients hang up on purpose.
                with suppress(OSError):
                    super().handle()

            do_POST = do_GET

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


def text(body, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(200, body, {"content-type": "text/markdown; charset=utf-8", **named})


def redirect(location, **headers):
    return Reply(
        302, "", {"location": location, **{name.replace("_", "-"): v for name, v in headers.items()}}
    )
