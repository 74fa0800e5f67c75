"""Installs other people's clients, once, each group in an environment of its own, and keeps them on loopback.

It needs uv and npm. SEARCH_FAILOVER_TEST_APPS names the folder that they are kept in.
"""

import functools
import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.stdio_client import clean_environ
from tests.support.installation import REPOSITORY

CACHE = Path(
    os.environ.get("SEARCH_FAILOVER_TEST_APPS") or Path(tempfile.gettempdir(), "search-failover-apps")
)
PROGRAMS = Path(__file__).with_name("programs")
_ENGINES = [
    f"--editable={REPOSITORY / folder}"
    for folder in ("core", "providers/local", "providers/brave", "providers/tavily")
]
REQUIREMENTS = {
    "clients": [
        "tavily-python==0.8.5",
        "langchain-tavily==0.2.18",
        "langchain-community==0.4.2",
        "pydantic-ai-slim[tavily]==2.85.0",
        "llama-index-tools-tavily-research==0.6.0",
        "firecrawl-py==4.55.0",
        "litellm==1.115.1",
    ],
    "open_webui_functions": ["--no-deps", "open-webui==0.12.4"],
    "frameworks": [*_ENGINES, "pydantic-ai-slim==2.85.0", "langchain==1.7.1", "openai-agents==0.30.0"],
    "core_alone": _ENGINES,
    "litellm_proxy": ["litellm[proxy]==1.108.22"],
}
_LITELLM_DOWNLOADS = (
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "AUTOROUTER_PRESETS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
)
_OFFLINE = {
    **{f"LITELLM_LOCAL_{name}": "True" for name in _LITELLM_DOWNLOADS},
    "LITELLM_DISABLE_LATEST_RELEASE_CHECK": "True",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "ANONYMIZED_TELEMETRY": "false",
    "DO_NOT_TRACK": "1",
    "OFFLINE_MODE": "true",
    "HF_HUB_OFFLINE": "1",
    # For its sitecustomize.py.
    "PYTHONPATH": str(PROGRAMS),
}


def offline_environ(variables):
    return clean_environ(_OFFLINE | variables)


@functools.cache
def python_with(group):
    requirements = REQUIREMENTS[group]
    folder = CACHE / f"{group}-{hashlib.sha256(repr(requirements).encode()).hexdigest()[:8]}"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", python]
    run = functools.partial(subprocess.run, check=True, cwd=tempfile.gettempdir())
    # Our own packages' requirements change with the clone.
    if not (folder / "installed").exists() or _ENGINES[0] in requirements:
        run(["uv", "venv", "--quiet", "--allow-existing", "--python", sys.executable, folder])
        run([*install, *requirements])
        # Open WebUI's own list for a server without local models, which spares gigabytes.
        for slim in folder.glob("**/site-packages/requirements-slim.txt"):
            run([*install, "--requirement", slim])
        (folder / "installed").touch()
    return python


@functools.cache
def node_modules():
    folder = CACHE / "tavily-core-0.7.13"
    if not (folder / "installed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "package.json").write_text('{"private": true, "dependencies": {"@tavily/core": "0.7.13"}}')
        subprocess.run(
            ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True
        )
        (folder / "installed").touch()
    return folder / "node_modules"
