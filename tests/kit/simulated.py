"""The simulator's providers as replies for the kit: called in process, so that URLs stay the real ones."""

import httpx

from tests.simulator import Request
from tests.simulator.server import PORTAL_PAGE, _protocol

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
        return answer_of(provider, sent)

    return reply


def answer_of(provider, sent):
    """The provider's response to an httpx request."""
    target = sent.url.raw_path.removeprefix(b"/base")
    fields = (b"%b: %b" % field for field in sent.headers.raw)
    request = Request.from_head(b"\r\n".join([b"%b %b HTTP/1.1" % (sent.method.encode(), target), *fields]))
    request.read_body(sent.content)
    answer = provider.answer(request)
    if request.fault == "drop":
        raise httpx.ReadError("the connection was dropped", request=sent)
    answer = PORTAL_PAGE if request.fault == "html" else answer
    content = answer.content()
    headers = [line.split(": ", 1) for line in answer.head(len(content)).decode().splitlines()[1:-1]]
    return httpx.Response(answer.status, headers=headers, content=content)


def error_classes(name, *, keyless=False):
    """Each of the provider's faults, to the outcome that it stands for."""
    faults = _protocol(name).keyless_errors if keyless else _protocol(name).errors
    return {fault: fault.split()[0] for fault in faults}


def works_without_its_key(engine):
    return bool(engine.key_variable) and engine.keyless != "never"


def is_simulated(name):
    try:
        return bool(_protocol(name))
    except ModuleNotFoundError:
        return False


class _AnyKey:
    def __contains__(self, key):
        return bool(key)
