"""The address guard, as pure functions and with a fake resolver. Nothing here opens a connection."""

from ipaddress import ip_network

import pytest

from search_failover import NetworkError, PageBlocked, PageRefused
from search_failover.net.guard import Guard
from search_failover.net.proxies import Proxies

PUBLIC = "93.184.216.34"


def guard(*answers):
    async def resolver(name):
        if not answers:
            raise OSError
        return answers

    return Guard(resolver)


async def vet(host, *answers, scheme="https", allow=(), proxied=False):
    vetted = await guard(*answers).vet(scheme, host, list(map(ip_network, allow)), proxied=proxied)
    return list(map(str, vetted))


PRIVATE = """
0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.169.254 172.16.0.1 192.0.0.8 192.0.2.1 192.168.1.1 198.18.0.1
224.0.0.1 255.255.255.255 168.63.129.16 2130706433 0x7f.1 017700000001 127.1 127.0.0.1. :: ::1 fc00::1
fe80::1 fec0::1 ff02::1 2001:db8::1 ::ffff:127.0.0.1 ::ffff:7f00:1 ::127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1
2002:7f00:1:: 2001:0:4136:e378:8000:63bf:80ff:fffe
"""


@pytest.mark.parametrize("host", PRIVATE.split())
async def test_a_private_address_is_refused_however_it_is_spelled(host):
    with pytest.raises(PageRefused, match=r"network\.allow"):
        await vet(host, PUBLIC)
    assert await guard(PUBLIC).is_private(host)


@pytest.mark.parametrize("answer", [PUBLIC, "2606:4700::1111", "64:ff9b::808:808"])
async def test_a_name_gives_its_public_addresses(answer):
    assert await vet("example.com", answer) == [answer]
    assert not await guard(answer).is_private("example.com")


async def test_one_private_answer_refuses_the_name_even_behind_a_proxy():
    for proxied in (False, True):
        with pytest.raises(PageRefused):
            await vet("example.com", PUBLIC, "10.0.0.1", proxied=proxied)


async def test_allow_opens_only_the_ranges_that_it_lists():
    assert await vet("wiki.example", "::1", "10.0.0.1", allow=["10.0.0.0/8"]) == ["10.0.0.1"]
    with pytest.raises(PageRefused):
        await vet("169.254.169.254", allow=["10.0.0.0/8"])


async def test_a_fake_ip_answer_is_trusted_over_https_and_may_go_remote_over_http():
    assert await vet("example.com", "198.18.0.7") == ["198.18.0.7"]
    with pytest.raises(PageBlocked):
        await vet("example.com", "198.18.0.7", scheme="http")
    assert not await guard("198.18.0.7").is_private("example.com")


async def test_a_public_name_that_does_not_resolve_is_left_to_the_proxy():
    assert await vet("example.com", proxied=True) == []
    for host, proxied in [("example.com", False), ("metadata.internal", True), ("intranet", True)]:
        with pytest.raises(NetworkError, match="DNS"):
            await vet(host, proxied=proxied)


@pytest.mark.parametrize("host", ["wiki", "printer.local", "db.internal.", "app.localhost", "nas.home.arpa"])
async def test_local_names_are_private_whatever_they_resolve_to(host):
    assert await guard(PUBLIC).is_private(host)


@pytest.mark.parametrize(
    ("environ", "host", "expected"),
    [
        ({"HTTPS_PROXY": "proxy:3128"}, "a.example", "http://proxy:3128"),
        ({"all_proxy": "socks://[::1]:1080"}, "a.example", "socks5://[::1]:1080"),
        ({"HTTP_PROXY": "proxy:1"}, "a.example", None),
        ({"HTTPS_PROXY": "${HTTPS_PROXY}"}, "a.example", None),
        *(({"HTTPS_PROXY": "p:1"}, host, None) for host in ("localhost", "127.0.0.2", "::1")),
        *(
            (
                {"HTTPS_PROXY": "p:1", "NO_PROXY": "[::1], fd00::/8;10.0.0.0/8 .corp.example,b.example:443"},
                *case,
            )
            for case in [
                ("fd00::1", None),
                ("10.1.1.1", None),
                ("x.corp.example", None),
                ("b.example", None),
                ("notcorp.example", "http://p:1"),
            ]
        ),
    ],
)
def test_proxy_variables_are_read_as_people_set_them(environ, host, expected):
    assert Proxies.of(None, environ).route("https", host, None) == expected


@pytest.mark.parametrize("proxy", ["http://user:p@ss@proxy:1", "user:p@ss@proxy:1"])
def test_a_proxy_is_shown_without_its_password(proxy):
    assert Proxies.of(None, {"HTTPS_PROXY": proxy}).shown in ("http://***@proxy:1", "***@proxy:1")
