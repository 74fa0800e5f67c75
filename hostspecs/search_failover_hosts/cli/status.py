"""`search-failover status`."""

from collections.abc import Iterator
from datetime import UTC, datetime

import click
from rich.cells import cell_len
from rich.padding import Padding
from rich.text import Text

from search_failover import AccountStatus, Gateway, ProviderStatus, Status
from search_failover.hosting import Condition
from search_failover_hosts.accounts.checkup import reset_advice
from search_failover_hosts.accounts.keeping import Waits, usage_waits
from search_failover_hosts.cli import terminal, wording
from search_failover_hosts.cli.calling import print_json, spinner
from search_failover_hosts.cli.runtime import json_option, smart_switch, with_gateway
from search_failover_hosts.cli.terminal import text

_BAR_CELLS = 10
_LEAST_WIDTH_FOR_USAGE_COLUMN = 72
_STATES = {
    Condition.READY: ("ready", "green"),
    Condition.UNCHECKED: ("not checked", ""),
    Condition.FAILING: ("failing", "red"),
    Condition.COOLING: ("cooling", "yellow"),
    Condition.REJECTED: ("rejected", "red"),
    Condition.SPENT: ("spent", "red"),
    Condition.AT_LIMIT: ("spent", "red"),
}
_PERIODS = {"daily": "a day", "monthly": "a month", "one_time": "in all"}


@click.command()
@click.option("--refresh", is_flag=True, help="First ask the providers for their usage figures (free).")
@json_option
def status(refresh: bool, as_json: bool) -> None:
    """Show each engine's state, usage and latency."""
    smart = smart_switch(False)

    async def read(gateway: Gateway) -> tuple[Status, Waits]:
        waits = usage_waits(await gateway.status(smart=smart)) if refresh else {}
        return await gateway.status(refresh=refresh, smart=smart), waits

    with spinner("Asking the providers" if refresh else "Reading"):
        report, waits = with_gateway(read)
    if as_json:
        print_json(report.to_json())
    else:
        _show(report, waits)


def _show(report: Status, waits: Waits) -> None:
    console = terminal.console()
    cells = "#-" if console.options.ascii_only else "█░"
    shown = [provider for provider in report.providers if provider.in_use or _has_key(provider)]
    labels = [cell_len(account.label) for provider in shown for account in provider.accounts]
    name_width = max([len("Engine"), *(len(provider.name) for provider in shown)])
    widths = (name_width, min(max([len("Account"), *labels]), 10), 11, 7)
    narrow = console.width < _LEAST_WIDTH_FOR_USAGE_COLUMN

    # Each row is a table of its own, so that a remark below it can run across the columns.
    def print_row(*row: Text) -> None:
        row = row[: len(widths)] if narrow else row
        table = terminal.table(*[""] * len(row))
        for column, width in zip(table.columns, widths, strict=False):
            column.width = width
        table.add_row(*row)
        console.print(table)

    print_row(*(text(word, "bold dim") for word in ("Engine", "Account", "State", "Latency", "Usage")))
    for provider in shown:
        for number, account in enumerate(provider.accounts):
            usage = list(_usage(provider, account, cells))
            print_row(
                text("" if number else provider.name, "bold"),
                text("no key", "dim") if account.origin == "keyless" else text(account.label),
                _state(provider, account),
                text("" if number else _latency(provider)),
                Text("\n").join(usage),
            )
            for remark in (*(usage if narrow else ()), *_remarks(provider, account, waits)):
                console.print(Padding.indent(remark, 2 if narrow else name_width + 4))
    console.print()
    for line in _footnotes(report, shown):
        console.print(line, soft_wrap=True)


def _has_key(provider: ProviderStatus) -> bool:
    return any(account.origin != "keyless" for account in provider.accounts)


