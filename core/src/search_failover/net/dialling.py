"""Opens a connection along a route: DNS, TCP, a proxy's tunnel and TLS."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address

import httpx
from aiohappyeyeballs import start_connection

from search_failover.net.addresses import Address, literal_address
from search_failover.net.certificates import tls_context
from search_failover.net.http1 import Connection
from search_failover.net.names import Names
from search_failover.net.routes import Route
from search_failover.net.streams import Stream

_NEXT_ADDRESS_AFTER_S = 0.25
_SOCKS = 5
_NO_PASSWORD, _PASSWORD = 0, 2
_CONNECT = 1
_IPV4, _NAME, _IPV6 = 1, 3, 4


async def first_addresses(route: Route, names: Names) -> Sequence[Address]:
    """Where the TCP connection goes: to the vetted addresses, the proxy or the provider."""
    host, _ = route.first_hop
    if route.vetted:
        return route.vetted
    with suppress(ValueError):
        return [ip_address(host)]
    return (await names.look_up(host)).required()


async def dial(route: Route, names: Names, *, tunnel: bool = False) -> Stream:
    """A stream that is ready for a request; or with `tunnel`, one that carries bytes to the server as is."""
    host, port = route.first_hop
    try:
        stream = await _connect(await first_addresses(route, names), port)
        try:
            if route.proxy and route.proxy.scheme == "https":
                await stream.start_tls(tls_context(), host)
            if route.proxy and route.proxy.scheme.startswith("socks"):
                await _socks_tunnel(stream, route, route.proxy)
            elif route.proxy and (tunnel or not route.is_forwarded):
                await _http_tunnel(stream, route)
            if route.scheme == "https" and not tunnel:
                await stream.start_tls(tls_context(), route.host)
        except BaseException:
            stream.close()
            raise
    except (OSError, UnicodeError, OverflowError) as error:
        raise httpx.ConnectError(getattr(error, "strerror", None) or "the connection failed") from error
    return stream


async def _connect(addresses: Sequence[Address], port: int) -> Stream:
    families = {4: socket.AF_INET, 6: socket.AF_INET6}
    candidates = [
        (families[address.version], socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (str(address), port))
        for address in addresses
    ]
    connected = await start_connection(candidates, happy_eyeballs_delay=_NEXT_ADDRESS_AFTER_S)
    _, stream = await asyncio.get_running_loop().create_connection(Stream, sock=connected)
    return stream


async def _http_tunnel(stream: Stream, route: Route) -> None:
    host = f"[{route.host}]" if ":" in route.host else route.host
    target = f"{host}:{route.port}".encode()
    connection = Connection(stream)
    await connection.send(b"CONNECT", target, [(b"Host", target), *route.proxy_headers])
    status = (await connection.head()).status_code
    if not 200 <= status < 300:
        raise httpx.ProxyError(f"the proxy answered {status}")
    stream.unread(connection.surplus)


async def _socks_tunnel(stream: Stream, route: Route, proxy: httpx.URL) -> None:
    """RFC 1928 and 1929. The proxy is given the name, and resolves it."""
    methods = bytes([_NO_PASSWORD, _PASSWORD] if proxy.userinfo else [_NO_PASSWORD])
    await stream.write(bytes([_SOCKS]) + _counted(methods))
    version, method = await stream.read_exactly(2)
    if version != _SOCKS or method not in methods:
        raise httpx.ProxyError("the proxy wants a password, or does not speak SOCKS 5")
    if method == _PASSWORD:
        await stream.write(b"\x01" + _counted(proxy.username.encode()) + _counted(proxy.password.encode()))
        _, refused = await stream.read_exactly(2)
        if refused:
            raise httpx.ProxyError("the proxy refused the password")

    if address := literal_address(route.host):
        target = bytes([_IPV4 if address.version == 4 else _IPV6]) + address.packed
    else:
        target = bytes([_NAME]) + _counted(route.host.encode())
    await stream.write(bytes([_SOCKS, _CONNECT, 0]) + target + route.port.to_bytes(2))
    _, failure, _, kind = await stream.read_exactly(4)
    if failure:
        raise httpx.ProxyError(f"the proxy could not connect (SOCKS error {failure})")
    own_address_size = {_IPV4: 4, _IPV6: 16}.get(kind) or ord(await stream.read_exactly(1))
    await stream.read_exactly(own_address_size + 2)


def _counted(field: bytes) -> bytes:
    if len(field) > 255:
        raise httpx.ProxyError("a name or password is too long for SOCKS")
    return bytes([len(field)]) + field
