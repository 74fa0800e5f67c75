"""hostspecs → core ← providers."""

import ast
import re

import pytest

import search_failover
import search_failover_local
from search_failover import hosting, text
from search_failover_local import passages
from tests.support.installation import REPOSITORY

CORE = sorted(REPOSITORY.glob("core/src/**/*.py"))
HOSTS = sorted(REPOSITORY.glob("hostspecs/search_failover_hosts/**/*.py"))
PROVIDERS = sorted(REPOSITORY.glob("providers/*/search_failover_*/**/*.py"))
PUBLIC_IN_LOCAL = {*search_failover_local.__all__, *(f"passages.{name}" for name in passages.__all__)}


def imports(path):
    """Every imported name, in full."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def offences(paths, forbidden):
    assert paths
    return [
        f"{path.relative_to(REPOSITORY)}: {name}"
        for path in paths
        for name in imports(path)
        if forbidden(path, name)
    ]


def test_core_imports_no_host_and_no_provider():
    assert offences(CORE, lambda _, name: re.match(r"mcp\b|mcp_types|click\b|search_failover_", name)) == []


LAYERS = [
    {"__init__", "hosting", "testing", "tools"},
    {"blocking"},
    {"gateway"},
    {"status"},
    {"searching"},
    {"fetching"},
    {"routing"},
    {"ledger"},
    {"config"},
    {"plugin"},
    {"net", "stores", "processes", "calls"},
    {"text"},
    {"models", "background", "lazy", "version"},
]


def test_each_layer_of_core_uses_only_those_below_it():
    depths = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}

    def forbidden(path, name):
        package, _, rest = name.partition(".")
        own = path.relative_to(REPOSITORY / "core/src/search_failover").parts[0].removesuffix(".py")
        return package == "search_failover" and depths[rest.partition(".")[0]] < depths[own]

    assert offences(CORE, forbidden) == []


def test_core_names_no_provider_and_no_host():
    # These are ordinary words too.
    providers = {path.name for path in (REPOSITORY / "providers").iterdir()} - {
        "local",
        "official",
        "browser",
        "parallel",
        "site",
    }
    names = re.compile(
        rf"(?<!//)\b({'|'.join(providers)}|deepseek|codex|opencode|zcode|gemini|claude)\b", re.IGNORECASE
    )
    assert [path.name for path in CORE if names.search(path.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize("room", [HOSTS, PROVIDERS], ids=["hosts", "providers"])
def test_the_outer_rooms_use_only_cores_public_names_and_not_each_other(room):
    def forbidden(path, name):
        package, _, rest = name.partition(".")
        if package == "search_failover":
            for_hosts = room is HOSTS and rest.removeprefix("hosting.") in hosting.__all__
            if rest.startswith("text."):
                return rest.removeprefix("text.") not in text.__all__
            return not (for_hosts or rest in ("", *search_failover.__all__) or rest.startswith("testing."))
        if package == "search_failover_local" and room is PROVIDERS and rest in PUBLIC_IN_LOCAL:
            return False
        return package.startswith("search_failover_") and package not in path.parts

    assert offences(room, forbidden) == []


def test_providers_do_not_retry_sleep_or_build_clients():
    assert offences(PROVIDERS, lambda _, name: re.match(r"(stamina|tenacity|sqlite3|mcp)\b", name)) == []
    habits = re.compile(r"\bsleep\(|AsyncClient\(")
    assert [path.name for path in PROVIDERS if habits.search(path.read_text(encoding="utf-8"))] == []
