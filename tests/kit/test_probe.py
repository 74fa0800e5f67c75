import asyncio
import base64
import json
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
from click.testing import CliRunner
from pydantic import SecretStr

from search_failover import Hit, InvalidRequest, Options, SearchEngine, SearchRequest, installed_engines
from search_failover.testing import Finding, Probe, Setup, capture, replay
from search_failover_hosts.cli.probe import probe
from tests.kit.record import record
from tests.simulator import Reply

FOLDER = Path("cassettes", "tavily")


@pytest.fixture
def tavily(installation, simulator, monkeypatch):
    installation.configure("tavily")
    monkeypatch.setenv("TAVILY_API_KEY", installation.environ["TAVILY_API_KEY"])
    return simulator["tavily"]


async def findings():
    findings = [finding async for finding in Probe("tavily").run(FOLDER)]
    assert all(isinstance(finding, Finding) for finding in findings)
    return {finding.scenario.name: finding for finding in findings}


def test_probe_spends_what_it_said_and_writes_cassettes_that_replay(installation, tavily):
    done = installation.run("probe", "Tavily", input="y\n")

    assert done.returncode == 1, done.stderr
    assert f"sends {len(tavily.requests)} requests" in done.stdout
    assert "as much as 3.4 ordinary searches" in done.stdout
    # The simulator finds results for nonsense, and has every page.
    assert "inconclusive a search for nonsense" in done.stdout
    assert "misread      a fetch of a missing page" in done.stdout
    assert "6 right" in done.stdout
    (FOLDER / "fetch-missing-page.yaml").unlink()
    paths = list(FOLDER.iterdir())
    assert len(paths) == 6
    for path in paths:
        text = path.read_text(encoding="utf-8")
        assert tavily.key("a") not in text and "127.0.0.1" not in text
        assert "a base_url of the user's own" in text
        replay(path)


def test_nothing_is_sent_without_a_yes(tavily):
    for answer in ("n\n", "\n", ""):
        assert CliRunner().invoke(probe, ["tavily"], input=answer).exit_code == 1
    assert tavily.requests == []
    assert not FOLDER.exists()


def test_nothing_is_sent_if_the_folder_cannot_be_made(tavily):
    FOLDER.parent.mkdir()
    FOLDER.touch()
    assert "Cannot write to" in CliRunner().invoke(probe, ["tavily", "--yes"]).output
    assert tavily.requests == []


def test_without_vcrpy_it_gives_the_install_command(tavily, monkeypatch):
    monkeypatch.setattr("search_failover_hosts.cli.probe.find_spec", lambda name: None)
    done = CliRunner().invoke(probe, ["tavily", "--yes"])
    assert done.exit_code == 1 and "pip install" in done.output and "vcrpy" in done.output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["tavly"], "Did you mean 'tavily'"),
        (["brave"], "BRAVE_API_KEY"),
        (["local"], "nothing to record"),
        (["grok"], "nothing to record"),
        (["tavily", "work"], "no account 'work'"),
        ([" "], "Name the engine"),
    ],
)
def test_what_cannot_be_probed_is_refused_with_the_reason(tavily, arguments, words):
    with pytest.raises(InvalidRequest, match=words):
        Probe(*arguments)


async def test_a_probe_is_counted_and_stops_at_the_local_limit(installation, tavily):
    installation.configure({"name": "tavily", "quota": {"limit": 1}})
    found = await findings()

    assert "quota_local" in found["search-ok-filters"].remark
    assert (len(tavily.searches), tavily.fetches) == (1, [])
    async with installation.gateway() as gateway:
        assert (await gateway.status()).providers[0].used_requests == 1


async def test_a_refusal_is_kept_under_its_own_name_and_ends_the_spending(tavily):
    tavily.fail("quota_exhausted")
    found = await findings()

    assert found["search-ok"].verdict == "unanswered"
    assert found["search-ok"].cassette.name == "search-quota_exhausted.yaml"
    assert len(tavily.searches) == 1


async def test_misreadings_are_reported_and_their_cassettes_fail_until_the_engine_is_mended(tavily):
    tavily.fail(Reply(200, {"hits": []}), times=1)
    tavily.results = [{"url": "https://elsewhere.example/", "title": "T", "date": "last Whitsun"}]
    found = await findings()

    assert {found[name].verdict for name in ("search-ok", "search-ok-filters", "search-no_results")} == {
        "misread"
    }
    assert "HTTP 200 read as server_error" in found["search-ok"].remark
    assert "outside the domain filter" in found["search-ok-filters"].remark
    assert "'last Whitsun' cannot be read" in found["search-no_results"].remark
    with pytest.raises(AssertionError, match="must be read as ok"):
        await asyncio.to_thread(replay, found["search-ok"].cassette)


async def test_recording_from_the_simulator_keeps_what_a_probe_recorded(tavily, monkeypatch):
    path = (await findings())["search-ok"].cassette
    probed = path.read_bytes()
    engines = [engine for engine in installed_engines() if engine.name == "tavily"]
    monkeypatch.setattr("tests.kit.record.installed_engines", lambda: engines)
    await record(FOLDER.parent)

    assert path.read_bytes() == probed
    assert "from the simulator" in (FOLDER / "search-rate_limited.yaml").read_text(encoding="utf-8")


class LeakyOptions(Options):
    tenant: SecretStr = SecretStr("")


class Leaky(SearchEngine):
    name = "leaky"
    options = LeakyOptions

    async def search(self, request, context):
        response = await context.http.post(
            f"https://leaky.example/{context.key[::-1]}",
            params={"k": context.key},
            json={"nested": {"k": context.key}, "tenant": context.options.tenant.get_secret_value()},
            auth=("someone", context.key),
        )
        return [Hit("https://example.com/", response.json()["title"])]


def test_the_key_is_gone_from_every_part_of_a_cassette_however_it_was_spelled():
    key, tenant = "bce-v3/Qm2Xv9Lp4Rt8+Zw1/Nc6Hb5Jd0Fs7", "tenant-5e1f0a9b77c3"
    echoes = [
        key,
        quote(key, safe=""),
        key[:20],
        key.upper(),
        base64.b64encode(key.encode()).decode(),
        tenant,
    ]
    fields = {
        "title": "标题",
        "echoes": echoes,
        "masked": f"sk-****{key[-4:]}",
        "access_token": "minted-token",
    }
    body = json.dumps(fields, ensure_ascii=False).replace("/", r"\/")
    headers = {"Set-Cookie": "session=biscuit", "X-Echo": key, "X-Account-Id": "account-7"}
    http = httpx.AsyncClient(
        transport=httpx.MockTransport(lambda _: httpx.Response(200, headers=headers, text=body))
    )
    path = Path("leaky.yaml")

    async def record_one():
        setup = Setup(request=SearchRequest("q"), options={"tenant": tenant})
        await (await capture(Leaky(), setup, http, key)).save(path, "A test.", "ok")

    asyncio.run(record_one())

    text = path.read_text(encoding="utf-8")
    basic = base64.b64encode(f"someone:{key}".encode()).decode()
    secrets = [
        "Qm2X",
        "QM2X",
        "X2mQ",
        key[-4:],
        echoes[4][8:16],
        basic[16:24],
        "5e1f",
        "minted",
        "biscuit",
        "account-7",
    ]
    assert [secret for secret in secrets if secret in text] == []
    assert "标题" in text
    replay(path, [Leaky()])
