"""Installs real agent hosts with npm, once, and runs them with a scratch home and a fake model.

SEARCH_FAILOVER_TEST_HOSTS names the folder that they are kept in. DSH needs Node 24: the one on PATH,
the one that SEARCH_FAILOVER_TEST_NODE names, or else one that micromamba installs.
"""

import functools
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from search_failover_hosts.accounts.key_file import KeyFile
from tests.hosts.real.fake_model import FakeModel
from tests.support.installation import COMMAND

CACHE = Path(
    os.environ.get("SEARCH_FAILOVER_TEST_HOSTS") or Path(tempfile.gettempdir(), "search-failover-hosts")
)
PACKAGES = {
    "codex": ("@openai/codex", "0.177.4"),
    "opencode": ("opencode-ai", "1.19.5"),
    "opencode2": ("@opencode/cli", "2.2.5"),
    "gemini": ("@google/gemini-cli", "0.72.0"),
    "dsh": ("@deepseek-ai/dsh", "0.1.0-rc.8"),
    "pnpm": ("pnpm", "10.34.11"),
}
# Later releases of these stop this version of DSH from booting.
DSH_PINS = {
    "@deepseek-ai/cordis": "4.0.1",
    "@deepseek-ai/cordis-plugin-hmr": "1.0.16",
    "@deepseek-ai/cordis-plugin-loader": "1.0.2",
    "@deepseek-ai/cordis-plugin-include": "1.0.6",
    "@deepseek-ai/cordis-plugin-timer": "1.1.3",
    "@deepseek-ai/cordis-plugin-group": "1.0.1",
}


@functools.cache
def node_folder():
    own = CACHE / "node/bin/node"
    for node in filter(
        None, (os.environ.get("SEARCH_FAILOVER_TEST_NODE"), shutil.which("node"), shutil.which(own))
    ):
        if int(subprocess.check_output([node, "-p", "parseInt(process.versions.node)"])) >= 24:
            return Path(node).parent
    if not shutil.which("micromamba"):
        pytest.fail("Put Node 24 on PATH, or name its executable in SEARCH_FAILOVER_TEST_NODE.")
    subprocess.run(
        ["micromamba", "create", "-yq", "-p", CACHE / "node", "-c", "conda-forge", "nodejs=24"], check=True
    )
    return own.parent


def program_folder(name):
    package, version = PACKAGES[name]
    folder = CACHE / f"{name}-{version}"
    if not (folder / "installed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        manifest = {"private": True, "dependencies": {package: version}, "pnpm": {"overrides": DSH_PINS}}
        (folder / "package.json").write_text(json.dumps(manifest))
        environ = {**os.environ, "PATH": f"{node_folder()}{os.pathsep}{os.environ['PATH']}"}
        run = functools.partial(subprocess.run, cwd=folder, env=environ, check=True)
        if name == "dsh":  # npm takes minutes to resolve it.
            run(
                [
                    program_folder("pnpm") / "pnpm",
                    "install",
                    "--config.node-linker=hoisted",
                    "--ignore-scripts",
                ]
            )
        else:
            run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"])
        if name.startswith("opencode"):
            run(["node", f"node_modules/{package}/postinstall.mjs"])
        (folder / "installed").touch()
    return folder / "node_modules/.bin"


class Machine:
    """A user's machine. Only `ours` is told where the config is, so a host must learn it from its entry."""

    def __init__(self, home, installation):
        self.home = home
        self.settings = installation.home
        self.environ = {
            "HOME": str(home),
            "PATH": os.pathsep.join([str(node_folder()), os.defpath]),
            "LANG": "C.UTF-8",
            "npm_config_offline": "true",
            "npm_config_update_notifier": "false",
        }

    def put_on_path(self, folder):
        self.environ["PATH"] = f"{folder}{os.pathsep}{self.environ['PATH']}"

    def get(self, *programs, **variables):
        for name in programs:
            self.put_on_path(program_folder(name))
        self.environ |= variables

    def write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def run(self, *command, **variables):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(command, env=self.environ | variables, text=True, timeout=180, **pipes)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def start(self, *command):
        return subprocess.Popen(
            command, env=self.environ, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def ours(self, *arguments):
        return self.run(COMMAND, *arguments, SEARCH_FAILOVER_HOME=str(self.settings))


@pytest.fixture
def tavily(installation, simulator):
    """The only search engine, with its key in the key file."""
    installation.configure(
        "tavily", keys=False, cache={"enabled": False}, network={"allow": ["127.0.0.1/32"]}
    )
    KeyFile(installation.home / "keys.json").add("tavily", simulator["tavily"].key())
    return simulator["tavily"]


@pytest.fixture
def machine(tmp_path, installation, tavily):
    (tmp_path / "user home").mkdir()
    return Machine(tmp_path / "user home", installation)


@pytest.fixture
def model():
    with FakeModel() as running:
        yield running
