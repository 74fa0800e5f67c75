"""The address of a shared server, as `install --url` is given it."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

import click

from search_failover_hosts.install.specs import Host, Remote

_TOKEN = re.compile(r"(?<=/t/)[^/?]+|(?<=[?&]token=)[^&]+")


def endpoint_of(address: str) -> str:
    """The server's `/mcp`. An error never repeats the address, which may hold a token."""
    with suppress(ValueError):
        parts = urlsplit(address := address.strip())
        plain = address.isprintable() and " " not in address and "@" not in parts.netloc
        if plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            path = parts.path.rstrip("/").removesuffix("/mcp")
            return parts._replace(path=f"{path}/mcp", fragment="").geturl()
    raise click.BadParameter("give an address such as https://search.example:8787.", param_hint="--url")


def without_token(url: str) -> str:
    return _TOKEN.sub("TOKEN", url)


def holds_token(url: str) -> bool:
    return bool(_TOKEN.search(url))


def token_advice(host: Host, remote: Remote) -> list[str]:
    """What the user must do, or should know, about the token that the host will send."""
    from search_failover_hosts.web_guard import is_loopback  # It loads a whole web server.

    variable, parts = remote.token_variable, urlsplit(remote.url)
    if holds_token(remote.url):
        advice = ["The address holds a token, so keep that file private."]
    elif variable and host.token_setting(variable):
        advice = [
            f"Set {variable} to your token where {host.title} is started. With no token, use --no-token."
        ]
    elif variable:
        advice = [
            f"{host.title} cannot read a token from a variable; if you have one, use --url ADDRESS/t/TOKEN."
        ]
    else:
        return []
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        advice.append("The address is not https, so others on the network can read the token.")
    return advice
