import pytest

from tests.service.servers import REDIS_SERVER, RedisServer


@pytest.fixture
def redis(tmp_path):
    pytest.importorskip("redis")
    if not REDIS_SERVER:
        pytest.skip("redis-server is not installed")
    with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture
def quick_rejoin(monkeypatch):
    monkeypatch.setattr("search_failover.ledger.mirror.REJOIN_EVERY_S", 0.02)
