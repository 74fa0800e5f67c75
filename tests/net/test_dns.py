"""DNS that is slow or broken."""

import asyncio
import socket
import subprocess
import sys
import threading

import pytest

from search_failover import NetworkError
from search_failover.net.clients import API_REPLY, Clients
from search_failover.net.guard import Guard, Scope, system_resolver
from tests.net.rig import network
from tests.support.clock import virtual_time
from tests.support.site import text


async def hanging(name):
    await asyncio.sleep(3600)


def failing(number):
    async def resolver(name):
        raise socket.gaierror(number, "failed")

    return resolver


@virtual_time
async def test_a_look_up_that_times_out_is_private_and_is_waited_for_once():
    guard = Guard(hanging)
    assert await guard.scope("plans.example") is Scope.PRIVATE
    with pytest.raises(NetworkError, match="timed out"):
        await guard.vet("https", "plans.example", (), proxied=False)
    assert asyncio.get_running_loop().time() == 5


@pytest.mark.parametrize(
    ("number", "private"), [(socket.EAI_AGAIN, True), (socket.EAI_FAIL, True), (socket.EAI_NONAME, False)]
)
async def test_only_no_such_name_lets_an_unresolved_name_go_out(number, private):
    assert (await Guard(failing(number)).scope("plans.example") is Scope.PRIVATE) == private


@pytest.mark.parametrize("resolver", [hanging, failing(socket.EAI_AGAIN)])
@virtual_time
async def test_with_no_working_dns_the_proxy_is_soon_left_to_find_the_name(resolver):
    assert await Guard(resolver).vet("https", "far.example", (), proxied=True) == ()
    assert asyncio.get_running_loop().time() <= 1


@virtual_time
async def test_giving_up_early_for_a_proxy_does_not_make_a_slow_name_private():
    async def slow(name):
        await asyncio.sleep(2)
        return ["93.184.216.34"]

    guard = Guard(slow)
    await guard.vet("https", "slow.example", (), proxied=True)
    assert await guard.scope("slow.example") is not Scope.PRIVATE


async def test_hanging_look_ups_hold_up_nothing_else(monkeypatch, site):
    release, asked, real = threading.Event(), [], socket.getaddrinfo

    def getaddrinfo(name, *args, **kwargs):
        if name.startswith("hangs"):
            asked.append(name)
            release.wait()
        return real("127.0.0.1", *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    site.pages["/"] = text("Here.")
    clients = Clients(Guard(system_resolver))
    both = clients.api(network(), API_REPLY), clients.page(network())
    stuck = [
        asyncio.create_task(http.get(f"http://hangs{n}.example:{site.port}/"))
        for n in range(40)
        for http in both
    ]
    try:
        async with asyncio.timeout(3):
            for http in both:
                assert (await http.get(f"http://quick.example:{site.port}/")).text == "Here."
            assert await asyncio.to_thread(str, 1) == "1"
        assert len(asked) == 40
    finally:
        for task in stuck:
            task.cancel()
        await asyncio.wait(stuck)
        release.set()
        await clients.aclose()


def test_a_hanging_look_up_does_not_keep_the_process_alive():
    program = """
import asyncio, socket, time
from search_failover.net.addresses import DnsCache, system_resolver
socket.getaddrinfo = lambda *args, **kwargs: time.sleep(600)
assert asyncio.run(DnsCache(system_resolver).look_up("hangs.example", 0.01)).timed_out
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=30)
