"""Mutated replies, given straight to the engines, because core would hide a stray exception."""

import json
import os
import random
from contextlib import suppress

import httpx
import pytest

from search_failover import Context, EngineError, Hit, Page, PageRequest, ProgramOutput, SearchRequest
from tests.kit.simulated import answer_of
from tests.providers.rig import FETCH_VARIANTS, NOW, PAGE, VARIANTS, plugin
from tests.social import programs

JUNK = [
    None,
    True,
    0,
    -1,
    1e308,
    10**400,
    "",
    "text",
    "\ud800",
    [None],
    [[]],
    [{}],
    {"code": []},
    {"error": {}},
]
STATUSES = [200, 302, 400, 402, 403, 422, 429, 500]
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 150))
CASES = [
    *((name, "search", {}) for name in VARIANTS),
    ("official", "search", {"route": "messages"}),
    ("xai", "search", {}),
    *((name, "fetch", {}) for name in FETCH_VARIANTS),
]


def paths(value, path=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for step, child in children:
        yield (*path, step)
        yield from paths(child, (*path, step))


def means_empty(field, junk):
    """Bocha's, Qianfan's and You.com's contracts read these as "nothing found"."""
    return (
        (field in ("webPages", "references") and junk is None)
        or (field in ("data", "results") and isinstance(junk, dict))
        or (field == "code" and not junk)
    )


def mutate(content, chance):
    """The reply with one thing broken, and whether that makes it a true empty answer."""
    head, mark, event = content.rpartition(b"data: {")
    if mark and chance.random() < 0.9:
        event, truly_empty = mutate(b"{" + event, chance)
        return head + b"data: " + event + b"\n\n", truly_empty
    if not content.startswith((b"{", b"[")) or chance.random() < 0.1:
        start = chance.randrange(len(content) + 1)
        return content[:start] + chance.choice(
            [b"", b"\xff<", content[start + 40 :][: len(content) // 2]]
        ), False
    body = parent = json.loads(content)
    places = list(paths(body))
    *steps, last = chance.choice(places + [place for place in places if place[-1] == "text"] * 9)
    for step in steps:
        parent = parent[step]
    if last == "text" and str(parent[last]).startswith("{") and chance.random() < 0.9:  # A tool's JSON.
        inner, truly_empty = mutate(parent[last].encode(), chance)
        parent[last] = inner.decode(errors="replace")
        return json.dumps(body).encode(), truly_empty
    parent[last] = junk = chance.choice(JUNK)
    return json.dumps(body).encode(), means_empty(last, junk)


@pytest.mark.parametrize(("name", "role", "options"), CASES)
async def test_a_mutated_reply_gives_results_or_a_classified_error(simulator, name, role, options):
    chance, (name, _, keyless) = random.Random(f"{name} {role}"), name.partition(" ")
    provider = simulator[name]
    key = "" if keyless else provider.key()
    provider.results = [{"title": "A", "url": f"https://a.example/{n}", "date": "2026-09-14"} for n in "12"]
    engine = getattr(plugin(name), f"{role}_engines")()[0]

    async def ask(handler):
        async with httpx.AsyncClient(transport=httpx.MockTransport(handler)) as http:
            context = Context(http, key, engine.options(**options), NOW, 10, provider.base_url)
            return await getattr(engine, role)(
                SearchRequest("rust") if role == "search" else PageRequest(PAGE), context
            )

    seeds = []

    def record(sent):
        seeds.append(answer_of(provider, sent))
        return seeds[-1]

    assert await ask(record)
    if role == "fetch":
        provider.fail("page_blocked")
        with suppress(EngineError):
            await ask(record)
    failures = (provider.keyless_errors if keyless else provider.errors).values()
    seeds = seeds * 8 + [httpx.Response(it.status, content=it.content()) for it in failures if it.body]

    for _ in range(ROUNDS):
        seed = chance.choice(seeds)
        content, truly_empty = mutate(seed.content, chance)
        status = 200 if seed.status_code == 200 else chance.choice([seed.status_code, *STATUSES])
        response = httpx.Response(status, content=content)
        try:
            answer = await ask(lambda _, response=response: response)
        except EngineError:
            continue
        if role == "fetch":
            assert isinstance(answer, Page), content
        else:
            assert all(isinstance(hit, Hit) for hit in answer), content
            assert answer or truly_empty, content


@pytest.mark.parametrize(
    ("name", "role", "reply"),
    [
        ("grok", "search", programs.grok_reply(programs.POST)),
        ("antigravity", "search", programs.agy_reply({"items": [programs.PAGE]}, denied_actions=[{}])),
        ("antigravity", "fetch", programs.agy_reply({"read": True, "title": "A", "content": "Text"})),
    ],
)
def test_a_programs_mutated_output_gives_results_or_a_classified_error(name, role, reply):
    engine, chance = getattr(plugin(name), f"{role}_engines")()[0], random.Random(f"{name} {role}")
    request = SearchRequest("rust") if role == "search" else PageRequest(PAGE)

    def read(content):
        output = ProgramOutput(0, content.decode(errors="replace"), "")
        return engine.parse(output, request, Context(None, "", engine.options(), programs.WRITTEN, 10))

    seed = json.dumps(reply).encode()
    assert read(seed)
    for _ in range(ROUNDS):
        content, _ = mutate(seed, chance)
        with suppress(EngineError):
            assert read(content), content
