"""A provider reads a search on a kept-alive connection, and hangs up. All that it received is counted."""

from contextlib import suppress

import pytest

from search_failover import CallFailed, Gateway, Hit, SearchEngine, hookimpl
from tests.net.rig import resolver, serving


class Plugin:
    def __init__(self, engine):
        self.engine = engine

    @hookimpl
    def search_engines(self):
        return [self.engine]


@pytest.mark.parametrize(("costly", "copies"), [(False, 2), (True, 1)])
async def test_each_copy_is_counted_and_a_costly_engine_gets_only_one(costly, copies):
    received = []

    async def provider(reader, writer):
        while request := await reader.read(65536):
            received.append(request.rpartition(b"\n")[2])
            if len(received) == 2:
                return
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")

    class Quill(SearchEngine):
        name = "quill"
        opt_in = costly

        async def search(self, request, context):
            await context.http.post(f"http://127.0.0.1:{port}/", content=request.query)
            return [Hit("https://example.com/ink", "Ink", "Made from oak galls.")]

    config = {"providers": [{"name": "quill", "enabled": True}]}
    async with (
        serving(provider) as port,
        Gateway(config, plugins=[Plugin(Quill())], discover=False, resolver=resolver) as gateway,
    ):
        await gateway.search("first")
        with suppress(CallFailed):
            await gateway.search("second")
        [status] = (await gateway.status()).providers
    assert received == [b"first", *[b"second"] * copies]
    assert status.accounts[0].used_requests == len(received)
