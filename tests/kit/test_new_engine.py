import importlib
import json
import os
import re
import runpy
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from search_failover import Gateway, InvalidRequest
from search_failover_hosts.cli.new_engine import new_engine
from tests.kit.suites import failures
from tests.simulator import Reply
from tests.support.installation import REPOSITORY

SCRIPTS = Path(sysconfig.get_path("scripts"))
TUTORIAL_FILE = re.compile(r"^`([\w/.]+\.py)`:\n\n```python\n(.*?)^```", re.M | re.S)


def scaffold(name):
    done = CliRunner().invoke(new_engine, [name], catch_exceptions=False)
    return Path(re.search(r"cd (\S+)", done.output)[1]).absolute()


def follow_the_tutorial():
    text = (REPOSITORY / "CONTRIBUTING.md").read_text(encoding="utf-8")
    folder = scaffold(re.search(r"^search-failover new-engine (\S+)", text, re.M)[1])
    files = TUTORIAL_FILE.findall(text)
    assert len(files) == 2
    for name, code in files:
        assert (folder / name).exists()
        (folder / name).write_text(code, encoding="utf-8")
    return folder


@pytest.fixture
def load(monkeypatch):
    """Import a scaffold's plugin, as its entry point names it, and its test suite."""
    loaded = []

    def load(folder):
        monkeypatch.syspath_prepend(folder)
        project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        loaded.extend(project["entry-points"]["search_failover"].values())
        tests = runpy.run_path(str(folder / "tests" / "test_conformance.py"))
        return importlib.import_module(loaded[-1]), next(tests[it] for it in tests if it.startswith("Test"))

    yield load
    for name in loaded:
        sys.modules.pop(name, None)


@pytest.mark.parametrize(("typed", "name"), [("acme", "acme"), ("Search_Failover_Acme_News2", "acme-news2")])
def test_a_scaffold_passes_its_own_tests(load, typed, name):
    folder = scaffold(typed)
    plugin, suite = load(folder)

    assert folder.name == f"search-failover-{name}"
    assert [engine.name for engine in plugin.search_engines()] == [name]
    assert failures(suite) == {}


def test_no_installer_is_sent_to_an_index_for_this_project():
    folder = scaffold("acme")
    assert tomllib.loads((folder / "pyproject.toml").read_text())["project"]["dependencies"] == []
    assert not re.search(r"install [^`\n]*search-failover", (folder / "README.md").read_text())


@pytest.mark.parametrize(
    "name", ["", "9lives", "a b", "../up", "a--b", "end-", "搜索", "x" * 25, "tavily", "DDG", "core", "hosts"]
)
def test_a_bad_or_taken_name_is_refused_and_nothing_is_written(name):
    with pytest.raises(InvalidRequest, match=r"cannot name an engine|is taken"):
        scaffold(name)
    assert list(Path().iterdir()) == []


def test_an_existing_folder_is_left_alone():
    (readme := scaffold("acme") / "README.md").write_text("Mine.")
    with pytest.raises(InvalidRequest, match="already exists"):
        scaffold("acme")
    assert readme.read_text() == "Mine."


def test_the_tutorials_engine_passes_the_tutorials_tests(load):
    _, suite = load(follow_the_tutorial())
    assert failures(suite) == {}


async def test_the_tutorials_engine_serves_a_search(load, site):
    plugin, suite = load(follow_the_tutorial())
    site.pages["/v1/search"] = Reply(200, suite.answer.json())
    config = {"providers": [{"name": "quill", "base_url": site.url}]}

    async with Gateway(
        config, plugins=[plugin], discover=False, environ={"QUILL_API_KEY": "a-key"}
    ) as gateway:
        assert [result.title for result in (await gateway.search("ink")).results] == ["Iron gall ink"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.packaging
@pytest.mark.parametrize("make", [lambda: scaffold("a"), lambda: scaffold("x" * 24), follow_the_tutorial])
def test_a_scaffold_is_clean_for_ruff_and_mypy_and_builds(make):
    for tool in ("ruff", "mypy"):
        pytest.importorskip(tool, reason="needs the lint dependency group")
    folder = make()
    for command in ("ruff check", "ruff format --check", "mypy ."):
        run(sys.executable, "-m", *command.split(), cwd=folder)
    run("uv", "build", cwd=folder)
    assert len(list(folder.glob("dist/search_failover_*"))) == 2


@pytest.mark.packaging
async def test_a_scaffold_in_a_fresh_environment_shows_in_status_and_serves_mcp(tmp_path, home):
    run(sys.executable, "-m", "venv", environment := tmp_path / "environment")
    scripts = environment / SCRIPTS.name
    python, command = scripts / "python", scripts / "search-failover"
    run(python, "-m", "pip", "install", "--no-compile", REPOSITORY)

    run(command, "new-engine", "acme")
    folder = Path("search-failover-acme")
    run(python, "-m", "pip", "install", "--no-compile", "-e", ".", "pytest", cwd=folder)
    assert re.search(r"\b\d+ passed in", run(python, "-m", "pytest", "-q", cwd=folder))

    demo = [python, folder / "tests" / "demo_provider.py"]
    with subprocess.Popen(demo, stdout=subprocess.PIPE, text=True) as provider:
        try:
            environ = {
                "SEARCH_FAILOVER_HOME": str(home),
                "SEARCH_FAILOVER_PROVIDERS": "acme",
                "ACME_URL": provider.stdout.readline().strip(),
                "ACME_API_KEY": "anything",
            }
            assert re.search(r"acme .* not checked", run(command, "status", env={**os.environ, **environ}))
            async with Client(StdioServerParameters(command=str(command), env=environ)) as client:
                reply = json.loads((await client.call_tool("search", {"query": "hello"})).content[0].text)
        finally:
            provider.terminate()

    assert reply["meta"]["provider_used"] == "acme"
    assert reply["results"][0]["title"] == "A made-up result for hello"
