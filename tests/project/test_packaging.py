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
        *("uv", "tool", "run"),  # the same as `uvx`, which some installs of uv lack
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
    sites = ["gdocs", "github", "site", "stackexchange", "wayback", "xpost"]
    assert installed == sorted([*KEYLESS, *sites, "local", "tavily", "tinyfish"])
    assert (
        json.loads(run(*command, "search", "q", "--json", env=environ))["meta"]["provider_used"] == "tinyfish"
    )


def test_core_with_one_keyed_engine_is_small_and_searches(clone, tmp_path, installation):
    packages = tmp_path / "packages"
    install = ["uv", "pip", "install", "--python", sys.executable, "--no-sources", "--target", packages]
    run(*install, clone / "core", clone / "providers/tavily")
    assert sum(file.stat().st_size for file in packages.rglob("*") if file.is_file()) < 30_000_000
    installation.configure("tavily")
    program = "import search_failover; print(search_failover.search('q').meta.provider_used)"
    environ = {**os.environ, **installation.environ, "PYTHONPATH": str(packages)}
    assert run(sys.executable, "-S", "-c", program, env=environ).strip() == "tavily"


PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
BASE, EVERYTHING = "--no-dev", "--all-extras"
# For each platform, what installs and which packages have no wheel, as docs/installing.md says.
PLATFORMS = {
    "x86_64-pc-windows-msvc": (EVERYTHING, []),
    "aarch64-apple-darwin": (EVERYTHING, []),
    "x86_64-manylinux_2_28": (EVERYTHING, []),
    "aarch64-manylinux_2_28": (EVERYTHING, []),
    "x86_64-unknown-linux-musl": (BASE, []),
    "aarch64-unknown-linux-musl": (BASE, ["liteparse"]),
    "x86_64-apple-darwin": (BASE, ["turbohtml", "cryptography"]),
    "aarch64-pc-windows-msvc": (BASE, ["turbohtml", "firecrawl-anydoc"]),
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_dependency_has_a_wheel(platform, clone):
    selection, lacking = PLATFORMS[platform]
    # The newest versions, as a user gets them. Told to take only wheels, a resolver would try older ones.
    pins = run("uv", "export", "--no-hashes", "--no-emit-workspace", selection, cwd=clone).splitlines()
    wanted = [pin for pin in pins if pin.partition("==")[0] not in lacking]
    if "cryptography" in lacking:
        wanted.append("cryptography<49")
    for python in PYTHONS:
        target = ["--python", sys.executable, "--python-platform", platform, "--python-version", python]
        run("uv", "pip", "compile", *target, "--only-binary", ":all:", "-", input="\n".join(wanted))
