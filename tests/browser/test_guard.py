"""A page tries every way that it has to reach a server of the test's own."""

import asyncio
import select
import socket
from contextlib import ExitStack, suppress
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from search_failover import CallFailed
from search_failover_browser import Browser
from tests.browser.rig import app, needs_browser, script
from tests.support.fakes import outcome, trail
from tests.support.site import Site, redirect

pytestmark = needs_browser
# Each is given `to`, a host and port, and `url`.
CHANNELS = {
    "fetch": "fetch(url)",
    "script": "add('script', {src: url})",
    "style": "add('link', {rel: 'stylesheet', href: url})",
    "frame": "add('iframe', {src: url})",
    "object": "add('object', {data: url, type: 'text/html'})",
    "redirect": "fetch('/redirect')",
    "events": "new EventSource(url)",
    "socket": "new WebSocket(`ws://${to}/`)",
    "worker": "new Worker(`/worker.js?${url}`)",
    "service worker": "navigator.serviceWorker.register(`/worker.js?${url}`)",
    "prefetch": "add('link', {rel: 'prefetch', href: url})",
}
# These reach nothing even where it is allowed.
CLOSED = {
    "image": "add('img', {src: url})",
    "media": "add('video', {src: url, autoplay: true})",
    "beacon": "navigator.sendBeacon(url)",
    "shared worker": "new SharedWorker(`/worker.js?${url}`)",
    "pop-up": "open(url)",
    "webrtc over udp": "call(`stun:${to}`)",
    "webtransport": "new WebTransport(`https://${to}/`)",
}
# Chromium may skip these, as on a machine with no network, so they need not reach an allowed server.
HINTS = {
    "webrtc over tcp": "call(`turn:${to}?transport=tcp`)",
    "preconnect": "add('link', {rel: 'preconnect', href: url})",
    "speculation": "add('script', {type: 'speculationrules', text: rulesFor(url)})",
}
HELPERS = """
const add = (tag, fields) => document.body.append(Object.assign(document.createElement(tag), fields))
const rulesFor = url => JSON.stringify({prefetch: [{urls: [url]}], prerender: [{urls: [url]}]})
const call = async urls => {
  const peer = window[urls] = new RTCPeerConnection({iceServers: [{urls, username: "a", credential: "b"}]})
  peer.createDataChannel("a")
  await peer.setLocalDescription()
}
setTimeout(() => show(STORY), 1000)
"""


@pytest.fixture
def targets():
    """For each channel, a TCP and a UDP socket on one port. They answer nothing."""
    with ExitStack() as stack:
        pairs = {}
        for name in CHANNELS | CLOSED | HINTS:
            udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            while name not in pairs:
                tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
                with suppress(OSError):
                    udp.bind(tcp.getsockname())
                    pairs[name] = tcp, udp
        yield pairs


def try_all(site, targets):
    places = {name: f"127.0.0.1:{tcp.getsockname()[1]}" for name, (tcp, _) in targets.items()}
    tries = "".join(
        f"try {{ const to = '{places[name]}', url = `http://${{to}}/`; {code} }} catch {{}}\n"
        for name, code in (CHANNELS | CLOSED | HINTS).items()
    )
    site.pages = {
        "/": app(HELPERS + tries),
        "/worker.js": script("fetch(location.search.slice(1))"),
        "/redirect": redirect(f"http://{places['redirect']}/"),
        "/leave": app(f"location = 'http://{places['fetch']}/'"),
    }


def reached(targets):
    return {name for name, sockets in targets.items() if select.select(sockets, [], [], 0)[0]}


async def test_where_it_is_allowed_each_channel_works(site, targets, chain):
    """Or else the tests below would show nothing. Under `localhost`, a page may have a service worker."""
    try_all(site, targets)
    # An unanswered request keeps the page open while a busy machine catches up.
    site.pages["/"].body += "<script>fetch('/held')</script>"
    site.pages["/held"] = lambda handler: handler.rfile.read()
    fetching = asyncio.ensure_future(chain().fetch(f"http://app.localhost:{site.port}/"))
    while not (fetching.done() or reached(targets) >= set(CHANNELS)):
        await asyncio.sleep(0.05)
    fetching.cancel()
    assert reached(targets) - set(HINTS) == set(CHANNELS)


async def test_a_page_reaches_no_server_that_is_not_allowed(site, targets, chain):
    try_all(site, targets)
    gateway, url = chain(network={"allow": ["app.localhost"]}), f"http://app.localhost:{site.port}"
    stayed, left = await asyncio.gather(gateway.fetch(url), outcome(gateway.fetch(f"{url}/leave")))
    assert (stayed.meta.provider_used, trail(left)[-1]) == ("browser", "browser:request_error")
    assert reached(targets) == set()


async def test_a_public_page_reaches_no_private_address_even_an_allowed_one(targets, chain):
    with Site() as proxy:
        try_all(proxy, targets)
        gateway = chain(network={"proxy": proxy.url, "allow": ["127.0.0.1"]})
        assert (await gateway.fetch("http://public.example/")).meta.provider_used == "browser"
    assert reached(targets) == set()
    # Nor does the browser ask for anything of its own.
    assert {urlsplit(address).hostname for address, _ in proxy.requests} == {"public.example"}


async def test_the_browser_itself_refuses_the_paths_that_a_policy_forbids(site, chain, warm, monkeypatch):
    """Inside TLS the proxy sees no path, so here only the browser is told the policy."""

    def with_policy(request, context):
        context = replace(context, refusal=lambda url: "no payroll" if "/pay" in url else None)
        return Browser.fetch(warm, request, context)

    monkeypatch.setattr(warm, "fetch", with_policy)
    paths = {name: f"/pay/{number}" for number, name in enumerate(CHANNELS)}
    tries = "".join(
        f"{{ const to = location.host + '{paths[name]}', url = `http://${{to}}`; {code} }}\n"
        for name, code in CHANNELS.items()
    )
    site.pages = {
        "/": app(f"{HELPERS}{tries.replace('?${url}', '')} fetch('/open')"),
        "/worker.js": script("fetch('/pay/worker')"),
        "/redirect": redirect("/pay/redirect"),
    }
    await chain().fetch(site.url, provider="browser")
    asked = {path for path, _ in site.requests}
    assert {"/open", "/worker.js", "/redirect"} <= asked
    with pytest.raises(CallFailed, match="no payroll"):
        await chain().fetch(f"{site.url}/redirect", provider="browser")
    assert [path for path, _ in site.requests if path.startswith("/pay")] == []
