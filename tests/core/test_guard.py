"""The address guard, as pure functions and with a fake resolver. Nothing here opens a connection."""

import urllib.request

import pytest

from search_failover import NetworkError, PageBlocked, PageRefused
from search_failover.net.guard import Guard, Scope, allow_entry
from search_failover.net.routes import Proxies

PUBLIC = "93.184.216.34"


def guard(*answers):
    async def resolver(name):
        if not answers:
            raise OSError
        return answers

    return Guard(resolver)


async def vet(host, *answers, scheme="https", allow=(), proxied=False):
    vetted = await guard(*answers).vet(scheme, host, list(map(allow_entry, allow)), proxied=proxied)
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
    assert await guard(PUBLIC).scope(host) is Scope.PRIVATE


@pytest.mark.parametrize("answer", [PUBLIC, "2606:4700::1111", "64:ff9b::808:808"])
async def test_a_name_gives_its_public_addresses(answer):
    assert await vet("example.com", answer) == [answer]
    assert await guard(answer).scope("example.com") is not Scope.PRIVATE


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
    assert await guard("198.18.0.7").scope("example.com") is not Scope.PRIVATE


@pytest.mark.parametrize("real", [PUBLIC, "198.18.0.7"])
@pytest.mark.parametrize("bogus", ["fc00::12", "fdfe:dcba:9876::4", "2001::1"])
async def test_a_fake_or_poisoned_ipv6_answer_is_ignored_beside_a_real_one(real, bogus):
    assert await vet("example.com", bogus, real) == [real]
    assert await guard(bogus, real).scope("example.com") is not Scope.PRIVATE


@pytest.mark.parametrize(
    "answers", [["fc00::1"], ["fc00::1", "2001::1"], ["2001::1", "10.0.0.1"], [PUBLIC, "fc00::1", "fe80::1"]]
)
async def test_any_other_private_answer_still_refuses(answers):
    with pytest.raises(PageRefused):
        await vet("example.com", *answers)
    assert await guard(*answers).scope("example.com") is Scope.PRIVATE


async def test_a_name_with_only_a_poisoned_answer_is_unresolved():
    with pytest.raises(NetworkError, match="DNS"):
        await vet("example.com", "2001::1")
    assert await vet("example.com", "2001::1", proxied=True) == []
    assert await guard("2001::1").scope("example.com") is not Scope.PRIVATE


@pytest.mark.parametrize(
    ("entry", "covered", "others"),
    [
        ("Wiki.Corp.example.", ["wiki.corp.example", "wiki.corp.example."], ["a.wiki.corp.example"]),
        ("*.corp.example", ["corp.example", "a.b.corp.example"], ["notcorp.example", "corp.example.org"]),
        (".corp.example", ["corp.example", "a.corp.example"], ["notcorp.example"]),
        ("bücher.example", ["xn--bcher-kva.example"], ["bucher.example"]),
        ("wiki", ["wiki"], ["a.wiki", "10.0.0.1"]),
    ],
)
async def test_allow_takes_host_names_which_stay_private(entry, covered, others):
    for host in covered:
        assert await vet(host, "10.0.0.1", allow=[entry]) == ["10.0.0.1"]
        assert await vet(host, allow=[entry], proxied=True) == []
        assert await guard(PUBLIC).scope(host, [allow_entry(entry)]) is Scope.PRIVATE
    for host in others:
        with pytest.raises(PageRefused):
            await vet(host, "10.0.0.1", allow=[entry])


@pytest.mark.parametrize(
    "entry",
    [
        *[
            "*",
            ".",
            "*.",
            "a.*.b",
            "a..b",
            "10.0.0.1/8",
            "10.0.0",
            "300.1.1.1",
            "0x7f.1",
            "wiki:80",
            "http://wiki",
            "u@wiki",
        ],
        "",
        "a b",
        5,
        True,
    ],
)
def test_an_entry_that_is_neither_a_range_nor_a_name_is_a_mistake(entry):
    with pytest.raises(ValueError, match="host name"):
        allow_entry(entry)


async def test_a_public_name_that_does_not_resolve_is_left_to_the_proxy():
    assert await vet("example.com", proxied=True) == []
    for host, proxied in [("example.com", False), ("metadata.internal", True), ("intranet", True)]:
        with pytest.raises(NetworkError, match="DNS"):
            await vet(host, proxied=proxied)


@pytest.mark.parametrize("host", ["wiki", "printer.local", "db.internal.", "app.localhost", "nas.home.arpa"])
async def test_local_names_are_private_whatever_they_resolve_to(host):
    assert await guard(PUBLIC).scope(host) is Scope.PRIVATE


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


@pytest.mark.parametrize("reader", ["getproxies_registry", "getproxies_macosx_sysconf"])
def test_the_systems_proxy_serves_when_no_other_is_set(monkeypatch, reader):
    settings = {"http": "http://system:1", "https": "socks4://system:2"}
    monkeypatch.delattr(urllib.request, "getproxies_registry", raising=False)
    monkeypatch.setattr(urllib.request, reader, lambda: settings, raising=False)
    system = Proxies.of(None, {"NO_PROXY": "b.example"})
    assert system.route("http", "a.example", None) == "http://system:1"
    assert system.route("https", "a.example", None) == "socks5://system:2"
    assert not any(system.route("http", host, None) for host in ("b.example", "nas", "192.168.1.9"))
    assert Proxies.of(None, {"HTTPS_PROXY": "own:1"}).route("http", "a.example", None) is None
    assert Proxies.of("own:1", {}).route("http", "nas", None) == "http://own:1"
