"""The `search-failover` command. Each subcommand's module loads only when it runs."""

import errno
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from search_failover_hosts import __version__

NO_SMART_HELP = "Search only with `official` (DeepSeek's paid search), and fetch only from this machine."
COMMANDS = {
    "search": ("search", "Search the web or X."),
    "fetch": ("fetch", "Read a page as Markdown."),
    "status": ("status", "Show each engine's state and usage."),
    "usage": ("usage", "Show calls, failures and cost by engine, token or day."),
    "doctor": ("doctor", "Explain what is set up, and how to fix the rest."),
    "keys": ("keys", "Add, test, list, edit, remove or show API keys."),
    "tokens": ("tokens", "Add, list, limit or remove the tokens of a shared server."),
    "reset": ("reset", "Lift cooldowns, or zero local counts."),
    "ui": ("ui", "Open the settings page."),
    "install": ("install", "Add this server to an agent host."),
    "uninstall": ("install", "Remove this server from an agent host."),
    "probe": ("probe", "Record an engine's real replies as cassettes."),
    "new-engine": ("new_engine", "Start a distribution for a new engine."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            # This is how Windows reports a closed pipe.
            if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
                # Python flushes stdout once more as it exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                raise click.exceptions.Exit(1) from None
            from search_failover_hosts.cli.runtime import as_click_error

            raise as_click_error(error) from error.__cause__


@click.group(
    cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, "-v", "--version", message="%(version)s")
@click.option("--http", is_flag=True, help="Serve MCP and the JSON APIs over HTTP instead of stdio.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address for --http.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8787, show_default=True, help="The port for --http."
)
@click.option("--no-smart", is_flag=True, help=NO_SMART_HELP)
@click.option("--without", metavar="ENGINE", multiple=True, help="Leave an engine out. May be repeated.")
@click.pass_context
def cli(
    context: click.Context, http: bool, host: str, port: int, no_smart: bool, without: tuple[str, ...]
) -> None:
    """Web search and fetch for AI agents, with failover between providers.

    With no command, serves MCP on stdin and stdout.
    """
    from search_failover_hosts.cli.runtime import set_up_logging

    set_up_logging()
    if context.invoked_subcommand is None:
        from search_failover_hosts.cli.serve import serve

        serve((host, port) if http else None, smart=False if no_smart else None, without=without)
    gc.freeze()
    gc.enable()


def main() -> None:
    # Imports make many objects and no garbage, so collecting waits until they are done.
    gc.disable()
    # pydantic would read the metadata of every installed distribution, in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A console has its own encoding, but a file or a pipe should lose no character.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    cli(prog_name="search-failover", windows_expand_args=False)
