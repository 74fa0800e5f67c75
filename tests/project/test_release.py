"""One script sets every version."""

import shutil
import subprocess
import sys

from search_failover import __version__
from tests.support.installation import REPOSITORY

NOT_SHIPPED = (
    "tests",
    "cassettes",
    "docs",
    "*.md",
    ".git",
    ".venv",
    ".*_cache",
    "__pycache__",
    "dist",
    "uv.lock",
)


def test_the_script_leaves_the_old_version_nowhere(tmp_path):
    copy = shutil.copytree(REPOSITORY, tmp_path / "copy", ignore=shutil.ignore_patterns(*NOT_SHIPPED))

    def files_with(version):
        spellings = (f'"{version}"'.encode(), f"=={version}".encode())
        files = (
            path
            for path in copy.rglob("*")
            if path.is_file() and "template" not in str(path.relative_to(copy))
        )
        return {path for path in files if any(spelling in path.read_bytes() for spelling in spellings)}

    before = files_with(__version__)
    subprocess.run([sys.executable, copy / "scripts/set_version.py", "97.98.99"], check=True)
    assert files_with(__version__) == set()
    assert files_with("97.98.99") == before > {copy / "server.json", copy / "providers/local/pyproject.toml"}
