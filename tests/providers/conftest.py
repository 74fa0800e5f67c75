import pytest

from tests.providers.rig import Rig


@pytest.fixture
async def rig(simulator, tmp_path):
    """Makes a `Rig` for an engine, or for `"NAME keyless"`. `reply` is what its provider answers."""
    rigs = []

    def make(name, reply=None, **settings):
        name, _, keyless = name.partition(" ")
        settings |= {"key": "", "keyless": True} if keyless else {}
        if reply:
            simulator[name].fail(reply, kind=settings.pop("kind", None))
        rigs.append(Rig(simulator[name], tmp_path / str(len(rigs)), **settings))
        return rigs[-1]

    yield make
    for made in rigs:
        await made.gateway.aclose()
