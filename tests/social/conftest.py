import os

import pytest

from tests.social.programs import PAGE, POST, Program, agy_reply, grok_reply
from tests.support.fakes import outcome, public_resolver


@pytest.fixture
def bin_folder(installation, tmp_path):
    """The whole PATH, so that no real program can be found."""
    folder = tmp_path / "program files"
    installation.environ |= {"PATH": str(folder), "HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    if "SYSTEMROOT" in os.environ:
        installation.environ["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    return folder


@pytest.fixture
def grok(installation, bin_folder, tmp_path):
    """Installed, signed in, alone in the config, and answering with one post."""
    (tmp_path / ".grok").mkdir()
    (tmp_path / ".grok/auth.json").touch()
    installation.configure("grok")
    program = Program("grok", bin_folder)
    program.prints(grok_reply(POST))
    return program


@pytest.fixture
def agy(installation, bin_folder):
    installation.configure("antigravity")
    program = Program("agy", bin_folder)
    program.prints(agy_reply({"items": [PAGE]}))
    return program


@pytest.fixture
def search(installation):
    """One search on a gateway of its own. Returns the reply even if the search failed."""

    async def run(query="uv", **arguments):
        async with installation.gateway() as gateway:
            return await outcome(gateway.search(query, **arguments))

    return run


@pytest.fixture
def fetch(installation):
    async def run(url="https://docs.example/uv"):
        async with installation.gateway(resolver=public_resolver, without=["local"]) as gateway:
            return await outcome(gateway.fetch(url))

    return run
