"""Plugins are installed here as an installer would: a module, and an entry point in a dist-info folder."""

import importlib
import sys

import pytest

HEAD = "from search_failover import SearchEngine, hookimpl\n"
PLUGINS = {
    "unimportable": ("import a_module_that_is_missing", "ModuleNotFoundError"),
    "unparsable": ("def broken(:", "SyntaxError"),
    "quitter": ("raise SystemExit(3)", "SystemExit"),
    "twin": (
        "class Twin(SearchEngine):\n    name = 'tavily'\n    async def search(self, request, context): ...\n"
        "@hookimpl\ndef search_engines(): return [Twin()]",
        "tavily",
    ),
    "misdeclared": (
        "class Odd(SearchEngine):\n    name, position = 'odd', 'first'\n    async def search(self): ...\n"
        "@hookimpl\ndef search_engines(): return [Odd()]",
        "odd.position",
    ),
    "misspelt": ("@hookimpl\ndef serch_engines(): return []", "serch_engines"),
    "observer": ("@hookimpl\ndef attempt_finished(attempt): raise RuntimeError('disk full')", "disk full"),
}


def install(folder, name, source):
    (record := folder / f"plugin_{name}-1.0.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: plugin-{name}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[search_failover]\n{name} = plugin_{name}\n")
    (folder / f"plugin_{name}.py").write_text(HEAD + source)
    importlib.invalidate_caches()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "site-packages"
    for name, (source, _) in PLUGINS.items():
        install(folder, name, source)
    monkeypatch.syspath_prepend(folder)
    yield folder
    for path in folder.glob("*.py"):
        sys.modules.pop(path.stem, None)


async def test_each_broken_plugin_is_named_in_status_and_search_goes_on(installation, simulator, folder):
    installation.configure("tavily")
    async with installation.gateway() as gateway:
        replies = [await gateway.search(query) for query in ("first", "second")]
        problems = (await gateway.status()).plugin_errors

    assert [reply.meta.provider_used for reply in replies] == ["tavily", "tavily"]
    assert len(simulator["tavily"].searches) == 2
    assert problems.keys() == PLUGINS.keys()
    for name, (_, words) in PLUGINS.items():
        assert words in problems[name]


async def test_a_clashing_plugin_cannot_displace_the_one_that_bears_the_name(installation, folder):
    install(folder, "a_twin", PLUGINS["twin"][0])
    async with installation.gateway() as gateway:
        problems = (await gateway.status()).plugin_errors

    assert "a_twin" in problems and "tavily" not in problems


def test_the_status_command_names_them(installation, folder):
    done = installation.run("status", environ={"PYTHONPATH": str(folder), "PYTHONIOENCODING": "utf-8"})

    assert done.returncode == 0
    for name in PLUGINS.keys() - {"observer"}:
        assert f"plugin {name}" in done.stdout
