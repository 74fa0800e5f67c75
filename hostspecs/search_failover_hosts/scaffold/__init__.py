"""Writes a new engine's distribution from the templates beside this file."""

import re
import shutil
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from string import Template

from search_failover import Engine, GatewayError, InvalidRequest
from search_failover_hosts.accounts.catalogue import EXTRAS

_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
_LONGEST_NAME = 24
# These would clash with this project's own distributions, packages or extras.
_RESERVED = ("core", "hosts", "all", "probe", "redis")
_FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "gitignore": ".gitignore",
    "engine.py": "$package/__init__.py",
    "test_conformance.py": "tests/test_conformance.py",
    "demo_provider.py": "tests/demo_provider.py",
}


def write_distribution(name: str, installed: Iterable[Engine]) -> Path:
    """Make `search-failover-NAME` in the working directory, whole or not at all."""
    name = _checked(name, installed)
    words = {
        "name": name,
        "package": f"search_failover_{name.replace('-', '_')}",
        "Name": name.title().replace("-", ""),
        "NAME": name.upper().replace("-", "_"),
    }
    contents = {f"{words['package']}/py.typed": ""}
    for source, target in _FILES.items():
        text = files(__name__).joinpath("templates", f"{source}.template").read_text(encoding="utf-8")
        contents[Template(target).substitute(words)] = Template(text).substitute(words)

    folder = Path(f"search-failover-{name}")
    try:
        _write(folder, contents)
    except FileExistsError:
        raise InvalidRequest(f"{folder} already exists; move it, or choose another name.") from None
    except OSError as error:
        raise GatewayError(f"Cannot write {folder}: {error.strerror}.") from None
    return folder


def _checked(typed: str, installed: Iterable[Engine]) -> str:
    name = typed.strip().lower().replace("_", "-").removeprefix("search-failover-")
    if len(name) > _LONGEST_NAME or not _NAME.fullmatch(name):
        raise InvalidRequest(
            f"{typed[:60]!r} cannot name an engine. Use up to {_LONGEST_NAME} letters, digits and single "
            "hyphens, starting with a letter, such as acme or acme-news."
        )
    taken = [(known.name, *known.aliases) for known in EXTRAS] + [(it.name, *it.aliases) for it in installed]
    if any(name == word.replace("_", "-") for words in (_RESERVED, *taken) for word in words):
        raise InvalidRequest(f"The name {name!r} is taken; choose another.")
    return name


def _write(folder: Path, contents: dict[str, str]) -> None:
    folder.mkdir()
    try:
        for name, text in contents.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
