"""The simulator's providers as replies for the kit: called in process, so that URLs stay the real ones."""

import httpx

from tests.simulator import Request
from tests.simulator.server import _protocol

FEW_RESULTS = 2


def simulated(name, fault=None):
    """A reply from a provider that takes any key, and answers with `fault` if there is one."""

    def reply(sent):
        provider = _protocol(name)(name, "")
        provider.keys = _AnyKey()
        if fault:
            provider.fail(fault)
        # Cassettes stay small even where the provider has no way to ask for fewer results.
        made_up = provider._made_up
        provider._made_up = lambda query, count, domains: made_up(query, min(count, FEW_RESULTS), domains)
        target = sent.url.raw_path.removeprefix(b"/base")
        fields = (b"%b: %b" % field for field in sent.headers.raw)
        request = Request.from_head(
            b"\r\n".join([b"%b %b HTTP/1.1" % (sent.method.encode(), target), *fields])
        )
        request.read_body(sent.content)
        answer = provider.answer(request)
        content = answer.content()
        headers = [line.split(": ", 1) for line in answer.head(len(content)).decode().splitlines()[1:-1]]
        return httpx.Response(answer.status, headers=headers, content=content)

    return reply


def error_classes(name):
    return list(_protocol(name).errors)


def is_simulated(name):
    try:
        return bool(_protocol(name))
    except ModuleNotFoundError:
        return False


class _AnyKey:
    def __contains__(self, key):
        return bool(key)
