"""Installs the DeepSeek Harness bundle, which DSH's own `plugin` command adds to one profile at a time."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from search_failover_hosts.install.places import first_folder
from search_failover_hosts.install.specs import Launch

NAME = "dsh"
TITLE = "DeepSeek Harness"
ALIASES = ("deepseek-harness",)
PACKAGE = "dsh-failover-search"
USUAL_PROFILES = ("web", "headless")
_SOURCE = Path(__file__).parent.parent / "dsh"


def home() -> Path:
    return first_folder(("$DSH_HOME", "~/.dsh"))


def is_present() -> bool:
    return home().is_dir() or bool(shutil.which("dsh"))


def installed_profiles() -> list[str]:
    manifests = sorted(home().glob("profiles/*/package.json"))
    return [file.parent.name for file in manifests if f'"{PACKAGE}"'.encode() in file.read_bytes()]


def install(launch: Launch, profiles: Sequence[str], *, dry_run: bool) -> None:
    # The copy outlives this Python environment, which pnpm needs whenever it touches the profile again.
    bundle = _own_folder() / "bundle"
    click.echo(f"{'Would copy' if dry_run else 'Copying'} the bundle to {bundle}")
    if not dry_run:
        shutil.rmtree(bundle, ignore_errors=True)
        shutil.copytree(_SOURCE, bundle, copy_function=shutil.copyfile)
        config = {"command": launch.command, "env": dict(launch.env), "timeoutMs": launch.timeout_s * 1000}
        rows = [{"insert": [{"id": "failover-search", "name": PACKAGE, "config": config}]}]
        # JSON is YAML, and leaves no doubt about quoting.
        patch = json.dumps(rows, indent=2, ensure_ascii=False)
        (bundle / "cordis.patch.yml").write_text(f"{patch}\n", encoding="utf-8")
    chosen = profiles or dict.fromkeys((*USUAL_PROFILES, *installed_profiles()))
    _run_plugin_commands([[profile, "add", f"link:{bundle}"] for profile in chosen], dry_run=dry_run)


def uninstall(profiles: Sequence[str], *, dry_run: bool) -> bool:
    """Removes the bundle, and returns whether it was installed."""
    chosen = [profile for profile in installed_profiles() if not profiles or profile in profiles]
    _run_plugin_commands([[profile, "remove", PACKAGE] for profile in chosen], dry_run=dry_run)
    if not dry_run and not installed_profiles():
        shutil.rmtree(_own_folder(), ignore_errors=True)
        # pnpm leaves its links behind, now leading nowhere.
        for modules in home().glob("profiles/*/node_modules"):
            with suppress(OSError):
                (modules / PACKAGE).unlink()
    return bool(chosen)


def _own_folder() -> Path:
    return home() / "failover-search"


def _run_plugin_commands(tails: Sequence[list[str]], *, dry_run: bool) -> None:
    commands = [["plugin", "--profile", *tail] for tail in tails]
    program = shutil.which("dsh")
    if commands and not program and not dry_run:
        lines = "".join(f"\n  dsh {subprocess.list2cmdline(command)}" for command in commands)
        raise click.ClickException(f"dsh is not on PATH. To finish, run this the way you start DSH:{lines}")
    for command in commands:
        click.echo(f"{'Would run' if dry_run else 'Running'} dsh {subprocess.list2cmdline(command)}")
        if program and not dry_run and subprocess.run([program, *command], check=False).returncode:
            raise click.ClickException("dsh failed; its message is above. It needs pnpm on PATH.")
