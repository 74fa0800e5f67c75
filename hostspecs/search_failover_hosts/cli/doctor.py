"""`search-failover doctor`."""

from collections.abc import Iterator

import click
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from search_failover.hosting import Outcome
from search_failover_hosts.accounts.checkup import DoctorReport, Finding, Trial, diagnose
from search_failover_hosts.accounts.verdict import Verdict
from search_failover_hosts.cli import terminal, wording
from search_failover_hosts.cli.calling import print_json, spinner
from search_failover_hosts.cli.runtime import json_option, with_gateway
from search_failover_hosts.cli.terminal import text


@click.command()
@click.option("--live", is_flag=True, help="Also spend one search on each engine that is in use.")
@click.option("--all", "everything", is_flag=True, help="Give the fix for each engine that is not in use.")
@json_option
def doctor(live: bool, everything: bool, as_json: bool) -> None:
    """Explain what is set up, and how to fix the rest. Without --live, no provider is contacted.

    Exits 2 if the config is broken, and 1 if no engine can search or a live search fails.
    """
    with spinner("Checking"):
        report = with_gateway(lambda gateway: diagnose(gateway, live=live))
    if as_json:
        print_json(report.model_dump_json(exclude_none=True))
    else:
        _show(report, terminal.console(), everything=everything)
    if report.config_error:
        raise click.exceptions.Exit(2)
    if any(finding.level == "error" for finding in report.findings) or _live_failed(report):
        raise click.exceptions.Exit(1)


def _live_failed(report: DoctorReport) -> bool:
    return not all(trial.ok for trial in report.live or ())


def _show(report: DoctorReport, console: Console, *, everything: bool) -> None:
    # Paths and commands are never folded, so that they can be copied.
    for line in _verdict(report):
        console.print(line, soft_wrap=True)
    if any(role.chain for role in report.roles.values()):
        console.print(text("\nIn use, in the order that they are asked", "bold"))
        console.print(Padding.indent(_in_use(report), 2))
    if report.live:
        console.print(text("\nLive searches", "bold"))
        console.print(Padding.indent(_trials(report.live), 2))
    if report.next_step:
        console.print(text(f"\n{report.next_step}"), soft_wrap=True)
    _show_the_rest(report, console, everything=everything or not (report.searchers or report.next_step))
    console.print(text(f"\nsearch-failover {report.version} on Python {report.python}", "dim"))
    for name, value in _settings(report).items():
        if value:
            console.print(Text.assemble((f"  {name:<8}", "dim"), text(value)), soft_wrap=True)


def _verdict(report: DoctorReport) -> Iterator[Text]:
    findings = sorted(report.findings, key=lambda finding: finding.level != "error")
    if report.config_error:
        fix = "Correct it; until then no engine is called."
        findings.insert(0, Finding(level="error", problem=report.config_error, fix=fix))
    if _live_failed(report):
        yield text("Not every live search worked.", "bold red")
    elif report.verdict:
        yield from _headline(report.verdict)
    for finding in findings:
        colour = "bold red" if finding.level == "error" else "yellow"
        yield text(f"{finding.level.title()}: {finding.problem}", colour)
        if finding.fix:
            yield text(f"  {finding.fix}")


def _headline(verdict: Verdict) -> Iterator[Text]:
    """The verdict in words, unless it is an error: those are among the findings."""
    if verdict.level == "error":
        return
    ready = verdict.ready[0] if len(verdict.ready) == 1 else f"{len(verdict.ready)} engines"
    headlines = {
        "ready": f"Ready to search with {ready}.",
        "alone": f"Ready to search with {ready}, and nothing to fall back on.",
        "degraded": f"Searching with {ready}, but not with {', '.join(verdict.out)}.",
        "unchecked": "Set up, but not checked. `search-failover doctor --live` tries each engine.",
    }
    yield text(headlines[verdict.kind], "bold green" if verdict.level == "ok" else "bold yellow")
    if verdict.not_checked_since:
        yield text(f"Failed, and not checked since: {', '.join(verdict.not_checked_since)}.")
    if verdict.never_checked:
        yield text(f"Key not checked yet: {', '.join(verdict.never_checked)}.")


def _in_use(report: DoctorReport) -> Table:
    table = terminal.table("", "", "")
    for role, engines in report.roles.items():
        for place, (name, state) in enumerate(engines.chain.items()):
            remark = text(" (last resort)" if state.last_resort else "", "dim")
            table.add_row(text("" if place else role, "dim"), text(name), terminal.state(state) + remark)
    return table


def _show_the_rest(report: DoctorReport, console: Console, *, everything: bool) -> None:
    used = {name for role in report.roles.values() for name in role.chain}
    fixes: dict[tuple[str, str], list[str]] = {}
    for role, engines in report.roles.items():
        for name, fix in engines.out.items():
            fixes.setdefault((name, fix), []).append(role)
    if everything and fixes:
        table = terminal.table("", "", "")
        for (name, fix), roles in fixes.items():
            table.add_row(text(name), text(", ".join(roles), "dim"), text(fix))
        console.print(text("\nNot in use", "bold"))
        console.print(Padding.indent(table, 2))
    elif unused := dict.fromkeys(name for name, _ in fixes if name not in used):
        console.print(text(f"\nNot in use: {', '.join(unused)}.", "dim"))
        console.print(text("`search-failover doctor --all` says what each one needs.", "dim"))


def _settings(report: DoctorReport) -> dict[str, str | None]:
    source = report.config_source or str(report.config_file)
    mode = f" (mode {report.key_file_mode})" if report.key_file_mode else ""
    return {
        "Config": f"defaults; there is no {report.config_file}" if source == "defaults" else source,
        "Keys": f"{report.key_file}{mode}",
        "Store": report.store,
        "Proxy": report.proxy or (None if report.config_error else "none"),
        "Allow": ", ".join(report.network_allow),
    }


def _trials(trials: list[Trial]) -> Table:
    table = terminal.table("", "", "")
    for trial in trials:
        lines = []
        for step in trial.steps:
            account = f"{step.account}: " if step.account else ""
            found = f"{trial.results} results in {step.elapsed_ms} ms"
            lines.append(account + (found if step.reason is Outcome.OK else wording.step(step)))
        verdict = text("ok", "green") if trial.ok else text("failed", "red")
        table.add_row(verdict, text(trial.engine), text("\n".join(lines)))
    return table
