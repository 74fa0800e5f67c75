"""Each vendor's own client talks to the simulator: `pytest -m sdks`. They get an environment of their own."""

import json
import os
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.sdks
CLIENTS = Path(__file__).with_name("clients.py")
PAGE = "https://site.example/article"
# The requirement, and what its client is asked for.
SDKS = {
    "exa": ("exa-py==2.30.0", "search fetch"),
    "firecrawl": ("firecrawl-py==4.55.0", "search fetch usage"),
    "keenable": ("keenable==0.1.1", "search fetch"),
    "linkup": ("linkup-sdk==0.24.0", "search fetch"),
    "parallel": ("parallel-web==1.3.7", "search fetch"),
    "perplexity": ("perplexityai==0.46.1", "search"),
    "serpapi": ("serpapi==1.2.0", "search usage"),
    "tavily": ("tavily-python==0.8.5", "search fetch"),
    "tinyfish": ("tinyfish==0.11.0", "search fetch usage"),
    "youcom": ("youdotcom==3.6.0", "search fetch"),
}


@pytest.fixture(scope="module")
def run_client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdks")
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    subprocess.run(["uv", "venv", "--quiet", folder], check=True)
    requirements = (requirement for requirement, _ in SDKS.values())
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", folder, *requirements], check=True)

    def run(provider, key):
        # Should an SDK call any other host, it meets the simulator there too.
        proxies = {"HTTPS_PROXY": provider.base_url, "NO_PROXY": "127.0.0.1"}
        command = [python, CLIENTS, provider.name, provider.base_url, key]
        return subprocess.run(command, env=os.environ | proxies, capture_output=True, text=True, timeout=120)

    return run


@pytest.mark.parametrize("name", [*SDKS, "keenable keyless"])
def test_the_sdk_and_the_simulator_accept_each_other(run_client, simulator, name):
    name, _, keyless = name.partition(" ")
    provider, kinds = simulator[name], SDKS[name][1].split()
    provider.pages[PAGE], provider.credit = "# The page", 4
    done = run_client(provider, "" if keyless else provider.key())
    assert done.returncode == 0, done.stderr
    urls, page, credit = [*json.loads(done.stdout), None, None][:3]
    assert urls[:2] == [f"https://a.com/{name}/rust/{number}" for number in (1, 2)]
    assert (page, credit) == ("# The page" if "fetch" in kinds else None, 4 if "usage" in kinds else None)
    assert {(request.kind, request.status) for request in provider.requests} == {
        (kind, 200) for kind in kinds
    }


@pytest.mark.parametrize(
    ("name", "fault", "raised"),
    [
        ("linkup", "no_results", "LinkupNoResultError"),
        ("linkup", "quota_exhausted", "LinkupInsufficientCreditError"),
        ("linkup", "rate_limited", "LinkupTooManyRequestsError"),
        ("linkup", "auth_failure", "LinkupAuthenticationError"),
        ("keenable", "auth_failure", "KeenableAuthError"),
        ("keenable", "rate_limited", "KeenableRateLimitError"),
        ("parallel", "auth_failure", "AuthenticationError"),
        ("perplexity", "auth_failure", "AuthenticationError"),
        ("tavily", "auth_failure", "InvalidAPIKeyError"),
        ("youcom", "auth_failure", "UnauthorizedResponseError"),
    ],
)
def test_the_sdk_takes_a_simulated_failure_for_what_it_stands_for(run_client, simulator, name, fault, raised):
    simulator[name].fail(fault)
    assert run_client(simulator[name], simulator[name].key()).stdout.strip() == raised
