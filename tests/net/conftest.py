import socket
import ssl

import pytest
import trustme

from search_failover.net.clients import Clients
from search_failover.net.extensions import BROWSER_HANDSHAKE
from search_failover.net.guard import Guard
from search_failover.net.trace import RequestTrace, current_trace
from tests.net.rig import resolver
from tests.support.site import Site


@pytest.fixture
async def clients():
    made = Clients(Guard(resolver))
    yield made
    await made.aclose()


@pytest.fixture(params=["own name", "as Chrome"])
def extensions(request):
    if request.param == "own name":
        return {}
    pytest.importorskip("curl_cffi")
    return BROWSER_HANDSHAKE


@pytest.fixture
def trace():
    made = RequestTrace()
    token = current_trace.set(made)
    yield made
    current_trace.reset(token)


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def tls(authority, tmp_path, monkeypatch):
    """A server's context for `good.example` and 127.0.0.1, from an authority that the clients trust."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate = authority.issue_cert("good.example", "far.good.example", "127.0.0.1")
    # The chain includes its root, because Wine, unlike Windows, accepts any chain that stops short of one.
    chain = certificate.private_key_and_cert_chain_pem.bytes() + authority.cert_pem.bytes()
    (tmp_path / "chain.pem").write_bytes(chain)
    context.load_cert_chain(tmp_path / "chain.pem")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return context


@pytest.fixture
def secure_site(tls):
    with Site(tls) as running:
        yield running
