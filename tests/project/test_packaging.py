"""Outside the checkout, every way of installing brings just the engines asked for, and searches."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.providers.rig import KEYLESS
from tests.support.installation import REPOSITORY

pytestmark = pytest.mark.packaging
EXTRAS = "[tavily,tinyfish]"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", "--quiet", REPOSITORY, tmp_path / "clone")
    return tmp_path / "clone"


def pip_install(folder, *arguments):
    run(sys.executable, "-m", "venv", folder)
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    log = folder / "pip.log"
    run(scripts / "python", "-m", "pip", "install", "--no-compile", "--log", log, *arguments)
    return [shutil.which("search-failover", path=scripts)], log.read_text(encoding="utf-8")


def from_source(requirement):
    def install(clone, folder):
        command, log = pip_install(folder, requirement(clone))
        assert "to search for versions of search-failover" not in log, "pip asked an index for a sibling"
        return command

    return install


def from_wheels(clone, folder):
    run("uv", "build", "--all-packages", cwd=clone)
    [wheel] = clone.glob("dist/search_failover-*.whl")
    return pip_install(folder, "--find-links", clone / "dist", f"{wheel}{EXTRAS}")[0]


ROUTES = {
    "uv run": lambda clone, _: [
        *("uv", "run", "--project", clone, "--no-dev", "--extra", "tavily", "--extra", "tinyfish"),
        "search-failover",
    ],
    "uvx": lambda clone, _: [
        "uvx",
        "--from",
        f"search-failover{EXTRAS} @ git+{clone.as_uri()}",
        "search-failover",
    ],
    "wheels": from_wheels,
    "pip folder": from_source(lambda clone: f"{clone}{EXTRAS}"),
    "pip git": from_source(
        lambda clone: f"search-failover{EXTRAS} @ git+file://localhost{clone.as_uri()[7:]}"
    ),
}


@pytest.mark.parametrize("route", ROUTES)
def test_an_install_has_only_the_engines_asked_for_and_searches(route, clone, tmp_path, installation):
    command = ROUTES[route](clone, tmp_path / "environment")
    installation.configure("tinyfish", "tavily")
    environ = {**os.environ, **installation.environ}
    status = json.loads(run(*command, "status", "--json", env=environ))
    installed = sorted(provider["name"] for provider in status["providers"])
    assert installed == sorted([*KEYLESS, "github", "local", "stackexchange", "tavily", "tinyfish"])
    assert (
        json.loads(run(*command, "search", "q", "--json", env=environ))["meta"]["provider_used"] == "tinyfish"
    )
