"""`search-failover doctor`."""

import click
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from search_failover_hosts.accounts.checkup import Checkup, Finding, RoleReport, Trial, examine
from search_failover_hosts.cli import terminal
from search_failover_hosts.cli.calling import print_json, spinner
from search_failover_hosts.cli.runtime import json_option, with_gateway
from search_failover_hosts.cli.terminal import text


@click.command()
@click.option("--live", is_flag=True, help="Also spend one search on each engine that is in use.")
@json_option
def doctor(live: bool, as_json: bool) -> None:
    """Explain what is set up, and how to fix the rest. Without --live, no provider is contacted.

    Exits 2 if the config is broken, and 1 if no engine can search or a live search fails.
    """
    with spinner("Checking"):
        report = with_gateway(lambda gateway: examine(gateway, live=live))
    if as_json:
        print_json(report.model_dump_json(exclude_none=True))
    else:
        _show(report, terminal.console())
    if report.config_error:
        raise click.exceptions.Exit(2)
    if any(finding.level == "error" for finding in report.findings) or _live_failed(report):
        raise click.exceptions.Exit(1)


def _live_failed(report: Checkup) -> bool:
    return not all(trial.ok for trial in report.live or ())


def _show(report: Checkup, console: Console) -> None:
    console.print(text(f"search-failover {report.version} on Python {report.python}", "bold"))
    # Paths and commands are never folded, so that they can be copied.
    for name, value in _settings(report).items():
        if value:
            console.print(Text.assemble((f"  {name:<8}", "dim"), text(value)), soft_wrap=True)
    for name, role in report.roles.items():
        console.print(text(f"\n{name}: {' > '.join(role.chain) or 'no engine'}", "bold"))
        if role.chain or role.out:
            console.print(Padding.indent(_engines(role), 2))
    if report.live:
        console.print(text("\nLive searches", "bold"))
        console.print(Padding.indent(_trials(report.live), 2))
    console.print()
    findings = list(report.findings)
    if report.config_error:
        fix = "Correct it; until then no engine is called."
        findings.insert(0, Finding(level="error", problem=report.config_error, fix=fix))
    for finding in findings:
        colour = "red" if finding.level == "error" else "yellow"
        console.print(text(f"{finding.level.title()}: {finding.problem}", colour), soft_wrap=True)
        if finding.fix:
            console.print(text(f"  {finding.fix}"), soft_wrap=True)
    if _live_failed(report):
        console.print(text("Not every live search worked.", "red"))
    elif not findings:
        console.print(text("No problems found.", "green"))


def _settings(report: Checkup) -> dict[str, str | None]:
    source = report.config_source or str(report.config_file)
    mode = f" (mode {report.key_file_mode})" if report.key_file_mode else ""
    return {
        "Config": f"defaults; there is no {report.config_file}" if source == "defaults" else source,
        "Keys": f"{report.key_file}{mode}",
        "Store": report.store,
        "Proxy": report.proxy or (None if report.config_error else "none"),
        "Allow": ", ".join(report.network_allow),
    }


def _engines(role: RoleReport) -> Table:
    table = terminal.table("", "", "")
    for name, state in role.chain.items():
        remark = text(" (last resort)" if state.last_resort else "", "dim")
        table.add_row(text("in", "green"), text(name), terminal.state(state) + remark)
    for name, fix in role.out.items():
        table.add_row(text("out", "dim"), text(name, "dim"), text(fix))
    return table


def _trials(trials: list[Trial]) -> Table:
    table = terminal.table("", "", "")
    for trial in trials:
        lines = []
        for step in trial.steps:
            account = f"{step.account}: " if step.account else ""
            outcome = f"{trial.results} results" if step.outcome == "ok" else step.outcome
            detail = f" ({step.detail})" if step.detail else ""
            lines.append(f"{account}{outcome}{detail}, {step.elapsed_ms} ms")
        verdict = text("ok", "green") if trial.ok else text("failed", "red")
        table.add_row(verdict, text(trial.engine), text("\n".join(lines)))
    return table