def _state(provider: ProviderStatus, account: AccountStatus) -> Text:
    if not provider.in_use:
        return text("off", "dim")
    if _has_trouble(account):
        return text(*_STATES[Condition.UNCHECKED if account.failure else account.condition])
    engine_is_fine = provider.condition is Condition.READY
    return text(*_STATES[account.condition if engine_is_fine else provider.condition])


def _has_trouble(account: AccountStatus) -> bool:
    return bool(account.failure) or account.condition not in (Condition.READY, Condition.UNCHECKED)


def _remarks(provider: ProviderStatus, account: AccountStatus, waits: Waits) -> Iterator[Text]:
    if _has_trouble(account):
        yield terminal.state(account)
    else:
        for name, role in provider.roles.items():
            if role.cooling or role.failure:
                yield text(f"{name}: ", "yellow") + terminal.state(role)
    if (usage := account.usage) and account.usage_fetched_at:
        age = terminal.duration((datetime.now(UTC) - account.usage_fetched_at).total_seconds())
        yield text(", ".join(filter(None, (usage.plan, usage.detail, f"fetched {age} ago"))), "dim")
    if wait_s := waits.get((provider.name, account.label)):
        yield text(f"asked only a moment ago; it can be asked again in {terminal.duration(wait_s)}", "yellow")
    if account.usage_failure and account.condition is not Condition.REJECTED:
        yield text(f"usage look-up failed: {wording.OUTCOMES[account.usage_failure]}", "yellow")


def _usage(provider: ProviderStatus, account: AccountStatus, cells: str) -> Iterator[Text]:
    """What the provider reported, and the local count where that is all there is or is the nearer limit."""
    usage, reported = account.usage, None
    if usage and usage.used is not None and usage.limit:
        reported = usage.used / usage.limit
        yield _bar(usage.used, usage.limit, usage.unit, cells, warn=account.quota_warning)
    elif usage and usage.balance is not None:
        yield text(f"{_amount(usage.balance)} {usage.unit} left")
    elif usage and usage.used is not None:
        yield text(f"{_amount(usage.used)} {usage.unit} used")
    if (limit := account.quota_limit) is not None:
        used = account.quota_used or 0
        if reported is None or used >= max(reported * limit, limit / 2):
            period = _PERIODS[provider.quota_type]
            yield _bar(used, limit, period, cells, warn=account.quota_warning)
    elif not usage:
        yield text(f"{account.used_requests:,} sent", "dim")


def _bar(used: float, limit: float, caption: str, cells: str, *, warn: bool) -> Text:
    share = min(max(used / limit, 0), 1) if limit else 1
    filled = int(share * _BAR_CELLS)
    colour = "red" if share == 1 else "yellow" if warn else "green"
    return Text.assemble(
        (cells[0] * filled, colour),
        (cells[1] * (_BAR_CELLS - filled), "dim"),
        text(f" {int(round(share * 100, 6))}% of {_amount(limit)} {caption}"),
    )


def _amount(number: float) -> str:
    return f"{number:,.2f}".removesuffix(".00")


def _latency(provider: ProviderStatus) -> str:
    measured = (role.latency_ms for role in provider.roles.values() if role.latency_ms is not None)
    return next((f"{latency} ms" for latency in measured), "-")


def _footnotes(report: Status, shown: list[ProviderStatus]) -> Iterator[Text]:
    for provider in shown:
        if advice := reset_advice(provider):
            yield text(advice)
        for account in provider.accounts:
            if account.quota_warning:
                who = f"{provider.name} ({account.label})"
                yield text(f"Warning: {who} has used 90% or more of its allowance.", "yellow")
    for name, problem in (report.plugin_errors or {}).items():
        yield text(f"Broken plugin {name}: {problem}", "red")
    for warning in report.config.warnings:
        yield text(warning, "yellow")
    if unused := [provider.name for provider in report.providers if not provider.in_use]:
        yield text(f"Not in use: {', '.join(unused)}. `search-failover doctor --all` says why.", "dim")
    yield text(f"Cached answers: {report.cache.entries:,}. Config: {report.config.source}", "dim")
