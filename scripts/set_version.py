"""Sets the version of every distribution and manifest: `python scripts/set_version.py 1.2.3`."""

import re
import sys
from pathlib import Path

FILES = (
    "pyproject.toml",
    "core/pyproject.toml",
    "core/src/search_failover/version.py",
    "providers/*/pyproject.toml",
    "hostspecs/search_failover_hosts/__init__.py",
    "hostspecs/search_failover_hosts/dsh/**/package.json",
    "hostspecs/plugin/**/*.json",
    "*.json",
    ".*/**/marketplace.json",
)
VERSION = re.compile(
    r'(^version = "|^__version__ = "|"version": "|"search-failover-[a-z]+==)\d+\.\d+\.\d+(?=")', re.MULTILINE
)


def set_version(root: Path, version: str) -> None:
    for path in {path for pattern in FILES for path in root.glob(pattern)}:
        text = path.read_text(encoding="utf-8")
        path.write_text(VERSION.sub(rf"\g<1>{version}", text), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not re.fullmatch(r"\d+\.\d+\.\d+", sys.argv[1]):
        sys.exit("usage: set_version.py MAJOR.MINOR.PATCH")
    set_version(Path(__file__).resolve().parents[1], sys.argv[1])
