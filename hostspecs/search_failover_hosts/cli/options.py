"""The options of `search` and `fetch`, made from the declaration of their arguments."""

from collections.abc import Callable

import click

from search_failover.hosting import Argument, Tool
from search_failover_hosts.cli import NO_SMART_HELP
from search_failover_hosts.cli.runtime import json_option, smart_switch

Command = Callable[..., None]
_SWITCHES = (
    click.option(
        "--no-cache",
        "use_cache",
        is_flag=True,
        callback=lambda context, option, given: False if given else None,
        help="Neither read nor write the cache.",
    ),
    click.option(
        "--no-smart",
        "smart",
        is_flag=True,
        callback=lambda context, option, given: smart_switch(given),
        help=NO_SMART_HELP,
    ),
    json_option,
)


def options_of(tool: Tool, **shorter: list[str]) -> Callable[[Command], Command]:
    """`shorter` gives some arguments other flags besides their own names. Core judges the values."""

    def decorate(command: Command) -> Command:
        declared = [
            click.option(
                f"--{name.replace('_', '-')}",
                *shorter.get(name, ()),
                name,
                metavar=_metavar(argument),
                multiple=argument.kind == "array",
                help=argument.help,
            )
            for name, argument in tool.arguments.items()
            if name != tool.subject and argument.kind != "boolean"
        ]
        for option in reversed([*declared, *_SWITCHES]):
            command = option(command)
        return command

    return decorate


def _metavar(argument: Argument) -> str:
    if argument.choices:
        return f"[{'|'.join(argument.choices)}]"
    return "N" if argument.kind == "integer" else "TEXT"
