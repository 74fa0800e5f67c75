"""Classifies whatever an engine raised."""

import httpx

from search_failover.errors import EngineError
from search_failover.net import clients
from search_failover.plugin.wire import http_error


def classify(error: BaseException) -> EngineError:
    return http_error(error.response) if isinstance(error, httpx.HTTPStatusError) else clients.classify(error)
