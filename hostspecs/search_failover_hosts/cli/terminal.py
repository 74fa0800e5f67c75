"""Tables and wording for `status`, `doctor` and `keys`."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from search_failover import AccountStatus, RoleStatus
from search_failover.hosting import Condition, without_controls
from search_failover_hosts.cli import wording

_STATES = {
    Condition.READY: ("ready", "green"),
    Condition.UNCHECKED: ("not checked", ""),
    Condition.REJECTED: ("key rejected", "red"),
    Condition.SPENT: ("no credit left", "red"),
    Condition.AT_LIMIT: ("local limit reached", "red"),
}


def console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def text(words: str, style: str = "") -> Text:
    """Never markup, and with nothing that a terminal would obey."""
    return Text(without_controls(words), style)


def table(*headings: str) -> Table:
    made = Table(box=None, pad_edge=False, header_style="bold dim", show_header=any(headings))
    for heading in headings:
        # Folding loses nothing, and needs no ellipsis, which not every console has.
        made.add_column(heading, overflow="fold")
    return made


def duration(seconds: float) -> str:
    minutes, seconds = divmod(max(0, round(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    parts = [(days, "d"), (hours, "h"), (minutes, "m"), (seconds, "s")]
    first = next((place for place, (count, _) in enumerate(parts) if count), None)
    if first is None:
        return "0s"
    return " ".join(f"{count}{unit}" for count, unit in parts[first : first + 2] if count)


def state(subject: AccountStatus | RoleStatus) -> Text:
    rejected = subject.condition is Condition.REJECTED
    if failure := subject.failure:
        reason = wording.reason(failure.reason, keyless=not rejected)
        if subject.condition is Condition.FAILING:
            return text(reason, "red")
        return text(f"{reason}; not checked since {failure.at.astimezone():%Y-%m-%d %H:%M}")
    if subject.cooling and not rejected:
        reason = wording.reason(subject.cooling.reason, keyless=True)
        return text(f"{reason}, paused for {duration(subject.cooling.seconds_left)}", "yellow")
    return text(*_STATES.get(subject.condition, (subject.state, "dim")))
