"""What a server can tell about a client from its first bytes."""

import struct
from io import BytesIO

GROUPS, SIGNATURES, ALPN, VERSIONS = 10, 13, 16, 43


def is_grease(number):
    return number & 0x0F0F == 0x0A0A


def numbers(data):
    return [number for (number,) in struct.iter_unpack("!H", data) if not is_grease(number)]


def field(source, size):
    return source.read(int.from_bytes(source.read(size)))


async def client_hello(reader):
    """Without what Chrome picks afresh for each connection: GREASE values and the extensions' order."""
    head = await reader.readexactly(5)
    hello = BytesIO((await reader.readexactly(int.from_bytes(head[3:])))[4 + 2 + 32 :])
    _session, ciphers, _compression, rest = (field(hello, size) for size in (1, 2, 1, 2))
    extensions, rest = {}, BytesIO(rest)
    while kind := rest.read(2):
        extensions[int.from_bytes(kind)] = field(rest, 2)
    return {
        "greased": is_grease(int.from_bytes(ciphers[:2])),
        "ciphers": numbers(ciphers),
        "extensions": sorted(kind for kind in extensions if not is_grease(kind)),
        "groups": numbers(extensions[GROUPS][2:]),
        "signatures": numbers(extensions[SIGNATURES][2:]),
        "versions": numbers(extensions[VERSIONS][1:]),
        "alpn": extensions[ALPN][2:],
    }


async def http2_opening(reader):
    """The settings and the window with which an HTTP/2 client begins."""
    await reader.readexactly(len(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"))
    settings, window = [
        await reader.readexactly(int.from_bytes((await reader.readexactly(9))[:3])) for _ in "12"
    ]
    return list(struct.iter_unpack("!HI", settings)), int.from_bytes(window)
