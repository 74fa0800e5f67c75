"""Python loads this at start: whatever a client may try, it reaches only loopback."""

import sys


def refuse_other_hosts(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "127.0.0.1", b"127.0.0.1", "::1", "localhost"):
        print(f"A client would have left loopback, for {host}", file=sys.stderr)
        raise OSError("only loopback may be reached")


sys.addaudithook(refuse_other_hosts)
